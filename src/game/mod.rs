//! What a game is, as small traits, and the [`Board`] that users hold.
//!
//! A search asks only for [`Rules`]. Matches, self-play and environments ask for a whole [`Game`].

pub mod board;
mod color;
mod encoding;
mod grid;
pub mod notation;
mod rules;
pub mod symmetry;

pub use color::Color;
pub use encoding::Encoding;
pub use grid::Grid;
pub use notation::Notation;
pub use rules::{Chance, Move, Rules, playouts_in_turn};
pub use symmetry::Symmetric;

use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::Cpu;

/// A position with all that experiments need.
pub trait Game: Rules + Notation + Encoding + Symmetric {
    /// Files store it.
    const NAME: &'static str;

    /// How many random plies make an opening.
    fn opening_plies(&self) -> usize {
        0
    }

    /// The start of a new game under the same options, where that is up to chance.
    fn dealt(&self, _seed: u64) -> Result<Self> {
        Ok(self.clone())
    }

    /// As [`Rules::step`], for a position that will only be observed and played on. It must not be
    /// searched or evaluated afterwards.
    #[inline(always)]
    fn advance(&mut self, cpu: impl Cpu, action: Move, rng: &mut Rng) -> Result<()> {
        self.step(cpu, action, rng).map(drop)
    }

    /// The final result in more detail than the utility, such as a difference in discs.
    fn margin(&self) -> f64 {
        self.utility()
    }
}
