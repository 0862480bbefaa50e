//! The network's layers, in integers. A row of bytes fills one cache line.
//!
//! The head's arithmetic wraps, so that even absurd weights give one result on every processor.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::cast;

#[cfg(target_arch = "aarch64")]
use crate::support::neon::{self, *};
use crate::support::simd::Cpu;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use crate::support::simd::Level;

pub const WIDTH: usize = 64;
pub const HIDDEN: usize = 16;

/// What stands for 1 in a row, where the activation is clipped.
pub const ROW_ONE: i8 = 64;
/// What stands for 1 after pooling, which adds half of each accumulator's activations.
pub const POOLED_ONE: i32 = 2 * ROW_ONE as i32 * ROW_ONE as i32;
const WEIGHT_BITS: i32 = 9;
/// What stands for 1 in a head's weights, and in its output.
pub const WEIGHT_ONE: i32 = 1 << WEIGHT_BITS;
pub const OUTPUT_ONE: i32 = POOLED_ONE * WEIGHT_ONE;

/// These each fill one AVX-512 register, or two of AVX2.
pub type Row = [i8; WIDTH];
type Pairs = [[i16; 2]; HIDDEN];
type Sums = [i32; HIDDEN];

/// One hidden layer with ReLU, and a skip connection around it.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Head {
    /// For each two inputs, each unit's two weights.
    hidden: [Pairs; WIDTH / 2],
    bias: Sums,
    output: Sums,
    skip: [Pairs; 2],
}

impl Head {
    pub const WEIGHTS: usize = WIDTH * HIDDEN + 2 * HIDDEN + WIDTH;

    /// From each unit's weights for the inputs, the units' biases, their weights to the output, and
    /// the inputs' own.
    pub fn new(weights: &[i16; Self::WEIGHTS]) -> Self {
        let (hidden, rest) = weights.split_at(WIDTH * HIDDEN);
        Self {
            hidden: from_fn(|pair| {
                from_fn(|unit| from_fn(|half| hidden[unit * WIDTH + input_at(2 * pair + half)]))
            }),
            bias: from_fn(|unit| i32::from(rest[unit]) * POOLED_ONE),
            output: from_fn(|unit| rest[HIDDEN + unit].into()),
            skip: cast::<[i16; WIDTH], _>(from_fn(|place| rest[2 * HIDDEN + input_at(place)])),
        }
    }
}

/// Pooling leaves its results in the order of x86's unpacking: the first eight of every sixteen,
/// and then the others.
const fn input_at(place: usize) -> usize {
    place % 32 / 8 * 16 + place / 32 * 8 + place % 8
}

/// The saturating sum.
#[inline(always)]
pub fn add<C: Cpu>(_: C, mut a: Row, b: Row) -> Row {
    match C::LEVEL {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => cast(unsafe { _mm512_adds_epi8(cast(a), cast(b)) }),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => {
            let [a, b]: [[__m256i; 2]; 2] = cast([a, b]);
            // SAFETY: the token proves that the processor has AVX2.
            cast(unsafe { [_mm256_adds_epi8(a[0], b[0]), _mm256_adds_epi8(a[1], b[1])] })
        }
        _ => {
            for at in 0..WIDTH {
                a[at] = a[at].saturating_add(b[at]);
            }
            a
        }
    }
}

/// Defines pooling for one width of register. Interleaved, two rows are squared and added at once.
#[cfg(target_arch = "x86_64")]
macro_rules! pooling {
    ($name:ident, $feature:literal, $vector:ty:
     $splat:ident $min:ident $max:ident $low:ident $high:ident $products:ident $add:ident) => {
        #[inline]
        #[target_feature(enable = $feature)]
        fn $name([a, b, c, d]: [$vector; 4]) -> [$vector; 2] {
            let clipped = |row| $min($max(row, $splat(0)), $splat(ROW_ONE));
            let (a, b, c, d) = (clipped(a), clipped(b), clipped(c), clipped(d));
            let squares = |x, y| $add($products(x, x), $products(y, y));
            [squares($low(a, b), $low(c, d)), squares($high(a, b), $high(c, d))]
        }
    };
}

#[cfg(target_arch = "x86_64")]
pooling!(pool_avx2, "avx2", __m256i: _mm256_set1_epi8 _mm256_min_epi8 _mm256_max_epi8
    _mm256_unpacklo_epi8 _mm256_unpackhi_epi8 _mm256_maddubs_epi16 _mm256_add_epi16);
#[cfg(target_arch = "x86_64")]
pooling!(pool_avx512, "avx512bw", __m512i: _mm512_set1_epi8 _mm512_min_epi8 _mm512_max_epi8
    _mm512_unpacklo_epi8 _mm512_unpackhi_epi8 _mm512_maddubs_epi16 _mm512_add_epi16);

#[cfg(target_arch = "aarch64")]
#[inline]
#[target_feature(enable = "neon")]
fn pool_neon(accumulators: [[int8x16_t; 4]; 4]) -> [[int16x8_t; 4]; 2] {
    let [mut low, mut high] = [[vdupq_n_s16(0); 4]; 2];
    for accumulator in accumulators {
        for at in 0..4 {
            let clipped = vminq_s8(vmaxq_s8(accumulator[at], vdupq_n_s8(0)), vdupq_n_s8(ROW_ONE));
            low[at] = vmlal_s8(low[at], vget_low_s8(clipped), vget_low_s8(clipped));
            high[at] = vmlal_high_s8(high[at], clipped, clipped);
        }
    }
    [low, high]
}

/// The sum of the accumulators' squared clipped ReLUs.
#[inline(always)]
fn pool<C: Cpu>(_: C, accumulators: [Row; 4]) -> [Pairs; 2] {
    match C::LEVEL {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the token proves that the processor has AVX-512.
        Level::Avx512 => cast(unsafe { pool_avx512(cast(accumulators)) }),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => {
            let [a, b, c, d]: [[__m256i; 2]; 4] = cast(accumulators);
            // SAFETY: the token proves that the processor has AVX2.
            let (first, second) = unsafe {
                (pool_avx2([a[0], b[0], c[0], d[0]]), pool_avx2([a[1], b[1], c[1], d[1]]))
            };
            cast([first[0], second[0], first[1], second[1]])
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the token proves that the processor has NEON.
        Level::Neon => cast(unsafe { pool_neon(cast(accumulators)) }),
        _ => {
            let mut pooled = [0i16; WIDTH];
            for accumulator in &accumulators {
                for (sum, &value) in pooled.iter_mut().zip(accumulator) {
                    let clipped = i16::from(value.clamp(0, ROW_ONE));
                    *sum += clipped * clipped;
                }
            }
            cast::<[i16; WIDTH], _>(from_fn(|place| pooled[input_at(place)]))
        }
    }
}

/// Adds to each sum the dot product of its two pairs.
#[inline(always)]
fn add_products<C: Cpu>(_: C, mut sums: Sums, a: Pairs, b: Pairs) -> Sums {
    match C::LEVEL {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => {
            // SAFETY: the token proves that the processor has AVX-512.
            cast(unsafe { _mm512_add_epi32(cast(sums), _mm512_madd_epi16(cast(a), cast(b))) })
        }
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => {
            let [sums, a, b]: [[__m256i; 2]; 3] = [cast(sums), cast(a), cast(b)];
            // SAFETY: the token proves that the processor has AVX2.
            cast(unsafe {
                [
                    _mm256_add_epi32(sums[0], _mm256_madd_epi16(a[0], b[0])),
                    _mm256_add_epi32(sums[1], _mm256_madd_epi16(a[1], b[1])),
                ]
            })
        }
        #[cfg(target_arch = "aarch64")]
        Level::Neon => {
            let [a, b]: [[int16x8_t; 4]; 2] = cast([a, b]);
            let sums: [int32x4_t; 4] = cast(sums);
            // SAFETY: the token proves that the processor has NEON.
            let add = |at: usize| unsafe { vaddq_s32(sums[at], paired_products(a[at], b[at])) };
            cast([add(0), add(1), add(2), add(3)])
        }
        _ => {
            let product = |a: i16, b: i16| i32::from(a) * i32::from(b);
            for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
                *sum = sum.wrapping_add(product(a[0], b[0]) + product(a[1], b[1]));
            }
            sums
        }
    }
}

/// The hidden units before their ReLU.
#[inline(always)]
fn hidden_sums<C: Cpu>(cpu: C, pooled: [Pairs; 2], head: &Head) -> Sums {
    // Broadcast from memory, a pair costs a load. From a register it would cost two shuffles.
    let pairs = cast::<_, [i32; WIDTH / 2]>(pooled);
    let terms = std::hint::black_box(&pairs).iter().zip(&head.hidden);
    #[cfg(target_arch = "aarch64")]
    if C::LEVEL == Level::Neon {
        // NEON multiplies and adds lane by lane, so each unit's two sums are joined only at the end.
        let mut halves = cast([[0i32; HIDDEN]; 2]);
        for (&pair, &weights) in terms {
            // SAFETY: the token proves that the processor has NEON.
            halves = unsafe { neon::add_products(halves, cast([pair; HIDDEN]), cast(weights)) };
        }
        let halves: [[i32; 2]; HIDDEN] = cast(halves);
        return from_fn(|unit| halves[unit].into_iter().fold(head.bias[unit], i32::wrapping_add));
    }
    let mut sums = head.bias;
    for (&pair, &weights) in terms {
        sums = add_products(cpu, sums, cast([pair; HIDDEN]), weights);
    }
    sums
}

/// Pools the accumulators, and passes them through the head.
#[inline(always)]
pub fn output(cpu: impl Cpu, accumulators: [Row; 4], head: &Head) -> i32 {
    let pooled = pool(cpu, accumulators);
    let mut sums = hidden_sums(cpu, pooled, head);
    for (sum, &weight) in sums.iter_mut().zip(&head.output) {
        *sum = ((*sum).max(0) >> WEIGHT_BITS).wrapping_mul(weight);
    }
    for (inputs, weights) in pooled.into_iter().zip(head.skip) {
        sums = add_products(cpu, sums, inputs, weights);
    }
    sums.into_iter().fold(0, i32::wrapping_add)
}
