//! AdaGrad with decay: each step is divided by the size of its weight's recent gradients, so that
//! rare patterns learn about as fast as common ones.

use crate::games::lines::engine::patterns::MIRRORS;
use crate::games::lines::engine::row::Row;

/// Each sum of squares counts as this much more, so that first gradients take no full steps.
const EPSILON: f32 = 1.0;
const DECAY: f32 = 0.9;
/// Sums decay no lower, or they would become subnormal, which is slow.
const MIN_SQUARES: f32 = 1e-9;

pub struct Optimizer {
    /// For each weight or row, the decaying sum of its squared gradients.
    squares: Vec<f32>,
    pub rate: f32,
}

impl Optimizer {
    pub fn new(weights: usize) -> Self {
        Self { squares: vec![0.0; weights], rate: 0.0 }
    }

    pub fn decay(&mut self) {
        self.squares.iter_mut().for_each(|square| *square = (*square * DECAY).max(MIN_SQUARES));
    }

    #[inline(always)]
    fn step_size(&mut self, index: usize, square: f32) -> f32 {
        self.squares[index] += square;
        self.rate / (self.squares[index] + EPSILON).sqrt()
    }

    /// Steps a weight in a table that starts with the lines' patterns, and its mirror image too.
    #[inline(always)]
    pub fn step_pattern(&mut self, table: &mut [f32], index: usize, gradient: f32) {
        let mirror = MIRRORS.get(index).map_or(index, |&mirror| mirror as usize);
        let weight =
            table[index] + gradient * self.step_size(index.min(mirror), gradient * gradient);
        (table[index], table[mirror]) = (weight, weight);
    }

    /// The gradient of `rows[index]` is `direction` times `scale`. `square` is `direction` squared.
    #[inline(always)]
    pub fn step_row(
        &mut self,
        rows: &mut [Row],
        index: usize,
        direction: &Row,
        square: f32,
        scale: f32,
    ) {
        rows[index].add_scaled(direction, scale * self.step_size(index, square * scale * scale));
    }

    #[inline(always)]
    pub fn step_rows(&mut self, rows: &mut [Row], lists: &[&[u16]], gradient: &Row) {
        let square = gradient.dot(gradient);
        for &list in lists {
            for &index in list {
                self.step_row(rows, index.into(), gradient, square, 1.0);
            }
        }
    }
}
