//! Playing one game of an experiment.

use std::time::Instant;

use crate::game::board::{Board, require_unfinished};
use crate::game::{Color, Game, Move, Rules};
use crate::search::{Agent, Request};
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::random::Rng;

/// An agent and its own seed.
pub struct SeededAgent<P: Rules> {
    pub agent: Box<dyn Agent<P>>,
    pub seed: u64,
}

impl<P: Rules> SeededAgent<P> {
    /// The random stream for one side of one game.
    pub fn stream(&self, run_seed: u64, game: u64, color: Color) -> Rng {
        Rng::new(&[run_seed, self.seed, game, color as u64])
    }
}

/// One game to be played.
pub struct Pairing<'a, P: Rules> {
    pub start: Board<P>,
    /// Black, then White. A single-player game uses only the first.
    pub sides: [&'a SeededAgent<P>; 2],
    pub run_seed: u64,
    pub number: u64,
    pub max_moves: Option<usize>,
}

/// One side's totals over a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub moves: u64,
    pub seconds: f64,
    pub nodes: u64,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// The moves that the agents chose.
    pub moves: Vec<Move>,
    pub utility: f64,
    pub finished: bool,
    /// The time taken over each of those moves.
    pub seconds: Vec<f32>,
    /// What Black and White did.
    pub effort: [Effort; 2],
    /// Who gave up the game, and why.
    pub forfeit: Option<(Color, String)>,
}

pub fn play_game<P: Game>(pairing: &Pairing<P>, poll: Poll) -> Result<Record> {
    let Pairing { sides, run_seed, number, max_moves, .. } = *pairing;
    let mut board = pairing.start.clone();
    let mut players = [Color::Black, Color::White].map(|color| {
        let player = sides[color as usize];
        (player.agent.fresh(), player.stream(run_seed, number, color))
    });
    let (mut moves, mut seconds, mut forfeit) = (Vec::new(), Vec::new(), None);
    let mut effort = [Effort::default(); 2];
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
        let (taken, side) = (started.elapsed().as_secs_f32(), &mut effort[color as usize]);
        seconds.push(taken);
        side.moves += 1;
        side.seconds += f64::from(taken);
        side.nodes += report.nodes;
        board.push(report.action.into())?;
        moves.push(report.action);
    }
    let utility = match forfeit {
        Some((loser, _)) if !P::SINGLE_PLAYER => loser.other().sign().into(),
        _ => board.position().utility(),
    };
    let finished = board.position().is_over() || forfeit.is_some();
    Ok(Record { moves, utility, finished, seconds, effort, forfeit })
}
