//! Playing one game of an experiment.

use std::time::Instant;

use crate::game::board::{Board, require_unfinished};
use crate::game::{Color, Move, Position};
use crate::search::{Agent, Request};
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::random::Rng;

/// An agent and its own seed.
pub struct Entrant<P: Position> {
    pub agent: Box<dyn Agent<P>>,
    pub seed: u64,
}

impl<P: Position> Entrant<P> {
    /// The random stream for one side of one game.
    pub fn stream(&self, run_seed: u64, game: u64, color: Color) -> Rng {
        Rng::new(&[run_seed, self.seed, game, color as u64])
    }
}

/// One game to be played.
pub struct Fixture<'a, P: Position> {
    pub start: Board<P>,
    /// Black, then White. A solitaire uses only the first.
    pub sides: [&'a Entrant<P>; 2],
    pub run_seed: u64,
    pub number: u64,
    pub max_moves: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// The moves that the agents chose.
    pub moves: Vec<Move>,
    pub payoff: f64,
    pub finished: bool,
    /// The time taken over each of those moves.
    pub seconds: Vec<f32>,
    /// The nodes that Black and White searched.
    pub nodes: [u64; 2],
    /// Who gave up the game, and why.
    pub forfeit: Option<(Color, String)>,
}

pub fn play_game<P: Position>(fixture: &Fixture<P>, poll: Poll) -> Result<Record> {
    let Fixture { sides, run_seed, number, max_moves, .. } = *fixture;
    let mut board = fixture.start.clone();
    let mut players = [Color::Black, Color::White].map(|color| {
        let entrant = sides[color as usize];
        (entrant.agent.fresh(), entrant.stream(run_seed, number, color))
    });
    let (mut moves, mut seconds, mut nodes, mut forfeit) = (Vec::new(), Vec::new(), [0; 2], None);
    while !board.position().is_over() && Some(moves.len()) != max_moves {
        poll()?;
        require_unfinished(board.position())?;
        let color = board.position().turn();
        let (agent, rng) = &mut players[color as usize];
        let started = Instant::now();
        let report = match agent.search(&board, &mut Request { rng, poll, trace: false }) {
            Err(Error::Forfeit(reason)) => {
                forfeit = Some((color, reason));
                break;
            }
            report => report?,
        };
        seconds.push(started.elapsed().as_secs_f32());
        nodes[color as usize] += report.nodes;
        board.push(report.action.into())?;
        moves.push(report.action);
    }
    let payoff = match forfeit {
        Some((loser, _)) if !P::SOLITAIRE => loser.other().sign().into(),
        _ => board.position().payoff(),
    };
    let finished = board.position().is_over() || forfeit.is_some();
    Ok(Record { moves, payoff, finished, seconds, nodes, forfeit })
}
