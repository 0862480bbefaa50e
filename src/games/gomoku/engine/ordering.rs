//! The order in which moves are tried: the network's, bent by what has worked in this search.

use super::line::Cell;
use super::network::Opinion;
use super::searcher::{PLY, Searcher};
use crate::support::simd::Cpu;

// Bonuses are on the scale of the network's preferences.
const KILLER_BONUS: i32 = 120;
const MOST_HISTORY: i32 = 150;
/// A cutoff moves a cell's history this many 1024ths of the way to the most, for each ply of depth.
const HISTORY_STEP: i32 = 40;
/// History is kept finer than preferences.
const HISTORY_PARTS: i32 = 32;

/// While moves are ordered, each holds its promise above its cell.
const CELL_BITS: u32 = 11;
const PROMISE_OFFSET: i32 = 1 << 18;

/// The cell and the promise of a move that has been weighed.
#[inline(always)]
pub fn unweighed(weighed: usize) -> (Cell, i32) {
    (weighed % (1 << CELL_BITS), (weighed >> CELL_BITS) as i32 - PROMISE_OFFSET)
}

impl<C: Cpu> Searcher<'_, C> {
    /// Readies the moves from `first` on for `take_best`.
    #[inline(always)]
    pub fn weigh_moves(&mut self, first: usize, opinion: &Opinion, ply: usize) {
        let taste = self.network.taste(&self.field, opinion);
        let (history, killer) =
            (&self.history[self.field.turn() as usize], self.frames[ply].killer);
        for cell in &mut self.moves[first..] {
            let promise = self.network.preference(&self.field, &taste, *cell)
                + i32::from(history[*cell]) / HISTORY_PARTS
                + if *cell == killer { KILLER_BONUS } else { 0 };
            *cell |= ((promise + PROMISE_OFFSET).max(0) as usize) << CELL_BITS;
        }
    }

    /// Removes the most promising of the moves from `first` on, and gives it with its promise.
    #[inline(always)]
    pub fn take_best(&mut self, first: usize) -> Option<(Cell, i32)> {
        let best = self.moves[first..].iter().map(|&weighed| weighed as u32).max()? as usize;
        let last = self.moves.pop()?;
        for weighed in &mut self.moves[first..] {
            *weighed = if *weighed == best { last } else { *weighed };
        }
        Some(unweighed(best))
    }

    /// Credits the move that caused a cutoff, at the cost of those `tried` before it.
    #[inline(always)]
    pub fn note_cutoff(&mut self, cell: Cell, tried: &[Cell], depth: i32, ply: usize) {
        self.frames[ply].killer = cell;
        let history = &mut self.history[self.field.turn() as usize];
        let step = (HISTORY_STEP * (depth + PLY) / PLY).min(512);
        let mut pull = |cell: Cell, goal: i32| {
            let now = i32::from(history[cell]);
            history[cell] = (now + (goal * HISTORY_PARTS - now) * step / 1024) as i16;
        };
        pull(cell, MOST_HISTORY);
        tried.iter().for_each(|&cell| pull(cell, -MOST_HISTORY));
    }
}
