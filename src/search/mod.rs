//! Searches that work for any game, written to be read.

mod agent;
mod evaluator;
mod limits;
mod trace;

pub use agent::{Agent, Random, Report, Request};
pub use evaluator::{Evaluator, Heuristic, Linear, WIN, final_score};
pub use limits::{Budget, Halt, Limits, MAX_DEPTH, Poll, UNINTERRUPTED};
pub use trace::{Cutoff, MAX_TRACE_NODES, Trace, TraceNode};
