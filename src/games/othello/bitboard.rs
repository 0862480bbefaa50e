//! Sets of squares, in one word or two.

use std::fmt::Debug;

use num_traits::{PrimInt, WrappingNeg};

use crate::game::Move;
use crate::support::bits::Bits;

/// A set of squares: `u64`, or `u128` for a board that may be larger.
pub trait Bitboard: PrimInt + WrappingNeg + Into<u128> + Debug + Send + Sync + 'static {
    const BITS: usize = 8 * size_of::<Self>();
    const EMPTY: Self;

    /// The squares, ascending.
    fn squares(self) -> impl Iterator<Item = usize>;

    fn append_squares(self, moves: &mut Vec<Move>);

    /// The low bits of `bits`.
    fn truncated(bits: u128) -> Self;

    #[inline(always)]
    fn bit(square: usize) -> Self {
        Self::one() << (square % Self::BITS)
    }

    fn from_squares(squares: impl Iterator<Item = usize>) -> Self {
        squares.fold(Self::EMPTY, |bits, square| bits | Self::bit(square))
    }

    #[inline(always)]
    fn contains(self, square: usize) -> bool {
        self >> (square % Self::BITS) & Self::one() == Self::one()
    }
}

impl Bitboard for u64 {
    const EMPTY: Self = 0;

    #[inline(always)]
    fn squares(self) -> impl Iterator<Item = usize> {
        Bits(self)
    }

    #[inline(always)]
    fn append_squares(self, moves: &mut Vec<Move>) {
        Bits(self).append_to(moves, 0);
    }

    #[inline(always)]
    fn truncated(bits: u128) -> Self {
        bits as u64
    }
}

impl Bitboard for u128 {
    const EMPTY: Self = 0;

    #[inline(always)]
    fn squares(self) -> impl Iterator<Item = usize> {
        Bits(self)
    }

    #[inline(always)]
    fn append_squares(self, moves: &mut Vec<Move>) {
        Bits(self as u64).append_to(moves, 0);
        Bits((self >> 64) as u64).append_to(moves, 64);
    }

    #[inline(always)]
    fn truncated(bits: u128) -> Self {
        bits
    }
}
