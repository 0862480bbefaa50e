//! Fitting the network to a replay buffer of its latest games, by Adam.
//!
//! Most lines are rare, so the weights are trained with feature factorization, as in NNUE. Each row
//! also takes the steps of its *factors*: the rows that are alike for Black, those alike for White,
//! and those that make the same shapes. The output buckets share factors too.

use std::collections::{HashMap, VecDeque};

use super::examples::Game;
use super::gradient::Gradient;
use crate::game::Color;
use crate::games::gomoku::Rule;
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::network::weights::{
    self, Format, LINE_ROWS, PART, ROWS, Row, WIDTH, layer, part,
};
use crate::games::gomoku::engine::network::{
    MAX_GATE, MAX_KERNEL, MAX_QUADRATIC, Network, format1,
};
use crate::games::gomoku::engine::threats::shapes;
use crate::support::adam::update_moments;
use crate::support::error::Result;
use crate::support::memory::Pages;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::support::vector::add_scaled;
use crate::with_cpu;

const BATCH_SIZE: usize = 512;
/// The learning rate at the start of each fit, from which it decays linearly to zero.
const LEARNING_RATE: f32 = 0.004;
/// A row's own steps are this share of its factors'.
const OWN_SHARE: f32 = 0.2;
/// Adam's decay rates, for the first and second moments of the gradient.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
/// Adam's ε. It is large, which keeps rare rows from chasing noise.
const EPSILON: f32 = 0.01;
/// The file holds no larger weight.
const MAX_WEIGHT: f32 = 15.0;
/// Each factor starts with weights that are uniform within this.
const INITIAL_RANGE: f32 = 0.15;
/// At first a message counts alike from every distance, and pooling is mostly quadratic.
const INITIAL_KERNEL: f32 = 0.25;
const INITIAL_QUADRATIC: f32 = 0.9;

#[repr(align(64))]
struct Factor {
    first_moment: Row,
    second_moment: Row,
    rows: Vec<usize>,
    share: f32,
}

pub struct Trainer {
    weights: Pages<f32>,
    factors: Vec<Factor>,
    steps: i32,
    replay_buffer: VecDeque<Game>,
    rng: Rng,
}

impl Trainer {
    /// Goes on from a network, or else from random weights.
    pub fn new(start: Option<&Network>, seed: u64) -> Result<Self> {
        let (weights, replay_buffer) = (Pages::zeroed(ROWS * WIDTH), VecDeque::new());
        let mut trainer =
            Self { weights, factors: factors(), steps: 0, replay_buffer, rng: Rng::new(&[seed]) };
        trainer.initialise();
        if let Some(network) = start {
            let (format, rows) = weights::from_bytes(network.bytes())?;
            for (at, (weight, &given)) in
                trainer.weights.iter_mut().zip(rows.as_flattened()).enumerate()
            {
                if format == Format::Second || !format1::is_unused(at / WIDTH, at % WIDTH) {
                    *weight = given;
                }
            }
        }
        Ok(trainer)
    }

    fn initialise(&mut self) {
        let rows = self.weights.as_chunks_mut::<WIDTH>().0;
        for factor in self.factors.iter().filter(|factor| factor.share == 1.0) {
            let noise: Row = std::array::from_fn(|_| 2.0 * self.rng.unit() as f32 - 1.0);
            factor.rows.iter().for_each(|&row| add_scaled(&mut rows[row], &noise, INITIAL_RANGE));
        }
        for (row, line) in rows.iter_mut().zip(weights::lines()) {
            if !line.has_stones() {
                *row = [0.0; WIDTH];
            }
        }
        for layers in rows[LINE_ROWS..].chunks_mut(layer::ROWS) {
            layers[layer::POINT_BIAS..layer::KERNEL].fill([0.0; WIDTH]);
            for kernel in &mut layers[layer::KERNEL..layer::QUADRATIC] {
                add_scaled(kernel, &[INITIAL_KERNEL; WIDTH], 1.0);
            }
            layers[layer::QUADRATIC] = [INITIAL_QUADRATIC; WIDTH];
            layers[layer::LINEAR] = [0.0; WIDTH];
        }
    }

    pub fn network(&self) -> Result<Network> {
        Network::from_bytes(&Format::Second.file_of(self.weights.iter().copied()))
    }

    /// The examples in the replay buffer.
    pub fn examples(&self) -> usize {
        self.replay_buffer.iter().map(|game| game.examples.len()).sum()
    }

    /// Adds games to the replay buffer, which keeps the latest `capacity`.
    pub fn add_games(&mut self, games: Vec<Game>, capacity: usize) {
        self.replay_buffer.extend(games);
        self.replay_buffer.drain(..self.replay_buffer.len().saturating_sub(capacity));
    }

    /// Trains on `count` examples drawn from the replay buffer, at `rate` times the usual learning
    /// rate. Gives the mean value and policy losses.
    pub fn fit(&mut self, count: usize, rate: f32, poll: Poll) -> Result<[f64; 2]> {
        let places = self.replay_buffer.iter().enumerate().flat_map(|(index, game)| {
            (0..game.examples.len()).map(move |example| (index as u32, example as u32))
        });
        let places: Vec<_> = places.collect();
        let batches = if places.is_empty() { 0 } else { count.div_ceil(BATCH_SIZE) };
        let (mut gradient, mut boards, mut totals) = (Gradient::default(), Vec::new(), [0.0; 2]);
        for batch in 0..batches {
            poll()?;
            with_cpu!(|cpu| {
                for _ in 0..BATCH_SIZE {
                    let place = self.rng.pick(&places);
                    let losses = self.add_gradient(cpu, place, &mut boards, &mut gradient);
                    totals = [0, 1].map(|part| totals[part] + f64::from(losses[part]));
                }
                self.step(
                    &mut gradient.weights,
                    rate * LEARNING_RATE * (1.0 - batch as f32 / batches as f32),
                );
            });
        }
        Ok(totals.map(|total| total / (batches * BATCH_SIZE).max(1) as f64))
    }

    /// Sets a position up on an empty board of its rules, and adds its gradient.
    #[inline(always)]
    fn add_gradient(
        &self,
        cpu: impl Cpu,
        (game, example): (u32, u32),
        boards: &mut Vec<EngineBoard>,
        gradient: &mut Gradient,
    ) -> [f32; 2] {
        let game = &self.replay_buffer[game as usize];
        let example = &game.examples[example as usize];
        let index =
            boards.iter().position(|board| board.rules() == game.rules).unwrap_or_else(|| {
                boards.push(EngineBoard::empty(game.rules));
                boards.len() - 1
            });
        let (board, moves) = (&mut boards[index], &game.moves[..example.ply.into()]);
        for &action in moves {
            board.play(board.cell(action));
        }
        let best = board.cell(game.moves[moves.len()]);
        let losses = gradient.add(cpu, self.weights.as_chunks().0, board, example.target, best);
        for &action in moves.iter().rev() {
            board.undo(board.cell(action));
        }
        losses
    }

    /// One step of Adam for each factor. It clears the gradient.
    #[inline(always)]
    fn step(&mut self, gradient: &mut [f32], rate: f32) {
        self.steps += 1;
        let bias_correction = 1.0 / (1.0 - libm::powf(BETA_2, self.steps as f32));
        let (weights, of_rows) = (self.weights.as_chunks_mut().0, gradient.as_chunks().0);
        for Factor { rows, share, first_moment, second_moment } in &mut self.factors {
            let (mut total, mut step) = ([0.0; WIDTH], [0.0; WIDTH]);
            for &row in &*rows {
                add_scaled(&mut total, &of_rows[row], 1.0);
            }
            for at in 0..WIDTH {
                let moments = [&mut first_moment[at], &mut second_moment[at]];
                update_moments(moments, total[at], [1.0 - BETA_1, 1.0 - BETA_2]);
                step[at] =
                    first_moment[at] / ((second_moment[at] * bias_correction).sqrt() + EPSILON);
            }
            for &row in &*rows {
                add_scaled(&mut weights[row], &step, -rate * *share);
            }
        }
        gradient.fill(0.0);
        let (lines, buckets) = weights.split_at_mut(LINE_ROWS);
        for row in lines {
            clip(row, MAX_WEIGHT);
            clip(&mut row[part::GATE * PART..], MAX_GATE);
        }
        for layers in buckets.chunks_mut(layer::ROWS) {
            clip(layers.as_flattened_mut(), MAX_WEIGHT);
            for bias in &mut layers[layer::POINT_BIAS..layer::KERNEL] {
                clip(&mut bias[part::GATE * PART..], MAX_GATE);
            }
            clip(layers[layer::KERNEL..layer::QUADRATIC].as_flattened_mut(), MAX_KERNEL);
            clip(&mut layers[layer::QUADRATIC], MAX_QUADRATIC);
        }
    }
}

/// Holds weights to what the quantised network has room for.
#[inline(always)]
fn clip(weights: &mut [f32], limit: f32) {
    for weight in weights {
        *weight = weight.clamp(-limit, limit);
    }
}

fn factors() -> Vec<Factor> {
    let colors = [Color::Black, Color::White];
    let shapes = colors.map(|color| shapes(Rule::Freestyle, color));
    let (mut factors, mut known, mut lines) = (Vec::new(), HashMap::new(), weights::lines());
    for row in 0..ROWS {
        // A factor is named by its kind and a number. The first kind is the row alone.
        let mut names = vec![(0, row)];
        match lines.next() {
            Some(line) if line.has_stones() => {
                for (side, color) in colors.into_iter().enumerate() {
                    names.push((1 + side, line.open_to(color).symmetric_number()));
                    names.push((3 + side, shapes[side][line.number()] as usize));
                }
            }
            Some(_) => names.push((5, 0)),
            None => names.push((6, (row - LINE_ROWS) % layer::ROWS)),
        }
        for name in names {
            let index = *known.entry(name).or_insert_with(|| {
                let (share, zero) = (if name.0 == 0 { OWN_SHARE } else { 1.0 }, [0.0; WIDTH]);
                factors.push(Factor {
                    rows: Vec::new(),
                    share,
                    first_moment: zero,
                    second_moment: zero,
                });
                factors.len() - 1
            });
            factors[index].rows.push(row);
        }
    }
    factors
}
