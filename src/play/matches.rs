//! Playing one game of an experiment.

use super::driver::{Job, Turn};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Color, Game, Move, Rules};
use crate::search::{Agent, Report, Request};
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

#[derive(Clone, Debug, Default)]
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

/// A pairing's game in progress.
pub struct MatchGame<P: Rules> {
    board: Board<P>,
    players: [(Box<dyn Agent<P>>, Rng); 2],
    max_moves: Option<usize>,
    record: Record,
}

impl<P: Game> MatchGame<P> {
    pub fn new(pairing: &Pairing<P>) -> Self {
        let Pairing { sides, run_seed, number, max_moves, .. } = *pairing;
        let players = [Color::Black, Color::White].map(|color| {
            let player = sides[color as usize];
            (player.agent.fresh(), player.stream(run_seed, number, color))
        });
        Self { board: pairing.start.clone(), players, max_moves, record: Record::default() }
    }
}

impl<P: Game> Job<P> for MatchGame<P> {
    type Output = Record;

    fn needs_search(&mut self) -> Result<bool> {
        let (position, Record { moves, forfeit, .. }) = (self.board.position(), &self.record);
        if position.is_over() || forfeit.is_some() || Some(moves.len()) == self.max_moves {
            return Ok(false);
        }
        require_unfinished(position).map(|()| true)
    }

    fn turn<'a>(&'a mut self, poll: Poll<'a>) -> Turn<'a, P> {
        let (agent, rng) = &mut self.players[self.board.position().turn() as usize];
        Turn { agent: agent.as_mut(), board: &self.board, request: Request::new(rng, poll) }
    }

    fn record(&mut self, report: Result<Report>, seconds: f64) -> Result<()> {
        let (color, record) = (self.board.position().turn(), &mut self.record);
        let report = match report {
            Err(Error::Forfeit(reason)) => {
                record.forfeit = Some((color, reason));
                return Ok(());
            }
            report => report?,
        };
        let (taken, side) = (seconds as f32, &mut record.effort[color as usize]);
        record.seconds.push(taken);
        side.moves += 1;
        side.seconds += f64::from(taken);
        side.nodes += report.nodes;
        record.moves.push(report.action);
        self.board.push(report.action.into())
    }

    fn finish(self) -> Record {
        let (end, record) = (self.board.position(), self.record);
        let utility = match record.forfeit {
            Some((loser, _)) if !P::SINGLE_PLAYER => loser.other().sign().into(),
            _ => end.utility(),
        };
        Record { utility, finished: end.is_over() || record.forfeit.is_some(), ..record }
    }
}
