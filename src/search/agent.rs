//! What every player of a game has in common.

use std::any::Any;

use super::TraceNode;
use crate::game::board::Board;
use crate::game::{Move, Rules};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::with_cpu;

pub trait Agent<P: Rules>: Any + Send + Sync {
    /// Chooses a legal move in an unfinished game. It must not read the board's seed.
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report>;

    /// An agent with the same settings that remembers nothing, for a new game.
    fn fresh(&self) -> Box<dyn Agent<P>>;

    /// The positions that it remembers between searches, for a garbage collector to follow.
    fn kept_positions(&self) -> Vec<&P> {
        Vec::new()
    }
}

/// What the caller lends to one search.
pub struct Request<'a> {
    /// The only source of randomness that the agent may use.
    pub rng: &'a mut Rng,
    pub poll: Poll<'a>,
    pub trace: bool,
    /// The only move to try at the root, so that the score is that move's.
    pub root_move: Option<Move>,
    /// Makes MCTS stop after this many simulations, and leave out its Dirichlet noise.
    pub fast_simulations: Option<u32>,
    /// Takes the place of an engine's time for a move, so that one table serves as a clock runs down.
    pub seconds: Option<f64>,
}

impl<'a> Request<'a> {
    #[inline(always)]
    pub fn new(rng: &'a mut Rng, poll: Poll<'a>) -> Self {
        Self { rng, poll, trace: false, root_move: None, fast_simulations: None, seconds: None }
    }
}

/// What a search found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub action: Move,
    /// For the mover; `None` from an agent that does not judge positions.
    pub score: Option<f64>,
    /// The expected line of play, starting with `action`.
    pub pv: Vec<Move>,
    pub depth: u32,
    pub nodes: u64,
    /// How often a tree search tried each move.
    pub visits: Vec<(Move, u32)>,
    /// The search's distribution over moves, where it has one.
    pub policy: Vec<(Move, f32)>,
    pub trace: Vec<TraceNode>,
}

impl Report {
    /// A move chosen without looking ahead.
    pub fn of(action: Move) -> Self {
        Self { action, pv: vec![action], ..Self::default() }
    }

    /// A move chosen by giving each move a score, and looking no further.
    pub fn one_ply(
        action: Move,
        score: f64,
        scores: impl ExactSizeIterator<Item = (Move, f64)>,
        traced: bool,
    ) -> Self {
        let nodes = 1 + scores.len() as u64;
        let root = TraceNode { depth: 1, score: Some(score), ..TraceNode::default() };
        let leaves = scores.map(|(action, score)| TraceNode {
            parent: Some(0),
            action: Some(action),
            score: Some(-score),
            ..TraceNode::default()
        });
        let trace = if traced { [root].into_iter().chain(leaves).collect() } else { Vec::new() };
        Self { score: Some(score), depth: 1, nodes, trace, ..Self::of(action) }
    }
}

/// Plays a uniformly random legal move.
pub struct Random;

impl<P: Rules> Agent<P> for Random {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        Ok(Report::of(with_cpu!(|cpu| board.position().random_move(cpu, request.rng))?))
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(Self)
    }
}
