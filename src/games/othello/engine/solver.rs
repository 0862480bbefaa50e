//! The exact solver.

use super::evaluator::PatternEvaluator;
use super::node::{DISC, MAX_MARGIN};
use super::root::{SolveOptions, root_with_moves, solving_iterations};
use super::searcher::{Abortable, Searcher};
use super::table::Table;
use crate::game::Move;
use crate::games::othello::{PASS, Position};
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::simd;
use crate::support::simd::{AnyCpu, Cpu};
use crate::with_cpu;

pub const DEFAULT_TABLE_BYTES: usize = 256 << 20;
/// The smallest margin of a win.
const WINNING_MARGIN: i32 = 2;

/// How to solve positions.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    /// Whether to find only win, draw or loss, which is quicker than the margin.
    pub outcome_only: bool,
    /// Whether to find the whole line of perfect play, and not just its first move.
    pub whole_line: bool,
    pub threads: usize,
    /// The most that the table may take. Small endgames take less.
    pub table_bytes: usize,
    pub cpu: AnyCpu,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// The mover's final margin, or its sign if only the outcome was asked for.
    pub score: i32,
    /// Starts with a best move; empty if the game is over.
    pub line: Vec<Move>,
    pub nodes: u64,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            outcome_only: false,
            whole_line: true,
            threads: 1,
            table_bytes: DEFAULT_TABLE_BYTES,
            cpu: simd::chosen(),
        }
    }
}

/// The table that an exact search can put to use: it doubles with each empty square.
pub fn useful_table_bytes(empties: u32) -> usize {
    1 << empties.clamp(6, usize::BITS - 2)
}

impl Solver {
    pub fn solve(
        &self,
        evaluator: &PatternEvaluator,
        position: &Position,
        poll: Poll,
    ) -> Result<Solution> {
        let table = Table::new(self.table_bytes.min(useful_table_bytes(position.empties())))?;
        with_cpu!(self.cpu, |cpu| {
            let mut searcher = Searcher::new(cpu, evaluator, &table, poll);
            let found = self.solve_with(&mut searcher, position);
            searcher.finish()?;
            let (margin, line) = found.map_err(|_| Error::Cancelled)?;
            let score = if self.outcome_only { margin.signum() } else { margin };
            Ok(Solution { score, line, nodes: searcher.nodes })
        })
    }

    fn solve_with(
        &self,
        searcher: &mut Searcher<impl Cpu>,
        position: &Position,
    ) -> Abortable<(i32, Vec<Move>)> {
        let (root, passed) = root_with_moves(searcher.cpu, position);
        if root.moves == 0 {
            return Ok((-root.margin(), Vec::new()));
        }
        let decisive_margin = if self.outcome_only { WINNING_MARGIN } else { MAX_MARGIN };
        let options = SolveOptions { decisive_margin, threads: self.threads };
        let mut best = searcher.best_by_evaluation(&root);
        for iteration in solving_iterations(root.empties()) {
            searcher.run_iteration(&root, iteration, options, &mut best)?;
        }
        let mut line = if self.whole_line && !self.outcome_only {
            searcher.perfect_line(&root, &best)?
        } else {
            vec![best.square.into()]
        };
        if passed {
            line.insert(0, PASS);
        }
        Ok((if passed { -best.score } else { best.score } / DISC, line))
    }
}
