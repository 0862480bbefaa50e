//! Experiments: many games, on many threads, with results that depend on the seed alone.

mod games;
mod openings;
pub mod parallel;

pub use games::{Entrant, Fixture, Record, play_game};
pub use openings::balanced_openings;
