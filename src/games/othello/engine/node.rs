//! A position as the engine's searches carry it.

use super::evaluation::Evaluation;
use super::indices::PatternIndices;
use super::pattern_sum::PatternEvaluator;
use crate::games::othello::layout::{Layout, Standard};
use crate::games::othello::{Position, kernels};
use crate::support::simd::Cpu;

/// Estimated scores count in parts of a disc, this many to one.
pub const DISC: i32 = 8;
/// The margin of a wipe-out on the standard board, in discs.
pub const MAX_MARGIN: i32 = 64;
/// Beyond any score.
pub const INFINITE: i32 = (MAX_MARGIN + 1) * DISC;

pub struct Node<L = Standard, E: Evaluation = PatternEvaluator> {
    pub indices: PatternIndices<L, E>,
    pub own: u64,
    pub other: u64,
    /// The mover's legal squares.
    pub moves: u64,
}

impl<E: Evaluation> Node<Standard, E> {
    #[inline(always)]
    pub fn new(position: &Position) -> Self {
        let (own, other) = position.sides();
        Self { indices: PatternIndices::new(own, other), own, other, moves: position.mobility() }
    }
}

impl<L: Layout, E: Evaluation> Node<L, E> {
    /// The margin of a wipe-out, in discs.
    pub const MAX_MARGIN: i32 = (L::SIZE * L::SIZE) as i32;

    #[inline(always)]
    pub fn from_sides(cpu: impl Cpu, own: u64, other: u64) -> Self {
        Self {
            indices: PatternIndices::new(own, other),
            own,
            other,
            moves: kernels::moves::<L>(cpu, own, other),
        }
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        L::MASKS.empty(self.own, self.other).count_ones()
    }

    /// The node after a move on the legal `square`.
    #[inline(always)]
    pub fn after(&self, cpu: impl Cpu, square: usize) -> Self {
        let flipped = kernels::flips::<L>(cpu, self.own, self.other, square);
        let (own, other) = kernels::placed(self.own, self.other, square, flipped);
        let moves = kernels::moves::<L>(cpu, own, other);
        Self { indices: self.indices.after(square, flipped), own, other, moves }
    }

    #[inline(always)]
    pub fn passed(&self, cpu: impl Cpu) -> Self {
        let (own, other) = (self.other, self.own);
        Self {
            indices: self.indices.passed(),
            own,
            other,
            moves: kernels::moves::<L>(cpu, own, other),
        }
    }

    /// The mover's margin in discs, if the game ends here.
    #[inline(always)]
    pub fn margin(&self) -> i32 {
        L::MASKS.final_margin(self.own, self.other)
    }
}
