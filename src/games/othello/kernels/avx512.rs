//! The kernels in AVX-512, on 256-bit registers: processors have more ports for those.

use std::arch::x86_64::*;

use super::avx2::{self, flips_up, lanes, splat, union};
use crate::games::othello::layout::Layout;

/// The AVX2 algorithm, in which the compiler now fuses each `a | (b & c)` into one instruction.
#[inline]
#[target_feature(enable = "avx2,avx512f,avx512vl")]
pub fn moves<L: Layout>(own: u64, other: u64) -> u64 {
    avx2::moves::<L>(own, other)
}

/// Counting leading zeros in each lane finds the first stop on the rays towards lower bits.
#[inline]
#[target_feature(enable = "avx2,avx512f,avx512vl,avx512cd")]
pub fn flips<L: Layout>(own: u64, other: u64, square: usize) -> u64 {
    let (own, other) = (splat(own), splat(other));
    let rays = lanes(L::MASKS.rays[square].down);
    let stops = _mm256_andnot_si256(other, rays);
    let anchor =
        _mm256_and_si256(_mm256_srlv_epi64(splat(1 << 63), _mm256_lzcnt_epi64(stops)), own);
    let from_anchor = _mm256_sub_epi64(_mm256_setzero_si256(), anchor);
    let down = _mm256_and_si256(_mm256_and_si256(from_anchor, rays), other);
    union(_mm256_or_si256(flips_up::<L>(own, other, square), down))
}
