//! The eight symmetries of an 8×8 bitboard.

use std::hint::select_unpredictable;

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

/// Each symmetry is some of a mirror, a flip and a transposition, in that order. Augmentation draws
/// them at random, so the steps are chosen without branches.
#[inline(always)]
pub fn transformed(bits: u64, symmetry: Symmetry) -> u64 {
    let among = |symmetries: u8| symmetries >> symmetry.index() & 1 == 1;
    let bits = select_unpredictable(among(0b1001_0110), mirrored(bits), bits);
    let bits = select_unpredictable(among(0b1100_1100), bits.swap_bytes(), bits);
    select_unpredictable(among(0b1010_1010), transposed(bits), bits)
}

/// The same for rows of `size` bits end to end, which turn in the middle of an 8×8 board.
#[inline(always)]
pub fn transformed_dense(bits: u64, size: usize, symmetry: Symmetry) -> u64 {
    if size == 8 {
        return transformed(bits, symmetry);
    }
    let (row, corner) = ((1 << size) - 1, 9 * (8 - size) / 2);
    let centered = (0..size).fold(0, |all, at| all | (bits >> (size * at) & row) << (8 * at));
    let turned = transformed(centered << corner, symmetry) >> corner;
    (0..size).fold(0, |all, at| all | (turned >> (8 * at) & row) << (size * at))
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
