//! Playouts side by side, a board in each lane of a vector.
//!
//! One playout waits on each move before the next, and leaves most of the processor idle. These are
//! plain loops over the lanes, which the compiler turns into the token's vector instructions.

use super::only_nth_bit;
use super::portable::runs;
use crate::games::othello::layout::Layout;
use crate::support::random::{Rng, RngLanes, scaled};
use crate::support::simd::Cpu;

/// Boards that have all had the same number of turns. One whose game is over goes on passing.
struct Lanes<const N: usize> {
    own: [u64; N],
    other: [u64; N],
    /// Along each axis, the opposing discs in runs that start next to own discs.
    up: [[u64; N]; 4],
    down: [[u64; N]; 4],
    moves: [u64; N],
}

impl<const N: usize> Lanes<N> {
    /// Places a disc on each board, or none to pass, and finds the next side's moves.
    #[inline(always)]
    fn play<L: Layout>(&mut self, placed: &[u64; N]) {
        for (lane, &placed) in placed.iter().enumerate() {
            // The runs that made a move legal are its flips.
            let mut flips = 0;
            for axis in 0..4 {
                let step = L::MASKS.steps[axis];
                flips |= fill::<L>(placed, self.up[axis][lane], |bits, n| bits >> (n * step));
                flips |= fill::<L>(placed, self.down[axis][lane], |bits, n| bits << (n * step));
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
        }
    }
}

/// The part of `run` that is joined to `origin`, in the direction in which `shift` takes its steps.
#[inline(always)]
fn fill<L: Layout>(origin: u64, run: u64, shift: impl Fn(u64, usize) -> u64) -> u64 {
    let mut filled = run & shift(origin, 1);
    filled |= run & shift(filled, 1);
    let pairs = run & shift(run, 1);
    for length in [4, 6] {
        if L::SIZE > length {
            filled |= pairs & shift(filled, 2);
        }
    }
    filled
}

/// Each mover's final margin after random moves, for up to `N` boards given as the mover's discs and
/// the opponent's. A board draws from its stream just what a playout of its own would.
#[inline(always)]
pub fn playouts<L: Layout, const N: usize>(
    cpu: impl Cpu,
    boards: impl Iterator<Item = (u64, u64)>,
    rngs: &mut [Rng],
    mut finish: impl FnMut(usize, i32),
) {
    let zeros = [0; N];
    let mut lanes =
        Lanes { own: zeros, other: zeros, up: [zeros; 4], down: [zeros; 4], moves: zeros };
    // A first pass hands each board to its mover.
    for (lane, (own, other)) in boards.enumerate() {
        (lanes.other[lane], lanes.own[lane]) = (own, other);
    }
    // A pass draws a number as any move does. A stream ends as it stood after its game's last move.
    let mut streams = RngLanes::<N>::new(rngs);
    let mut ends = streams.clone();
    let (mut placed, mut sign, mut all_passed) = (zeros, -1, false);
    loop {
        lanes.play::<L>(&placed);
        sign = -sign;
        let (mut draws, mut any_moves) = (zeros, 0);
        for (lane, draw) in draws.iter_mut().enumerate() {
            *draw = streams.next_u64(lane);
            ends.copy_if(lanes.moves[lane] != 0, &streams, lane);
            any_moves |= lanes.moves[lane];
        }
        if any_moves == 0 && all_passed {
            break;
        }
        all_passed = any_moves == 0;
        for ((placed, &moves), draw) in placed.iter_mut().zip(&lanes.moves).zip(draws) {
            *placed = only_nth_bit(cpu, moves, scaled(draw, moves.count_ones() as usize));
        }
    }
    for (lane, rng) in rngs.iter_mut().enumerate() {
        *rng = ends.get(lane);
        finish(lane, sign * L::MASKS.final_margin(lanes.own[lane], lanes.other[lane]));
    }
}
