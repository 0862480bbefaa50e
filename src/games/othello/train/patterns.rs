//! Fitting the pattern weights to scored positions.
//!
//! Most indices are too rare to be fitted in each phase alone. So the change in a weight is a sum of
//! smooth basis functions of the phase, and every position trains the phases around its own.

use super::examples::Example;
use super::fit::Learner;
use crate::games::othello::engine::evaluation::{Evaluation, PHASES, STAGES, phase};
use crate::games::othello::engine::node::{DISC, Node};
use crate::games::othello::engine::pattern_sum::{
    PatternEvaluator, TERMS, WEIGHT_OF_ENTRY, for_each_entry, weights_per_phase,
};
use crate::games::othello::kernels;
use crate::games::othello::layout::Standard;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::Cpu;

/// A constant, one for each further stage, and five that tell even counts of empty squares from
/// odd. With the count of its uses, a weight's coefficients fill one cache line.
const BASIS_FUNCTIONS: usize = 15;
/// In stages.
const STAGE_BASIS_WIDTH: f32 = 2.0;
const PARITY_BASIS_WIDTH: f32 = 2.5;
const PARITY_BASIS_HEIGHT: f32 = 0.4;

/// A weight's learning rate falls as the square root of its uses, once they pass `DECAY_USES`.
const INITIAL_LEARNING_RATE: f32 = 0.012;
const DECAY_USES: f32 = 1000.0;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Coefficients([f32; BASIS_FUNCTIONS + 1]);

/// The value of each basis function at a phase. Their squares add up to 1.
fn basis(phase: usize) -> Coefficients {
    let (stage, sign) = ((phase / 2) as f32, [1.0, -1.0][phase % 2]);
    let bump = |centre: f32, width: f32| {
        let distance = (stage - centre) / width;
        let root = 1.0 + distance * distance;
        1.0 / (root * root)
    };
    let basis: [f32; BASIS_FUNCTIONS + 1] = std::array::from_fn(|function| match function {
        0 => 1.0,
        1..STAGES => bump(function as f32 - 0.5, STAGE_BASIS_WIDTH),
        STAGES..BASIS_FUNCTIONS => {
            sign * PARITY_BASIS_HEIGHT * bump(2.0 * (function - STAGES) as f32, PARITY_BASIS_WIDTH)
        }
        _ => 0.0,
    });
    let length = basis.iter().map(|value| value * value).sum::<f32>().sqrt();
    Coefficients(basis.map(|value| value / length))
}

/// Stochastic gradient descent on the squared error, in which rare weights take larger steps.
pub struct PatternLearner<'a> {
    start: &'a PatternEvaluator,
    changes: Vec<Coefficients>,
    basis: [Coefficients; PHASES],
    regularization: f32,
}

/// An example as the weights that it uses, and how far they now fall short of its margin.
struct Residual {
    weights: [u32; TERMS],
    basis: Coefficients,
    error: f32,
}

impl<'a> PatternLearner<'a> {
    /// `regularization` is the L2 penalty on each weight's change.
    pub fn new(start: &'a PatternEvaluator, regularization: f32) -> Self {
        let changes = vec![Coefficients::default(); weights_per_phase()];
        Self { start, changes, basis: std::array::from_fn(basis), regularization }
    }

    #[inline(always)]
    fn residual(&self, cpu: impl Cpu, &Example { own, other, margin }: &Example) -> Residual {
        let node = Node::<Standard>::from_sides(cpu, own, other);
        let moves = [node.moves, kernels::moves::<Standard>(cpu, other, own)];
        let (weight_of_entry, mut weights, mut term) = (WEIGHT_OF_ENTRY.as_slice(), [0; TERMS], 0);
        for_each_entry(
            &node.indices.mover,
            moves,
            node.empties(),
            #[inline(always)]
            |entry| {
                weights[term] = weight_of_entry[entry];
                term += 1;
            },
        );
        let mut sum = Coefficients::default();
        for weight in weights {
            let change = &self.changes[weight as usize].0;
            sum.0.iter_mut().zip(change).for_each(|(sum, change)| *sum += change);
        }
        let basis = self.basis[phase(node.empties())];
        let estimate = self.start.score(cpu, &node) as f32 / DISC as f32 + dot(&sum, &basis);
        Residual { weights, basis, error: margin - estimate }
    }

    #[inline(always)]
    fn update(&mut self, residual: &Residual, rate: f32) {
        let mut rates = [0.0; TERMS];
        for (uses, &weight) in rates.iter_mut().zip(&residual.weights) {
            *uses = self.changes[weight as usize].0[BASIS_FUNCTIONS];
        }
        for uses in &mut rates {
            *uses = rate * (DECAY_USES / (DECAY_USES + *uses)).sqrt();
        }
        for (&weight, rate) in residual.weights.iter().zip(rates) {
            let change = &mut self.changes[weight as usize].0;
            let uses = change[BASIS_FUNCTIONS];
            let (kept, step) = ((1.0 - rate * self.regularization).max(0.0), rate * residual.error);
            for (change, value) in change.iter_mut().zip(&residual.basis.0) {
                *change = kept * *change + step * value;
            }
            change[BASIS_FUNCTIONS] = uses + 1.0;
        }
    }
}

impl Learner for PatternLearner<'_> {
    type Evaluator = PatternEvaluator;

    #[inline(always)]
    fn learn(&mut self, cpu: impl Cpu, examples: &[Example], rate: f32, squared_error: &mut f64) {
        for example in examples {
            let residual = self.residual(cpu, example);
            *squared_error += f64::from(residual.error * residual.error);
            self.update(&residual, INITIAL_LEARNING_RATE * rate);
        }
    }

    #[inline(always)]
    fn error(&self, cpu: impl Cpu, example: &Example) -> f32 {
        self.residual(cpu, example).error
    }

    fn evaluator(&self, poll: Poll) -> Result<PatternEvaluator> {
        let mut weights = self.start.weights();
        for (weights, basis) in weights.chunks_mut(self.changes.len()).zip(&self.basis) {
            poll()?;
            for (weight, change) in weights.iter_mut().zip(&self.changes) {
                *weight += f64::from(dot(change, basis));
            }
        }
        self.start.with_weights(&weights)
    }
}

#[inline(always)]
fn dot(a: &Coefficients, b: &Coefficients) -> f32 {
    let quarter = |first: usize| (first..first + 4).map(|lane| a.0[lane] * b.0[lane]).sum::<f32>();
    (quarter(0) + quarter(4)) + (quarter(8) + quarter(12))
}
