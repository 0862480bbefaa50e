//! The eight symmetries of an 8×8 bitboard.

use crate::game::symmetry::Symmetry;

/// A delta swap: exchanges the bits in `mask` with those `distance` places higher.
#[inline(always)]
fn delta_swap(bits: u64, mask: u64, distance: u32) -> u64 {
    let differing = (bits ^ (bits >> distance)) & mask;
    bits ^ differing ^ (differing << distance)
}

/// Turns rows into columns, by transposing blocks of 2, 4 and 8 squares a side.
#[inline(always)]
pub fn transposed(bits: u64) -> u64 {
    let bits = delta_swap(bits, 0x00aa_00aa_00aa_00aa, 7);
    let bits = delta_swap(bits, 0x0000_cccc_0000_cccc, 14);
    delta_swap(bits, 0x0000_0000_f0f0_f0f0, 28)
}

#[inline(always)]
pub fn mirrored(bits: u64) -> u64 {
    bits.reverse_bits().swap_bytes()
}

#[inline]
pub fn transformed(bits: u64, symmetry: Symmetry) -> u64 {
    let bits = if symmetry.index() >= 4 { mirrored(bits) } else { bits };
    match symmetry.index() % 4 {
        0 => bits,
        1 => transposed(bits).swap_bytes(),
        2 => bits.reverse_bits(),
        _ => transposed(bits.swap_bytes()),
    }
}

/// A value for every square, from those of the upper left quadrant.
pub const fn from_quadrant<T: Copy>(quadrant: [[T; 4]; 4]) -> [T; 64] {
    const FOLDED: [usize; 8] = [0, 1, 2, 3, 3, 2, 1, 0];
    let (mut squares, mut at) = ([quadrant[0][0]; 64], 0);
    while at < 64 {
        squares[at] = quadrant[FOLDED[at / 8]][FOLDED[at % 8]];
        at += 1;
    }
    squares
}
