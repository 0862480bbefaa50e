//! Training the engine's model by temporal-difference learning.

mod backpropagation;
mod optimizer;
mod trainer;

pub use trainer::{Statistics, Trainer};
