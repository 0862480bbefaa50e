//! Fitting ProbCut's error model to searches of sample positions.

use crate::games::othello::Position;
use crate::games::othello::engine::endgame::Selectivity;
use crate::games::othello::engine::evaluation::Evaluation;
use crate::games::othello::engine::midgame::probcut_depth;
use crate::games::othello::engine::node::{DISC, INFINITE};
use crate::games::othello::engine::probcut::{
    ERROR_TERMS, ErrorModel, MAX_MEASURED_DEPTH, MAX_MEASURED_EMPTIES, terms,
};
use crate::games::othello::engine::root::{Iteration, SolveOptions, root_with_moves};
use crate::games::othello::engine::searcher::{Abortable, Searcher};
use crate::games::othello::engine::table::Table;
use crate::games::othello::layout::Standard;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::Cpu;
use crate::with_cpu;

/// Each position is searched to this depth, and solved if it has these empty squares.
const MAX_SAMPLE_DEPTH: u32 = 8;
const SOLVED_EMPTIES: std::ops::RangeInclusive<u32> = 10..=MAX_MEASURED_EMPTIES;
const TABLE_BYTES: usize = 1 << 20;
/// A normal error's standard deviation over its mean size.
const DEVIATION_PER_MEAN_ERROR: f64 = 1.2533;
/// How many samples' worth of pull the old model has, so that few samples cannot wreck it.
const PRIOR_SAMPLES: f64 = 0.3;

/// The normal equations of a least-squares fit: a row for each term, with its right-hand side last.
struct Regression([[f64; ERROR_TERMS + 1]; ERROR_TERMS]);

impl Regression {
    fn near(prior: [f32; ERROR_TERMS]) -> Self {
        let mut rows = [[0.0; ERROR_TERMS + 1]; ERROR_TERMS];
        for (term, row) in rows.iter_mut().enumerate() {
            (row[term], row[ERROR_TERMS]) = (PRIOR_SAMPLES, PRIOR_SAMPLES * f64::from(prior[term]));
        }
        Self(rows)
    }

    fn add(&mut self, terms: [f32; ERROR_TERMS], error: i32) {
        let deviation = DEVIATION_PER_MEAN_ERROR * f64::from(error.abs()) / f64::from(DISC);
        for (row, factor) in self.0.iter_mut().zip(terms) {
            for (sum, value) in
                row.iter_mut().zip(terms.map(f64::from).into_iter().chain([deviation]))
            {
                *sum += f64::from(factor) * value;
            }
        }
    }

    /// By Gauss-Jordan elimination, which needs no pivoting because the matrix is positive definite.
    fn solved(mut self) -> [f32; ERROR_TERMS] {
        for term in 0..ERROR_TERMS {
            let pivot = self.0[term].map(|value| value / self.0[term][term]);
            for row in &mut self.0 {
                *row = std::array::from_fn(|column| row[column] - row[term] * pivot[column]);
            }
            self.0[term] = pivot;
        }
        self.0.map(|row| row[ERROR_TERMS] as f32)
    }
}

/// Measures how far the evaluator's searches of `positions` err.
pub fn calibrate(
    evaluator: &impl Evaluation,
    positions: &[Position],
    poll: Poll,
) -> Result<ErrorModel> {
    let mut regressions = evaluator.errors().0.map(Regression::near);
    for position in positions {
        let table = Table::new(TABLE_BYTES)?;
        with_cpu!(|cpu| {
            let mut searcher = Searcher::new(cpu, evaluator, &table, poll);
            searcher.deviations = None;
            // Only the poll can stop the search, and `finish` reports that.
            let _ = measure(&mut searcher, position, &mut regressions);
            searcher.finish()
        })?;
    }
    Ok(ErrorModel(regressions.map(Regression::solved)))
}

fn measure(
    searcher: &mut Searcher<impl Cpu, Standard, impl Evaluation>,
    position: &Position,
    [to_depth, to_end]: &mut [Regression; 2],
) -> Abortable<()> {
    let (root, _) = root_with_moves(searcher.cpu, position.sides());
    let empties = root.empties();
    if root.moves == 0 || empties < *SOLVED_EMPTIES.start() {
        return Ok(());
    }
    let mut scores = Vec::new();
    for depth in 0..=MAX_SAMPLE_DEPTH {
        scores.push(searcher.search(&root, depth, -INFINITE, INFINITE)?);
    }
    for deep in 2..=MAX_SAMPLE_DEPTH {
        for shallow in (deep % 2..=probcut_depth(deep + 2).min(deep - 2)).step_by(2) {
            to_depth.add(
                terms(empties, shallow, deep),
                scores[deep as usize] - scores[shallow as usize],
            );
        }
    }
    if SOLVED_EMPTIES.contains(&empties) {
        let mut best = searcher.best_by_evaluation(&root);
        best.score = scores[MAX_SAMPLE_DEPTH as usize];
        searcher.run_iteration(
            &root,
            Iteration::End(Selectivity::EXACT),
            SolveOptions::MARGIN,
            &mut best,
        )?;
        for shallow in 0..=MAX_MEASURED_DEPTH {
            to_end.add(terms(empties, shallow, empties), best.score - scores[shallow as usize]);
        }
    }
    Ok(())
}
