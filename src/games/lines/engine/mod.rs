//! The Color Lines engine: a value network learned by self-play, and Monte Carlo rollouts.
//!
//! `risk` defines the value. For each move, `ranking` picks a few candidates, `network` evaluates
//! them, and `rollouts` compares the best. It shares nothing with the teaching searches.

#![expect(
    clippy::needless_range_loop,
    reason = "`zip` is not always inlined, and costs the vectors"
)]

pub(super) mod chance;
pub(super) mod evaluation;
pub(super) mod features;
mod format1;
pub(super) mod model;
pub(super) mod network;
mod padded;
pub(super) mod patterns;
mod player;
pub(super) mod ranking;
pub(super) mod risk;
mod rollouts;
pub(super) mod row;
pub(super) mod shapes;
#[cfg(test)]
mod tests;

pub use model::Model;
pub use player::{Engine, MAX_DEPTH};
