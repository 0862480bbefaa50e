//! Legal moves and flips on bitboards.
//!
//! Each function picks its implementation from the token's type, so the choice costs nothing.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod lanes;
mod last_square;
pub mod layers;
#[cfg(target_arch = "aarch64")]
mod neon;
pub mod portable;

pub use last_square::last_flips;

use super::bitboard::Bitboard;
use super::layout::Layout;
use crate::support::random::Rng;
use crate::support::simd::{Cpu, Level};

#[inline(always)]
fn level<C: Cpu>(_: C) -> Level {
    C::LEVEL
}

/// The empty squares on which `own` encloses discs of `other`.
#[inline(always)]
pub fn moves<L: Layout>(cpu: impl Cpu, own: u64, other: u64) -> u64 {
    match level(cpu) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => unsafe { avx512::moves::<L>(own, other) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX2.
        Level::Avx2 => unsafe { avx2::moves::<L>(own, other) },
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the token proves that the processor has NEON.
        Level::Neon => unsafe { neon::moves::<L>(own, other) },
        _ => portable::moves(L::MASKS, own, other),
    }
}

/// The discs of `other` that `own` encloses by playing on the empty `square`.
#[inline(always)]
pub fn flips<L: Layout>(cpu: impl Cpu, own: u64, other: u64, square: usize) -> u64 {
    let square = square % 64;
    match level(cpu) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => unsafe { avx512::flips::<L>(own, other, square) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX2.
        Level::Avx2 => unsafe { avx2::flips::<L>(own, other, square) },
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the token proves that the processor has NEON.
        Level::Neon => unsafe { neon::flips::<L>(own, other, square) },
        _ => portable::flips(L::MASKS, own, other, square),
    }
}

/// The mover's final margin after random moves, where the instruction set has a kernel for that.
#[inline(always)]
#[cfg_attr(
    not(target_arch = "x86_64"),
    allow(unused_variables, clippy::extra_unused_type_parameters)
)]
pub fn playout<L: Layout>(cpu: impl Cpu, own: u64, other: u64, rng: &mut Rng) -> Option<i32> {
    #[cfg(target_arch = "x86_64")]
    if level(cpu) != Level::Scalar {
        // SAFETY: both vector tokens prove that the processor has AVX2, POPCNT, BMI1 and BMI2.
        return Some(unsafe { avx2::playout::<L>(own, other, rng) });
    }
    None
}

/// The index of the set bit that has `rank` set bits below it; 64 if there is none.
#[inline(always)]
pub fn nth_bit<C: Cpu>(_: C, bits: u64, rank: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if C::LEVEL != Level::Scalar {
        // SAFETY: both vector tokens prove that the processor has BMI2.
        return unsafe { std::arch::x86_64::_pdep_u64(1 << rank, bits) }.trailing_zeros() as usize;
    }
    portable::nth_bit(bits, rank)
}

/// The next mover's discs and the opponent's, after `own` plays on the legal `square`.
#[inline(always)]
pub fn play<L: Layout>(cpu: impl Cpu, own: u64, other: u64, square: usize) -> (u64, u64) {
    placed(own, other, square, flips::<L>(cpu, own, other, square))
}

/// As `play`, given the discs that the move flips.
#[inline(always)]
pub fn placed<B: Bitboard>(own: B, other: B, square: usize, flipped: B) -> (B, B) {
    (other ^ flipped, own | flipped | B::bit(square))
}
