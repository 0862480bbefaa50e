//! Geometry shared by all boards: symmetries and sets of cells.

use crate::error::{Error, Result};

/// One of a square's eight symmetries: mirror left to right if 4 or more, then turn
/// anticlockwise by that many quarters. 0 is the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const IDENTITY: Self = Self(0);
    /// Left to right: the only other one that suits a board that is not square.
    pub const MIRROR: Self = Self(4);
    pub const ALL: [Self; 8] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    /// The one with this number, if it is among a game's `symmetries`.
    pub fn among(symmetries: &[Self], index: i64) -> Result<Self> {
        symmetries.iter().copied().find(|symmetry| i64::from(symmetry.0) == index).ok_or_else(
            || {
                let numbers: Vec<_> = symmetries.iter().map(|each| each.0.to_string()).collect();
                let numbers =
                    if symmetries == Self::ALL { "0 to 7".into() } else { numbers.join(" or ") };
                Error::Value(format!("a symmetry is {numbers}, not {index}"))
            },
        )
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Where `cell` goes on a board of `size` columns.
    #[inline]
    pub fn apply(self, cell: usize, size: usize) -> usize {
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

/// The indices of the set bits, ascending.
#[derive(Clone, Copy)]
pub struct Bits<Word>(pub Word);

impl Bits<u64> {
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

macro_rules! iterate_bits {
    ($($word:ty),+) => {$(
        impl Iterator for Bits<$word> {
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
    )+};
}

iterate_bits!(u16, u32, u64, u128);

/// What a bit becomes in an array.
pub trait Spread: Copy + 'static {
    /// Every byte as eight cells. Copying these is quicker than testing the bits.
    const BYTES: &[[Self; 8]; 256];

    #[inline(always)]
    fn spread(bits: u8) -> [Self; 8] {
        Self::BYTES[usize::from(bits)]
    }
}

impl Spread for f32 {
    const BYTES: &[[f32; 8]; 256] = &every_byte([0.0, 1.0]);
}

impl Spread for bool {
    const BYTES: &[[bool; 8]; 256] = &every_byte([false, true]);
}

const fn every_byte<T: Copy>(values: [T; 2]) -> [[T; 8]; 256] {
    let (mut bytes, mut at) = ([[values[0]; 8]; 256], 0);
    while at < 8 * 256 {
        let (byte, bit) = (at / 8, at % 8);
        bytes[byte][bit] = values[byte >> bit & 1];
        at += 1;
    }
    bytes
}

/// Fills `cells` with rows of `width` bits, end to end. `row` gives each one by its number.
#[inline(always)]
pub fn spread_rows<T: Spread>(cells: &mut [T], width: usize, row: impl Fn(usize) -> u32) {
    let (mut waiting, mut count, rows) = (0u64, 0, cells.len() / width);
    let (groups, rest) = cells.as_chunks_mut();
    let mut groups = groups.iter_mut();
    for number in 0..rows {
        waiting |= u64::from(row(number)) << count;
        count += width;
        for group in groups.by_ref().take(count / 8) {
            *group = T::spread(waiting as u8);
            waiting >>= 8;
        }
        count %= 8;
    }
    rest.copy_from_slice(&T::spread(waiting as u8)[..rest.len()]);
}
