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
    ($cpu:ty, $a:expr, $b:expr, $avx512:ident, $avx2:ident, $neon:ident) => {
        #[cfg(target_arch = "aarch64")]
        if <$cpu>::LEVEL == crate::support::simd::Level::Neon {
            use bytemuck::cast;

            use crate::support::neon::*;
            let [a, b, c, d, e, f, g, h] = cast([$a, $b]);
            // SAFETY: the token shows that the processor has NEON.
            return cast(unsafe { [$neon(a, e), $neon(b, f), $neon(c, g), $neon(d, h)] });
        }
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
    ($(#[$doc:meta])* $name:ident, $avx512:ident, $avx2:ident, $neon:ident, $portable:expr) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<C: Cpu>(mut self, _: C, other: Self) -> Self {
            return_vectorised!(C, self, other, $avx512, $avx2, $neon);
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
        plus, _mm512_adds_epi16, _mm256_adds_epi16, vqaddq_s16, i16::saturating_add
    );
    lanewise!(
        /// The product in Q15 fixed point. Processors disagree only on the square of `i16::MIN`,
        /// which no weight is.
        times, _mm512_mulhrs_epi16, _mm256_mulhrs_epi16, vqrdmulhq_s16, rounded_product
    );
    lanewise!(
        /// Faster than `plus`, for sums that are known to fit.
        wrapping_plus, _mm512_add_epi16, _mm256_add_epi16, vaddq_s16, i16::wrapping_add
    );
    lanewise!(and, _mm512_and_si512, _mm256_and_si256, vandq_s16, std::ops::BitAnd::bitand);
    lanewise!(max, _mm512_max_epi16, _mm256_max_epi16, vmaxq_s16, i16::max);
    lanewise!(min, _mm512_min_epi16, _mm256_min_epi16, vminq_s16, i16::min);
}

/// A sum in 32 bits for each two neighbouring lanes.
type PairSums = [i32; LANES / 2];

#[inline(always)]
fn paired_products<C: Cpu>(_: C, a: Lanes, b: Lanes) -> PairSums {
    return_vectorised!(C, a, b, _mm512_madd_epi16, _mm256_madd_epi16, paired_products);
    let product = |lane: usize| i32::from(a.0[lane]) * i32::from(b.0[lane]);
    std::array::from_fn(|pair| product(2 * pair).wrapping_add(product(2 * pair + 1)))
}

#[inline(always)]
fn added<C: Cpu>(_: C, a: PairSums, b: PairSums) -> PairSums {
    return_vectorised!(C, a, b, _mm512_add_epi32, _mm256_add_epi32, vaddq_s32);
    std::array::from_fn(|pair| a[pair].wrapping_add(b[pair]))
}

#[inline(always)]
pub fn dot(cpu: impl Cpu, a: &[Lanes; 2], b: &[Lanes; 2]) -> i32 {
    let sums = added(cpu, paired_products(cpu, a[0], b[0]), paired_products(cpu, a[1], b[1]));
    sums.into_iter().fold(0, i32::wrapping_add)
}

/// A sum of products for each lane. x86 adds products in pairs, so there it keeps the sums of the
/// pairs and those of the even lanes. Elsewhere it keeps the lanes' own.
pub struct ProductSums([PairSums; 2]);

impl ProductSums {
    pub const ZERO: Self = Self([[0; _]; 2]);
    const IS_PAIRED: bool = cfg!(target_arch = "x86_64");

    #[inline(always)]
    pub fn add(&mut self, cpu: impl Cpu, a: Lanes, b: Lanes) {
        if Self::IS_PAIRED {
            let evens = b.and(cpu, bytemuck::cast([[!0i16, 0]; LANES / 2]));
            self.0[0] = added(cpu, self.0[0], paired_products(cpu, a, b));
            self.0[1] = added(cpu, self.0[1], paired_products(cpu, a, evens));
        } else {
            self.0 = added_products(cpu, self.0, a, b);
        }
    }

    #[inline(always)]
    pub fn by_lane(&self) -> [i32; LANES] {
        let ([pairs, evens], mut sums) = (self.0, bytemuck::cast::<_, [i32; LANES]>(self.0));
        if Self::IS_PAIRED {
            for pair in 0..LANES / 2 {
                sums[2 * pair] = evens[pair];
                sums[2 * pair + 1] = pairs[pair].wrapping_sub(evens[pair]);
            }
        }
        sums
    }
}

#[inline(always)]
fn added_products<C: Cpu>(_: C, mut sums: [PairSums; 2], a: Lanes, b: Lanes) -> [PairSums; 2] {
    #[cfg(target_arch = "aarch64")]
    if C::LEVEL == crate::support::simd::Level::Neon {
        use bytemuck::cast;
        // SAFETY: the token shows that the processor has NEON.
        return cast(unsafe { crate::support::neon::add_products(cast(sums), cast(a), cast(b)) });
    }
    for (lane, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
        *sum = sum.wrapping_add(i32::from(a.0[lane]) * i32::from(b.0[lane]));
    }
    sums
}
