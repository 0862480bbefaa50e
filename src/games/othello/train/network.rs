//! Fitting the network by backpropagation.
//!
//! A position touches few embeddings, so those move after each one, by gradient descent in which
//! common rows take smaller steps. The heads move after each minibatch, by Adam.

use super::examples::Example;
use super::fit::Learner;
use crate::games::othello::engine::corners::{
    CORNER_INPUTS, CORNERS, COUNT_INPUTS, EMBEDDING_OF_ROW, corner_row, count_rows, embedding_count,
};
use crate::games::othello::engine::evaluation::{Evaluation, PHASES, phase};
use crate::games::othello::engine::network::{NetworkEvaluator, OUTPUT_DISCS};
use crate::games::othello::engine::node::Node;
use crate::games::othello::engine::probcut::ErrorModel;
use crate::games::othello::kernels;
use crate::games::othello::kernels::layers::{HIDDEN, POOLED_ONE, ROW_ONE, WIDTH};
use crate::games::othello::layout::Standard;
use crate::support::adam::update_moments;
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::memory::{Pages, prefetch, prefetch_all};
use crate::support::poll::Poll;
use crate::support::simd::Cpu;
use crate::support::vector::{add_scaled, dot};
use crate::with_cpu;

const EMBEDDING_RATE: f32 = 0.07;
const HEAD_RATE: f32 = 0.004;
const MINIBATCH: usize = 2048;
/// The rates rise from zero over so many minibatches, while Adam's moments settle.
const WARM_UP_STEPS: f32 = 50.0;
/// An embedding's steps shrink as the square root of its uses, once it has this many a position.
const COMMON_USES: f32 = 0.0002;
/// The uses are counted in about so many examples.
const COUNTED_EXAMPLES: usize = 1 << 17;
/// Huber's loss: an error beyond so many discs pulls no harder.
const MAX_ERROR: f32 = 12.0;

/// How fast Adam's means of the gradient and of its square forget.
const MOMENT_DECAYS: [f32; 2] = [0.1, 0.01];
const ADAM_EPSILON: f32 = 1e-6;

const DISCS: f32 = OUTPUT_DISCS as f32;
const CORNER_SHARE: f32 = ROW_ONE as f32 * ROW_ONE as f32 / POOLED_ONE as f32;

type Row = [f32; WIDTH];

/// The kernel's head, in floating point.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Head {
    hidden: [Row; HIDDEN],
    bias: [f32; HIDDEN],
    output: [f32; HIDDEN],
    skip: [f32; WIDTH],
}

impl Head {
    const ZERO: Self = Self {
        hidden: [[0.0; WIDTH]; HIDDEN],
        bias: [0.0; HIDDEN],
        output: [0.0; HIDDEN],
        skip: [0.0; WIDTH],
    };

    /// The weights, in the order of the file.
    #[inline(always)]
    fn parts(&mut self) -> [&mut [f32]; 4] {
        [self.hidden.as_flattened_mut(), &mut self.bias, &mut self.output, &mut self.skip]
    }

    /// The output, and the hidden layer's activations.
    #[inline(always)]
    fn forward(&self, pooled: &[f32; WIDTH]) -> (f32, [f32; HIDDEN]) {
        let mut hidden = self.bias;
        for (activation, weights) in hidden.iter_mut().zip(&self.hidden) {
            *activation = (*activation + dot(weights, pooled)).max(0.0);
        }
        (dot(&self.skip, pooled) + dot(&self.output, &hidden), hidden)
    }
}

/// An example as the embeddings and the head that it uses.
#[derive(Clone, Copy, Default)]
struct Inputs {
    corners: [[u32; CORNER_INPUTS]; CORNERS],
    counts: [u32; COUNT_INPUTS],
    phase: usize,
    margin: f32,
}

impl Inputs {
    #[inline(always)]
    fn new(cpu: impl Cpu, &Example { own, other, margin }: &Example) -> Self {
        let node = Node::<Standard, NetworkEvaluator>::from_sides(cpu, own, other);
        let moves = [node.moves, kernels::moves::<Standard>(cpu, other, own)];
        let mut inputs = Self { phase: phase(node.empties()), margin, ..Self::default() };
        let embedding_of_row = EMBEDDING_OF_ROW.as_slice();
        inputs.counts = count_rows(moves, node.empties()).map(|row| embedding_of_row[row]);
        for (corner, places) in inputs.corners.iter_mut().enumerate() {
            for (input, place) in places.iter_mut().enumerate() {
                *place = embedding_of_row[corner_row(corner, input, &node.indices.mover, moves)];
            }
        }
        inputs
    }

    #[inline(always)]
    fn embeddings(&self) -> impl Iterator<Item = usize> {
        self.corners.as_flattened().iter().chain(&self.counts).map(|&number| number as usize)
    }
}

/// What the forward pass found, for the backward one.
struct Activations {
    /// Each corner's clipped accumulator.
    clipped: [Row; CORNERS],
    pooled: Row,
    hidden: [f32; HIDDEN],
    /// In discs.
    error: f32,
}

/// The network in floating point, with its optimisers' state.
pub struct NetworkLearner {
    errors: ErrorModel,
    embeddings: Pages<f32>,
    /// What each embedding's rate is multiplied by.
    step_sizes: Vec<f32>,
    heads: Vec<Head>,
    gradients: Vec<Head>,
    moments: Vec<[Head; 2]>,
    steps: u32,
    regularization: f32,
}

impl NetworkLearner {
    /// `regularization` is the L2 penalty on each embedding that a position uses.
    pub fn new(start: &NetworkEvaluator, regularization: f32) -> Self {
        let mut embeddings = Pages::<f32>::zeroed(embedding_count() * WIDTH);
        let mut heads = vec![Head::ZERO; PHASES];
        let places = embeddings.iter_mut().chain(heads.iter_mut().flat_map(Head::parts).flatten());
        places.zip(start.weights()).for_each(|(place, weight)| *place = weight as f32);
        Self {
            errors: *start.errors(),
            embeddings,
            step_sizes: vec![1.0; embedding_count()],
            heads,
            gradients: vec![Head::ZERO; PHASES],
            moments: vec![[Head::ZERO; 2]; PHASES],
            steps: 0,
            regularization,
        }
    }

    #[inline(always)]
    fn rows(&self) -> &[Row] {
        self.embeddings.as_chunks().0
    }

    #[inline(always)]
    fn prefetch(&self, inputs: &Inputs) {
        for &embedding in inputs.corners.as_flattened() {
            prefetch_all(&self.rows()[embedding as usize]);
            prefetch(&self.step_sizes[embedding as usize]);
        }
    }

    #[inline(always)]
    fn sum(&self, mut sum: Row, embeddings: &[u32]) -> Row {
        let rows = self.rows();
        for &embedding in embeddings {
            add_scaled(&mut sum, &rows[embedding as usize], 1.0);
        }
        sum
    }

    #[inline(always)]
    fn forward(&self, inputs: &Inputs) -> Activations {
        let counts = self.sum([0.0; WIDTH], &inputs.counts);
        let (mut clipped, mut pooled) = ([[0.0; WIDTH]; CORNERS], [0.0; WIDTH]);
        for (clipped, embeddings) in clipped.iter_mut().zip(&inputs.corners) {
            let accumulator = self.sum(counts, embeddings);
            for at in 0..WIDTH {
                clipped[at] = accumulator[at].clamp(0.0, 1.0);
                pooled[at] += CORNER_SHARE * clipped[at] * clipped[at];
            }
        }
        let (output, hidden) = self.heads[inputs.phase].forward(&pooled);
        Activations { clipped, pooled, hidden, error: output * DISCS - inputs.margin }
    }

    /// Adds to the head's gradient, and moves the embeddings down theirs at this `rate`.
    #[inline(always)]
    fn backward(&mut self, inputs: &Inputs, found: &Activations, rate: f32) {
        let (head, gradient) = (&self.heads[inputs.phase], &mut self.gradients[inputs.phase]);
        let by_output = found.error.clamp(-MAX_ERROR, MAX_ERROR) / DISCS;
        add_scaled(&mut gradient.output, &found.hidden, by_output);
        add_scaled(&mut gradient.skip, &found.pooled, by_output);
        let mut by_pooled = [0.0; WIDTH];
        add_scaled(&mut by_pooled, &head.skip, by_output);
        let is_active = |unit: usize| u64::from(found.hidden[unit] > 0.0) << unit;
        for unit in Bits((0..HIDDEN).map(is_active).sum::<u64>()) {
            let by_unit = by_output * head.output[unit];
            gradient.bias[unit] += by_unit;
            add_scaled(&mut gradient.hidden[unit], &found.pooled, by_unit);
            add_scaled(&mut by_pooled, &head.hidden[unit], by_unit);
        }
        let mut by_counts = [0.0; WIDTH];
        for (clipped, embeddings) in found.clipped.iter().zip(&inputs.corners) {
            let mut by_accumulator = [0.0; WIDTH];
            for at in 0..WIDTH {
                let if_unclipped = 2.0 * CORNER_SHARE * clipped[at] * by_pooled[at];
                by_accumulator[at] = if clipped[at] < 1.0 { if_unclipped } else { 0.0 };
            }
            self.descend(embeddings, &by_accumulator, rate);
            add_scaled(&mut by_counts, &by_accumulator, 1.0);
        }
        self.descend(&inputs.counts, &by_counts, rate);
    }

    #[inline(always)]
    fn descend(&mut self, embeddings: &[u32], gradient: &Row, rate: f32) {
        let rows: &mut [Row] = self.embeddings.as_chunks_mut().0;
        for &embedding in embeddings {
            let (row, rate) =
                (&mut rows[embedding as usize], rate * self.step_sizes[embedding as usize]);
            let kept = (1.0 - rate * self.regularization).max(0.0);
            for at in 0..WIDTH {
                row[at] = kept * row[at] - rate * gradient[at];
            }
        }
    }

    #[inline(always)]
    fn adam_step(&mut self, rate: f32) {
        let rate = rate * (1.0 - libm::powf(1.0 - MOMENT_DECAYS[1], self.steps as f32)).sqrt();
        let heads = self.heads.iter_mut().zip(&mut self.gradients).zip(&mut self.moments);
        for ((head, gradient), [mean, mean_square]) in heads {
            let parts = head.parts().into_iter().zip(gradient.parts());
            for ((weights, gradients), (means, squares)) in
                parts.zip(mean.parts().into_iter().zip(mean_square.parts()))
            {
                for at in 0..weights.len() {
                    let gradient = std::mem::take(&mut gradients[at]);
                    update_moments([&mut means[at], &mut squares[at]], gradient, MOMENT_DECAYS);
                    weights[at] -= rate * means[at] / (squares[at].sqrt() + ADAM_EPSILON);
                }
            }
        }
    }
}

impl Learner for NetworkLearner {
    type Evaluator = NetworkEvaluator;

    fn prepare(&mut self, examples: &[Example]) {
        // An odd stride meets both parities.
        let counted = examples.iter().step_by((examples.len() / COUNTED_EXAMPLES) | 1);
        let (mut uses, common) = (vec![0.0; embedding_count()], COMMON_USES * counted.len() as f32);
        with_cpu!(|cpu| for example in counted {
            Inputs::new(cpu, example).embeddings().for_each(|embedding| uses[embedding] += 1.0);
        });
        self.step_sizes = uses.iter().map(|uses| (common / (common + uses)).sqrt()).collect();
    }

    #[inline(always)]
    fn learn(&mut self, cpu: impl Cpu, examples: &[Example], rate: f32, squared_error: &mut f64) {
        for minibatch in examples.chunks(MINIBATCH) {
            self.steps += 1;
            let rate = rate * (self.steps as f32 / WARM_UP_STEPS).min(1.0);
            // Each example's rows are fetched from memory while the one before is learnt.
            let mut next = Inputs::new(cpu, &minibatch[0]);
            for index in 0..minibatch.len() {
                let inputs = next;
                if let Some(example) = minibatch.get(index + 1) {
                    next = Inputs::new(cpu, example);
                    self.prefetch(&next);
                }
                let found = self.forward(&inputs);
                *squared_error += f64::from(found.error * found.error);
                self.backward(&inputs, &found, rate * EMBEDDING_RATE);
            }
            self.adam_step(rate * HEAD_RATE);
        }
    }

    #[inline(always)]
    fn error(&self, cpu: impl Cpu, example: &Example) -> f32 {
        self.forward(&Inputs::new(cpu, example)).error
    }

    fn evaluator(&self, poll: Poll) -> Result<NetworkEvaluator> {
        let mut weights: Vec<f64> = self.embeddings.iter().map(|&weight| weight.into()).collect();
        poll()?;
        for mut head in self.heads.iter().copied() {
            weights.extend(head.parts().into_iter().flatten().map(|&mut weight| f64::from(weight)));
        }
        NetworkEvaluator::rounded(&weights, self.errors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::games::othello::Position;
    use crate::search::Heuristic;
    use crate::support::random::Rng;
    use crate::support::simd::Scalar;

    /// Random weights, under which some units are off, some active and some clipped.
    fn noisy_network(rng: &mut Rng) -> NetworkEvaluator {
        let untrained = NetworkEvaluator::untrained();
        let noisy = |weight: &f64| weight + 0.3 * (rng.unit() - 0.5);
        untrained.with_weights(&untrained.weights().iter().map(noisy).collect::<Vec<_>>()).unwrap()
    }

    fn example(plies: usize, rng: &mut Rng) -> (Position, Example) {
        let mut position = Position::default();
        for _ in 0..plies {
            position = position.after(Scalar, position.random_move(Scalar, rng).unwrap());
        }
        let (own, other) = position.sides();
        (position, Example { own, other, margin: 0.0 })
    }

    #[test]
    fn training_computes_what_the_engine_does() {
        let rng = &mut Rng::new(&[1]);
        let network = noisy_network(rng);
        let learner = NetworkLearner::new(&network, 0.0);
        for plies in 0..50 {
            let (position, example) = example(plies, rng);
            let difference = f64::from(learner.error(Scalar, &example)) - network.value(&position);
            assert!(position.mobility() == 0 || difference.abs() < 0.14, "{difference}");
        }
    }

    #[test]
    fn the_gradients_are_the_numerical_ones() {
        const STEP: f32 = 1.0 / 512.0;
        let rng = &mut Rng::new(&[2]);
        let (network, (_, mut example)) = (noisy_network(rng), example(31, rng));
        let new_learner = || NetworkLearner::new(&network, 0.0);
        example.margin = new_learner().error(Scalar, &example) - MAX_ERROR / 2.0;
        let inputs = Inputs::new(Scalar, &example);
        let (mut probe, mut moved) = (new_learner(), new_learner());
        moved.backward(&inputs, &moved.forward(&inputs), 1.0);

        let mut nonzero = 0;
        let mut check = |weight: &dyn for<'a> Fn(&'a mut NetworkLearner) -> &'a mut f32, found| {
            let before = *weight(&mut probe);
            let [lower, higher] = [-STEP, STEP].map(|step| {
                *weight(&mut probe) = before + step;
                (probe.forward(&inputs).error / DISCS).powi(2) / 2.0
            });
            *weight(&mut probe) = before;
            let expected = (higher - lower) / (2.0 * STEP);
            assert!(f32::abs(found - expected) < 1e-3, "{found} against {expected}");
            nonzero += usize::from(expected.abs() > 1e-2);
        };
        let start = new_learner().embeddings;
        for at in inputs.embeddings().flat_map(|number| number * WIDTH..(number + 1) * WIDTH) {
            check(&|learner| &mut learner.embeddings[at], start[at] - moved.embeddings[at]);
        }
        let found = moved.gradients[inputs.phase].parts().into_iter().flatten();
        for (at, &mut found) in found.enumerate() {
            check(
                &|learner| {
                    learner.heads[inputs.phase].parts().into_iter().flatten().nth(at).unwrap()
                },
                found,
            );
        }
        assert!(nonzero > 500, "{nonzero}");
    }
}
