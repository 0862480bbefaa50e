//! Gomoku's tournament engine and its solver of forced wins.
//!
//! - The board and its moves: `line`, `threats`, `board` and `movegen`.
//! - The evaluation: `network`, which `train` fits, and `cache`.
//! - The search: `player`, `root`, `search`, `ordering`, `parameters`, `vcf` and `table`.
//! - The solver: `solver`.

pub(super) mod board;
mod cache;
mod kernels;
pub(super) mod line;
mod movegen;
pub(super) mod network;
mod ordering;
mod parameters;
mod player;
mod root;
mod search;
mod searcher;
mod solver;
mod table;
pub(super) mod threats;
mod vcf;

pub use network::Network;
pub use parameters::Parameters;
pub use player::{DEFAULT_TABLE_BYTES, Engine, ScoredMove, Settings};
pub use solver::{Proof, solve};
