//! Counting the leaves of the game tree, to check and time the kernels.

use num_traits::PrimInt;

use super::GenericPosition;
use super::bitboard::Bitboard;
use super::geometry::Geometry;
use super::kernels::portable;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{AnyCpu, Cpu};
use crate::{inside, with_cpu};

/// Subtrees this deep take milliseconds, and run without a look at the interrupt.
const UNWATCHED_DEPTH: u32 = 4;
const BATCH: usize = 256;

/// The leaves `depth` plies below. A pass uses a ply, and a finished game is one leaf.
pub fn perft<G: Geometry>(
    cpu: AnyCpu,
    position: &GenericPosition<G>,
    depth: u32,
    poll: Poll,
) -> Result<u64> {
    if depth == 0 {
        return Ok(1);
    }
    let (own, other) = position.sides();
    let (geometry, batch) = (position.geometry(), [G::Bits::EMPTY; BATCH]);
    let mut count = Count { geometry, leaves: 0, own: batch, other: batch, waiting: 0, poll };
    with_cpu!(cpu, |cpu| {
        count.descend(cpu, own, other, depth)?;
        count.flush();
        Ok(count.leaves)
    })
}

/// Bulk counting: positions one ply from the leaves wait here, to be counted a vector at a time.
struct Count<'a, G: Geometry> {
    geometry: G,
    leaves: u64,
    own: [G::Bits; BATCH],
    other: [G::Bits; BATCH],
    waiting: usize,
    poll: Poll<'a>,
}

impl<G: Geometry> Count<'_, G> {
    fn descend<C: Cpu>(&mut self, cpu: C, own: G::Bits, other: G::Bits, depth: u32) -> Result<()> {
        inside!(cpu, self.expand(cpu, own, other, depth))
    }

    #[inline(always)]
    fn expand<C: Cpu>(&mut self, cpu: C, own: G::Bits, other: G::Bits, depth: u32) -> Result<()> {
        if depth > UNWATCHED_DEPTH {
            (self.poll)()?;
        }
        let moves = self.geometry.moves(cpu, own, other);
        if depth == 1 {
            self.leaves += u64::from(moves.count_ones().max(1));
        } else if moves == G::Bits::EMPTY && self.geometry.moves(cpu, other, own) == G::Bits::EMPTY
        {
            self.leaves += 1;
        } else if moves == G::Bits::EMPTY {
            self.descend(cpu, other, own, depth - 1)?;
        } else if depth == 2 {
            if self.waiting + self.geometry.num_squares() > BATCH {
                self.flush();
            }
            let mut waiting = self.waiting;
            for square in moves.squares() {
                (self.own[waiting % BATCH], self.other[waiting % BATCH]) =
                    self.geometry.play(cpu, own, other, square);
                waiting += 1;
            }
            self.waiting = waiting;
        } else {
            for square in moves.squares() {
                let (own, other) = self.geometry.play(cpu, own, other, square);
                self.descend(cpu, own, other, depth - 1)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn flush(&mut self) {
        let mut leaves = 0;
        for index in 0..self.waiting.min(BATCH) {
            let moves = portable::moves(self.geometry.masks(), self.own[index], self.other[index]);
            // With no move there is still one leaf: the pass, or the finished game.
            leaves += u64::from(moves.count_ones()).max(1);
        }
        self.leaves += leaves;
        self.waiting = 0;
    }
}
