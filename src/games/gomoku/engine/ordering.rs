//! Move ordering: the network's policy, plus the killer and history heuristics.

use super::line::Cell;
use super::network::ValueOutput;
use super::searcher::{PLY, Searcher};
use crate::support::simd::Cpu;

// Bonuses are on the scale of the policy's logits.
const KILLER_BONUS: i32 = 120;
const MAX_HISTORY: i32 = 150;
/// History gravity: a cutoff moves a cell's history this many 1024ths of the way to its maximum,
/// for each ply of depth.
const HISTORY_STEP: i32 = 40;
/// History is kept at this many times the scale of the logits.
const HISTORY_SCALE: i32 = 32;

/// While moves are ordered, each holds its ordering score above its cell.
const CELL_BITS: u32 = 11;
const SCORE_OFFSET: i32 = 1 << 18;

/// The cell and the ordering score of a move that has been scored.
#[inline(always)]
pub fn unpack_move(scored: usize) -> (Cell, i32) {
    (scored % (1 << CELL_BITS), (scored >> CELL_BITS) as i32 - SCORE_OFFSET)
}

impl<C: Cpu> Searcher<'_, C> {
    /// Gives each move from `first` on its ordering score, for `pick_move`.
    #[inline(always)]
    pub fn score_moves(&mut self, first: usize, value: &ValueOutput, ply: usize) {
        let policy = self.network.policy_head(&self.board, value);
        let (history, killer) = (&self.history[self.board.turn() as usize], self.stack[ply].killer);
        for cell in &mut self.moves[first..] {
            let score = self.network.policy_logit(&self.board, &policy, *cell)
                + i32::from(history[*cell]) / HISTORY_SCALE
                + if *cell == killer { KILLER_BONUS } else { 0 };
            *cell |= ((score + SCORE_OFFSET).max(0) as usize) << CELL_BITS;
        }
    }

    /// A step of selection sort: removes the best move from `first` on, and gives it with its
    /// score.
    #[inline(always)]
    pub fn pick_move(&mut self, first: usize) -> Option<(Cell, i32)> {
        let best = self.moves[first..].iter().map(|&scored| scored as u32).max()? as usize;
        let last = self.moves.pop()?;
        for scored in &mut self.moves[first..] {
            *scored = if *scored == best { last } else { *scored };
        }
        Some(unpack_move(best))
    }

    /// Makes the move that caused a cutoff the killer. Its history rises, and that of those `tried`
    /// before it falls.
    #[inline(always)]
    pub fn update_heuristics(&mut self, cell: Cell, tried: &[Cell], depth: i32, ply: usize) {
        self.stack[ply].killer = cell;
        let history = &mut self.history[self.board.turn() as usize];
        let step = (HISTORY_STEP * (depth + PLY) / PLY).min(512);
        let mut update = |cell: Cell, bonus: i32| {
            let now = i32::from(history[cell]);
            history[cell] = (now + (bonus * HISTORY_SCALE - now) * step / 1024) as i16;
        };
        update(cell, MAX_HISTORY);
        tried.iter().for_each(|&cell| update(cell, -MAX_HISTORY));
    }
}
