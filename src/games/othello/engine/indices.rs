//! The base-3 indices of groups of squares, updated incrementally.

use std::marker::PhantomData;

use super::evaluation::Evaluation;
use crate::game::symmetry::Symmetry;
use crate::games::othello::layout::Layout;
use crate::support::bits::Bits;

/// A number for each pattern, padded to fill whole vector registers.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes<const N: usize>(pub [u16; N]);

/// `Lanes` of any length.
pub trait Vector: Copy + Send + Sync + 'static {
    const ZERO: Self;

    fn zip(&self, other: &Self, combine: impl Fn(u16, u16) -> u16) -> Self;
}

impl<const N: usize> Vector for Lanes<N> {
    const ZERO: Self = Self([0; N]);

    #[inline(always)]
    fn zip(&self, other: &Self, combine: impl Fn(u16, u16) -> u16) -> Self {
        let mut result = Self::ZERO;
        for lane in 0..N {
            result.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        result
    }
}

/// Where `square` goes under one of `Symmetry::BY_CORNER`.
pub const fn image(square: u8, symmetry: usize) -> usize {
    Symmetry::BY_CORNER[symmetry].apply(square as usize, 8)
}

/// Each pattern's index, in which an empty square is 0, the viewer's disc 1 and the other's 2.
pub struct PatternIndices<L, E: Evaluation> {
    pub mover: E::Lanes,
    opponent: E::Lanes,
    layout: PhantomData<L>,
}

// Deriving these would ask the same of the evaluation.
impl<L, E: Evaluation> Copy for PatternIndices<L, E> {}

impl<L, E: Evaluation> Clone for PatternIndices<L, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L: Layout, E: Evaluation> PatternIndices<L, E> {
    #[inline(always)]
    fn add_places(mut sum: E::Lanes, squares: u64) -> E::Lanes {
        for square in Bits(squares) {
            sum = sum.zip(E::place_values::<L>(square), |sum, value| sum + value);
        }
        sum
    }

    #[inline(always)]
    pub fn new(own: u64, other: u64) -> Self {
        let zero = E::Lanes::ZERO;
        let (own, other) = (Self::add_places(zero, own), Self::add_places(zero, other));
        let seen = |viewer, other| viewer + 2 * other;
        Self { mover: own.zip(&other, seen), opponent: other.zip(&own, seen), layout: PhantomData }
    }

    /// The incremental update, for a move on `square` that turns the `flipped` discs.
    #[inline(always)]
    pub fn after(&self, square: usize, flipped: u64) -> Self {
        let placed = E::place_values::<L>(square);
        let first = *E::place_values::<L>(flipped.trailing_zeros() as usize);
        let turned = Self::add_places(first, flipped & flipped.wrapping_sub(1));
        let (mover, opponent) =
            (self.opponent.zip(&turned, |a, b| a + b), self.mover.zip(&turned, |a, b| a - b));
        Self {
            mover: mover.zip(placed, |a, b| a + 2 * b),
            opponent: opponent.zip(placed, |a, b| a + b),
            layout: PhantomData,
        }
    }

    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { mover: self.opponent, opponent: self.mover, layout: PhantomData }
    }
}

/// What each index in this `base` becomes when every square goes to its image under a symmetry.
/// `None` if that does not map the shape onto itself.
pub fn turned_indices(squares: &[u8], base: usize, symmetry: Symmetry) -> Option<Vec<usize>> {
    let digit_of = |square| squares.iter().position(|&known| usize::from(known) == square);
    squares.iter().try_fold(vec![0], |indices, &square| {
        let place = base.pow(digit_of(symmetry.apply(square.into(), 8))? as u32);
        let with_digit = |state| indices.iter().map(move |index| index + state * place);
        Some((0..base).flat_map(with_digit).collect())
    })
}

/// Given each table's indices in a mirror, a number for each index that it shares with its mirror
/// image and no other. The numbers count up from 0 in order of first use.
pub fn classes(tables: impl IntoIterator<Item = Vec<usize>>) -> Vec<u32> {
    let (mut classes, mut count) = (Vec::new(), 0);
    for table in tables {
        let start = classes.len();
        for (index, mirrored) in table.into_iter().enumerate() {
            let is_new = mirrored >= index;
            classes.push(if is_new { count } else { classes[start + mirrored] });
            count += u32::from(is_new);
        }
    }
    classes
}
