//! Labels for positions, and reviews of every move of a game.

use crate::game::board::Board;
use crate::game::{Move, Rules};
use crate::games::othello::engine::{Engine, Review, Settings, Solver, review};
use crate::games::othello::geometry::Geometry;
use crate::games::othello::{GenericPosition, Position};
use crate::search::{Agent, Heuristic, Report, Request};
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;

pub struct Label {
    /// For the mover.
    pub score: f64,
    /// `None` in a finished game, and from an evaluator.
    pub action: Option<Move>,
    pub exact: bool,
    pub nodes: u64,
}

/// Each search starts with empty tables, so that no label depends on another.
impl Label {
    pub fn solved<G: Geometry>(
        solver: Solver,
        position: &GenericPosition<G>,
        poll: Poll,
    ) -> Result<Self> {
        let solver = Solver { whole_line: false, ..solver };
        let found = solver.solve(position, poll)?;
        let action = found.line.first().copied();
        Ok(Self { score: found.score.into(), action, exact: true, nodes: found.nodes })
    }

    pub fn searched(settings: &Settings, position: &Position, poll: Poll) -> Result<Self> {
        if position.is_over() {
            let score = position.mover_margin().into();
            return Ok(Self { score, action: None, exact: true, nodes: 0 });
        }
        let (ranking, nodes) = Engine::new(settings.clone()).rank(position, 1, poll)?;
        let best = &ranking[0];
        Ok(Self { score: best.score, action: Some(best.line[0]), exact: best.exact, nodes })
    }

    pub fn evaluated<P>(evaluator: &dyn Heuristic<P>, position: &P) -> Self {
        Self { score: evaluator.value(position), action: None, exact: false, nodes: 1 }
    }
}

impl<G: Geometry> Agent<GenericPosition<G>> for Solver {
    fn search(
        &mut self,
        board: &Board<GenericPosition<G>>,
        request: &mut Request,
    ) -> Result<Report> {
        let first = request.root_move.as_slice();
        let found = self.solve(board.after(first)?.position(), request.poll)?;
        let score = if first.is_empty() { found.score } else { -found.score };
        let pv = [first, &found.line].concat();
        let (depth, nodes) = (board.position().empties(), found.nodes);
        Ok(Report {
            action: pv[0],
            score: Some(score.into()),
            pv,
            depth,
            nodes,
            ..Report::default()
        })
    }

    fn fresh(&self) -> Box<dyn Agent<GenericPosition<G>>> {
        Box::new(*self)
    }
}

/// A review of each move that led to the board.
pub fn review_game(
    settings: &Settings,
    board: &Board<Position>,
    workers: Workers,
) -> Result<Vec<Review>> {
    let moves: Vec<_> = board.moves().collect();

    workers.map(moves.len(), |ply, poll| {
        review(settings, board.rewound(ply).position(), moves[ply], poll)
    })
}
