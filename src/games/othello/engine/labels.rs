//! Scoring many Othello positions, and every move of a game, on many threads.

use std::sync::Arc;

use crate::game::board::Board;
use crate::game::{Move, Rules};
use crate::games::othello::engine::{Engine, PatternEvaluator, Review, Settings, Solver, review};
use crate::games::othello::{Position, final_margin};
use crate::search::Heuristic;
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;

/// What gives positions their labels.
pub enum Labeler {
    Solver(Solver, Arc<PatternEvaluator>),
    Engine(Settings),
    Evaluator(Arc<dyn Heuristic<Position>>),
}

pub struct Label {
    /// For the mover.
    pub score: f64,
    /// `None` in a finished game, and from an evaluator.
    pub action: Option<Move>,
    pub exact: bool,
    pub nodes: u64,
}

impl Labeler {
    fn label(&self, position: &Position, poll: Poll) -> Result<Label> {
        Ok(match self {
            Self::Solver(solver, evaluator) => {
                let found = solver.solve(evaluator, position, poll)?;
                let action = found.line.first().copied();
                Label { score: found.score.into(), action, exact: true, nodes: found.nodes }
            }
            Self::Engine(_) if position.is_over() => {
                let (own, other) = position.sides();
                Label {
                    score: final_margin(own, other).into(),
                    action: None,
                    exact: true,
                    nodes: 0,
                }
            }
            Self::Engine(settings) => {
                let (scored_moves, nodes) =
                    Engine::new(settings.clone()).rank(position, 1, poll)?;
                let best = &scored_moves[0];
                Label { score: best.score, action: Some(best.line[0]), exact: best.exact, nodes }
            }
            Self::Evaluator(evaluator) => {
                Label { score: evaluator.value(position), action: None, exact: false, nodes: 1 }
            }
        })
    }
}

/// Each position is searched with empty tables, so its label depends on no other.
pub fn label(labeler: &Labeler, positions: &[Position], workers: Workers) -> Result<Vec<Label>> {
    workers.map(positions.len(), |index, poll| labeler.label(&positions[index], poll))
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
