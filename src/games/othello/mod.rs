//! Othello: rules, kernels, evaluators and players.

pub mod bitboard;
mod classic;
mod encoding;
pub mod engine;
mod evaluators;
mod features;
pub mod geometry;
pub mod kernels;
pub mod layout;
mod perft;
mod position;
mod setup;
pub mod symmetry;
pub mod train;

pub use classic::{HistoryPlayer, textbook_squares};
pub use evaluators::{Squares, Stability, Strategy};
pub use perft::perft;
pub use position::{GenericPosition, PASS, Position, VariantPosition};
pub use setup::{AnyPosition, OPENINGS};
