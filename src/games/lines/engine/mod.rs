//! The Color Lines engine: a value learned by self-play, and lookahead over imagined landings.
//!
//! `risk.rs` says what it aims at. For each move, `ranking.rs` picks a few candidates, `network.rs`
//! judges them, and `lookahead.rs` plays the best out. It shares nothing with the teaching searches.

#![expect(
    clippy::needless_range_loop,
    reason = "`zip` is not always inlined, and costs the vectors"
)]

mod chance;
mod features;
mod judge;
mod lookahead;
mod model;
mod network;
mod optimizer;
mod patterns;
mod player;
mod ranking;
mod risk;
mod row;
mod spots;
#[cfg(test)]
mod tests;
mod training;

pub use model::Model;
pub use player::{Engine, MAX_DEPTH};
pub use training::{Tally, Trainer};
