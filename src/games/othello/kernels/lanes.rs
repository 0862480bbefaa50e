//! Playouts side by side, a board in each lane of a vector.
//!
//! One playout waits on each move before the next, and leaves most of the processor idle. These are
//! plain loops over the lanes, which the compiler turns into the token's vector instructions.

use std::hint::black_box;

use super::nth_bit;
use super::portable::runs;
use crate::games::othello::layout::Layout;
use crate::support::random::{Rng, RngLanes, scaled};
use crate::support::simd::{Cpu, Level};

/// The lanes of the widest vector.
const N: usize = 8;
/// Two vectors take turns, so that one finds its moves while the other chooses among its own.
pub const LANES: usize = 2 * N;
const PASS: u8 = 64;

/// Boards that have all had the same number of turns. One whose game is over goes on passing.
#[repr(align(64))]
struct Lanes {
    own: [u64; N],
    other: [u64; N],
    /// Along each axis, the opposing discs in runs that start next to own discs.
    up: [[u64; N]; 4],
    down: [[u64; N]; 4],
    moves: [u64; N],
    draws: [u64; N],
    /// A pass draws a number as any move does, so `ends` has each stream after its last real move.
    streams: RngLanes<N>,
    ends: RngLanes<N>,
    /// The moves that have been chosen, and are still to be played.
    squares: [u8; N],
    /// Turns in all, and the latest ones in a row in which every board passed.
    turns: u32,
    passes: u32,
}

impl Lanes {
    #[inline(always)]
    fn new(boards: &mut impl Iterator<Item = (u64, u64)>, rngs: &[Rng]) -> Self {
        let (mut own, mut other, streams) = ([0; N], [0; N], RngLanes::new(rngs));
        // A first pass hands each board to its mover.
        for (lane, board) in boards.take(N).enumerate() {
            (other[lane], own[lane]) = board;
        }
        let (up, down, moves, squares) = ([[0; N]; 4], [[0; N]; 4], [0; N], [PASS; N]);
        let (ends, passes) = (streams.clone(), if rngs.is_empty() { 2 } else { 0 });
        Self {
            own,
            other,
            up,
            down,
            moves,
            draws: [0; N],
            streams,
            ends,
            squares,
            turns: 0,
            passes,
        }
    }

    #[inline(always)]
    fn are_over(&self) -> bool {
        self.passes == 2
    }

    /// Plays the chosen moves, and finds the next side's.
    #[inline(always)]
    fn play<L: Layout, C: Cpu>(&mut self) {
        // Seeing that a mask is all or nothing, the compiler would make AVX2's slow masked stores.
        let ones = if C::LEVEL == Level::Avx2 { black_box(u64::MAX) } else { u64::MAX };
        let mut any_moves = 0;
        for (lane, square) in self.squares.iter().map(|&square| u64::from(square)).enumerate() {
            // The runs that made a move legal are its flips.
            let (placed, mut flips) = (shifted_up(1, square), 0);
            for axis in 0..4 {
                let step = L::MASKS.steps[axis];
                flips |= joined_above(square, self.down[axis][lane], step);
                flips |= match C::LEVEL {
                    Level::Avx512 => joined_below(square, self.up[axis][lane], step),
                    _ => filled_down::<L>(placed, self.up[axis][lane], step),
                };
            }
            let (own, other) = (self.other[lane] ^ flips, self.own[lane] | flips | placed);
            let mut reached = 0;
            for axis in 0..4 {
                let ((up, down), step) = (runs(L::MASKS, axis, own, other), L::MASKS.steps[axis]);
                (self.up[axis][lane], self.down[axis][lane]) = (up, down);
                reached |= (up << step) | (down >> step);
            }
            (self.own[lane], self.other[lane]) = (own, other);
            self.moves[lane] = reached & L::MASKS.empty(own, other);
            // In a loop of its own this would be unrolled, and so not become vector code.
            self.draws[lane] = self.streams.next_u64(lane);
            self.ends.blend(if self.moves[lane] != 0 { ones } else { 0 }, &self.streams, lane);
            any_moves |= self.moves[lane];
        }
        self.turns += 1;
        self.passes = if any_moves == 0 { self.passes + 1 } else { 0 };
    }

    #[inline(always)]
    fn choose(&mut self, cpu: impl Cpu) {
        for ((square, &moves), draw) in self.squares.iter_mut().zip(&self.moves).zip(self.draws) {
            *square = nth_bit(cpu, moves, scaled(draw, moves.count_ones() as usize)) as u8;
        }
    }
}

#[inline(always)]
fn shifted_up(bits: u64, distance: u64) -> u64 {
    if distance < 64 { bits << distance } else { 0 }
}

#[inline(always)]
fn shifted_down(bits: u64, distance: u64) -> u64 {
    if distance < 64 { bits >> distance } else { 0 }
}

/// The bits at multiples of `step` above the lowest. It wraps round the edge, where no run reaches.
#[inline(always)]
fn ray(step: usize) -> u64 {
    (1..8).fold(0, |ray, distance| ray | 1 << (distance * step))
}

/// The part of `run` that is joined to `square` from above: a borrow runs up to the first gap.
#[inline(always)]
fn joined_above(square: u64, run: u64, step: usize) -> u64 {
    let ray = shifted_up(ray(step), square);
    (ray & !run).wrapping_sub(1) & ray & run
}

/// The same from below, where vectors can count their leading zeros to find the gap.
#[inline(always)]
fn joined_below(square: u64, run: u64, step: usize) -> u64 {
    let ray = shifted_down(ray(step).reverse_bits(), 63u64.wrapping_sub(square));
    ray & !shifted_down(u64::MAX, (ray & !run).leading_zeros().into())
}

/// The same by a parallel prefix fill, where they cannot.
#[inline(always)]
fn filled_down<L: Layout>(placed: u64, run: u64, step: usize) -> u64 {
    let mut filled = run & (placed >> step);
    filled |= run & (filled >> step);
    let pairs = run & (run >> step);
    for length in [4, 6] {
        if L::SIZE > length {
            filled |= pairs & (filled >> (2 * step));
        }
    }
    filled
}

/// Each mover's final margin after random moves, for up to `LANES` boards given as the mover's discs
/// and the opponent's. A board draws from its stream just what a playout of its own would.
#[inline(always)]
pub fn playouts<L: Layout, C: Cpu>(
    cpu: C,
    mut boards: impl Iterator<Item = (u64, u64)>,
    rngs: &mut [Rng],
    mut finish: impl FnMut(usize, i32),
) {
    let (first, second) = rngs.split_at(rngs.len().min(N));
    let mut vectors = [Lanes::new(&mut boards, first), Lanes::new(&mut boards, second)];
    while !vectors.iter().all(Lanes::are_over) {
        for lanes in vectors.iter_mut().filter(|lanes| !lanes.are_over()) {
            lanes.play::<L, C>();
            lanes.choose(cpu);
        }
    }
    for (index, rng) in rngs.iter_mut().enumerate() {
        let (lanes, lane) = (&vectors[index / N], index % N);
        let margin = L::MASKS.final_margin(lanes.own[lane], lanes.other[lane]);
        *rng = lanes.ends.get(lane);
        finish(index, if lanes.turns % 2 == 1 { margin } else { -margin });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::othello::layout::{Dense6, Standard};

    /// Only AVX-512 counts leading zeros, so this holds it to the other way on any processor.
    fn check_runs_below<L: Layout>() {
        let mut rng = Rng::from_seed(1);
        for _ in 0..2000 {
            let own = rng.next_u64() & rng.next_u64() & L::MASKS.squares;
            let other = (rng.next_u64() | rng.next_u64()) & !own & L::MASKS.squares;
            let empty = L::MASKS.empty(own, other);
            for (axis, step) in L::MASKS.steps.into_iter().enumerate() {
                let (up, _) = runs(L::MASKS, axis, own, other);
                for square in (0..64).filter(|square| empty >> square & 1 == 1).chain([64]) {
                    let filled = filled_down::<L>(shifted_up(1, square), up, step);
                    assert_eq!(joined_below(square, up, step), filled);
                }
            }
        }
    }

    #[test]
    fn both_ways_find_the_same_run_below_a_square() {
        check_runs_below::<Standard>();
        check_runs_below::<Dense6>();
    }
}
