//! The tournament engine and the exact solver.
//!
//! `solver` and `player` run passes (`root`) of two searches: `midgame`, to a depth, and `endgame`,
//! to the end, which hands its last squares to `shallow` and `last_moves`. Both judge and order
//! moves by the `evaluator`, whose weights come from `training`.

mod analysis;
mod calibration;
mod endgame;
mod evaluator;
pub mod labels;
mod last_moves;
mod midgame;
mod move_list;
mod node;
mod patterns;
mod player;
mod probcut;
mod root;
mod searcher;
mod shallow;
mod solver;
mod table;
mod team;
mod training;

pub use analysis::{Review, review};
pub use calibration::calibrate;
pub use evaluator::PatternEvaluator;
pub use player::{Engine, Settings, Verdict};
pub use solver::{DEFAULT_TABLE_BYTES, Solution, Solver};
pub use training::{Example, Losses, Step, add_examples, fit};
