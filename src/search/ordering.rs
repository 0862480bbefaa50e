//! Which moves a search tries, and in what order.

use super::{MAX_DEPTH, Refinements};
use crate::game::{Duel, Move};
use crate::support::simd::Cpu;

/// Replaces `moves` with the candidates, ascending, cut down to the `width` most promising.
#[inline(always)]
pub fn list_moves(
    cpu: impl Cpu,
    position: &impl Duel,
    width: Option<usize>,
    moves: &mut Vec<Move>,
) {
    moves.clear();
    position.candidates(moves);
    if let Some(width) = width.filter(|&width| width < moves.len()) {
        let mut ranked = Vec::with_capacity(moves.len());
        for &action in moves.iter() {
            ranked.push((-position.promise(cpu, action), action));
        }
        ranked.select_nth_unstable(width);
        moves.clear();
        moves.extend(ranked[..width].iter().map(|&(_, action)| action));
        moves.sort_unstable();
    }
}

/// A move's rank packs these, most important first, above the move itself.
const SUGGESTED: i64 = 1 << 62;
const PROMISE_UNIT: i64 = 1 << 41;
const KILLER: i64 = 1 << 40;
const HISTORY_UNIT: i64 = 1 << Move::BITS;
const MOST_HISTORY: i64 = KILLER / HISTORY_UNIT - 1;

pub struct Ordering {
    refinements: Refinements,
    /// For each move, how much work its cutoffs have saved.
    history: Vec<i64>,
    /// For each ply, the last two moves to cause a cutoff.
    killers: [[Option<Move>; 2]; MAX_DEPTH as usize],
    /// For each ply, the moves of the position that is being searched there.
    ranked: Vec<Ranked>,
}

impl Ordering {
    pub fn new(refinements: Refinements, num_actions: usize) -> Self {
        let killers = [[None; 2]; MAX_DEPTH as usize];
        Self { refinements, history: vec![0; num_actions], killers, ranked: Vec::new() }
    }

    /// Lines the moves up for [`Self::untried`], best guesses first. Equal moves stay ascending.
    #[inline(always)]
    pub fn rank(
        &mut self,
        cpu: impl Cpu,
        position: &impl Duel,
        moves: &[Move],
        suggested: Option<Move>,
        depth: u32,
        ply: usize,
    ) {
        // Next to the leaves, guessing at a move costs as much as searching it.
        let guess = self.refinements.ordering && depth > 1;
        let [killer, older_killer] = self.killers[ply];
        if self.ranked.len() <= ply {
            self.ranked.resize_with(ply + 1, Ranked::default);
        }
        let Ranked { ranks, given } = &mut self.ranked[ply];
        *given = 0;
        ranks.clear();
        ranks.reserve(moves.len());
        for &action in moves {
            let promise = if guess { position.promise(cpu, action) } else { 0 };
            let merit = SUGGESTED * i64::from(suggested == Some(action))
                + PROMISE_UNIT * i64::from(promise)
                + KILLER * i64::from((killer == Some(action)) | (older_killer == Some(action)))
                + HISTORY_UNIT * self.history[usize::from(action)];
            ranks.push(i64::from(action) - merit);
        }
    }

    /// What is left of the moves last ranked at this ply.
    #[inline(always)]
    pub fn untried(&mut self, ply: usize) -> &mut Ranked {
        &mut self.ranked[ply]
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

/// A cutoff usually comes within this many moves, or else not at all.
const MOVES_BEFORE_SORTING: usize = 2;

/// Gives out moves in order of rank. It picks the first few out, and only then sorts the rest.
#[derive(Default)]
pub struct Ranked {
    ranks: Vec<i64>,
    given: usize,
}

impl Iterator for Ranked {
    type Item = Move;

    #[inline(always)]
    fn next(&mut self) -> Option<Move> {
        let rest = &mut self.ranks[self.given..];
        let first = *rest.first()?;
        if self.given < MOVES_BEFORE_SORTING {
            let best = rest.iter().fold(first, |best, &rank| best.min(rank));
            rest.iter_mut().for_each(|rank| *rank = if *rank == best { first } else { *rank });
            rest[0] = best;
        } else if self.given == MOVES_BEFORE_SORTING {
            rest.sort_unstable();
        }
        self.given += 1;
        Some(rest[0] as Move)
    }
}
