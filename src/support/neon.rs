//! NEON's intrinsics, and what the networks' kernels build from them.

pub use std::arch::aarch64::*;

/// The sums of neighbouring products, as x86's `pmaddwd` gives them.
#[inline]
#[target_feature(enable = "neon")]
pub fn paired_products(a: int16x8_t, b: int16x8_t) -> int32x4_t {
    vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
}

/// Adds to each of 32 sums the product of its own lanes.
#[inline]
#[target_feature(enable = "neon")]
pub fn add_products(
    mut sums: [int32x4_t; 8],
    a: [int16x8_t; 4],
    b: [int16x8_t; 4],
) -> [int32x4_t; 8] {
    for at in 0..4 {
        sums[2 * at] = vmlal_s16(sums[2 * at], vget_low_s16(a[at]), vget_low_s16(b[at]));
        sums[2 * at + 1] = vmlal_high_s16(sums[2 * at + 1], a[at], b[at]);
    }
    sums
}
