//! Othello: rules, kernels, evaluators and players.

pub mod engine;
pub mod features;
pub mod kernels;
mod perft;
mod position;
mod setup;
pub mod symmetry;

pub use perft::perft;
pub use position::{CORNERS, PASS, Position, X_SQUARES, final_margin};
pub use setup::OPENINGS;
