//! Evaluating a Gomoku position by its line patterns.

use super::shapes::{SHAPE_NAMES, SHAPES, without_fouls};
use super::{Position, Rule};
use crate::game::Rules;
use crate::search::Features;

/// The mover's shapes, then the opponent's with a minus sign. They have separate weights because
/// a four wins for the side to move, and merely forces a block for the other.
pub struct Patterns;

impl Features<Position, { 2 * SHAPES }> for Patterns {
    fn names() -> Vec<String> {
        let side = |side| SHAPE_NAMES.map(|shape| format!("{side}_{shape}"));
        [side("own"), side("opponent")].concat()
    }

    #[inline(always)]
    fn features(position: &Position) -> [i32; 2 * SHAPES] {
        let counts = match position.rules().rule() {
            Rule::Renju => &without_fouls(*position.shapes(), position.stones()),
            _ => position.shapes(),
        };
        let own = counts[position.turn() as usize];
        let other = counts[position.turn().other() as usize];
        std::array::from_fn(|at| {
            if at < SHAPES { own[at].into() } else { -i32::from(other[at - SHAPES]) }
        })
    }
}
