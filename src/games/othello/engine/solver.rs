//! The exact solver.

use super::evaluation::{AnyEvaluator, Evaluation, with_evaluator};
use super::node::{DISC, Node};
use super::pattern_sum::PatternEvaluator;
use super::root::{SolveOptions, root_with_moves, solving_iterations};
use super::searcher::{Abortable, Searcher};
use super::table::Table;
use crate::game::symmetry::Symmetry;
use crate::game::{Grid, Move};
use crate::games::othello::geometry::Geometry;
use crate::games::othello::layout::{Centered, Layout};
use crate::games::othello::symmetry::transformed;
use crate::games::othello::{GenericPosition, PASS};
use crate::support::bits::Bits;
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::simd;
use crate::support::simd::{AnyCpu, Cpu, Scalar};
use crate::with_cpu;

pub const DEFAULT_TABLE_BYTES: usize = 256 << 20;
/// The smallest margin of a win.
const WINNING_MARGIN: i32 = 2;
/// Smaller endgames take milliseconds either way, and with the patterns they keep their old lines.
const MIN_NETWORK_EMPTIES: u32 = 17;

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
    /// With the trained evaluation that suits the position.
    pub fn solve<G: Geometry>(
        &self,
        position: &GenericPosition<G>,
        poll: Poll,
    ) -> Result<Solution> {
        let evaluator = if position.size() == 8 && position.empties() >= MIN_NETWORK_EMPTIES {
            AnyEvaluator::trained()
        } else {
            AnyEvaluator::Patterns(PatternEvaluator::trained())
        };
        self.solve_ordered(&evaluator, position, poll)
    }

    /// The evaluator only orders moves. On a small board the trained patterns do that instead.
    pub fn solve_ordered<G: Geometry>(
        &self,
        evaluator: &AnyEvaluator,
        position: &GenericPosition<G>,
        poll: Poll,
    ) -> Result<Solution> {
        let (own, other) = position.sides();
        self.solve_sides(evaluator, position.size(), (own.into() as u64, other.into() as u64), poll)
    }

    fn solve_sides(
        &self,
        evaluator: &AnyEvaluator,
        size: usize,
        sides: (u64, u64),
        poll: Poll,
    ) -> Result<Solution> {
        match size {
            // The whole game takes under a thousand nodes, so it is compiled only once.
            4 => self.solve_centered::<4>(Scalar, &*PatternEvaluator::trained(), sides, poll),
            6 => with_cpu!(self.cpu, |cpu| {
                self.solve_centered::<6>(cpu, &*PatternEvaluator::trained(), sides, poll)
            }),
            8 => with_evaluator!(evaluator, |evaluator| {
                with_cpu!(self.cpu, |cpu| self.solve_centered::<8>(cpu, evaluator, sides, poll))
            }),
            _ => Err(Error::Value(format!(
                "the solver is for 4x4, 6x6 and 8x8 only, not {size}x{size}"
            ))),
        }
    }

    /// From the mover's and the opponent's discs, in which each bit is the number of its square.
    #[inline(always)]
    fn solve_centered<const SIZE: usize>(
        &self,
        cpu: impl Cpu,
        evaluator: &impl Evaluation,
        (own, other): (u64, u64),
        poll: Poll,
    ) -> Result<Solution> {
        let centered = |discs| match SIZE {
            8 => discs,
            _ => Bits(discs).map(|at| 1 << Centered::<SIZE>::bit_of(at)).sum(),
        };
        let sides = (centered(own), centered(other));
        let empties = Centered::<SIZE>::MASKS.empty(sides.0, sides.1).count_ones();
        let table = Table::new(self.table_bytes.min(useful_table_bytes(empties)))?;
        let mut searcher = Searcher::<_, Centered<SIZE>, _>::new(cpu, evaluator, &table, poll);
        let found = self.solve_with(&mut searcher, sides);
        searcher.finish()?;
        let (margin, mut line) = found.map_err(|_| Error::Cancelled)?;
        for action in &mut line {
            *action = match *action {
                PASS => SIZE * SIZE,
                bit => Centered::<SIZE>::square_of(bit.into()),
            } as Move;
        }
        let score = if self.outcome_only { margin.signum() } else { margin };
        Ok(Solution { score, line, nodes: searcher.nodes })
    }

    fn solve_with<L: Layout, E: Evaluation>(
        &self,
        searcher: &mut Searcher<impl Cpu, L, E>,
        sides: (u64, u64),
    ) -> Abortable<(i32, Vec<Move>)> {
        let (mut root, passed) = root_with_moves::<L, E>(searcher.cpu, sides);
        if root.moves == 0 {
            return Ok((-root.margin(), Vec::new()));
        }
        // Only a small board can be solved from its start, where symmetric moves are found.
        if L::SIZE < 8 {
            root.moves = distinct_moves(&root);
        }
        let decisive_margin =
            if self.outcome_only { WINNING_MARGIN } else { Node::<L>::MAX_MARGIN };
        let options = SolveOptions { decisive_margin, threads: self.threads };
        let mut best = searcher.best_by_evaluation(&root);
        for iteration in solving_iterations::<E>(root.empties()) {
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

/// One move from each set that the position's own symmetries make equal.
fn distinct_moves<L: Layout, E: Evaluation>(node: &Node<L, E>) -> u64 {
    let is_kept = |symmetry: &Symmetry| {
        [node.own, node.other].iter().all(|&discs| transformed(discs, *symmetry) == discs)
    };
    let symmetries: Vec<_> = Symmetry::all().filter(is_kept).collect();
    let is_first = |&square: &usize| symmetries.iter().all(|each| each.apply(square, 8) >= square);
    Bits(node.moves).filter(is_first).map(|square| 1 << square).sum()
}
