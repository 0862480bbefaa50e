//! Arithmetic on the networks' short vectors. It compiles to vector instructions, and adds in one
//! order whichever those are, so that every machine gets the same result.

const LANES: usize = 8;

#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], factor: f32) {
    for at in 0..N {
        sum[at] += factor * row[at];
    }
}

#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(LANES)) };
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
pub fn sum<const N: usize>(mut a: [f32; N], b: [f32; N]) -> [f32; N] {
    for at in 0..N {
        a[at] += b[at];
    }
    a
}

/// Adds the elementwise product.
#[inline(always)]
pub fn add_product<const N: usize>(sum: &mut [f32; N], a: &[f32; N], b: &[f32; N]) {
    for at in 0..N {
        sum[at] += a[at] * b[at];
    }
}

/// The `values` where `mask` is above zero, and elsewhere zero: a ReLU, or its backward pass.
#[inline(always)]
pub fn where_positive<const N: usize>(mask: &[f32; N], mut values: [f32; N]) -> [f32; N] {
    for at in 0..N {
        values[at] = if mask[at] > 0.0 { values[at] } else { 0.0 };
    }
    values
}
