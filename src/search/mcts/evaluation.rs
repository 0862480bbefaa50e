//! An evaluator in the place of playouts.

use std::borrow::Cow;

use super::Search;
use crate::game::board::Board;
use crate::game::{Chance, Color, Rules};
use crate::search::Evaluator;
use crate::support::error::Result;
use crate::support::simd::Scalar;

impl<P: Rules> Search<P> {
    /// The final utility that the evaluator expects, unless the `exact` one is known.
    #[inline(always)]
    pub(super) fn ask(
        &self,
        evaluator: &Evaluator<P>,
        scale: Option<f64>,
        exact: Option<f64>,
    ) -> Result<f64> {
        match exact {
            // An evaluator's zero is arbitrary, so a lone player's end must rank below all that it has said.
            Some(utility) if P::SINGLE_PLAYER => {
                Ok(utility.min(self.range.worst_for(Color::Black).into()))
            }
            Some(utility) => Ok(utility),
            None => {
                let score = evaluator.score(&self.position, || self.board().map(Cow::Owned))?;
                let win = self.position.max_utility().unwrap_or(1.0);
                Ok(self.utility_if(scale.map_or(score, |scale| win * libm::tanh(score / scale))))
            }
        }
    }

    /// The present position with its history, for a user's evaluator.
    fn board(&self) -> Result<Board<P>> {
        if P::CHANCE == Chance::Sampled {
            return Ok(Board::seeded(self.position.clone(), self.chance_seed));
        }
        let mut board = self.root.reseeded(self.chance_seed);
        self.path[1..].iter().try_for_each(|&node| board.play(Scalar, self.tree[node].action))?;
        // A full tree has no nodes for the last turns of chance.
        board.position_mut().clone_from(&self.position);
        Ok(board)
    }
}
