//! Gomoku's tournament engine and its prover of forced wins.
//!
//! - The board: `line`, `threats`, `field` and `tactics`.
//! - The evaluation: `weights` and `network`, trained by `lessons`, `gradient` and `learner`.
//! - The engine: `player`, `root`, `search` and `fours`.
//! - The prover: `prover`.

mod field;
mod fours;
mod gradient;
mod kernels;
mod learner;
pub mod lessons;
mod line;
mod network;
mod ordering;
mod player;
mod prover;
mod root;
mod search;
mod searcher;
mod table;
mod tactics;
mod threats;
mod weights;

pub use learner::Learner;
pub use network::Network;
pub use player::{DEFAULT_TABLE_BYTES, Engine, Settings, Verdict};
pub use prover::{Proof, solve};
