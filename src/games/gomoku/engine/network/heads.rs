//! The network's last layers, which play and training both compute in floats.
//!
//! The order of every sum is fixed, so all instruction sets give the same bits.

use super::weights::{CHANNELS, Layers, Row, WIDTH, layer};
use crate::support::vector::{add_scaled, dot};

/// The hidden layer and the value head see the pooled channels at this scale.
pub const POOLING_SCALE: f32 = 1.0 / 16.0;

#[inline(always)]
pub fn relu(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

#[inline(always)]
pub fn hidden_layer(layers: &Layers, pooled: &Row) -> Row {
    // A sum for each perspective, so that neither waits for its last addition.
    let (mut hidden, mut rest) = (layers[layer::HIDDEN_BIAS], [0.0; WIDTH]);
    for at in 0..CHANNELS {
        add_scaled(&mut hidden, &layers[layer::HIDDEN + at], pooled[at]);
        add_scaled(&mut rest, &layers[layer::HIDDEN + CHANNELS + at], pooled[CHANNELS + at]);
    }
    for at in 0..WIDTH {
        hidden[at] = relu(hidden[at] + rest[at]);
    }
    hidden
}

/// The log-odds that the mover wins.
#[inline(always)]
pub fn value_head(layers: &Layers, pooled: &Row, hidden: &Row) -> f32 {
    let (sides, weights) = (pooled.as_chunks::<CHANNELS>().0, layers[layer::SKIP].as_chunks().0);
    dot(&sides[0], &weights[0]) + dot(&sides[1], &weights[1]) + dot(hidden, &layers[layer::VALUE])
}

/// The weights whose dot product with a point's channels is the logit of playing there.
#[inline(always)]
pub fn policy_head(layers: &Layers, hidden: &Row) -> Row {
    let mut policy = layers[layer::POLICY_BIAS];
    for unit in active_units(hidden) {
        add_scaled(&mut policy, &layers[layer::POLICY + unit], hidden[unit]);
    }
    policy
}

/// The hidden units that are not zero, found without a branch for each.
#[inline(always)]
pub fn active_units(hidden: &Row) -> impl Iterator<Item = usize> + use<> {
    let mut active = 0u64;
    for (unit, &value) in hidden.iter().enumerate() {
        active |= u64::from(value > 0.0) << unit;
    }
    crate::support::bits::Bits(active)
}
