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
    #[cfg(target_arch = "aarch64")]
    if C::LEVEL == crate::support::simd::Level::Neon {
        use std::arch::aarch64::*;
        let [low, high]: [uint32x4_t; 2] = bytemuck::cast(*words);
        let bits = bytemuck::cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
        // SAFETY: the token shows that the processor has NEON.
        return unsafe {
            let shares = |words| vreinterpretq_u16_u32(vtstq_u32(words, vdupq_n_u32(mask)));
            vaddvq_u16(vandq_u16(vuzp1q_u16(shares(low), shares(high)), bits)).into()
        };
    }
    words.iter().rev().fold(0, |bits, word| bits << 1 | u32::from(word & mask != 0))
}
