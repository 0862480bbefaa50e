//! Move ordering: the suggested move, the game's own guess, killer moves and the history heuristic.

use super::Refinements;
use crate::game::{Move, Rules};
use crate::search::MAX_DEPTH;
use crate::search::context::SearchContext;
use crate::support::error::Result;
use crate::support::simd::Cpu;

/// A move's rank packs these, most important first, above its place in the list.
const SUGGESTED: i64 = 1 << 62;
const ORDERING_SCORE_UNIT: i64 = 1 << 41;
const KILLER: i64 = 1 << 40;
const HISTORY_UNIT: i64 = 1 << Move::BITS;
const MAX_HISTORY: u32 = (KILLER / HISTORY_UNIT - 1) as u32;
/// In a game with more moves than this, some share a slot.
const HISTORY_SLOTS: usize = 1024;

pub struct Ordering {
    refinements: Refinements,
    /// For each move, how much work its cutoffs have saved.
    history: [u32; HISTORY_SLOTS],
    /// For each ply, the last two moves to cause a cutoff.
    killers: [[Option<Move>; 2]; MAX_DEPTH as usize],
    /// For each ply, the moves of the position that is being searched there.
    ranked: Vec<Ranked>,
}

impl Ordering {
    pub fn new(refinements: Refinements) -> Self {
        let killers = [[None; 2]; MAX_DEPTH as usize];
        Self { refinements, history: [0; HISTORY_SLOTS], killers, ranked: Vec::new() }
    }

    /// Lines up the current position's moves for [`Self::untried`], best guesses first. Equal moves
    /// keep the game's order.
    #[inline(always)]
    pub fn rank<P: Rules, C: Cpu>(
        &mut self,
        context: &SearchContext<P, C>,
        suggested: Option<Move>,
        depth: u32,
    ) -> Result<()> {
        // Next to the leaves, guessing at a move costs as much as searching it.
        let (guesses, ply) = (self.refinements.ordering && depth > 1, context.ply());
        let [killer, older_killer] = self.killers[ply];
        if self.ranked.len() <= ply {
            self.ranked.resize_with(ply + 1, Ranked::default);
        }
        let Ranked { moves, ranks, given } = &mut self.ranked[ply];
        context.list_moves(moves)?;
        *given = 0;
        ranks.resize(moves.len(), 0);
        for (place, (rank, &action)) in ranks.iter_mut().zip(&*moves).enumerate() {
            let guess =
                if guesses { context.position().ordering_score(context.cpu, action) } else { 0 };
            let merit = SUGGESTED * i64::from(suggested == Some(action))
                + ORDERING_SCORE_UNIT * i64::from(guess)
                + KILLER * i64::from((killer == Some(action)) | (older_killer == Some(action)))
                + HISTORY_UNIT * i64::from(self.history[usize::from(action) % HISTORY_SLOTS]);
            *rank = place as i64 - merit;
        }
        Ok(())
    }

    /// What is left of the moves last ranked at this ply.
    #[inline(always)]
    pub fn untried(&mut self, ply: usize) -> &mut Ranked {
        &mut self.ranked[ply]
    }

    #[inline(always)]
    pub fn note_cutoff(&mut self, action: Move, depth: u32, ply: usize) {
        if self.refinements.history {
            let saved = &mut self.history[usize::from(action) % HISTORY_SLOTS];
            *saved = MAX_HISTORY.min(*saved + depth * depth);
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
    moves: Vec<Move>,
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
        Some(self.moves[usize::from(rest[0] as Move)])
    }
}
