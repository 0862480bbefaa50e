//! Fitting the pattern weights to scored positions.
//!
//! Most indices are too rare to be fitted in each phase alone. So the change in a weight is a sum of
//! smooth basis functions of the phase, and every position trains the phases around its own.

use super::calibration::calibrate;
use crate::game::Color;
use crate::games::othello::engine::evaluator::{
    PHASES, PatternEvaluator, STAGES, TERMS, WEIGHT_OF_ENTRY, for_each_entry, phase,
    weights_per_phase,
};
use crate::games::othello::engine::node::{DISC, Node};
use crate::games::othello::layout::Standard;
use crate::games::othello::{Position, kernels};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::{require, with_cpu};

/// A constant, one for each further stage, and five that tell even counts of empty squares from
/// odd. With the count of its uses, a weight's coefficients fill one cache line.
const BASIS_FUNCTIONS: usize = 15;
/// In stages.
const STAGE_BASIS_WIDTH: f32 = 2.0;
const PARITY_BASIS_WIDTH: f32 = 2.5;
const PARITY_BASIS_HEIGHT: f32 = 0.4;

/// How much of an example's margin comes from the positions after it.
const LAMBDA: f32 = 0.75;
const EPOCHS: usize = 3;
/// The learning rate falls linearly to zero over the epochs, and for each
/// weight as the square root of its uses, once they pass this number.
const INITIAL_LEARNING_RATE: f32 = 0.012;
const DECAY_USES: f32 = 1000.0;
const EXAMPLES_BETWEEN_POLLS: usize = 4096;

/// ProbCut is fitted again to one example in so many, if that makes a sample of such a size.
const EXAMPLES_PER_SAMPLE: usize = 2000;
const MIN_SAMPLES: usize = 100;
const MAX_SAMPLES: usize = 600;

/// A position whose mover has a move, and the margin that it should be given.
#[derive(Clone, Copy)]
pub struct Example {
    pub own: u64,
    pub other: u64,
    pub margin: f32,
}

/// A position of a game, with the score that a search gave it if the move played was that search's.
pub type Step = (Position, Option<f32>);

/// Turns a game into examples. Each margin blends the position's own score with those after it,
/// as far as the next move that no search chose: this is TD(λ).
pub fn add_examples(game: &[Step], examples: &mut Vec<Example>) {
    let mut later: Option<f32> = None;
    for &(position, score) in game.iter().rev() {
        later = score.map(|score| later.map_or(score, |later| score + LAMBDA * (-later - score)));
        if let Some(margin) = later.filter(|_| position.mobility() != 0) {
            let (own, other) = position.sides();
            examples.push(Example { own, other, margin });
        }
    }
}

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

/// The mean squared error, in discs, on the training and the validation examples.
pub type Losses = (f64, f64);

/// As a `Poll`, and told what percentage of the work is done.
type Watch<'a> = &'a dyn Fn(usize) -> Result<()>;

/// Moves the weights of `start` towards the examples, and fits ProbCut to the result.
/// `regularization` is the L2 penalty on each weight's change.
pub fn fit(
    start: &PatternEvaluator,
    training: &mut [Example],
    validation: &[Example],
    regularization: f32,
    rng: &mut Rng,
    watch: Watch,
) -> Result<(PatternEvaluator, Vec<Losses>)> {
    require!(!training.is_empty(), "there is no scored position to fit the patterns to");
    let changes = vec![Coefficients::default(); weights_per_phase()];
    let mut sgd = Sgd { start, changes, basis: std::array::from_fn(basis), regularization };
    let mut history = Vec::new();
    for epoch in 0..EPOCHS {
        let training_loss = sgd.run_epoch(training, epoch, rng, watch)?;
        let poll = &|| watch(100 * (epoch + 1) / EPOCHS);
        history.push((training_loss, sgd.loss(validation, poll)?));
    }
    let poll = &|| watch(100);
    let mut fitted = sgd.evaluator(poll)?;
    let samples = MAX_SAMPLES.min(training.len() / EXAMPLES_PER_SAMPLE);
    if samples >= MIN_SAMPLES {
        let position = |example: &Example| Position::new(example.own, example.other, Color::Black);
        let positions: Result<Vec<_>> = training[..samples].iter().map(position).collect();
        calibrate(&mut fitted, &positions?, poll)?;
    }
    Ok((fitted, history))
}

/// Stochastic gradient descent on the squared error, in which rare weights take larger steps.
struct Sgd<'a> {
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

impl Sgd<'_> {
    /// Shuffles the examples as it learns from them, and gives their mean squared error.
    fn run_epoch(
        &mut self,
        examples: &mut [Example],
        epoch: usize,
        rng: &mut Rng,
        watch: Watch,
    ) -> Result<f64> {
        let (count, mut squared_error) = (examples.len(), 0.0);
        for first in (0..count).step_by(EXAMPLES_BETWEEN_POLLS) {
            let done = (epoch * count + first) as f32 / (EPOCHS * count) as f32;
            watch((100.0 * done) as usize)?;
            let batch = first..count.min(first + EXAMPLES_BETWEEN_POLLS);
            batch.clone().for_each(|index| examples.swap(index, index + rng.below(count - index)));
            let rate = INITIAL_LEARNING_RATE * (1.0 - done);
            with_cpu!(|cpu| for example in &examples[batch] {
                let residual = self.residual(cpu, example);
                squared_error += f64::from(residual.error * residual.error);
                self.update(&residual, rate);
            });
        }
        Ok(squared_error / count as f64)
    }

    /// NaN if there are no examples.
    fn loss(&self, examples: &[Example], poll: Poll) -> Result<f64> {
        let mut squared_error = 0.0;
        for batch in examples.chunks(EXAMPLES_BETWEEN_POLLS) {
            poll()?;
            with_cpu!(|cpu| for example in batch {
                squared_error += f64::from(self.residual(cpu, example).error).powi(2);
            });
        }
        Ok(squared_error / examples.len() as f64)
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
