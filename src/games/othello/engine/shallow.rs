//! Exact search of small endgames, on bare bitboards. Scores and `alpha` are as in `endgame`.

use super::last_moves::{NO_MOVE, odd_quadrants};
use super::move_list::MoveList;
use super::node::{BESIDE_CORNERS, MAX_MARGIN};
use super::searcher::Searcher;
use super::table::NO_SQUARE;
use crate::games::othello::features::{neighbours, stable_discs};
use crate::games::othello::{CORNERS, final_margin, kernels};
use crate::inside;
use crate::support::bits::Bits;
use crate::support::simd::Cpu;

/// Endgames of up to this many empty squares are searched here.
pub const MOST_SHALLOW: u32 = 9;
/// With this many or fewer, moves are not worth making just to order them.
const MOST_BY_PARITY: u32 = 5;
const MOST_MOVES: usize = MOST_SHALLOW.next_power_of_two() as usize;
const MOST_CACHE_BITS: u32 = 14;

/// A move's merit for ordering. A lonely square has no empty neighbour.
const CACHED_MERIT: i32 = 1000;
const ODD_QUADRANT_MERIT: i32 = 2;
const LONELY_MERIT: i32 = 2;
const CORNER_MERIT: i32 = 1;
const REPLY_COST: i32 = 4;

/// Stable discs are counted only if all the opponent's would prove this much more than is needed.
const SPARE_MARGIN: i32 = 14;

#[derive(Clone, Copy)]
struct Slot {
    own: u64,
    other: u64,
    lower: i8,
    upper: i8,
    square: u8,
}

/// One thread's recent small endgames: few enough to stay in the processor's cache.
#[derive(Default)]
pub struct Cache {
    slots: Vec<Slot>,
}

impl Cache {
    /// Makes room for the work below a root with this many empty squares.
    pub fn reserve(&mut self, empties: u32) {
        let len = 1 << empties.saturating_sub(3).clamp(1, MOST_CACHE_BITS);
        if self.slots.len() < len {
            self.slots = vec![Slot { own: 0, other: 0, lower: 0, upper: 0, square: 0 }; len];
        }
    }

    #[inline(always)]
    fn index(&self, own: u64, other: u64) -> usize {
        let mixed =
            own.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ other.wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed >> 46) as usize & (self.slots.len() - 1)
    }
}

/// A bound of `alpha` or less on the mover's margin, if the opponent's stable discs prove one.
#[inline(always)]
pub fn stability_bound(own: u64, other: u64, alpha: i32, empties: u32) -> Option<i32> {
    let bound = |discs: u64| MAX_MARGIN - 2 * discs.count_ones() as i32;
    // Near a wipe-out a single stable disc settles the matter, so little is needed to spare.
    let spare = (SPARE_MARGIN + empties as i32).min((MAX_MARGIN - alpha) / 2);
    if bound(other) + spare > alpha {
        return None;
    }
    Some(bound(stable_discs(other, own))).filter(|&bound| bound <= alpha)
}

/// How much choice a side with these legal squares has. Corners count twice.
#[inline(always)]
pub fn freedom(moves: u64) -> i32 {
    (moves.count_ones() + (moves & CORNERS).count_ones()) as i32
}

impl<C: Cpu> Searcher<'_, C> {
    /// A bound on the mover's margin that tells whether it is above `alpha`.
    #[inline(always)]
    pub fn prove_shallow(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        match (own | other).count_zeros() {
            0..4 => self.last_few(own, other, alpha),
            empties if empties <= MOST_BY_PARITY => self.prove_by_parity(own, other, moves, alpha),
            _ => self.prove_by_mobility(own, other, moves, alpha),
        }
    }

    fn prove_after_pass(&mut self, own: u64, other: u64, alpha: i32) -> i32 {
        inside!(
            self.cpu,
            match kernels::moves(self.cpu, other, own) {
                0 => final_margin(own, other),
                replies => -self.prove_shallow(other, own, replies, -alpha),
            }
        )
    }

    fn prove_by_parity(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        inside!(self.cpu, {
            let empty = !(own | other);
            let empties = empty.count_ones();
            if moves == 0 {
                return self.prove_after_pass(own, other, alpha);
            }
            if let Some(bound) = stability_bound(own, other, alpha, empties) {
                return bound;
            }
            let odd = odd_quadrants(empty);
            let (mut best, mut moves) = (NO_MOVE, moves);
            let prefer = |squares: u64, liked: u64| {
                if squares & liked != 0 { squares & liked } else { squares }
            };
            while moves != 0 && best <= alpha {
                let choice = prefer(prefer(moves, odd), !neighbours(empty));
                let choice = prefer(prefer(choice, CORNERS), !BESIDE_CORNERS);
                let square = choice.trailing_zeros() as usize;
                moves ^= 1 << square;
                self.nodes += 1;
                let (next, waiting) = kernels::play(self.cpu, own, other, square);
                let reply = if empties == 4 {
                    self.last_three_of(next, waiting, -alpha)
                } else {
                    let replies = kernels::moves(self.cpu, next, waiting);
                    self.prove_by_parity(next, waiting, replies, -alpha)
                };
                best = best.max(-reply);
            }
            best
        })
    }

    fn prove_by_mobility(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        inside!(self.cpu, {
            let empty = !(own | other);
            if moves == 0 {
                return self.prove_after_pass(own, other, alpha);
            }
            if let Some(bound) = stability_bound(own, other, alpha, empty.count_ones()) {
                return bound;
            }
            let index = self.cache.index(own, other);
            let mut slot = self.cache.slots[index];
            if (slot.own, slot.other) != (own, other) {
                let most = MAX_MARGIN as i8;
                slot = Slot { own, other, lower: -most, upper: most, square: NO_SQUARE };
            } else if i32::from(slot.lower) > alpha {
                return slot.lower.into();
            } else if i32::from(slot.upper) <= alpha {
                return slot.upper.into();
            }

            let odd = odd_quadrants(empty);
            let lonely = !neighbours(empty);
            let mut list = MoveList::<MOST_MOVES>::new();
            let mut children = [(0, 0); MOST_MOVES];
            for (index, square) in Bits(moves).enumerate() {
                self.nodes += 1;
                let (next, waiting) = kernels::play(self.cpu, own, other, square);
                let replies = kernels::moves(self.cpu, next, waiting);
                children[index % MOST_MOVES] = (next, replies);
                let is_in = |squares: u64| (squares >> square & 1) as i32;
                let merit = ODD_QUADRANT_MERIT * is_in(odd)
                    + CORNER_MERIT * is_in(CORNERS)
                    + LONELY_MERIT * is_in(lonely)
                    - REPLY_COST * freedom(replies)
                    + CACHED_MERIT * i32::from(square == usize::from(slot.square));
                list.push(square, merit);
            }
            let mut best = NO_MOVE;
            for square in list {
                let (next, replies) =
                    children[(moves & ((1 << square) - 1)).count_ones() as usize % MOST_MOVES];
                let waiting = (!empty | 1 << square) ^ next;
                best = best.max(-self.prove_shallow(next, waiting, replies, -alpha));
                if best > alpha {
                    (slot.lower, slot.square) = (best as i8, square as u8);
                    break;
                }
            }
            if best <= alpha {
                slot.upper = best as i8;
            }
            self.cache.slots[index] = slot;
            best
        })
    }
}
