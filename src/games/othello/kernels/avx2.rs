//! The kernels in AVX2: an axis in each of four lanes, upwards and downwards in turn.

use std::arch::x86_64::*;

use crate::games::othello::layout::Layout;
use crate::support::random::Rng;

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
            // As a loop, these steps compile to more instructions.
            if L::SIZE > 4 {
                run = _mm256_or_si256(run, _mm256_and_si256(pairs, $shift(run, double)));
            }
            if L::SIZE > 6 {
                run = _mm256_or_si256(run, _mm256_and_si256(pairs, $shift(run, double)));
            }
            run
        }
    };
}

runs!(runs_up, _mm256_sllv_epi64);
runs!(runs_down, _mm256_srlv_epi64);

/// The squares one step further along the runs.
#[inline]
#[target_feature(enable = "avx2")]
fn beyond<L: Layout>(up: __m256i, down: __m256i) -> u64 {
    let step = steps::<L>();
    union(_mm256_or_si256(_mm256_sllv_epi64(up, step), _mm256_srlv_epi64(down, step)))
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn moves<L: Layout>(own: u64, other: u64) -> u64 {
    let enclosable = _mm256_and_si256(splat(other), lanes(L::MASKS.inner));
    let (up, down) = (runs_up::<L>(splat(own), enclosable), runs_down::<L>(splat(own), enclosable));
    beyond::<L>(up, down) & L::MASKS.empty(own, other)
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

/// Each move waits for the one before, so this shortens the wait: the discs stay in vectors, and
/// the runs that made a move legal are its flips.
#[inline]
#[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
pub fn playout<L: Layout>(own: u64, other: u64, rng: &mut Rng) -> i32 {
    let mut empty = L::MASKS.empty(own, other);
    let (mut own, mut other, mut sign, mut has_passed) = (splat(own), splat(other), 1, false);
    loop {
        let enclosable = _mm256_and_si256(other, lanes(L::MASKS.inner));
        let (up, down) = (runs_up::<L>(own, enclosable), runs_down::<L>(own, enclosable));
        let moves = beyond::<L>(up, down) & empty;
        if moves != 0 {
            if has_passed {
                // A pass draws a number as any move does.
                rng.next_u64();
            }
            let bit = _pdep_u64(1 << rng.below(moves.count_ones() as usize), moves);
            let placed = splat(bit);
            let flips = _mm256_or_si256(runs_down::<L>(placed, up), runs_up::<L>(placed, down));
            let flips = _mm256_or_si256(flips, _mm256_shuffle_epi32::<0b01_00_11_10>(flips));
            let flips = _mm256_or_si256(flips, _mm256_permute4x64_epi64::<0b01_00_11_10>(flips));
            own = _mm256_or_si256(_mm256_or_si256(own, placed), flips);
            other = _mm256_xor_si256(other, flips);
            empty ^= bit;
        } else if has_passed {
            return sign * L::MASKS.final_margin(union(own), union(other));
        }
        (own, other, sign, has_passed) = (other, own, -sign, moves == 0);
    }
}
