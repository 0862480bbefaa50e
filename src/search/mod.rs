//! Searches that work for any game, written to be read.
//!
//! Start with `minimax.rs`, then `alphabeta.rs`. The bookkeeping that they share is in `walk.rs`.

mod agent;
mod alphabeta;
mod deepening;
mod evaluator;
mod expectimax;
mod limits;
pub mod mcts;
mod minimax;
mod ordering;
mod table;
mod trace;
mod walk;

pub use agent::{Agent, Random, Report, Request};
pub use alphabeta::{AlphaBeta, Refinements};
pub use evaluator::{Evaluator, Features, Heuristic, WIN, Weighted, checked_weights, final_score};
pub use expectimax::Expectimax;
pub use limits::{Budget, Halt, Limits, MAX_DEPTH};
pub use minimax::Minimax;
pub use ordering::list_moves;
pub use trace::{Cutoff, MAX_TRACE_NODES, Trace, TraceNode};
pub use walk::Settings;
