//! Experiments: many games, on many threads, with results that depend on the seed alone.

pub mod analysis;
pub mod driver;
pub mod env;
pub mod expand;
mod matches;
pub mod observed;
mod openings;
pub mod rows;
pub mod selfplay;

pub use matches::{MatchGame, Pairing, Record, SeededAgent};
pub use openings::{OpeningFilter, balanced_openings};
