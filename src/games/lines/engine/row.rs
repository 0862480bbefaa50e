//! The network's vectors, written so that they compile to vector instructions.

use crate::support::vector;

pub const WIDTH: usize = 32;
/// The leaky ReLU's slope below zero.
const NEGATIVE_SLOPE: f32 = 0.125;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f32) {
        vector::add_scaled(&mut self.0, &other.0, scale);
    }

    #[inline(always)]
    pub fn scaled(mut self, scale: f32) -> Self {
        for value in &mut self.0 {
            *value *= scale;
        }
        self
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        vector::dot(&self.0, &other.0)
    }

    /// This row, times the leaky ReLU's derivative at `input`.
    #[inline(always)]
    pub fn leaky_relu_backward(mut self, input: &Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] *= if input.0[lane] > 0.0 { 1.0 } else { NEGATIVE_SLOPE };
        }
        self
    }

    #[inline(always)]
    pub fn leaky_relu(self) -> Self {
        self.leaky_relu_backward(&self)
    }
}
