//! Counting the leaves of the game tree, to check and time the kernels.

use super::Position;
use super::kernels::{self, portable};
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{AnyCpu, Cpu};
use crate::{inside, with_cpu};

/// Subtrees this deep take milliseconds, and run without a look at the interrupt.
const UNWATCHED_DEPTH: u32 = 4;
const BATCH: usize = 256;

/// The leaves `depth` plies below. A pass uses a ply, and a finished game is one leaf.
pub fn perft(cpu: AnyCpu, position: &Position, depth: u32, poll: Poll) -> Result<u64> {
    if depth == 0 {
        return Ok(1);
    }
    let (own, other) = position.sides();
    let mut count = Count { leaves: 0, own: [0; BATCH], other: [0; BATCH], waiting: 0, poll };
    with_cpu!(cpu, |cpu| {
        count.descend(cpu, own, other, depth)?;
        count.flush();
        Ok(count.leaves)
    })
}

/// Bulk counting: positions one ply from the leaves wait here, to be counted a vector at a time.
struct Count<'a> {
    leaves: u64,
    own: [u64; BATCH],
    other: [u64; BATCH],
    waiting: usize,
    poll: Poll<'a>,
}

impl Count<'_> {
    fn descend<C: Cpu>(&mut self, cpu: C, own: u64, other: u64, depth: u32) -> Result<()> {
        inside!(cpu, self.expand(cpu, own, other, depth))
    }

    #[inline(always)]
    fn expand<C: Cpu>(&mut self, cpu: C, own: u64, other: u64, depth: u32) -> Result<()> {
        if depth > UNWATCHED_DEPTH {
            (self.poll)()?;
        }
        let moves = kernels::moves(cpu, own, other);
        if depth == 1 {
            self.leaves += u64::from(moves.count_ones().max(1));
        } else if moves == 0 && kernels::moves(cpu, other, own) == 0 {
            self.leaves += 1;
        } else if moves == 0 {
            self.descend(cpu, other, own, depth - 1)?;
        } else if depth == 2 {
            if self.waiting + 64 > BATCH {
                self.flush();
            }
            let mut waiting = self.waiting;
            for square in Bits(moves) {
                (self.own[waiting % BATCH], self.other[waiting % BATCH]) =
                    kernels::play(cpu, own, other, square);
                waiting += 1;
            }
            self.waiting = waiting;
        } else {
            for square in Bits(moves) {
                let (own, other) = kernels::play(cpu, own, other, square);
                self.descend(cpu, own, other, depth - 1)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn flush(&mut self) {
        let mut leaves = 0;
        for index in 0..self.waiting.min(BATCH) {
            // With no move there is still one leaf: the pass, or the finished game.
            leaves +=
                u64::from(portable::moves(self.own[index], self.other[index]).count_ones()).max(1);
        }
        self.leaves += leaves;
        self.waiting = 0;
    }
}
