//! The kernels in AVX2: an axis in each of four lanes, upwards and downwards in turn.

use std::arch::x86_64::*;

use super::double_steps;
use crate::games::othello::layout::Layout;

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn lanes(values: [u64; 4]) -> __m256i {
    _mm256_set_epi64x(values[3] as i64, values[2] as i64, values[1] as i64, values[0] as i64)
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn splat(bits: u64) -> __m256i {
    _mm256_set1_epi64x(bits as i64)
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn union(lanes: __m256i) -> u64 {
    let halves = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    _mm_cvtsi128_si64(_mm_or_si128(halves, _mm_unpackhi_epi64(halves, halves))) as u64
}

#[inline]
#[target_feature(enable = "avx2")]
fn steps<L: Layout>() -> __m256i {
    let [row, column, rising, falling] = L::MASKS.steps;
    lanes([row as u64, column as u64, rising as u64, falling as u64])
}

/// Defines a function giving the runs of `enclosable` discs that start next to `origins`.
macro_rules! runs {
    ($name:ident, $shift:ident) => {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn $name<L: Layout>(origins: __m256i, enclosable: __m256i) -> __m256i {
            let step = steps::<L>();
            let double = _mm256_add_epi64(step, step);
            let pairs = _mm256_and_si256(enclosable, $shift(enclosable, step));
            let run = _mm256_and_si256(enclosable, $shift(origins, step));
            let mut run = _mm256_or_si256(run, _mm256_and_si256(enclosable, $shift(run, step)));
            for _ in 0..const { double_steps(L::SIZE) } {
                run = _mm256_or_si256(run, _mm256_and_si256(pairs, $shift(run, double)));
            }
            run
        }
    };
}

runs!(runs_up, _mm256_sllv_epi64);
runs!(runs_down, _mm256_srlv_epi64);

#[inline]
#[target_feature(enable = "avx2")]
pub fn moves<L: Layout>(own: u64, other: u64) -> u64 {
    let enclosable = _mm256_and_si256(splat(other), lanes(L::MASKS.inner));
    let up = _mm256_sllv_epi64(runs_up::<L>(splat(own), enclosable), steps::<L>());
    let down = _mm256_srlv_epi64(runs_down::<L>(splat(own), enclosable), steps::<L>());
    union(_mm256_or_si256(up, down)) & L::MASKS.empty(own, other)
}

/// The flips on the four rays towards higher bits, where subtraction finds the first stop.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn flips_up<L: Layout>(own: __m256i, other: __m256i, square: usize) -> __m256i {
    let zero = _mm256_setzero_si256();
    let rays = lanes(L::MASKS.rays[square].up);
    let stops = _mm256_andnot_si256(other, rays);
    let through_stop = _mm256_xor_si256(stops, _mm256_add_epi64(stops, splat(!0)));
    let reach = _mm256_and_si256(rays, through_stop);
    let unanchored = _mm256_cmpeq_epi64(_mm256_and_si256(reach, own), zero);
    _mm256_andnot_si256(unanchored, _mm256_and_si256(reach, other))
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn flips<L: Layout>(own: u64, other: u64, square: usize) -> u64 {
    let (own, other) = (splat(own), splat(other));
    let run = runs_down::<L>(splat(1 << square), _mm256_and_si256(other, lanes(L::MASKS.inner)));
    let anchor = _mm256_and_si256(_mm256_srlv_epi64(run, steps::<L>()), own);
    let down = _mm256_andnot_si256(_mm256_cmpeq_epi64(anchor, _mm256_setzero_si256()), run);
    union(_mm256_or_si256(flips_up::<L>(own, other, square), down))
}
