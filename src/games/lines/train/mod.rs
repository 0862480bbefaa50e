//! Training the engine's model by temporal-difference learning.

mod backpropagation;
mod examples;
mod optimizer;
mod trainer;

pub use examples::Turn;
pub use trainer::Trainer;
