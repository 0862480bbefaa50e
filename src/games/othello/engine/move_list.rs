//! Moves by their ordering scores.

/// Any set of squares fits.
const CAPACITY: usize = 64;

/// Yields its squares best first, by a selection sort that goes only as far as it is asked.
pub struct MoveList<const N: usize = CAPACITY> {
    /// Each is an ordering score above a square's six bits.
    entries: [i32; N],
    len: usize,
}

impl<const N: usize> MoveList<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { entries: [i32::MIN; N], len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, square: usize, ordering_score: i32) {
        self.entries[self.len % N] = ordering_score << 6 | square as i32;
        self.len += 1;
    }
}

impl<const N: usize> Iterator for MoveList<N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        // One pass of exchanges carries the best entry off the end, with no branch to mispredict.
        let mut best = self.entries[self.len % N];
        for entry in self.entries.iter_mut().take(self.len) {
            (best, *entry) = (best.max(*entry), best.min(*entry));
        }
        Some(best as usize % 64)
    }
}
