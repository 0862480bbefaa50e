//! The tournament engine and the exact solver.
//!
//! `solver` and `player` run iterative deepening (`root`) over two searches: `midgame`, to a depth,
//! and `endgame`, to the end, which hands its last squares to `shallow` and `last_moves`. Both
//! score and order moves by an `evaluation`: the `pattern_sum` over `patterns`, or the `network`
//! over `corners`, each with its own `tuning`. Their weights come from [`train`](super::train).

mod abdada;
mod analysis;
pub(super) mod corners;
pub(super) mod endgame;
pub(super) mod evaluation;
mod indices;
pub mod labels;
mod last_moves;
pub(super) mod midgame;
mod move_list;
pub(super) mod network;
pub(super) mod node;
pub(super) mod pattern_sum;
mod patterns;
mod player;
pub(super) mod probcut;
pub(super) mod root;
mod scores;
pub(super) mod searcher;
mod shallow;
mod solver;
pub(super) mod table;
mod tuning;

pub use analysis::{Review, review};
pub use evaluation::AnyEvaluator;
pub use network::NetworkEvaluator;
pub use pattern_sum::PatternEvaluator;
pub use player::{Engine, ScoredMove, Settings};
pub use solver::{DEFAULT_TABLE_BYTES, Solution, Solver};
