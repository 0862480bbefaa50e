//! Scans of the board's threat counts, eight points at a time.

use crate::support::simd::Cpu;

pub const LANES: usize = 8;

/// A bit for each of the words that shares a bit with `mask`.
#[inline(always)]
pub fn test_mask<C: Cpu>(_: C, words: &[u32; LANES], mask: u32) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if C::LEVEL >= crate::support::simd::Level::Avx2 {
        use std::arch::x86_64::*;
        // SAFETY: the token shows that the processor has AVX2, and the load covers just `words`.
        return unsafe {
            let words = _mm256_loadu_si256(words.as_ptr().cast());
            let shared = _mm256_and_si256(words, _mm256_set1_epi32(mask as i32));
            let none = _mm256_cmpeq_epi32(shared, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(none)) as u32 ^ 0xff
        };
    }
    words.iter().rev().fold(0, |bits, word| bits << 1 | u32::from(word & mask != 0))
}
