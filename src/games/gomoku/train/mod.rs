//! Training the engine's network: `examples` come from the rows of self-play, and `trainer` fits
//! the weights to them.

mod examples;
mod gradient;
mod trainer;

pub use examples::{Game, games_of_rows};
pub use trainer::Trainer;
