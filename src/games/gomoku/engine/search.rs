//! The engine's principal-variation search, below the root.

use super::line::{Cell, NO_CELL};
use super::network::{LOGIT, MAX_ESTIMATE, Opinion};
use super::searcher::{FIVE, MAX_PLY, Outcome, PLY, Searcher, advanced, is_decided, win_at};
use super::table::Entry;
use super::threats::Tally;
use crate::inside;
use crate::support::simd::Cpu;

// Depths are in parts of a `PLY`, and margins in parts of a `LOGIT`.

/// An estimate this far above beta, and more for each ply left, is trusted without a search.
const FUTILITY_BASE: i32 = 10;
const FUTILITY_PER_PLY: i32 = 34;
/// Likewise below alpha.
const RAZOR_BASE: i32 = 45;
const RAZOR_PER_PLY: i32 = 48;
/// The depth used up by a defence against an open three. An answer to a four uses none.
const DEFENCE_COST: i32 = 8;
/// A position that the table has no move for is searched this much less deeply.
const UNKNOWN_REDUCTION: i32 = 8;
/// A late move is reduced by this much for each `LOGIT` that it trails the most promising.
const SURPRISE_REDUCTION: i32 = 11;
/// And by this many 16ths of the product of the binary logarithms of its number and the plies left.
const LATENESS_REDUCTION: i32 = 90;
/// Reductions shrink by this much on the principal variation, and among defences.
const PRINCIPAL_RELIEF: i32 = 16;
const DEFENCE_RELIEF: i32 = 8;
/// A move is dropped when its reduced depth falls this far below zero.
const PRUNING_DEPTH: i32 = 16;
/// Moves tried: this many, and so many more quarters for each ply left.
const MOST_MOVES_BASE: i32 = 3;
const MOST_MOVES_PER_PLY: i32 = 8;
/// While every move loses, this many times as many are tried before the position is given up.
const DESPERATION: i32 = 5;

/// The earliest moves tried are the ones that a cutoff counts against.
const REMEMBERED_MOVES: usize = 8;

/// The window, depth and place of one search.
#[derive(Clone, Copy)]
pub struct Task {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
}

impl Task {
    #[inline(always)]
    fn is_principal(&self) -> bool {
        self.beta > self.alpha + 1
    }
}

/// The binary logarithm in 16ths, straight between the powers of two.
#[inline(always)]
fn log2(number: i32) -> i32 {
    let whole = number.max(1).ilog2();
    16 * whole as i32 + (number.max(1) << 4 >> whole) - 16
}

/// How much less deeply to search a move, after `tried` others of which the best led it by `surprise`.
#[inline(always)]
pub fn reduction(task: &Task, tried: i32, surprise: i32) -> i32 {
    let lateness = log2(1 + tried) * log2(1 + task.depth / PLY) * LATENESS_REDUCTION / 4096;
    let relief = if task.is_principal() { PRINCIPAL_RELIEF } else { 0 };
    lateness + surprise * SURPRISE_REDUCTION / LOGIT - relief
}

impl<C: Cpu> Searcher<'_, C> {
    /// The mover's score for playing `cell`. A move in `doubt` is first searched with a null window,
    /// and that much less deeply.
    #[inline(always)]
    pub fn try_move(&mut self, cell: Cell, task: Task, doubt: Option<i32>) -> Outcome<i32> {
        self.table.prefetch(self.field.key_after(cell));
        self.field.play(cell);
        self.frames[task.ply + 1].last = cell;
        let full = Task { alpha: -task.beta, beta: -task.alpha, ply: task.ply + 1, ..task };
        let score = match doubt {
            None => self.search(full),
            Some(reduction) => self.search_doubted(full, reduction.max(0)),
        };
        self.field.undo(cell);
        Ok(-score?)
    }

    /// Searches in full only if cheaper searches fail to show that the last move was no better.
    #[inline(always)]
    fn search_doubted(&mut self, full: Task, reduction: i32) -> Outcome<i32> {
        let null = Task { alpha: full.beta - 1, ..full };
        let mut score = self.search(Task { depth: null.depth - reduction, ..null })?;
        if score < full.beta && reduction > 0 && null.depth > 0 && !is_decided(score) {
            score = self.search(null)?;
        }
        if score < full.beta && score > full.alpha { self.search(full) } else { Ok(score) }
    }

    fn search(&mut self, task: Task) -> Outcome<i32> {
        inside!(self.cpu, {
            let first = self.moves.len();
            let score = self.visit(task);
            self.moves.truncate(first);
            score
        })
    }

    #[inline(always)]
    fn visit(&mut self, task: Task) -> Outcome<i32> {
        let Task { alpha, beta, depth, ply } = task;
        self.budget.spend()?;
        let [ours, theirs] = self.field.threats();
        if ours.has(Tally::FIVES) {
            return Ok(win_at(ply + 1));
        }
        if self.field.empties() == 0 || ply + 1 >= MAX_PLY {
            return Ok(0);
        }
        if theirs.has(Tally::FIVES) {
            return self.answer_four(task);
        }
        if alpha >= win_at(ply + 3)
            || (ours.has(Tally::DOUBLE_FOURS)
                && self.field.move_with(self.cpu, Tally::DOUBLE_FOURS, &mut self.moves).is_some())
        {
            return Ok(win_at(ply + 3));
        }

        let key = self.field.key();
        let known = self
            .table
            .probe(key)
            .map(|entry| Entry { score: advanced(entry.score, -(ply as i32)), ..entry });
        if let Some(entry) = known
            && (entry.depth >= depth || is_decided(entry.score))
            && !task.is_principal()
            && entry.decides(beta)
        {
            return Ok(entry.score);
        }

        self.update_pool(ply);
        let opinion = self.network.opinion(&self.field, &self.frames[ply].pool);
        let mut estimate = opinion.score;
        if let Some(entry) = known.filter(|entry| entry.decides(estimate)) {
            estimate = entry.score;
        }
        let is_threatened = theirs.has(Tally::DOUBLE_FOURS);
        let is_far_above = estimate - FUTILITY_BASE - FUTILITY_PER_PLY * depth / PLY >= beta;
        if (depth <= 0 && estimate >= beta)
            || (is_far_above && !is_threatened && !task.is_principal() && !is_decided(beta))
        {
            return Ok(estimate);
        }
        if ours.has(Tally::FOURS)
            && known.is_none_or(|entry| entry.score > MAX_ESTIMATE)
            && let Some((cell, plies)) = self.win_by_fours()?
            && win_at(ply + plies) >= estimate
        {
            let entry =
                Entry { cell, score: win_at(plies), depth, is_floor: true, is_ceiling: false };
            self.table.store(key, entry);
            return Ok(win_at(ply + plies));
        }
        let is_far_below = estimate + RAZOR_BASE + RAZOR_PER_PLY * depth / PLY <= alpha;
        if depth <= 0 || (is_far_below && !task.is_principal() && !is_decided(alpha)) {
            if known.is_none() && ours.has(Tally::FOURS) {
                // An entry shows that the fours have been tried.
                let (is_floor, is_ceiling) = (false, false);
                self.table
                    .store(key, Entry { cell: NO_CELL, score: 0, depth: 0, is_floor, is_ceiling });
            }
            return Ok(estimate);
        }

        let hint = known.map_or(NO_CELL, |entry| entry.cell);
        let depth = if hint == NO_CELL { (depth - UNKNOWN_REDUCTION).max(1) } else { depth };
        let (cell, score) =
            self.try_moves(Task { depth, ..task }, &opinion, hint, is_threatened)?;
        let entry = Entry {
            cell: if score > alpha { cell } else { hint },
            score: advanced(score, ply as i32),
            depth: task.depth,
            is_floor: score > alpha,
            is_ceiling: score < beta,
        };
        self.table.store(key, entry);
        Ok(score)
    }

    #[inline(always)]
    fn update_pool(&mut self, ply: usize) {
        let (before, last) = (&self.frames[ply - 1].pool, self.frames[ply].last);
        self.frames[ply].pool = self.network.pool_after(before, &self.field, last);
    }

    /// A forced reply uses no depth.
    #[inline(always)]
    fn answer_four(&mut self, task: Task) -> Outcome<i32> {
        let (first, mut best) = (self.moves.len(), -win_at(task.ply + 2));
        self.field.parries(self.cpu, &mut self.moves);
        if self.moves.len() > first {
            self.update_pool(task.ply);
        }
        for index in first..self.moves.len() {
            if best < task.beta {
                let task = Task { alpha: task.alpha.max(best), ..task };
                best = best.max(self.try_move(self.moves[index], task, None)?);
            }
        }
        Ok(best)
    }

    /// The best move and its score. The `hint` comes first, and may spare ordering the rest.
    #[inline(always)]
    fn try_moves(
        &mut self,
        mut task: Task,
        opinion: &Opinion,
        hint: Cell,
        is_threatened: bool,
    ) -> Outcome<(Cell, i32)> {
        let (first, Task { beta, depth, ply, .. }) = (self.moves.len(), task);
        let defending = is_threatened && self.field.defences(self.cpu, &mut self.moves);
        let child_depth = depth - if defending { DEFENCE_COST } else { PLY };
        let most_moves = MOST_MOVES_BASE + MOST_MOVES_PER_PLY * depth / (4 * PLY);
        let mut best = (NO_CELL, if defending { -win_at(ply + 4) } else { -FIVE });
        let (mut tried, mut count) = ([NO_CELL; REMEMBERED_MOVES], 0);
        let is_usable = self.field.is_vacant(hint)
            && self.field.allows(self.field.turn(), hint)
            && (!defending || self.moves[first..].contains(&hint));
        let (mut waiting_hint, mut top_promise) = (is_usable.then_some(hint), None);
        loop {
            let (cell, surprise) = if let Some(hint) = waiting_hint.take() {
                (hint, 0)
            } else {
                if top_promise.is_none() {
                    if !defending {
                        self.field.candidates(&mut self.moves);
                    }
                    self.weigh_moves(first, opinion, ply);
                }
                let Some((cell, promise)) = self.take_best(first) else { break };
                let surprise = *top_promise.get_or_insert(promise) - promise;
                if is_usable && cell == hint {
                    continue;
                }
                (cell, surprise)
            };
            let relief = if defending { DEFENCE_RELIEF } else { 0 };
            let doubt = (count > 0).then(|| reduction(&task, count, surprise) - relief);
            if best.1 < -MAX_ESTIMATE {
                if count >= DESPERATION * most_moves && !defending {
                    return Ok((best.0, -MAX_ESTIMATE));
                }
            } else if count >= most_moves || doubt.is_some_and(|r| child_depth - r < -PRUNING_DEPTH)
            {
                break;
            }
            let score = self.try_move(cell, Task { depth: child_depth, ..task }, doubt)?;
            if score > best.1 {
                best = (cell, score);
                if score >= beta {
                    self.note_cutoff(
                        cell,
                        &tried[..REMEMBERED_MOVES.min(count as usize)],
                        depth,
                        ply,
                    );
                    break;
                }
                task.alpha = task.alpha.max(score);
            }
            if let Some(slot) = tried.get_mut(count as usize) {
                *slot = cell;
            }
            count += 1;
        }
        // Black may have only fouls left, which draws.
        Ok(if best.1 == -FIVE { (NO_CELL, 0) } else { best })
    }
}
