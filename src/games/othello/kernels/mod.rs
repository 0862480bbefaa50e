//! Legal moves and flips on bitboards, where bit `8 * row + column` is a square.
//!
//! Each function picks its implementation from the token's type, so the choice costs nothing.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod last_square;
pub mod portable;

pub use last_square::last_flips;

use crate::support::simd::Cpu;
#[cfg(target_arch = "x86_64")]
use crate::support::simd::Level;

/// The bit distance between neighbours along each axis: row, column and the two diagonals.
pub const STEPS: [u32; 4] = [1, 8, 7, 9];

/// The squares that can be enclosed along each axis. Runs stay inside them, so none wraps around.
pub const INNER: [u64; 4] =
    [0x7e7e_7e7e_7e7e_7e7e, 0x00ff_ffff_ffff_ff00, 0x007e_7e7e_7e7e_7e00, 0x007e_7e7e_7e7e_7e00];

/// The squares beyond one square along each axis, towards higher and lower bits.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Rays {
    pub up: [u64; 4],
    pub down: [u64; 4],
}

pub static RAYS: [Rays; 64] = {
    const fn ray(square: usize, row_step: i32, column_step: i32) -> u64 {
        let (mut row, mut column) = (square as i32 / 8 + row_step, square as i32 % 8 + column_step);
        let mut bits = 0;
        while 0 <= row && row < 8 && 0 <= column && column < 8 {
            bits |= 1 << (8 * row + column);
            (row, column) = (row + row_step, column + column_step);
        }
        bits
    }
    let mut rays = [Rays { up: [0; 4], down: [0; 4] }; 64];
    let mut at = 0;
    while at < 64 {
        rays[at].up = [ray(at, 0, 1), ray(at, 1, 0), ray(at, 1, -1), ray(at, 1, 1)];
        rays[at].down = [ray(at, 0, -1), ray(at, -1, 0), ray(at, -1, 1), ray(at, -1, -1)];
        at += 1;
    }
    rays
};

/// The empty squares on which `own` encloses discs of `other`.
#[inline(always)]
pub fn moves<C: Cpu>(_: C, own: u64, other: u64) -> u64 {
    match C::LEVEL {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => unsafe { avx512::moves(own, other) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX2.
        Level::Avx2 => unsafe { avx2::moves(own, other) },
        _ => portable::moves(own, other),
    }
}

/// The discs of `other` that `own` encloses by playing on the empty `square`.
#[inline(always)]
pub fn flips<C: Cpu>(_: C, own: u64, other: u64, square: usize) -> u64 {
    let square = square % 64;
    match C::LEVEL {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => unsafe { avx512::flips(own, other, square) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX2.
        Level::Avx2 => unsafe { avx2::flips(own, other, square) },
        _ => portable::flips(own, other, square),
    }
}

/// The index of the set bit that has `rank` set bits below it.
#[inline(always)]
pub fn nth_bit<C: Cpu>(_: C, bits: u64, rank: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if C::LEVEL != Level::Scalar {
        // SAFETY: both vector tokens prove that the processor has BMI2.
        return unsafe { std::arch::x86_64::_pdep_u64(1 << rank, bits) }.trailing_zeros() as usize;
    }
    (0..rank).fold(bits, |bits, _| bits & (bits - 1)).trailing_zeros() as usize
}

/// The next mover's discs and the opponent's, after `own` plays on the legal `square`.
#[inline(always)]
pub fn play(cpu: impl Cpu, own: u64, other: u64, square: usize) -> (u64, u64) {
    let flipped = flips(cpu, own, other, square);
    (other ^ flipped, own | flipped | 1 << (square % 64))
}
