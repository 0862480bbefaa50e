//! Properties of discs that evaluators count.

use super::kernels::{INNER, STEPS};

const NOT_COLUMN_A: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_COLUMN_H: u64 = 0x7f7f_7f7f_7f7f_7f7f;

/// Along each axis, the squares that have a neighbour towards lower and towards higher bits.
const HAS_LOWER: [u64; 4] = [NOT_COLUMN_A, !0 << 8, NOT_COLUMN_H << 8, NOT_COLUMN_A << 8];
const HAS_HIGHER: [u64; 4] = [NOT_COLUMN_H, !0 >> 8, NOT_COLUMN_A >> 8, NOT_COLUMN_H >> 8];

/// The squares next to any of `bits`.
#[inline(always)]
pub const fn neighbours(bits: u64) -> u64 {
    let beside = (bits << 1 & NOT_COLUMN_A) | (bits >> 1 & NOT_COLUMN_H);
    let band = beside | bits;
    beside | band << 8 | band >> 8
}

/// The squares of `bits` beyond which all squares along `axis` are in `bits` too: towards lower
/// bits, and towards higher ones.
#[inline(always)]
fn filled_to_edge(bits: u64, axis: usize) -> (u64, u64) {
    // Spread the gaps over 1, 2 and then 4 squares.
    let (mut above_gap, mut below_gap) = (!bits, !bits);
    let (mut has_lower, mut has_higher) = (HAS_LOWER[axis], HAS_HIGHER[axis]);
    for distance in [STEPS[axis], 2 * STEPS[axis], 4 * STEPS[axis]] {
        above_gap |= has_lower & (above_gap << distance);
        below_gap |= has_higher & (below_gap >> distance);
        has_lower &= has_lower << distance;
        has_higher &= has_higher >> distance;
    }
    (!above_gap, !below_gap)
}

/// A point for each disc and direction in which every square beyond holds the same colour.
#[inline(always)]
pub fn stability_points(discs: u64) -> u32 {
    let mut points = 0;
    for axis in 0..4 {
        let (lower, higher) = filled_to_edge(discs, axis);
        points += lower.count_ones() + higher.count_ones();
    }
    points
}

/// Discs of `own` that can never be flipped, though not always all of them: on every axis, each
/// lies in a full line, or next to the edge or to another such disc.
#[inline(always)]
pub fn stable_discs(own: u64, other: u64) -> u64 {
    let mut safe = [0; 4];
    for axis in 0..4 {
        let (lower, higher) = filled_to_edge(own | other, axis);
        safe[axis] = (lower & higher) | !INNER[axis];
    }
    let mut stable = 0;
    loop {
        let mut grown = own;
        for axis in 0..4 {
            grown &= safe[axis] | stable << STEPS[axis] | stable >> STEPS[axis];
        }
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}
