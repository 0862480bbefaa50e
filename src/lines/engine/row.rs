//! The network's vectors, written so that they compile to vector instructions.

pub const WIDTH: usize = 16;
/// The slope of the activation below zero.
const LEAK: f32 = 0.125;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f32) {
        for lane in 0..WIDTH {
            self.0[lane] += other.0[lane] * scale;
        }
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
        let mut sums = [0.0; 8];
        for part in 0..WIDTH / 8 {
            for lane in 0..8 {
                sums[lane] += self.0[8 * part + lane] * other.0[8 * part + lane];
            }
        }
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
    }

    /// This row, times the activation's slope at `input`.
    #[inline(always)]
    pub fn sloped(mut self, input: &Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] *= if input.0[lane] > 0.0 { 1.0 } else { LEAK };
        }
        self
    }

    #[inline(always)]
    pub fn activated(self) -> Self {
        self.sloped(&self)
    }
}
