//! Geometry shared by all square boards: symmetries and sets of cells.

use crate::error::{Error, Result};

/// One of a square's eight symmetries: mirror left to right if 4 or more, then turn
/// anticlockwise by that many quarters. 0 is the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const IDENTITY: Self = Self(0);

    pub fn new(index: i64) -> Result<Self> {
        match index {
            0..8 => Ok(Self(index as u8)),
            _ => Err(Error::Value(format!("a symmetry is 0 to 7, not {index}"))),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Where `cell` goes on a board of `size` by `size`.
    #[inline]
    pub fn apply(self, cell: usize, size: usize) -> usize {
        let last = size - 1;
        let (row, column) = (cell / size, cell % size);
        let column = if self.0 >= 4 { last - column } else { column };
        let (row, column) = match self.0 % 4 {
            0 => (row, column),
            1 => (last - column, row),
            2 => (last - row, last - column),
            _ => (column, last - row),
        };
        row * size + column
    }
}

/// The indices of the set bits, ascending.
#[derive(Clone, Copy)]
pub struct Bits(pub u64);

impl Bits {
    /// Appends each index plus `offset`. Counting them first spares a check of room for each.
    #[inline(always)]
    pub fn append_to(mut self, moves: &mut Vec<u16>, offset: usize) {
        moves.extend((0..self.0.count_ones()).map(|_| {
            let lowest = self.0.trailing_zeros() as usize;
            self.0 &= self.0.wrapping_sub(1);
            (offset + lowest) as u16
        }));
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

/// Writes 1.0 where `bits` is set and 0.0 elsewhere, in a form that compiles to vector code.
#[inline(always)]
pub fn spread_bits(bits: u32, plane: &mut [f32]) {
    for (index, cell) in plane.iter_mut().take(32).enumerate() {
        *cell = if bits & (1 << index) != 0 { 1.0 } else { 0.0 };
    }
}
