//! The running means that Adam keeps for each weight.

/// Keeps the moments of an idle weight from decaying into subnormal numbers, which are slow.
const FLOOR: f32 = 1e-20;

/// Moves the means of the gradient and of its square these `shares` of the way to the latest.
#[inline(always)]
pub fn update_moments([mean, mean_square]: [&mut f32; 2], gradient: f32, shares: [f32; 2]) {
    *mean += shares[0] * (gradient + FLOOR - *mean);
    *mean_square += shares[1] * (gradient * gradient + FLOOR - *mean_square);
}
