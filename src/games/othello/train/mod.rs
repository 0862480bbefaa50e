//! Training the engine's pattern weights, and ProbCut's error model for them.

mod calibration;
mod fit;

pub use calibration::calibrate;
pub use fit::{Example, Losses, Step, add_examples, fit};
