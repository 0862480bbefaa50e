//! The engine's principal-variation search, below the root.

use super::line::{Cell, NO_CELL};
use super::network::{LOGIT, MAX_EVAL};
use super::ordering::Stage;
use super::searcher::{
    MATE, MAX_PLY, Outcome, PLY, Searcher, is_mate_score, mate_in, shift_mate_score,
};
use super::table::Entry;
use super::threats::ThreatCounts;
use crate::inside;
use crate::support::simd::Cpu;

/// While every move loses, this many times as many are tried before the position is given up.
const LOSING_MOVES_FACTOR: i32 = 5;

/// A cutoff lowers the history of at most this many of the moves tried before it.
const MAX_PENALISED_MOVES: usize = 8;

/// The window, depth and place of one search.
#[derive(Clone, Copy)]
pub struct SearchParams {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
}

impl SearchParams {
    #[inline(always)]
    fn is_pv_node(&self) -> bool {
        self.beta > self.alpha + 1
    }
}

/// The binary logarithm in 16ths, linear between the powers of two.
#[inline(always)]
fn log2(number: i32) -> i32 {
    let whole = number.max(1).ilog2();
    16 * whole as i32 + (number.max(1) << 4 >> whole) - 16
}

impl<C: Cpu> Searcher<'_, C> {
    /// How much less deeply to search a move, after `tried` others of which the best led it by
    /// `policy_gap`.
    #[inline(always)]
    pub fn late_move_reduction(&self, params: &SearchParams, tried: i32, policy_gap: i32) -> i32 {
        let tuned = &self.parameters;
        let base = log2(1 + tried) * log2(1 + params.depth / PLY) * tuned.lmr_log_factor / 4096;
        let discount = if params.is_pv_node() { tuned.lmr_pv_discount } else { 0 };
        base + policy_gap * tuned.lmr_per_logit / LOGIT - discount
    }

    /// The mover's score for playing `cell`. With a `reduction`, the move is first searched with a
    /// null window, and that much less deeply.
    #[inline(always)]
    pub fn try_move(
        &mut self,
        cell: Cell,
        params: SearchParams,
        reduction: Option<i32>,
    ) -> Outcome<i32> {
        let key = self.board.key_after(cell);
        self.table.prefetch(key);
        self.cache.prefetch(key);
        self.board.play(cell);
        let full = SearchParams {
            alpha: -params.beta,
            beta: -params.alpha,
            ply: params.ply + 1,
            ..params
        };
        let score = match reduction {
            None => self.search(full),
            Some(reduction) => self.scout(full, reduction.max(0)),
        };
        self.board.undo(cell);
        Ok(-score?)
    }

    /// A reduced null-window search, with re-searches at full depth and then with the full window
    /// for as long as the last move seems to be better.
    #[inline(always)]
    fn scout(&mut self, full: SearchParams, reduction: i32) -> Outcome<i32> {
        let null = SearchParams { alpha: full.beta - 1, ..full };
        let mut score = self.search(SearchParams { depth: null.depth - reduction, ..null })?;
        if score < full.beta && reduction > 0 && null.depth > 0 && !is_mate_score(score) {
            score = self.search(null)?;
        }
        if score < full.beta && score > full.alpha { self.search(full) } else { Ok(score) }
    }

    fn search(&mut self, params: SearchParams) -> Outcome<i32> {
        inside!(self.cpu, {
            let first = self.moves.len();
            let score = self.visit(params);
            self.moves.truncate(first);
            score
        })
    }

    #[inline(always)]
    fn visit(&mut self, params: SearchParams) -> Outcome<i32> {
        let SearchParams { alpha, beta, depth, ply, .. } = params;
        self.budget.spend()?;
        let [ours, theirs] = self.board.threats();
        if ours.has(ThreatCounts::FIVES) {
            return Ok(mate_in(ply + 1));
        }
        if self.board.empties() == 0 || ply + 1 >= MAX_PLY {
            return Ok(0);
        }
        if theirs.has(ThreatCounts::FIVES) {
            return self.answer_four(params);
        }
        // Mate distance pruning, or a double four, which wins in three plies.
        if alpha >= mate_in(ply + 3)
            || (ours.has(ThreatCounts::DOUBLE_FOURS)
                && self
                    .board
                    .move_with(self.cpu, ThreatCounts::DOUBLE_FOURS, &mut self.moves)
                    .is_some())
        {
            return Ok(mate_in(ply + 3));
        }

        // Transposition table cutoff.
        let key = self.board.key();
        let tt_entry = self
            .table
            .probe(key)
            .map(|entry| Entry { score: shift_mate_score(entry.score, -(ply as i32)), ..entry });
        if let Some(entry) = tt_entry
            && (entry.depth >= depth || is_mate_score(entry.score))
            && !params.is_pv_node()
            && entry.cuts_off(beta)
        {
            return Ok(entry.score);
        }

        // Static evaluation, which a bound from the table may improve.
        let mut static_eval = self.cache.evaluate(self.cpu, self.network, &self.board);
        if let Some(entry) = tt_entry.filter(|entry| entry.cuts_off(static_eval)) {
            static_eval = entry.score;
        }

        // Stand pat at a leaf, and reverse futility pruning above it.
        let is_threatened = theirs.has(ThreatCounts::DOUBLE_FOURS);
        let tuned = self.parameters;
        let margin = |base: i32, per_ply: i32| base + per_ply * depth / PLY;
        let is_far_above =
            static_eval - margin(tuned.futility_base, tuned.futility_per_ply).max(0) >= beta;
        if (depth <= 0 && static_eval >= beta)
            || (is_far_above && !is_threatened && !params.is_pv_node() && !is_mate_score(beta))
        {
            return Ok(static_eval);
        }

        // Victory by continuous fours.
        if ours.has(ThreatCounts::FOURS)
            && tt_entry.is_none_or(|entry| entry.score > MAX_EVAL)
            && let Some((cell, plies)) = self.vcf()?
            && mate_in(ply + plies) >= static_eval
        {
            let entry = Entry {
                cell,
                score: mate_in(plies),
                depth,
                is_lower_bound: true,
                is_upper_bound: false,
            };
            self.table.store(key, entry);
            return Ok(mate_in(ply + plies));
        }

        // A leaf, or razoring.
        let is_far_below = static_eval + margin(tuned.razor_base, tuned.razor_per_ply) <= alpha;
        if depth <= 0 || (is_far_below && !params.is_pv_node() && !is_mate_score(alpha)) {
            if tt_entry.is_none() && ours.has(ThreatCounts::FOURS) {
                // An entry shows that the fours have been tried.
                let (is_lower_bound, is_upper_bound) = (false, false);
                self.table.store(
                    key,
                    Entry { cell: NO_CELL, score: 0, depth: 0, is_lower_bound, is_upper_bound },
                );
            }
            return Ok(static_eval);
        }

        // Internal iterative reduction, and then the moves.
        let hash_move = tt_entry.map_or(NO_CELL, |entry| entry.cell);
        let depth = if hash_move == NO_CELL { (depth - tuned.iir_reduction).max(1) } else { depth };
        let (cell, score) =
            self.try_moves(SearchParams { depth, ..params }, hash_move, is_threatened)?;
        let entry = Entry {
            cell: if score > alpha { cell } else { hash_move },
            score: shift_mate_score(score, ply as i32),
            depth: params.depth,
            is_lower_bound: score > alpha,
            is_upper_bound: score < beta,
        };
        self.table.store(key, entry);
        Ok(score)
    }

    /// A forced reply is extended: it uses no depth.
    #[inline(always)]
    fn answer_four(&mut self, params: SearchParams) -> Outcome<i32> {
        let (first, mut best) = (self.moves.len(), -mate_in(params.ply + 2));
        self.board.four_blocks(self.cpu, &mut self.moves);
        for index in first..self.moves.len() {
            if best < params.beta {
                let params = SearchParams { alpha: params.alpha.max(best), ..params };
                best = best.max(self.try_move(self.moves[index], params, None)?);
            }
        }
        Ok(best)
    }

    /// The best move and its score. Move generation is staged: the hash move comes first, and may
    /// spare ordering the rest.
    #[inline(always)]
    fn try_moves(
        &mut self,
        mut params: SearchParams,
        hash_move: Cell,
        is_threatened: bool,
    ) -> Outcome<(Cell, i32)> {
        let (first, SearchParams { beta, depth, ply, .. }) = (self.moves.len(), params);
        let defending = is_threatened && self.board.defences(self.cpu, &mut self.moves);
        let tuned = self.parameters;
        let max_moves = ((tuned.max_moves_base + tuned.max_moves_per_ply * depth / PLY) / 4).max(1);
        let mut best = (NO_CELL, if defending { -mate_in(ply + 4) } else { -MATE });
        let (mut tried, mut count) = ([NO_CELL; MAX_PENALISED_MOVES], 0);
        let is_usable = self.board.is_vacant(hash_move)
            && self.board.allows(self.board.turn(), hash_move)
            && (!defending || self.moves[first..].contains(&hash_move));
        let (mut pending_hash_move, mut top_score) = (is_usable.then_some(hash_move), None);
        let mut stage = self.list_best_moves(first, defending, ply);
        loop {
            let (cell, policy_gap) = if let Some(hash_move) = pending_hash_move.take() {
                (hash_move, 0)
            } else {
                if self.moves.len() == first
                    && let Stage::Best(bound) = std::mem::replace(&mut stage, Stage::All)
                {
                    self.list_other_moves(first, defending, ply, bound);
                }
                let Some((cell, ordering_score)) = self.pick_move(first) else { break };
                let policy_gap = *top_score.get_or_insert(ordering_score) - ordering_score;
                if is_usable && cell == hash_move {
                    continue;
                }
                (cell, policy_gap)
            };
            let (cost, discount) =
                if defending { (tuned.defence_cost, tuned.lmr_defence_discount) } else { (PLY, 0) };
            let child_depth = depth - cost.max(1);
            let reduction = (count > 0)
                .then(|| self.late_move_reduction(&params, count, policy_gap) - discount);
            if best.1 < -MAX_EVAL {
                if count >= LOSING_MOVES_FACTOR * max_moves && !defending {
                    return Ok((best.0, -MAX_EVAL));
                }
            } else if count >= max_moves
                || reduction.is_some_and(|r| child_depth - r < -tuned.pruning_depth)
            {
                break;
            }
            let score =
                self.try_move(cell, SearchParams { depth: child_depth, ..params }, reduction)?;
            if score > best.1 {
                best = (cell, score);
                if score >= beta {
                    self.update_heuristics(
                        cell,
                        &tried[..MAX_PENALISED_MOVES.min(count as usize)],
                        depth,
                        ply,
                    );
                    break;
                }
                params.alpha = params.alpha.max(score);
            }
            if let Some(slot) = tried.get_mut(count as usize) {
                *slot = cell;
            }
            count += 1;
        }
        // Black may have only fouls left, which draws.
        Ok(if best.1 == -MATE { (NO_CELL, 0) } else { best })
    }
}
