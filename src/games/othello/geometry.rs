//! The sizes of board, as the type parameter of a position.
//!
//! 8×8 has a type of its own, so that it pays nothing for the others. Those share one type, so that
//! the searches are compiled only once more.

use std::fmt::Debug;

use super::bitboard::Bitboard;
use super::kernels::{self, portable};
use super::layout::{Dense6, Layout, Masks, Standard, WIDE_MASKS};
use super::symmetry;
use crate::game::symmetry::Symmetry;
use crate::support::error::{Error, Result};
use crate::support::simd::Cpu;

pub const SIZES: [usize; 4] = [4, 6, 8, 10];

/// A board on which each square's bit is its number, row by row, with the kernels that suit it.
pub trait Geometry: Copy + Debug + Eq + Send + Sync + 'static {
    type Bits: Bitboard;

    fn masks(self) -> &'static Masks<Self::Bits>;

    /// The empty squares on which `own` encloses discs of `other`.
    fn moves(self, cpu: impl Cpu, own: Self::Bits, other: Self::Bits) -> Self::Bits;

    /// The discs of `other` that `own` encloses by playing on the empty `square`.
    fn flips(self, cpu: impl Cpu, own: Self::Bits, other: Self::Bits, square: usize) -> Self::Bits;

    /// The square that has `rank` others below it in `squares`. With none, it is the pass.
    fn nth_square(self, cpu: impl Cpu, squares: Self::Bits, rank: usize) -> usize;

    #[inline(always)]
    fn size(self) -> usize {
        self.masks().size
    }

    #[inline(always)]
    fn num_squares(self) -> usize {
        self.size() * self.size()
    }

    /// The next mover's discs and the opponent's, after `own` plays on the legal `square`.
    #[inline(always)]
    fn play(
        self,
        cpu: impl Cpu,
        own: Self::Bits,
        other: Self::Bits,
        square: usize,
    ) -> (Self::Bits, Self::Bits) {
        kernels::placed(own, other, square, self.flips(cpu, own, other, square))
    }

    fn transformed(self, squares: Self::Bits, symmetry: Symmetry) -> Self::Bits;
}

/// The layouts in which each square's bit is its number.
pub trait Dense: Layout + Debug + Eq {}

impl Dense for Standard {}
impl Dense for Dense6 {}

impl<L: Dense> Geometry for L {
    type Bits = u64;

    #[inline(always)]
    fn masks(self) -> &'static Masks<u64> {
        L::MASKS
    }

    #[inline(always)]
    fn moves(self, cpu: impl Cpu, own: u64, other: u64) -> u64 {
        kernels::moves::<L>(cpu, own, other)
    }

    #[inline(always)]
    fn flips(self, cpu: impl Cpu, own: u64, other: u64, square: usize) -> u64 {
        kernels::flips::<L>(cpu, own, other, square)
    }

    #[inline(always)]
    fn nth_square(self, cpu: impl Cpu, squares: u64, rank: usize) -> usize {
        // The pass is the bit after the last square. On 8×8 that is 64, which stands for no bit.
        kernels::nth_bit(cpu, squares | L::MASKS.squares.wrapping_add(1), rank)
    }

    #[inline(always)]
    fn transformed(self, squares: u64, symmetry: Symmetry) -> u64 {
        symmetry::transformed_dense(squares, L::SIZE, symmetry)
    }
}

/// A size other than 8×8, known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Four,
    Six,
    Ten,
}

impl Variant {
    /// `None` for the standard size.
    pub fn of_size(size: i64) -> Result<Option<Self>> {
        match size {
            4 => Ok(Some(Self::Four)),
            6 => Ok(Some(Self::Six)),
            8 => Ok(None),
            10 => Ok(Some(Self::Ten)),
            _ => Err(Error::Value(format!("an Othello board's size is 4, 6, 8 or 10, not {size}"))),
        }
    }
}

/// 6×6, the usual testbed for learning, has the vector kernels. The others have the portable ones,
/// out of line to keep the searches small.
impl Geometry for Variant {
    type Bits = u128;

    #[inline(always)]
    fn masks(self) -> &'static Masks<u128> {
        &WIDE_MASKS[self as usize]
    }

    #[inline(always)]
    fn moves(self, cpu: impl Cpu, own: u128, other: u128) -> u128 {
        match self {
            Self::Six => Dense6.moves(cpu, own as u64, other as u64).into(),
            _ => wide_moves(self, own, other),
        }
    }

    #[inline(always)]
    fn flips(self, cpu: impl Cpu, own: u128, other: u128, square: usize) -> u128 {
        match self {
            Self::Six => Dense6.flips(cpu, own as u64, other as u64, square).into(),
            _ => wide_flips(self, own, other, square),
        }
    }

    #[inline(always)]
    fn nth_square(self, cpu: impl Cpu, squares: u128, rank: usize) -> usize {
        match self {
            Self::Six => Dense6.nth_square(cpu, squares as u64, rank),
            _ => portable::nth_bit(squares, rank).min(self.num_squares()),
        }
    }

    fn transformed(self, squares: u128, symmetry: Symmetry) -> u128 {
        match self {
            Self::Six => Dense6.transformed(squares as u64, symmetry).into(),
            _ => u128::from_squares(squares.squares().map(|at| symmetry.apply(at, self.size()))),
        }
    }
}

/// An arm for each size makes its shifts constants.
#[inline(never)]
fn wide_moves(variant: Variant, own: u128, other: u128) -> u128 {
    match variant {
        Variant::Ten => portable::moves(Variant::Ten.masks(), own, other),
        _ => portable::moves(Variant::Four.masks(), own, other),
    }
}

#[inline(never)]
fn wide_flips(variant: Variant, own: u128, other: u128, square: usize) -> u128 {
    portable::flips(variant.masks(), own, other, square)
}

/// The square of the 8×8 board that lies as far from the edges as `square` does on a board of this
/// size, or failing that nearest the centre. It lends its weights to other sizes.
#[inline(always)]
pub fn standard_square(square: usize, size: usize) -> usize {
    let line = |at: usize| if at < size / 2 { at.min(3) } else { 7 - (size - 1 - at).min(3) };
    if size == 8 { square } else { 8 * line(square / size % size) + line(square % size) }
}
