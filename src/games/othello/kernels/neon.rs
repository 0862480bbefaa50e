//! The kernels in NEON, whose vectors hold two bitboards.

use std::arch::aarch64::*;

use bytemuck::cast;

use crate::games::othello::layout::Layout;

/// One axis at a time, upwards in the first lane and downwards in the second.
#[inline]
#[target_feature(enable = "neon")]
pub fn moves<L: Layout>(own: u64, other: u64) -> u64 {
    let (origins, mut reached) = (vdupq_n_u64(own), vdupq_n_u64(0));
    for axis in 0..4 {
        let distance = L::MASKS.steps[axis] as i64;
        let (step, double) = (cast([distance, -distance]), cast([2 * distance, -2 * distance]));
        let enclosable = vandq_u64(vdupq_n_u64(other), vdupq_n_u64(L::MASKS.inner[axis]));
        let pairs = vandq_u64(enclosable, vshlq_u64(enclosable, step));
        // A parallel prefix fill. The origins stay in it, so a step is a shift and a bitwise select.
        let first = vbslq_u64(enclosable, vshlq_u64(origins, step), origins);
        let second = vbslq_u64(enclosable, vshlq_u64(first, step), origins);
        let mut filled = second;
        for length in [4, 6] {
            if L::SIZE > length {
                filled = vbslq_u64(pairs, vshlq_u64(filled, double), second);
            }
        }
        reached = vorrq_u64(reached, vshlq_u64(vandq_u64(filled, enclosable), step));
    }
    (vgetq_lane_u64::<0>(reached) | vgetq_lane_u64::<1>(reached)) & L::MASKS.empty(own, other)
}

/// The flips on four rays towards higher bits, where subtraction finds the first stop.
#[inline]
#[target_feature(enable = "neon")]
fn flips_up(own: u64, other: u64, rays: [u64; 4]) -> uint64x2_t {
    let (own, other) = (vdupq_n_u64(own), vdupq_n_u64(other));
    let along = |rays| {
        let stops = vbicq_u64(rays, other);
        let reach = vandq_u64(rays, veorq_u64(stops, vaddq_u64(stops, vdupq_n_u64(!0))));
        vandq_u64(reach, vtstq_u64(reach, own))
    };
    let [first, second] = cast(rays);
    vandq_u64(vorrq_u64(along(first), along(second)), other)
}

/// Reversing the bits turns the board half round, so that the downward rays go up too.
#[inline]
#[target_feature(enable = "neon")]
pub fn flips<L: Layout>(own: u64, other: u64, square: usize) -> u64 {
    let squares = L::MASKS.squares;
    let opposites = squares.trailing_zeros() + squares.ilog2();
    let turned = |discs: u64| discs.reverse_bits() >> (63 - opposites);
    let opposite = (opposites as usize).wrapping_sub(square) % 64;
    let up = flips_up(own, other, L::MASKS.rays[square].up);
    let down = flips_up(turned(own), turned(other), L::MASKS.rays[opposite].up);
    let both = vorrq_u64(vzip1q_u64(up, down), vzip2q_u64(up, down));
    vgetq_lane_u64::<0>(both) | turned(vgetq_lane_u64::<1>(both))
}
