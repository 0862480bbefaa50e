//! Kernels that spread bits over the cells of an array, for observations and masks.
//!
//! They write whole vectors, which may overlap, and never read the array.

use crate::support::simd::{Cpu, Level};

/// What a bit becomes in an array.
pub trait Spread: Copy + 'static {
    /// Every byte as eight cells. Copying these is quicker than testing the bits.
    const BYTES: &[[Self; 8]; 256];
    /// Whether 32 cells fit a vector.
    const IS_NARROW: bool = size_of::<Self>() == 1;

    /// Fills sixteen cells, from the lowest bit on.
    fn sixteen(cpu: impl Cpu, bits: u32, cells: &mut [Self; 16]);

    #[inline(always)]
    fn thirty_two(cpu: impl Cpu, bits: u32, cells: &mut [Self; 32]) {
        let halves = cells.as_chunks_mut().0;
        Self::sixteen(cpu, bits, &mut halves[0]);
        Self::sixteen(cpu, bits >> 16, &mut halves[1]);
    }
}

impl Spread for f32 {
    const BYTES: &[[f32; 8]; 256] = &every_byte([0.0, 1.0]);

    #[inline(always)]
    fn sixteen(cpu: impl Cpu, bits: u32, cells: &mut [f32; 16]) {
        match level(cpu) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token proves that the processor has AVX-512.
            Level::Avx512 => *cells = unsafe { x86::floats_avx512(bits as u16) },
            _ => by_table(bits, cells),
        }
    }
}

impl Spread for bool {
    const BYTES: &[[bool; 8]; 256] = &every_byte([false, true]);

    #[inline(always)]
    fn sixteen(cpu: impl Cpu, bits: u32, cells: &mut [bool; 16]) {
        match level(cpu) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token proves that the processor has AVX-512.
            Level::Avx512 => *cells = unsafe { x86::few_flags_avx512(bits as u16) },
            _ => by_table(bits, cells),
        }
    }

    #[inline(always)]
    fn thirty_two(cpu: impl Cpu, bits: u32, cells: &mut [bool; 32]) {
        match level(cpu) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token proves that the processor has AVX-512.
            Level::Avx512 => *cells = unsafe { x86::flags_avx512(bits) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token proves that the processor has AVX2.
            Level::Avx2 => *cells = unsafe { x86::flags_avx2(bits) },
            _ => by_table(bits, cells),
        }
    }
}

/// Fills up to 128 `cells` with the lowest `bits`. It is quickest where their number is a constant.
#[inline(always)]
pub fn spread<T: Spread>(cpu: impl Cpu, bits: u128, cells: &mut [T]) {
    match cells.len() {
        32.. if T::IS_NARROW => by_groups::<T, 32>(cpu, bits, cells),
        16.. => by_groups::<T, 16>(cpu, bits, cells),
        _ => {
            for (index, cell) in cells.iter_mut().enumerate() {
                *cell = T::BYTES[(bits >> index) as usize & 1][0];
            }
        }
    }
}

/// Fills the `cells` of a square, row by row. Its `width` is at most 32, and `row` gives each row by
/// its number, with no bits past that width.
#[inline(always)]
pub fn spread_square<T: Spread>(
    cpu: impl Cpu,
    width: usize,
    cells: &mut [T],
    row: impl Fn(usize) -> u32,
) {
    match width {
        ..8 => spread(
            cpu,
            (0..width).fold(0, |bits, at| bits | u64::from(row(at)) << (at * width)).into(),
            cells,
        ),
        // The usual Gomoku board has an arm of its own, in which the loop is unrolled.
        15 => by_rows::<T, 16>(cpu, 15, &mut cells[..15 * 15], row),
        8..=16 => by_rows::<T, 16>(cpu, width, cells, row),
        _ => by_rows::<T, 32>(cpu, width, cells, row),
    }
}

/// The last group overlaps the one before it.
#[inline(always)]
fn by_groups<T: Spread, const N: usize>(cpu: impl Cpu, bits: u128, cells: &mut [T]) {
    let last = cells.len() - N;
    for index in 0..cells.len() / N {
        group::<T, N>(cpu, (bits >> (index * N)) as u32, &mut cells[index * N..]);
    }
    match last % N {
        0 => {}
        1 => cells[last + N - 1] = T::BYTES[(bits >> (last + N - 1)) as usize & 1][0],
        _ => group::<T, N>(cpu, (bits >> last) as u32, &mut cells[last..]),
    }
}

/// Each row overwrites the spare cells of the one before. A group holds one to two rows, so only
/// the last row can lack room: it is written with the end of the row before it.
#[inline(always)]
fn by_rows<T: Spread, const N: usize>(
    cpu: impl Cpu,
    width: usize,
    cells: &mut [T],
    row: impl Fn(usize) -> u32,
) {
    let mut bits = 0;
    for number in 0..width - 1 {
        bits = row(number);
        group::<T, N>(cpu, bits, &mut cells[number * width..]);
    }
    let both = u64::from(row(width - 1)) << width | u64::from(bits);
    group::<T, N>(cpu, (both >> (2 * width - N)) as u32, &mut cells[width * width - N..]);
}

/// Fills the first `N` cells, which are 16 or 32.
#[inline(always)]
fn group<T: Spread, const N: usize>(cpu: impl Cpu, bits: u32, cells: &mut [T]) {
    match N {
        16 => T::sixteen(cpu, bits, cells.first_chunk_mut().expect("the group fits")),
        _ => T::thirty_two(cpu, bits, cells.first_chunk_mut().expect("the group fits")),
    }
}

#[inline(always)]
fn level<C: Cpu>(_: C) -> Level {
    C::LEVEL
}

#[inline(always)]
fn by_table<T: Spread, const N: usize>(bits: u32, cells: &mut [T; N]) {
    for (cells, byte) in cells.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
        *cells = T::BYTES[usize::from(byte)];
    }
}

const fn every_byte<T: Copy>(values: [T; 2]) -> [[T; 8]; 256] {
    let (mut bytes, mut at) = ([[values[0]; 8]; 256], 0);
    while at < 8 * 256 {
        let (byte, bit) = (at / 8, at % 8);
        bytes[byte][bit] = values[byte >> bit & 1];
        at += 1;
    }
    bytes
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn floats_avx512(bits: u16) -> [f32; 16] {
        // SAFETY: the vector is sixteen floats.
        unsafe { transmute(_mm512_maskz_mov_ps(bits, _mm512_set1_ps(1.0))) }
    }

    #[inline]
    #[target_feature(enable = "avx512bw,avx512vl")]
    pub fn flags_avx512(bits: u32) -> [bool; 32] {
        // SAFETY: each of the 32 bytes is 0 or 1.
        unsafe { transmute(_mm256_maskz_mov_epi8(bits, _mm256_set1_epi8(1))) }
    }

    #[inline]
    #[target_feature(enable = "avx512bw,avx512vl")]
    pub fn few_flags_avx512(bits: u16) -> [bool; 16] {
        // SAFETY: each of the 16 bytes is 0 or 1.
        unsafe { transmute(_mm_maskz_mov_epi8(bits, _mm_set1_epi8(1))) }
    }

    /// Each byte of `bits` goes to eight lanes, and each lane keeps its own bit of it.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn flags_avx2(bits: u32) -> [bool; 32] {
        const EACH_LANE: i64 = 0x0101_0101_0101_0101;
        let sources = _mm256_set_epi64x(3 * EACH_LANE, 2 * EACH_LANE, EACH_LANE, 0);
        let bytes = _mm256_shuffle_epi8(_mm256_set1_epi32(bits as i32), sources);
        let own = _mm256_and_si256(bytes, _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
        // SAFETY: after the minimum, each of the 32 bytes is 0 or 1.
        unsafe { transmute(_mm256_min_epu8(own, _mm256_set1_epi8(1))) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Rng;
    use crate::support::simd::supported;
    use crate::with_cpu;

    /// The arrays start as the opposite of what is expected, so a cell left unwritten shows.
    fn check<T: Spread + PartialEq + std::fmt::Debug>(values: [T; 2]) {
        let rng = &mut Rng::new(&[]);
        let cells = |bits: &[bool], flip| -> Vec<T> {
            bits.iter().map(|&bit| values[usize::from(bit ^ flip)]).collect()
        };
        let word = |bits: &[bool]| bits.iter().rfold(0, |word, &bit| word << 1 | u128::from(bit));
        for any in supported().into_iter().cycle().take(30) {
            let bits: Vec<_> = (0..32 * 32).map(|_| rng.below(2) == 1).collect();
            for count in 0..=128 {
                let mut found = cells(&bits[..count], true);
                with_cpu!(any, |cpu| spread(cpu, word(&bits[..128]), &mut found));
                assert_eq!(found, cells(&bits[..count], false), "{any:?}, {count} cells");
            }
            for width in 1..=32 {
                let (bits, row) =
                    (&bits[..width * width], |at| word(&bits[at * width..][..width]) as u32);
                let mut found = cells(bits, true);
                with_cpu!(any, |cpu| spread_square(cpu, width, &mut found, row));
                assert_eq!(found, cells(bits, false), "{any:?}, width {width}");
            }
        }
    }

    #[test]
    fn every_instruction_set_writes_each_bit_to_its_cell() {
        check([0.0, 1.0]);
        check([false, true]);
    }
}
