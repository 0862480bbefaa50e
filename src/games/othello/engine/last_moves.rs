//! The last three empty squares, where trying each is quicker than generating moves.
//!
//! Each function says whether the mover's margin is above `alpha`, by returning a bound on it.

use super::evaluation::Evaluation;
use super::node::Node;
use super::searcher::Searcher;
use crate::games::othello::kernels;
use crate::games::othello::layout::{Layout, Standard};
use crate::inside;
use crate::support::simd::Cpu;

/// Below any margin: no move has been found.
pub const NO_SCORE: i32 = -66;

pub const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// The quadrants that hold an odd number of `empty` squares. Moving there tends to win their parity.
#[inline(always)]
pub fn odd_quadrants(empty: u64) -> u64 {
    // Fold each quadrant's parity into its first square, then spread it again.
    let folded = empty ^ empty >> 16;
    let folded = folded ^ folded >> 8;
    let folded = folded ^ folded >> 2;
    ((folded ^ folded >> 1) & 0x0000_0011_0000_0011) * QUADRANTS[0]
}

/// The squares around each square: a move needs an opposing disc on one of them.
static NEIGHBOURS: [u64; 64] = {
    let (masks, mut around, mut square) = (Standard::MASKS, [0; 64], 0);
    while square < 64 {
        let bit = 1u64 << square;
        let beside = (bit << 1 & masks.has_lower[0]) | (bit >> 1 & masks.has_higher[0]);
        around[square] = beside | (beside | bit) << 8 | (beside | bit) >> 8;
        square += 1;
    }
    around
};

/// The exact margin of `own`, to move with only `square` empty.
#[inline(always)]
fn last_one<L: Layout>(own: u64, square: usize) -> i32 {
    let lead = 2 * own.count_ones() as i32 - (Node::<L>::MAX_MARGIN - 1);
    let gained = kernels::last_flips(own, square);
    if gained > 0 {
        return lead + 2 * gained + 1;
    }
    let lost = kernels::last_flips(L::MASKS.squares & !own, square);
    if lost > 0 { lead - 2 * lost - 1 } else { lead + (lead >> 31 | 1) }
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    #[inline(always)]
    fn flips_if_any(&self, own: u64, other: u64, square: usize) -> u64 {
        if NEIGHBOURS[square % 64] & other == 0 {
            0
        } else {
            kernels::flips::<L>(self.cpu, own, other, square)
        }
    }

    #[inline(always)]
    fn best_of_two(&mut self, own: u64, other: u64, alpha: i32, [a, b]: [usize; 2]) -> i32 {
        let mut best = NO_SCORE;
        let flipped = kernels::flips::<L>(self.cpu, own, other, a);
        let second = kernels::flips::<L>(self.cpu, own, other, b);
        if flipped != 0 {
            self.nodes += 1;
            best = -last_one::<L>(other ^ flipped, b);
            if best > alpha {
                return best;
            }
        }
        if second != 0 {
            self.nodes += 1;
            best = best.max(-last_one::<L>(other ^ second, a));
        }
        best
    }

    #[inline(always)]
    fn last_two(&mut self, own: u64, other: u64, alpha: i32, squares: [usize; 2]) -> i32 {
        match self.best_of_two(own, other, alpha, squares) {
            NO_SCORE => match self.best_of_two(other, own, -alpha, squares) {
                NO_SCORE => L::MASKS.final_margin(own, other),
                reply => -reply,
            },
            best => best,
        }
    }

    #[inline(always)]
    fn last_three(
        &mut self,
        mut own: u64,
        mut other: u64,
        mut alpha: i32,
        [a, b, c]: [usize; 3],
    ) -> i32 {
        for sign in [1, -1] {
            let mut best = NO_SCORE;
            for (square, rest) in [(a, [b, c]), (b, [a, c]), (c, [a, b])] {
                let flipped = self.flips_if_any(own, other, square);
                if flipped != 0 {
                    self.nodes += 1;
                    let (next, waiting) = (other ^ flipped, own | flipped | 1 << square);
                    best = best.max(-self.last_two(next, waiting, -alpha, rest));
                    if best > alpha {
                        break;
                    }
                }
            }
            if best != NO_SCORE {
                return sign * best;
            }
            (own, other, alpha) = (other, own, -alpha);
        }
        L::MASKS.final_margin(own, other)
    }

    /// The three squares of `empty`, starting with one in an odd quadrant.
    #[inline(always)]
    fn in_parity_order(empty: u64) -> [usize; 3] {
        let first = (empty & odd_quadrants(empty)).trailing_zeros() as usize % 64;
        let rest = empty ^ 1 << first;
        [first, rest.trailing_zeros() as usize, (rest | 1).ilog2() as usize]
    }

    /// For positions with exactly three empty squares.
    #[inline(always)]
    pub fn last_three_of(&mut self, own: u64, other: u64, alpha: i32) -> i32 {
        self.last_three(own, other, alpha, Self::in_parity_order(L::MASKS.empty(own, other)))
    }

    /// For positions with three empty squares or fewer.
    pub fn last_few(&mut self, own: u64, other: u64, alpha: i32) -> i32 {
        let empty = L::MASKS.empty(own, other);
        let (first, last) = (empty.trailing_zeros() as usize, (empty | 1).ilog2() as usize);
        inside!(
            self.cpu,
            match empty.count_ones() {
                0 => L::MASKS.final_margin(own, other),
                1 => last_one::<L>(own, first),
                2 => self.last_two(own, other, alpha, [first, last]),
                _ => self.last_three_of(own, other, alpha),
            }
        )
    }
}
