//! Iterative deepening: search one ply deep, then two, and keep the last iteration that finished.

use super::{Halt, Limits, MAX_DEPTH, Report};
use crate::game::Move;
use crate::support::error::Result;

/// The outcome of searching to one depth.
pub struct Iteration {
    pub score: f64,
    pub pv: Vec<Move>,
    /// Whether any deeper search would give the same score.
    pub conclusive: bool,
}

/// Runs `search` at each depth in turn, or only at the last if it need not deepen. A search that
/// may run out of time or nodes always deepens, so that it has an answer when it does.
/// Returns `None` if not even the first iteration finished.
pub fn deepen(
    limits: Limits,
    iterative: bool,
    mut search: impl FnMut(u32) -> Result<Iteration, Halt>,
) -> Result<Option<Report>> {
    let last = limits.depth.unwrap_or(MAX_DEPTH);
    let first = if iterative || limits.may_run_out() { 1 } else { last };
    let mut report = None;
    for depth in first..=last {
        let Iteration { score, pv, conclusive } = match search(depth) {
            Ok(iteration) => iteration,
            Err(Halt::Spent) => break,
            Err(Halt::Failed(error)) => return Err(*error),
        };
        let depth = if conclusive { limits.depth.unwrap_or(depth) } else { depth };
        // Adding zero turns the -0.0 of a negated draw into 0.0.
        let score = Some(score + 0.0);
        report = Some(Report { action: pv[0], score, pv, depth, ..Report::default() });
        if conclusive {
            break;
        }
    }
    Ok(report)
}
