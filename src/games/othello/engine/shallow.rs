//! Exact search of small endgames, on bare bitboards. Scores and `alpha` are as in `endgame`.

use super::evaluation::Evaluation;
use super::last_moves::{NO_SCORE, odd_quadrants};
use super::move_list::MoveList;
use super::node::Node;
use super::searcher::Searcher;
use super::table::NO_SQUARE;
use super::tuning::ShallowOrder;
use crate::games::othello::kernels;
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::bits::Bits;
use crate::support::memory::prefetch;
use crate::support::random::{GOLDEN_RATIO, MIXING_FACTOR};
use crate::support::simd::Cpu;

/// With this many empty squares or fewer, moves are not worth making just to order them.
const MAX_PARITY_EMPTIES: u32 = 5;
const MAX_MOVES: usize = 16;
const MAX_CACHE_BITS: u32 = 14;

const HASH_MOVE_BONUS: i32 = 1000;

/// Stable discs are counted only if all the opponent's would prove this much more than is needed.
const STABILITY_MARGIN: i32 = 14;

#[derive(Clone, Copy)]
struct Slot {
    own: u64,
    other: u64,
    lower: i8,
    upper: i8,
    square: u8,
}

/// One thread's transposition table for small endgames, small enough to stay in the processor's cache.
#[derive(Default)]
pub struct Cache {
    slots: Vec<Slot>,
}

impl Cache {
    /// Makes room for the work below a root with this many empty squares.
    pub fn reserve(&mut self, empties: u32) {
        let len = 1 << empties.saturating_sub(3).clamp(1, MAX_CACHE_BITS);
        if self.slots.len() < len {
            self.slots = vec![Slot { own: 0, other: 0, lower: 0, upper: 0, square: 0 }; len];
        }
    }

    #[inline(always)]
    fn index(&self, own: u64, other: u64) -> usize {
        let mixed = own.wrapping_mul(GOLDEN_RATIO) ^ other.wrapping_mul(MIXING_FACTOR);
        (mixed >> 46) as usize & (self.slots.len() - 1)
    }

    /// Where the position would be.
    #[inline(always)]
    fn slot(&self, own: u64, other: u64) -> &Slot {
        &self.slots[self.index(own, other)]
    }
}

/// Stability cutoff: a bound of `alpha` or less, if the opponent's stable discs prove one.
#[inline(always)]
pub fn stability_cutoff<L: Layout>(own: u64, other: u64, alpha: i32, empties: u32) -> Option<i32> {
    let bound = |discs: u64| Node::<L>::MAX_MARGIN - 2 * discs.count_ones() as i32;
    // Near a wipe-out a single stable disc is enough, so little is needed to spare.
    let spare = (STABILITY_MARGIN + empties as i32).min((Node::<L>::MAX_MARGIN - alpha) / 2);
    if bound(other) + spare > alpha {
        return None;
    }
    Some(bound(L::MASKS.stable_discs(other, own))).filter(|&bound| bound <= alpha)
}

/// The number of legal squares, with corners counted twice.
#[inline(always)]
pub fn weighted_mobility<L: Layout>(moves: u64) -> i32 {
    (moves.count_ones() + (moves & L::MASKS.corners).count_ones()) as i32
}

impl ShallowOrder {
    /// For a move on `square`, one of the `empty` ones, that leaves its side these `discs`.
    #[inline(always)]
    fn score<L: Layout>(&self, empty: u64, square: usize, discs: u64, replies: u64) -> i32 {
        let (masks, is_in) = (L::MASKS, |squares: u64| (squares >> square & 1) as i32);
        let (isolated, edges) = (!masks.neighbours(empty), !(masks.inner[0] & masks.inner[1]));
        self.in_odd_quadrant * is_in(odd_quadrants(empty))
            + self.isolated * is_in(isolated)
            + self.corner * is_in(masks.corners)
            + self.beside_empty_corner * is_in(masks.neighbours(empty & masks.corners))
            + self.reply * weighted_mobility::<L>(replies)
            + self.isolated_reply * (replies & isolated).count_ones() as i32
            + self.own_disc * discs.count_ones() as i32
            + self.own_edge_disc * (discs & edges).count_ones() as i32
    }
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    /// A bound on the mover's margin that tells whether it is above `alpha`.
    #[inline(always)]
    pub fn solve_shallow(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        match L::MASKS.empty(own, other).count_ones() {
            0..4 => self.last_few(own, other, alpha),
            empties if empties <= MAX_PARITY_EMPTIES => {
                self.solve_by_parity(own, other, moves, alpha)
            }
            _ => self.solve_fastest_first(own, other, moves, alpha),
        }
    }

    fn solve_after_pass(&mut self, own: u64, other: u64, alpha: i32) -> i32 {
        inside!(
            self.cpu,
            match kernels::moves::<L>(self.cpu, other, own) {
                0 => L::MASKS.final_margin(own, other),
                replies => -self.solve_shallow(other, own, replies, -alpha),
            }
        )
    }

    /// Parity ordering: squares in quadrants with an odd number of empty ones come first.
    fn solve_by_parity(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        inside!(self.cpu, {
            let empty = L::MASKS.empty(own, other);
            let empties = empty.count_ones();
            if moves == 0 {
                return self.solve_after_pass(own, other, alpha);
            }
            if let Some(bound) = stability_cutoff::<L>(own, other, alpha, empties) {
                return bound;
            }
            let odd = odd_quadrants(empty);
            let (mut best, mut moves) = (NO_SCORE, moves);
            let prefer = |squares: u64, liked: u64| {
                if squares & liked != 0 { squares & liked } else { squares }
            };
            while moves != 0 && best <= alpha {
                let choice = prefer(prefer(moves, odd), !L::MASKS.neighbours(empty));
                let choice = prefer(prefer(choice, L::MASKS.corners), !L::MASKS.beside_corners());
                let square = choice.trailing_zeros() as usize;
                moves ^= 1 << square;
                self.nodes += 1;
                let (next, waiting) = kernels::play::<L>(self.cpu, own, other, square);
                let reply = if empties == 4 {
                    self.last_three_of(next, waiting, -alpha)
                } else {
                    let replies = kernels::moves::<L>(self.cpu, next, waiting);
                    self.solve_by_parity(next, waiting, replies, -alpha)
                };
                best = best.max(-reply);
            }
            best
        })
    }

    /// Fastest-first ordering: the moves that leave the fewest replies come first.
    fn solve_fastest_first(&mut self, own: u64, other: u64, moves: u64, alpha: i32) -> i32 {
        inside!(self.cpu, {
            let empty = L::MASKS.empty(own, other);
            if moves == 0 {
                return self.solve_after_pass(own, other, alpha);
            }
            let empties = empty.count_ones();
            if let Some(bound) = stability_cutoff::<L>(own, other, alpha, empties) {
                return bound;
            }
            let cache = &self.memory.endgames;
            let index = cache.index(own, other);
            let mut slot = cache.slots[index];
            if (slot.own, slot.other) != (own, other) {
                let max = Node::<L>::MAX_MARGIN as i8;
                slot = Slot { own, other, lower: -max, upper: max, square: NO_SQUARE };
            } else if i32::from(slot.lower) > alpha {
                return slot.lower.into();
            } else if i32::from(slot.upper) <= alpha {
                return slot.upper.into();
            }

            let mut list = MoveList::<MAX_MOVES>::new();
            let mut children = [(0, 0); MAX_MOVES];
            self.nodes += u64::from(moves.count_ones());
            // Software pipelining: each move is made while the replies to the one before are found.
            // The move made after the last is on any square, and is not used.
            let first_of = |moves: u64| moves.trailing_zeros() as usize % 64;
            let (mut rest, mut ahead) =
                (moves, kernels::play::<L>(self.cpu, own, other, first_of(moves)));
            for (child, square) in children.iter_mut().zip(Bits(moves)) {
                let (next, waiting) = ahead;
                rest ^= 1 << square;
                ahead = kernels::play::<L>(self.cpu, own, other, first_of(rest));
                if empties > MAX_PARITY_EMPTIES + 1 {
                    prefetch(cache.slot(next, waiting));
                }
                let replies = kernels::moves::<L>(self.cpu, next, waiting);
                *child = (next, replies);
                let score = E::TUNING.shallow_order.score::<L>(empty, square, waiting, replies);
                list.push(
                    square,
                    score + HASH_MOVE_BONUS * i32::from(square == usize::from(slot.square)),
                );
            }
            if empties >= E::TUNING.min_shallow_etc_empties {
                for (&(next, _), square) in children.iter().zip(Bits(moves)) {
                    let waiting = (own | other | 1 << square) ^ next;
                    let known = cache.slot(next, waiting);
                    let score = -i32::from(known.upper);
                    if (known.own ^ next) | (known.other ^ waiting) == 0 && score > alpha {
                        return score;
                    }
                }
            }
            let mut best = NO_SCORE;
            for square in list.by_ref() {
                let (next, replies) =
                    children[(moves & ((1 << square) - 1)).count_ones() as usize % MAX_MOVES];
                let waiting = (own | other | 1 << square) ^ next;
                best = best.max(-self.solve_shallow(next, waiting, replies, -alpha));
                if best > alpha {
                    (slot.lower, slot.square) = (best as i8, square as u8);
                    break;
                }
            }
            if best <= alpha {
                slot.upper = best as i8;
            }
            self.memory.endgames.slots[index] = slot;
            best
        })
    }
}
