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
