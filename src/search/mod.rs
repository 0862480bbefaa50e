//! Searches that work for any game, written to be read.
//!
//! Start with `minimax.rs`, then `alphabeta/mod.rs`, `expectimax.rs` and `mcts/search.rs`. The
//! bookkeeping that the first three share is in `context.rs`.

mod agent;
mod alphabeta;
mod candidates;
mod clock;
mod context;
mod deepening;
mod evaluator;
mod expectimax;
mod limits;
pub mod mcts;
mod minimax;
mod trace;

pub use agent::{Agent, Random, Report, Request};
pub use alphabeta::{AlphaBeta, Refinements};
pub use candidates::list_moves;
pub use clock::{Allotment, GameClock};
pub use context::Settings;
pub use evaluator::{Evaluator, Features, Heuristic, WIN, Weighted, check_weights, final_score};
pub use expectimax::{Expectimax, Opponent};
pub use limits::{Account, Budget, Halt, Limits, MAX_DEPTH};
pub use minimax::Minimax;
pub use trace::{Cutoff, MAX_TRACE_NODES, Trace, TraceNode};
