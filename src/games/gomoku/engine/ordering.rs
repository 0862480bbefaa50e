//! Move ordering: the network's policy, plus the killer and history heuristics.

use super::cache::{KEPT_MOVES, KeptMoves};
use super::line::Cell;
use super::movegen::retain_from;
use super::searcher::{PLY, Searcher};
use crate::inside;
use crate::support::simd::Cpu;

/// History is kept at this many times the scale of the logits.
const HISTORY_SCALE: i32 = 32;

/// While moves are ordered, each holds its ordering score above its cell.
const CELL_BITS: u32 = 11;
const SCORE_OFFSET: i32 = 1 << 18;
const MAX_LOGIT: i32 = SCORE_OFFSET / 2;

/// The cell and the ordering score of a move that has been scored.
#[inline(always)]
pub fn unpack_move(scored: usize) -> (Cell, i32) {
    (scored % (1 << CELL_BITS), (scored >> CELL_BITS) as i32 - SCORE_OFFSET)
}

/// How far a node's staged move generation has come.
#[derive(Clone, Copy)]
pub enum Stage {
    /// The policy's best moves are listed, and the rest score below this.
    Best(usize),
    All,
}

impl<C: Cpu> Searcher<'_, C> {
    /// Gives each move from `first` on its policy's logit.
    pub fn score_moves(&mut self, first: usize) {
        inside!(self.cpu, {
            let policy = self.cache.policy(self.cpu, self.network, &self.board);
            for cell in &mut self.moves[first..] {
                let logit = policy.logit(self.cpu, *cell).clamp(-MAX_LOGIT, MAX_LOGIT);
                *cell |= ((logit + SCORE_OFFSET) as usize) << CELL_BITS;
            }
        })
    }

    /// Lists and scores the defences if there are any to make, and else the moves near stones.
    #[inline(always)]
    fn list_moves(&mut self, first: usize, defending: bool) {
        self.moves.truncate(first);
        if !(defending && self.board.defences(self.cpu, &mut self.moves)) {
            self.board.candidates(&mut self.moves);
        }
        self.score_moves(first);
    }

    /// The first stage: lists the policy's best moves from `first` on, for `pick_move`.
    #[inline(always)]
    pub fn list_best_moves(&mut self, first: usize, defending: bool, ply: usize) -> Stage {
        let key = self.board.key();
        let best = match self.cache.kept_moves(key) {
            Some(best) => best,
            None => {
                self.list_moves(first, defending);
                let best = largest(&self.moves[first..]);
                self.cache.keep_moves(key, &best);
                best
            }
        };
        self.moves.truncate(first);
        self.moves.extend(best.iter().map(|&scored| scored as usize));
        self.moves.truncate(first + best.iter().filter(|&&scored| scored != 0).count());
        self.add_heuristics(first, ply);
        match best[KEPT_MOVES - 1] {
            0 => Stage::All,
            last => Stage::Best(last as usize),
        }
    }

    /// The second stage, which few nodes reach: the moves that score below `bound`.
    #[inline(always)]
    pub fn list_other_moves(&mut self, first: usize, defending: bool, ply: usize, bound: usize) {
        self.list_moves(first, defending);
        retain_from(&mut self.moves, first, |scored| scored < bound);
        self.add_heuristics(first, ply);
    }

    #[inline(always)]
    fn add_heuristics(&mut self, first: usize, ply: usize) {
        let (history, killer) = (&self.history[self.board.turn() as usize], self.killers[ply]);
        for scored in &mut self.moves[first..] {
            let cell = unpack_move(*scored).0;
            let bonus = i32::from(history[cell]) / HISTORY_SCALE
                + if cell == killer { self.parameters.killer_bonus } else { 0 };
            *scored = scored.wrapping_add_signed((bonus as isize) << CELL_BITS);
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
        self.killers[ply] = cell;
        let history = &mut self.history[self.board.turn() as usize];
        let step = (self.parameters.history_step * (depth + PLY) / PLY).min(512);
        let mut update = |cell: Cell, bonus: i32| {
            let now = i32::from(history[cell]);
            history[cell] = (now + (bonus * HISTORY_SCALE - now) * step / 1024) as i16;
        };
        update(cell, self.parameters.max_history);
        tried.iter().for_each(|&cell| update(cell, -self.parameters.max_history));
    }
}

/// The largest, in falling order: insertion sort without branches, which compiles to vector code.
#[inline(always)]
fn largest(scored: &[usize]) -> KeptMoves {
    const LANES: usize = KEPT_MOVES.next_power_of_two();
    let mut best = [0u32; LANES];
    for &new in scored {
        let mut shifted = [u32::MAX; LANES];
        shifted[1..].copy_from_slice(&best[..LANES - 1]);
        for lane in 0..LANES {
            best[lane] = best[lane].max(shifted[lane].min(new as u32));
        }
    }
    *best.first_chunk().expect("it is at least as long")
}
