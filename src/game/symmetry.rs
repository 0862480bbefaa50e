//! The symmetries of a board.

use super::{Move, Rules};
use crate::support::error::{Error, Result};

/// A position that can be turned and mirrored without changing the game.
pub trait Symmetric: Sized {
    /// Those that leave the rules as they are, starting with the identity.
    const SYMMETRIES: &'static [Symmetry];

    /// The position under one of `SYMMETRIES`.
    fn transformed(&self, symmetry: Symmetry) -> Self;

    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move;

    /// A key that is the same for the position under every symmetry.
    fn canonical_key(&self) -> u64
    where
        Self: Rules,
    {
        let keys = Self::SYMMETRIES[1..].iter().map(|&symmetry| self.transformed(symmetry).key());
        keys.fold(self.key(), u64::min)
    }
}

/// One of a square's eight symmetries: mirror left to right if 4 or more, then turn
/// anticlockwise by that many quarters. 0 is the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const IDENTITY: Self = Self(0);
    /// Left to right: the only other one that suits a board that is not square.
    pub const MIRROR: Self = Self(4);
    /// Rows become columns.
    pub const TRANSPOSITION: Self = Self(5);
    /// The four that take the first cell to each corner, and then each with `TRANSPOSITION` after it.
    pub const BY_CORNER: [Self; 8] =
        [Self(0), Self(4), Self(6), Self(2), Self(5), Self(1), Self(3), Self(7)];
    pub const ALL: [Self; 8] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    /// The one with this number, if it is among a game's `symmetries`.
    #[inline(always)]
    pub fn among(symmetries: &[Self], index: i64) -> Result<Self> {
        // A search that stopped early would be mispredicted for symmetries drawn at random.
        match symmetries.iter().fold(false, |found, each| found | (i64::from(each.0) == index)) {
            true => Ok(Self(index as u8)),
            false => Err(Self::not_among(symmetries, index)),
        }
    }

    #[cold]
    fn not_among(symmetries: &[Self], index: i64) -> Error {
        let numbers: Vec<_> = symmetries.iter().map(|each| each.0.to_string()).collect();
        let numbers = if symmetries == Self::ALL { "0 to 7".into() } else { numbers.join(" or ") };
        Error::Value(format!("a symmetry is {numbers}, not {index}"))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Where `cell` goes on a board of `size` columns.
    #[inline]
    pub const fn apply(self, cell: usize, size: usize) -> usize {
        let last = size - 1;
        let (row, column) = (cell / size, cell % size);
        let column = if self.0 >= Self::MIRROR.0 { last - column } else { column };
        let (row, column) = match self.0 % 4 {
            0 => (row, column),
            1 => (last - column, row),
            2 => (last - row, last - column),
            _ => (column, last - row),
        };
        row * size + column
    }
}
