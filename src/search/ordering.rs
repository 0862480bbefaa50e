//! Which moves a search tries, and in what order.

use super::{MAX_DEPTH, Refinements};
use crate::game::{Duel, Move};
use crate::simd::Cpu;

/// The candidates, ascending, cut down to the `width` most promising.
#[inline(always)]
pub fn moves_to_try(cpu: impl Cpu, position: &impl Duel, width: Option<usize>) -> Vec<Move> {
    let mut moves = Vec::with_capacity(32);
    position.candidates(&mut moves);
    if let Some(width) = width.filter(|&width| width < moves.len()) {
        let mut ranked = Vec::with_capacity(moves.len());
        for &action in &moves {
            ranked.push((-position.promise(cpu, action), action));
        }
        ranked.select_nth_unstable(width);
        moves = ranked[..width].iter().map(|&(_, action)| action).collect();
        moves.sort_unstable();
    }
    moves
}

/// A move's rank packs these, most important first, above the move itself.
const SUGGESTED: i64 = 1 << 62;
const KILLER: i64 = 1 << 61;
const PROMISE_UNIT: i64 = 1 << 40;
const HISTORY_UNIT: i64 = 1 << Move::BITS;
const MOST_HISTORY: i64 = PROMISE_UNIT / HISTORY_UNIT - 1;

pub struct Ordering {
    refinements: Refinements,
    /// For each move, how much work its cutoffs have saved.
    history: Vec<i64>,
    /// For each ply, the last two moves to cause a cutoff.
    killers: [[Option<Move>; 2]; MAX_DEPTH as usize],
    ranks: Vec<i64>,
}

impl Ordering {
    pub fn new(refinements: Refinements, num_actions: usize) -> Self {
        let killers = [[None; 2]; MAX_DEPTH as usize];
        Self { refinements, history: vec![0; num_actions], killers, ranks: Vec::new() }
    }

    /// Puts the best guesses first. Equal moves stay ascending.
    #[inline(always)]
    pub fn sort(
        &mut self,
        cpu: impl Cpu,
        position: &impl Duel,
        moves: &mut [Move],
        suggested: Option<Move>,
        ply: usize,
    ) {
        self.ranks.clear();
        for &action in &*moves {
            let promise = if self.refinements.ordering { position.promise(cpu, action) } else { 0 };
            let merit = SUGGESTED * i64::from(suggested == Some(action))
                + KILLER * i64::from(self.killers[ply].contains(&Some(action)))
                + PROMISE_UNIT * i64::from(promise)
                + HISTORY_UNIT * self.history[usize::from(action)];
            self.ranks.push(i64::from(action) - merit);
        }
        self.ranks.sort_unstable();
        for (action, &rank) in moves.iter_mut().zip(&self.ranks) {
            *action = rank as Move;
        }
    }

    #[inline(always)]
    pub fn note_cutoff(&mut self, action: Move, depth: u32, ply: usize) {
        if self.refinements.history {
            let saved = &mut self.history[usize::from(action)];
            *saved = MOST_HISTORY.min(*saved + i64::from(depth * depth));
        }
        if self.refinements.killers && self.killers[ply][0] != Some(action) {
            self.killers[ply] = [Some(action), self.killers[ply][0]];
        }
    }
}
