//! Training the engine's evaluations, and ProbCut's error model for them.

mod calibration;
mod examples;
mod fit;
mod network;
mod patterns;

pub use examples::{Example, Step, add_examples};
pub use fit::{Learner, Losses, calibrated, fit, run_epoch};
pub use network::NetworkLearner;
pub use patterns::PatternLearner;
