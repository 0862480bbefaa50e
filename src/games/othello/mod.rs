//! Othello: rules, kernels, evaluators and players.

mod classic;
pub mod engine;
mod evaluators;
pub mod features;
pub mod kernels;
mod perft;
mod position;
mod setup;
pub mod symmetry;
pub mod train;

pub use classic::{HistoryPlayer, textbook_squares};
pub use evaluators::{Squares, Stability, Strategy};
pub use perft::perft;
pub use position::{CORNERS, PASS, Position, X_SQUARES, final_margin};
pub use setup::OPENINGS;
