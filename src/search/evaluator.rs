//! What a search takes a leaf to be worth.

use std::sync::Arc;

use crate::board::Board;
use crate::error::Result;
use crate::game::Position;
use crate::require;

/// The worth of a win at the root. Each ply until the win costs one.
pub const WIN: f64 = 1e9;

/// What a finished duel, `ply` plies from the root, is worth to the side to move.
#[inline(always)]
pub fn final_score(position: &impl Position, ply: usize) -> f64 {
    position.payoff() * f64::from(position.turn().sign()) * (WIN - ply as f64)
}

/// A native estimate of a position's worth to the mover.
pub trait Heuristic<P>: Send + Sync {
    fn value(&self, position: &P) -> f64;
}

/// A heuristic that is the dot product of named features and their weights.
pub trait Linear<P>: Heuristic<P> {
    /// Overwrites `features`, which has an element for each weight.
    fn write_features(&self, position: &P, features: &mut [f64]);
}

type Callback<P> = dyn Fn(Board<P>) -> Result<f64> + Send + Sync;

#[derive(Clone)]
pub enum Evaluator<P: Position> {
    Native(Arc<dyn Heuristic<P>>),
    /// The user's own function, which gets a whole board of its own.
    Callback(Arc<Callback<P>>),
}

impl<P: Position> Evaluator<P> {
    pub fn native(heuristic: impl Heuristic<P> + 'static) -> Self {
        Self::Native(Arc::new(heuristic))
    }

    /// Scores `position` for the mover. `board` builds it with its history, if that is needed.
    #[inline(always)]
    pub fn score(&self, position: &P, board: impl FnOnce() -> Board<P>) -> Result<f64> {
        let score = match self {
            Self::Native(heuristic) => heuristic.value(position),
            Self::Callback(function) => function(board())?,
        };
        require!(
            score.abs() < WIN / 2.0,
            "the evaluator gave {score:?}, but a score must be finite and under WIN / 2 in size, \
             for\n{position}"
        );
        Ok(score)
    }

    /// How many nodes a search may visit between looks at the clock.
    pub fn nodes_between_checks(&self) -> u64 {
        match self {
            Self::Native(_) => 256,
            Self::Callback(_) => 1,
        }
    }
}
