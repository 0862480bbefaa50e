//! Monte Carlo tree search.
//!
//! `search.rs` has the four steps of a simulation, and is the place to start. Apart from it are:
//!
//! - `selection.rs`: UCT and PUCT;
//! - `evaluation.rs`: an evaluator in the place of playouts;
//! - `chance.rs`: chance nodes;
//! - `solver.rs`: backing up exact values;
//! - `root.rs`: starting a search, with Dirichlet noise and the tree of the last one;
//! - `gumbel.rs`: Gumbel search, with sequential halving;
//! - `network.rs`, `leaves.rs` and `batch.rs`: a policy-value network, virtual loss, and asking
//!   about many positions at once;
//! - `unexpanded.rs`: a fast path, in which a network's leaves wait to be given their children;
//! - `lockstep.rs`: a fast path, in which several searches share their playouts;
//! - `report.rs`: reading the move, the policy and the trace from a finished tree.

mod batch;
mod chance;
mod evaluation;
mod gumbel;
mod leaves;
mod lockstep;
mod network;
mod report;
mod root;
mod search;
mod selection;
mod solver;
mod tree;
mod unexpanded;

use std::sync::Arc;

pub use batch::{Batch, CachedNetwork, Network};
pub use gumbel::Gumbel;
pub use network::NetworkMcts;
pub use search::Search;

use super::{Account, Agent, Evaluator, Limits, Report, Request};
use crate::game::Rules;
use crate::game::board::Board;
use crate::support::error::Result;
use crate::with_cpu;

const SIMULATIONS_BETWEEN_CHECKS: u64 = 32;

#[derive(Clone)]
pub struct Settings {
    pub simulations: Option<u32>,
    pub seconds: Option<f64>,
    pub exploration: Option<f32>,
    /// Tries only the position's candidates, rather than every legal move.
    pub candidates: bool,
    /// Of the candidates, tries only this many: those with the best ordering scores.
    pub width: Option<usize>,
    /// Where a move wins at once, or stops the opponent from doing so, tries no other.
    pub decisive_moves: bool,
    /// The share of each prior at the root that is replaced by Dirichlet noise.
    pub noise: f32,
    pub noise_alpha: Option<f64>,
    /// For each ply; the last holds from then on.
    pub temperatures: Vec<f64>,
    pub reuse: bool,
    /// Backs up exact values: MCTS-Solver.
    pub prove: bool,
    /// Selects by Gumbel search, rather than by an upper confidence bound.
    pub gumbel: Option<Gumbel>,
    /// How many leaves a search may send to its network at once.
    pub leaves: usize,
}

impl Settings {
    /// The account of a search's simulations and time. It looks at the clock after each simulation
    /// if they are `slow`.
    fn account(&self, slow: bool) -> Account {
        let nodes = Some(self.simulations.unwrap_or(1 << 31).into());
        let limits = Limits { depth: None, seconds: self.seconds, nodes };
        Account::new(limits, if slow { 1 } else { SIMULATIONS_BETWEEN_CHECKS })
    }
}

/// How a new position is evaluated.
#[derive(Clone)]
pub enum Estimator<P: Rules> {
    Playout,
    HeavyPlayout,
    /// With a `scale`, the score is squashed: one of that size counts as 0.76 of a win.
    Evaluator {
        evaluator: Evaluator<P>,
        scale: Option<f64>,
    },
}

pub struct Mcts<P: Rules> {
    settings: Arc<Settings>,
    estimator: Estimator<P>,
    /// The last search, whose tree or else its memory serves the next.
    previous: Option<Search<P>>,
}

impl<P: Rules> Mcts<P> {
    pub fn new(settings: Settings, estimator: Estimator<P>) -> Self {
        Self { settings: Arc::new(settings), estimator, previous: None }
    }

    fn finish(&mut self, search: Search<P>, request: &mut Request) -> Result<Report> {
        let report = search.report(request.rng, request.trace)?;
        self.previous = Some(search);
        Ok(report)
    }
}

impl<P: Rules> Agent<P> for Mcts<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let Self { settings, estimator, previous } = self;
        let calls_back =
            matches!(estimator, Estimator::Evaluator { evaluator: Evaluator::Callback(_), .. });
        let mut search = Search::new(settings, None, board, previous.take(), request);
        let mut account = search.settings.account(calls_back || P::SLOW);
        search.prepare_root(request.rng)?;
        while search.spend(&mut account, request.poll)? {
            with_cpu!(|cpu| search.simulate(cpu, estimator, request.rng))?;
        }
        self.finish(search, request)
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        let (settings, estimator) = (self.settings.clone(), self.estimator.clone());
        Box::new(Self { settings, estimator, previous: None })
    }

    fn kept_positions(&self) -> Vec<&P> {
        self.previous.iter().flat_map(Search::positions).collect()
    }
}
