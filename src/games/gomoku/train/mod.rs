//! Training the engine's network: `selfplay` makes examples, and `trainer` fits the weights
//! to them.

mod gradient;
pub mod selfplay;
mod trainer;

pub use trainer::Trainer;
