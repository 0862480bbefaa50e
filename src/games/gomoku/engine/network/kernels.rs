//! Fixed-point arithmetic on 32 lanes of 16 bits.

use bytemuck::{Pod, Zeroable};

use crate::support::simd::Cpu;

pub const LANES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes(pub [i16; LANES]);

// SAFETY: it is an array of integers that fills its alignment, so it has no padding.
unsafe impl Zeroable for Lanes {}
// SAFETY: as above, and any bits are valid integers.
unsafe impl Pod for Lanes {}

/// Returns early with one instruction's answer for two vectors of 64 bytes, if the processor has it.
macro_rules! return_vectorised {
    ($cpu:ty, $a:expr, $b:expr, $avx512:ident, $avx2:ident) => {
        #[cfg(target_arch = "x86_64")]
        {
            use bytemuck::cast;
            use std::arch::x86_64::*;

            use crate::support::simd::Level;
            if <$cpu>::LEVEL == Level::Avx512 {
                // SAFETY: the token shows that the processor has AVX-512.
                return cast(unsafe { $avx512(cast($a), cast($b)) });
            }
            if <$cpu>::LEVEL == Level::Avx2 {
                let [a, b, c, d]: [__m256i; 4] = cast([$a, $b]);
                // SAFETY: the token shows that the processor has AVX2.
                return cast(unsafe { [$avx2(a, c), $avx2(b, d)] });
            }
        }
    };
}

macro_rules! lanewise {
    ($(#[$doc:meta])* $name:ident, $avx512:ident, $avx2:ident, $portable:expr) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<C: Cpu>(mut self, _: C, other: Self) -> Self {
            return_vectorised!(C, self, other, $avx512, $avx2);
            for lane in 0..LANES {
                self.0[lane] = $portable(self.0[lane], other.0[lane]);
            }
            self
        }
    };
}

/// A product in Q15 fixed point: divided by 32,768, and rounded.
#[inline(always)]
fn rounded_product(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16
}

impl Lanes {
    pub const ZERO: Self = Self([0; LANES]);

    lanewise!(
        /// The saturating sum.
        plus, _mm512_adds_epi16, _mm256_adds_epi16, i16::saturating_add
    );
    lanewise!(
        /// The product in Q15 fixed point.
        times, _mm512_mulhrs_epi16, _mm256_mulhrs_epi16, rounded_product
    );
    lanewise!(
        /// Faster than `plus`, for sums that are known to fit.
        wrapping_plus, _mm512_add_epi16, _mm256_add_epi16, i16::wrapping_add
    );
    lanewise!(and, _mm512_and_si512, _mm256_and_si256, std::ops::BitAnd::bitand);
    lanewise!(max, _mm512_max_epi16, _mm256_max_epi16, i16::max);
    lanewise!(min, _mm512_min_epi16, _mm256_min_epi16, i16::min);
}

/// A sum in 32 bits for each two neighbouring lanes.
type PairSums = [i32; LANES / 2];

#[inline(always)]
fn paired_products<C: Cpu>(_: C, a: Lanes, b: Lanes) -> PairSums {
    return_vectorised!(C, a, b, _mm512_madd_epi16, _mm256_madd_epi16);
    let product = |lane: usize| i32::from(a.0[lane]) * i32::from(b.0[lane]);
    std::array::from_fn(|pair| product(2 * pair).wrapping_add(product(2 * pair + 1)))
}

#[inline(always)]
fn added<C: Cpu>(_: C, a: PairSums, b: PairSums) -> PairSums {
    return_vectorised!(C, a, b, _mm512_add_epi32, _mm256_add_epi32);
    std::array::from_fn(|pair| a[pair].wrapping_add(b[pair]))
}

#[inline(always)]
pub fn dot(cpu: impl Cpu, a: &[Lanes; 2], b: &[Lanes; 2]) -> i32 {
    let sums = added(cpu, paired_products(cpu, a[0], b[0]), paired_products(cpu, a[1], b[1]));
    sums.into_iter().fold(0, i32::wrapping_add)
}

/// A sum of products for each lane. Processors add products in pairs, so it keeps the sums of the
/// pairs and those of the even lanes.
pub struct ProductSums {
    pairs: PairSums,
    evens: PairSums,
}

impl ProductSums {
    pub const ZERO: Self = Self { pairs: [0; _], evens: [0; _] };

    #[inline(always)]
    pub fn add(&mut self, cpu: impl Cpu, a: Lanes, b: Lanes) {
        let evens = b.and(cpu, bytemuck::cast([[!0i16, 0]; LANES / 2]));
        self.pairs = added(cpu, self.pairs, paired_products(cpu, a, b));
        self.evens = added(cpu, self.evens, paired_products(cpu, a, evens));
    }

    #[inline(always)]
    pub fn by_lane(&self) -> [i32; LANES] {
        let mut sums = [0; LANES];
        for pair in 0..LANES / 2 {
            sums[2 * pair] = self.evens[pair];
            sums[2 * pair + 1] = self.pairs[pair].wrapping_sub(self.evens[pair]);
        }
        sums
    }
}
