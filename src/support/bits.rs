//! Sets of cells, held as the bits of a word.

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
