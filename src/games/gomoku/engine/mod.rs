//! Gomoku's tournament engine and its solver of forced wins.
//!
//! - The board and its moves: `line`, `threats`, `board` and `movegen`.
//! - The evaluation: `weights` and `network`, which `train` fits.
//! - The search: `player`, `root`, `search`, `ordering`, `vcf` and `table`.
//! - The solver: `solver`.

pub(super) mod board;
mod kernels;
pub(super) mod line;
mod movegen;
pub(super) mod network;
mod ordering;
mod player;
mod root;
mod search;
mod searcher;
mod solver;
mod table;
pub(super) mod threats;
mod vcf;
pub(super) mod weights;

pub use network::Network;
pub use player::{DEFAULT_TABLE_BYTES, Engine, ScoredMove, Settings};
pub use solver::{Proof, solve};
