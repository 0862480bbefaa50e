//! The root: iterative deepening, aspiration windows and the principal variation.

use std::cmp::Reverse;

use super::line::Cell;
use super::network::MAX_EVAL;
use super::ordering::unpack_move;
use super::search::SearchParams;
use super::searcher::{MATE, Outcome, PLY, Searcher, is_mate_score, mate_in};
use super::threats::ThreatCounts;
use crate::inside;
use crate::search::Halt;
use crate::support::error::Result;
use crate::support::simd::Cpu;

/// The table holds no greater depth.
const MAX_DEPTH: u32 = 60;
/// Moves tried at the root, unless all of them lose: this many, and more for each ply of depth.
const ROOT_MOVES_BASE: i32 = 6;
const ROOT_MOVES_PER_PLY: i32 = 3;
/// Once it has a mate score, this many more iterations look for a better line.
const ITERATIONS_AFTER_MATE: u32 = 3;

#[derive(Clone, Copy)]
pub struct RootMove {
    pub cell: Cell,
    pub score: i32,
    /// The depth at which it got its score; 0 if it has only the static evaluation.
    pub depth: u32,
    /// How far its ordering score trails the best.
    policy_gap: i32,
}

impl<C: Cpu> Searcher<'_, C> {
    /// The moves worth a search, most promising first: at least `count`, if so many are legal.
    #[inline(always)]
    pub fn root_moves(&mut self, count: usize) -> Vec<RootMove> {
        let (board, moves, [ours, theirs]) = (&self.board, &mut self.moves, self.board.threats());
        if ours.has(ThreatCounts::FIVES) {
            board.moves_with(self.cpu, board.turn(), ThreatCounts::FIVES, moves);
        } else if theirs.has(ThreatCounts::FIVES) {
            board.four_blocks(self.cpu, moves);
            if moves.is_empty() {
                // The game is lost, but the opponent may still overlook a second five.
                board.points_with(self.cpu, board.turn().other(), ThreatCounts::FIVES, moves);
                moves.retain(|&cell| board.allows(board.turn(), cell));
            }
        } else if board.empties() == board.rules().size().pow(2) {
            let middle = board.rules().size() / 2;
            moves.push(board.cell((middle * board.rules().size() + middle) as _));
        } else {
            board.moves_with(self.cpu, board.turn(), ThreatCounts::DOUBLE_FOURS, moves);
            if moves.is_empty() {
                board.defences(self.cpu, moves);
            }
        }
        let mut listed = Vec::new();
        self.take_root_moves(&mut listed);
        if listed.len() < count {
            self.board.candidates(&mut self.moves);
            self.take_root_moves(&mut listed);
        }
        if listed.len() < count {
            self.board.legal_moves(&mut self.moves);
            self.take_root_moves(&mut listed);
        }
        listed
    }

    /// Takes the new moves from the stack to the list.
    fn take_root_moves(&mut self, listed: &mut Vec<RootMove>) {
        let value = self.cache.evaluate(self.cpu, self.network, &self.board);
        self.moves.retain(|&cell| listed.iter().all(|known| known.cell != cell));
        self.score_moves(0);
        let mut scored: Vec<Cell> = std::mem::take(&mut self.moves);
        scored.sort_unstable_by_key(|&scored| Reverse(scored));
        let mut top = None;
        for (cell, ordering_score) in scored.into_iter().map(unpack_move) {
            let policy_gap = *top.get_or_insert(ordering_score) - ordering_score;
            let score = if self.makes_five(cell) { mate_in(1) } else { value };
            listed.push(RootMove { cell, score, depth: 0, policy_gap });
        }
    }

    fn makes_five(&self, cell: Cell) -> bool {
        self.board.threats_at(self.board.turn(), cell).has(ThreatCounts::FIVES)
    }

    /// Brings the best `count` moves to the front, in order, as far as the budget allows. No
    /// iteration starts after `soft_seconds`.
    pub fn iterative_deepening(
        &mut self,
        moves: &mut [RootMove],
        count: usize,
        first_depth: u32,
        is_forced: bool,
        soft_seconds: Option<f64>,
    ) -> Result<()> {
        let limits = self.budget.limits();
        let mut last_depth = limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
        // A forced move needs no thought, though an unhurried caller wants its score.
        if is_forced && limits.seconds.is_some() {
            last_depth = last_depth.min(ITERATIONS_AFTER_MATE);
        }
        let mut mate_iterations = 0;
        for depth in first_depth..=last_depth {
            let searched =
                (0..count).try_for_each(|rank| self.aspiration_search(&mut moves[rank..], depth));
            moves[..count].sort_by_key(|found| (found.depth == 0, Reverse(found.score)));
            match searched {
                Err(Halt::Failed(error)) => return Err(*error),
                Err(Halt::Spent) => break,
                Ok(()) => {}
            }
            let all_mates = moves[..count].iter().all(|found| is_mate_score(found.score));
            mate_iterations = if all_mates { mate_iterations + 1 } else { 0 };
            if mate_iterations > ITERATIONS_AFTER_MATE
                || soft_seconds.is_some_and(|soft| self.budget.seconds() >= soft)
            {
                break;
            }
        }
        Ok(())
    }

    /// Brings the best move to the front, in aspiration windows that widen from its last score.
    fn aspiration_search(&mut self, moves: &mut [RootMove], depth: u32) -> Outcome<()> {
        let (mut margin, guess) = (self.parameters.aspiration_window.max(1), moves[0].score);
        let widened = |bound: i32| if is_mate_score(bound) { bound.signum() * MATE } else { bound };
        let (mut alpha, mut beta) = (widened(guess - margin), widened(guess + margin));
        if moves[0].depth == 0 || is_mate_score(guess) {
            (alpha, beta) = (-MATE, MATE);
        }
        loop {
            let params = SearchParams { alpha, beta, depth: depth as i32 * PLY, ply: 0 };
            let score = inside!(self.cpu, self.try_root_moves(moves, params))?;
            margin *= 2;
            if score <= alpha {
                alpha = widened(score - margin);
            } else if score >= beta {
                beta = widened(score + margin);
            } else {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn try_root_moves(&mut self, moves: &mut [RootMove], mut params: SearchParams) -> Outcome<i32> {
        let (mut best, depth) = (-MATE, params.depth / PLY);
        for index in 0..moves.len() {
            if best > -MAX_EVAL && index as i32 >= ROOT_MOVES_BASE + ROOT_MOVES_PER_PLY * depth {
                break;
            }
            let RootMove { cell, policy_gap, .. } = moves[index];
            let reduction =
                (index > 0).then(|| self.late_move_reduction(&params, index as i32, policy_gap));
            let score = match self.makes_five(cell) {
                true => mate_in(1),
                false => self.try_move(
                    cell,
                    SearchParams { depth: params.depth - PLY, ..params },
                    reduction,
                )?,
            };
            best = best.max(score);
            if score > params.alpha {
                moves[index] = RootMove { cell, score, depth: depth as u32, policy_gap };
                moves[..=index].rotate_right(1);
                params.alpha = score;
                if score >= params.beta {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// The play that the search expects after a root move, starting with that move.
    pub fn principal_variation(&mut self, found: &RootMove) -> Vec<Cell> {
        let mut line = Vec::new();
        let mut next = Some(found.cell);
        while let Some(cell) = next {
            let ends_game = self.makes_five(cell);
            line.push(cell);
            self.board.play(cell);
            next = if ends_game { None } else { self.next_pv_move() };
        }
        line.iter().rev().for_each(|&cell| self.board.undo(cell));
        line
    }

    fn next_pv_move(&mut self) -> Option<Cell> {
        let (board, cpu, moves) = (&self.board, self.cpu, &mut Vec::new());
        let is_playable = |&cell: &Cell| board.is_vacant(cell) && board.allows(board.turn(), cell);
        if let Some(five) = board.move_with(cpu, ThreatCounts::FIVES, moves) {
            return Some(five);
        }
        if board.threats()[1].has(ThreatCounts::FIVES) {
            board.four_blocks(cpu, moves);
            board.points_with(cpu, board.turn().other(), ThreatCounts::FIVES, moves);
            return moves.iter().copied().find(is_playable);
        }
        let stored = || self.table.probe(board.key()).map(|entry| entry.cell).filter(is_playable);
        board.move_with(cpu, ThreatCounts::DOUBLE_FOURS, moves).or_else(stored)
    }
}
