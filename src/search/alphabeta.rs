//! Alpha-beta: minimax that stops looking at a position once it cannot change the result.
//!
//! The mover is already sure of `alpha` by another line, and the opponent can hold the mover to
//! `beta`. A score strictly between them is exact. One at or below `alpha` means "at most this",
//! and one at or above `beta` means "at least this". No refinement changes the root's score.

use super::ordering::Ordering;
use super::table::Table;
use super::walk::Walk;
use super::{Agent, Cutoff, Halt, Report, Request, Settings};
use crate::game::Duel;
use crate::game::board::Board;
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
pub struct AlphaBeta<P: Duel> {
    pub settings: Settings<P>,
    pub refinements: Refinements,
}

/// What one search learns as it goes.
struct Search {
    pvs: bool,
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

    #[inline(always)]
    fn score<P: Duel, C: Cpu>(
        &mut self,
        walk: &mut Walk<P, C>,
        depth: u32,
        alpha: f64,
        beta: f64,
    ) -> Result<f64, Halt> {
        walk.enter(depth, Some((alpha, beta)))?;
        let score = match walk.leaf_score(depth)? {
            Some(score) => score,
            // `inside!` only lets the compiler use this processor's vector instructions.
            None => inside!(walk.cpu, self.best_of_moves(walk, depth, alpha, beta))?,
        };
        Ok(walk.leave(score))
    }

    #[inline(always)]
    fn best_of_moves<P: Duel, C: Cpu>(
        &mut self,
        walk: &mut Walk<P, C>,
        depth: u32,
        mut alpha: f64,
        beta: f64,
    ) -> Result<f64, Halt> {
        let (key, ply, window) = (walk.position.key(), walk.path.len(), (alpha, beta));

        // 1. An earlier visit to this position may settle it, or at least suggest a move.
        let known = self.table(depth).get(key);
        if let Some(score) = known.and_then(|entry| entry.settles(depth, ply, window)) {
            walk.trace.cut(Cutoff::Table, [].into_iter());
            return Ok(score);
        }
        let suggested = walk.previous_best().or(known.map(|entry| entry.best_move));

        // 2. The sooner a good move is tried, the more of the others are cut off.
        walk.list_moves();
        self.ordering.rank(walk.cpu, &walk.position, &walk.moves, suggested, depth, ply);

        let (mut best, mut best_move) = (f64::NEG_INFINITY, None);
        while let Some(action) = self.ordering.untried(ply).next() {
            // 3. Score the move. The opponent's window is ours, negated.
            let undo = walk.play(action);
            let probe = self.pvs && best_move.is_some() && depth > 1;
            // A window with no room in it asks only "better than alpha?", which is cheap.
            let ceiling = if probe { alpha.next_up() } else { beta };
            let mut score = -self.score(walk, depth - 1, -ceiling, -alpha)?;
            if probe && alpha < score && score < beta {
                score = -self.score(walk, depth - 1, -beta, -alpha)?;
            }
            walk.undo(undo);

            if score > best {
                (best, best_move) = (score, Some(action));
            }
            // 4. The opponent will never allow this position, so the other moves do not matter.
            if score >= beta {
                self.ordering.note_cutoff(action, depth, ply);
                walk.trace.cut(Cutoff::Beta, self.ordering.untried(ply));
                break;
            }
            if score > alpha {
                alpha = score;
                walk.note_best(action);
            }
        }
        if let Some(best_move) = best_move {
            self.table(depth).store(key, depth, ply, window, best, best_move);
        }
        Ok(best)
    }
}

impl<P: Duel> Agent<P> for AlphaBeta<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let mut search = Search {
            pvs: self.refinements.pvs,
            table: Table::new(if self.refinements.table { TABLE_SLOTS } else { 0 }),
            shallow_table: Table::new(if self.refinements.table { SHALLOW_TABLE_SLOTS } else { 0 }),
            ordering: Ordering::new(self.refinements, board.position().num_actions()),
        };
        with_cpu!(|cpu| {
            Walk::new(cpu, board, &self.settings, request)
                .run(self.refinements.iterative, |walk, depth| {
                    search.score(walk, depth, f64::NEG_INFINITY, f64::INFINITY)
                })
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
