//! Experiments: many games, on many threads, with results that depend on the seed alone.

pub mod env;
pub mod expand;
mod games;
mod openings;
pub mod rows;
pub mod selfplay;

pub use games::{Entrant, Fixture, Record, play_game};
pub use openings::{Jury, balanced_openings};
