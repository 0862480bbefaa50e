//! Fitting an evaluation to scored positions, in shuffled epochs, and then ProbCut to the result.

use std::ops::Range;

use super::calibration::calibrate;
use super::examples::Example;
use crate::game::Color;
use crate::games::othello::Position;
use crate::games::othello::engine::evaluation::Evaluation;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::{require, with_cpu};

const EPOCHS: usize = 3;
const EXAMPLES_BETWEEN_POLLS: usize = 4096;

/// ProbCut is fitted again to one example in so many, if that makes a sample of such a size.
const EXAMPLES_PER_SAMPLE: usize = 2000;
const MIN_SAMPLES: usize = 100;
const MAX_SAMPLES: usize = 600;

/// The mean squared error, in discs, on the training and the validation examples.
pub type Losses = (f64, f64);

/// As a `Poll`, and told what percentage of the work is done.
type Watch<'a> = &'a dyn Fn(usize) -> Result<()>;

/// An evaluation's weights while they are being fitted.
pub trait Learner {
    type Evaluator: Evaluation;

    /// Sees an epoch's examples before any of them is learnt.
    fn prepare(&mut self, _examples: &[Example]) {}

    /// Moves the weights towards the examples, at this share of the full learning rate, and adds
    /// up the errors that they had.
    fn learn(&mut self, cpu: impl Cpu, examples: &[Example], rate: f32, squared_error: &mut f64);

    /// In discs, of either sign.
    fn error(&self, cpu: impl Cpu, example: &Example) -> f32;

    fn evaluator(&self, poll: Poll) -> Result<Self::Evaluator>;
}

/// The learning rate falls linearly to zero over the epochs.
pub fn fit<T: Learner>(
    mut learner: T,
    training: &mut [Example],
    validation: &[Example],
    rng: &mut Rng,
    watch: Watch,
) -> Result<(T::Evaluator, Vec<Losses>)> {
    let mut history = Vec::new();
    for epoch in 0..EPOCHS {
        let watch = &|percent| watch((100 * epoch + percent) / EPOCHS);
        let part = epoch..EPOCHS;
        let training_loss = run_epoch(&mut learner, training, part, 1.0, rng, watch)?;
        history.push((training_loss, loss(&learner, validation, &|| watch(100))?));
    }
    let poll = &|| watch(100);
    Ok((calibrated(learner.evaluator(poll)?, training, poll)?, history))
}

/// With ProbCut fitted to the first of some shuffled examples, if there are enough.
pub fn calibrated<E: Evaluation>(evaluator: E, examples: &[Example], poll: Poll) -> Result<E> {
    let samples = MAX_SAMPLES.min(examples.len() / EXAMPLES_PER_SAMPLE);
    if samples < MIN_SAMPLES {
        return Ok(evaluator);
    }
    let position = |example: &Example| Position::new(example.own, example.other, Color::Black);
    let positions: Result<Vec<_>> = examples[..samples].iter().map(position).collect();
    let errors = calibrate(&evaluator, &positions?, poll)?;
    Ok(evaluator.with_errors(errors))
}

/// Runs the first of the `epochs` that remain of a schedule, in which the learning rate falls from
/// `rate` to zero. It shuffles the examples as it goes, and gives their mean squared error.
pub fn run_epoch(
    learner: &mut impl Learner,
    examples: &mut [Example],
    epochs: Range<usize>,
    rate: f32,
    rng: &mut Rng,
    watch: Watch,
) -> Result<f64> {
    require!(!examples.is_empty(), "there is no scored position to fit the weights to");
    learner.prepare(examples);
    let (count, mut squared_error) = (examples.len(), 0.0);
    for first in (0..count).step_by(EXAMPLES_BETWEEN_POLLS) {
        watch((100.0 * first as f64 / count as f64) as usize)?;
        let done = (epochs.start * count + first) as f32 / (epochs.end * count) as f32;
        let (batch, rate) = (first..count.min(first + EXAMPLES_BETWEEN_POLLS), rate * (1.0 - done));
        batch.clone().for_each(|index| examples.swap(index, index + rng.below(count - index)));
        with_cpu!(|cpu| learner.learn(cpu, &examples[batch], rate, &mut squared_error));
    }
    Ok(squared_error / count as f64)
}

/// NaN if there are no examples.
fn loss(learner: &impl Learner, examples: &[Example], poll: Poll) -> Result<f64> {
    let mut squared_error = 0.0;
    for batch in examples.chunks(EXAMPLES_BETWEEN_POLLS) {
        poll()?;
        with_cpu!(|cpu| for example in batch {
            squared_error += f64::from(learner.error(cpu, example)).powi(2);
        });
    }
    Ok(squared_error / examples.len() as f64)
}
