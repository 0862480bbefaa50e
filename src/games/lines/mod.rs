//! Color Lines: rules, path finding and evaluators.

mod cells;
pub mod engine;
mod evaluator;
mod position;
pub mod train;

pub use evaluator::Windows;
pub use position::{COLORS, Options, Position, SCORINGS, Scoring};
