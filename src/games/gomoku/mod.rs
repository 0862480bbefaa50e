//! Gomoku and Renju: rules, line patterns, evaluators and players.

mod classic;
pub mod engine;
mod evaluator;
mod playouts;
mod position;
mod renju;
mod rule;
mod shapes;
mod stones;
mod tactics;
pub mod train;

pub use classic::ClassicScorer;
pub use evaluator::Patterns;
pub use position::{LegalRows, Position};
pub use rule::{RULES, Rule, Variant};
