//! Searching given positions, and scoring each of their moves.

use super::driver::{Job, Turn};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Game, Move};
use crate::search::{Agent, Report, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;

/// What was found about one position.
#[derive(Default)]
pub struct Findings {
    pub report: Report,
    pub seconds: f64,
    /// On request, each legal move with the score of a search that tried no other at its root.
    pub move_scores: Vec<(Move, f64)>,
}

/// One position's searches. Each is by an agent that remembers nothing.
pub struct Analysis<'a, P: Game> {
    agent: Box<dyn Agent<P>>,
    board: &'a Board<P>,
    rng: Rng,
    trace: bool,
    /// The root move of each search still to come, from the last to the next.
    searches: Vec<Option<Move>>,
    findings: Findings,
}

impl<'a, P: Game> Analysis<'a, P> {
    pub fn new(
        agent: &dyn Agent<P>,
        board: &'a Board<P>,
        rng: Rng,
        trace: bool,
        all_moves: bool,
    ) -> Result<Self> {
        require_unfinished(board.position())?;
        let mut moves = if all_moves { board.position().all_legal_moves()? } else { Vec::new() };
        moves.sort_unstable();
        let searches = moves.into_iter().rev().map(Some).chain([None]).collect();
        Ok(Self {
            agent: agent.fresh(),
            board,
            rng,
            trace,
            searches,
            findings: Findings::default(),
        })
    }
}

impl<P: Game> Job<P> for Analysis<'_, P> {
    type Output = Findings;

    fn needs_search(&mut self) -> Result<bool> {
        Ok(!self.searches.is_empty())
    }

    fn turn<'a>(&'a mut self, poll: Poll<'a>) -> Turn<'a, P> {
        let (trace, root_move) = (self.trace, self.searches.last().copied().flatten());
        let request = Request { trace, root_move, ..Request::new(&mut self.rng, poll) };
        Turn { agent: self.agent.as_mut(), board: self.board, request }
    }

    fn record(&mut self, report: Result<Report>, seconds: f64) -> Result<()> {
        let findings = &mut self.findings;
        match self.searches.pop().flatten() {
            Some(action) => findings.move_scores.push((action, report?.score.unwrap_or(f64::NAN))),
            None => (findings.report, findings.seconds) = (report?, seconds),
        }
        if !self.searches.is_empty() {
            self.agent = self.agent.fresh();
        }
        Ok(())
    }

    fn finish(self) -> Findings {
        self.findings
    }
}
