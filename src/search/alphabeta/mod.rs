//! Alpha-beta: minimax that stops looking at a position once it cannot change the result.
//!
//! The mover is already sure of `alpha` by another line, and the opponent can hold the mover to
//! `beta`. A score strictly between them is exact. One at or below `alpha` means "at most this",
//! and one at or above `beta` means "at least this". No refinement changes the root's score.

mod ordering;
mod table;

use self::ordering::Ordering;
use self::table::Table;
use super::context::SearchContext;
use super::{Agent, Cutoff, Halt, Report, Request, Settings};
use crate::game::board::Board;
use crate::game::{Color, Rules};
use crate::support::error::Result;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

/// At 24 bytes a slot.
const TABLE_SLOTS: usize = 1 << 20;
const SHALLOW_TABLE_SLOTS: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub struct Refinements {
    /// Tries the moves that look best first.
    pub ordering: bool,
    /// Remembers positions, which different orders of moves can reach again.
    pub table: bool,
    /// Searches each depth in turn, and tries first what was best one ply shallower.
    pub iterative: bool,
    /// Principal-variation search: first only asks whether a later move beats the best.
    pub pvs: bool,
    /// Prefers moves that caused cutoffs anywhere.
    pub history: bool,
    /// Prefers the last two moves that caused cutoffs at the same ply.
    pub killers: bool,
}

impl Refinements {
    pub const NONE: Self = Self::each(false);
    pub const ALL: Self = Self::each(true);

    const fn each(on: bool) -> Self {
        Self { ordering: on, table: on, iterative: on, pvs: on, history: on, killers: on }
    }
}

#[derive(Clone)]
pub struct AlphaBeta<P: Rules> {
    pub settings: Settings<P>,
    pub refinements: Refinements,
}

/// What one search learns as it goes.
struct Search {
    refinements: Refinements,
    table: Table,
    /// Positions next to the leaves are many and cheap, so they are kept apart, in a table small
    /// enough for the processor's cache.
    shallow_table: Table,
    ordering: Ordering,
}

impl Search {
    #[inline(always)]
    fn table(&mut self, depth: u32) -> &mut Table {
        if depth > 1 { &mut self.table } else { &mut self.shallow_table }
    }

    /// What the current position is worth to `side`, who has just moved and whose window is
    /// `alpha` to `beta`.
    #[inline(always)]
    fn score<P: Rules, C: Cpu>(
        &mut self,
        context: &mut SearchContext<P, C>,
        side: Color,
        depth: u32,
        (alpha, beta): (f64, f64),
    ) -> Result<f64, Halt> {
        // The opponent's window is ours, negated. After an extra turn it is still ours.
        let is_ours = P::EXTRA_TURNS && context.turn() == side;
        let (alpha, beta) = if is_ours { (alpha, beta) } else { (-beta, -alpha) };
        context.enter(depth, Some((alpha, beta)))?;
        let score = match context.leaf_score(depth)? {
            Some(score) => score,
            // `inside!` only lets the compiler use this processor's vector instructions.
            None => inside!(context.cpu, self.best_of_moves(context, depth, alpha, beta))?,
        };
        Ok(if is_ours { context.leave(score) } else { -context.leave(score) })
    }

    #[inline(always)]
    fn best_of_moves<P: Rules, C: Cpu>(
        &mut self,
        context: &mut SearchContext<P, C>,
        depth: u32,
        mut alpha: f64,
        beta: f64,
    ) -> Result<f64, Halt> {
        let (mover, ply, window) = (context.turn(), context.ply(), (alpha, beta));

        // 1. The transposition table may know this position's score, or at least suggest a move.
        let key = if self.refinements.table { context.key() } else { 0 };
        let known = self.table(depth).get(key);
        if let Some(score) = known.and_then(|entry| entry.cutoff(depth, ply, window)) {
            context.trace.cut(Cutoff::Table, [].into_iter());
            return Ok(score);
        }
        let suggested = context.previous_best().or(known.map(|entry| entry.best_move));

        // 2. Move ordering: the sooner a good move is tried, the more of the others are cut off.
        self.ordering.rank(context, suggested, depth)?;

        let (mut best, mut best_move) = (f64::NEG_INFINITY, None);
        while let Some(action) = self.ordering.untried(ply).next() {
            // 3. Score the move. A null window asks only "better than alpha?", which is cheap.
            context.play(action)?;
            let probe = self.refinements.pvs && best_move.is_some() && depth > 1;
            let ceiling = if probe { alpha.next_up() } else { beta };
            let mut score = self.score(context, mover, depth - 1, (alpha, ceiling))?;
            if probe && alpha < score && score < beta {
                score = self.score(context, mover, depth - 1, (alpha, beta))?;
            }
            context.undo();

            if score > best {
                (best, best_move) = (score, Some(action));
            }
            // 4. The opponent will never allow this position, so the other moves do not matter.
            if score >= beta {
                self.ordering.note_cutoff(action, depth, ply);
                context.trace.cut(Cutoff::Beta, self.ordering.untried(ply));
                break;
            }
            if score > alpha {
                alpha = score;
                context.note_best(action);
            }
        }
        if let Some(best_move) = best_move {
            self.table(depth).store(key, depth, ply, window, best, best_move);
        }
        Ok(best)
    }
}

impl<P: Rules> Agent<P> for AlphaBeta<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let (refinements, mover) = (self.refinements, board.position().turn());
        let mut search = Search {
            refinements,
            table: Table::new(if refinements.table { TABLE_SLOTS } else { 0 }),
            shallow_table: Table::new(if refinements.table { SHALLOW_TABLE_SLOTS } else { 0 }),
            ordering: Ordering::new(refinements),
        };
        with_cpu!(|cpu| {
            let context = SearchContext::new(cpu, board, &self.settings, request);
            context.run(refinements.iterative, |context, depth| {
                let whole_window = (f64::NEG_INFINITY, f64::INFINITY);
                Ok(-search.score(context, mover.other(), depth, whole_window)?)
            })
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
