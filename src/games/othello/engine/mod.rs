//! The tournament engine and the exact solver.
//!
//! `solver` and `player` run iterative deepening (`root`) over two searches: `midgame`, to a depth,
//! and `endgame`, to the end, which hands its last squares to `shallow` and `last_moves`. Both
//! score and order moves by the `evaluator`, whose weights come from [`train`](super::train).

mod abdada;
mod analysis;
pub(super) mod endgame;
pub(super) mod evaluator;
pub mod labels;
mod last_moves;
pub(super) mod midgame;
mod move_list;
pub(super) mod node;
mod patterns;
mod player;
pub(super) mod probcut;
pub(super) mod root;
pub(super) mod searcher;
mod shallow;
mod solver;
pub(super) mod table;

pub use analysis::{Review, review};
pub use evaluator::PatternEvaluator;
pub use player::{Engine, ScoredMove, Settings};
pub use solver::{DEFAULT_TABLE_BYTES, Solution, Solver};
