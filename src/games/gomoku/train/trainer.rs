//! Fitting the network to a replay buffer of its latest games, by Adam.
//!
//! Most lines are rare, so the weights are trained with feature factorization, as in NNUE. Each row
//! also takes the steps of its *factors*: the rows that are alike for Black, those alike for White,
//! and those that make the same shapes. The output buckets share factors too.

use std::collections::{HashMap, VecDeque};

use super::gradient::Gradient;
use super::selfplay::Game;
use crate::game::Color;
use crate::games::gomoku::Rule;
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::line::{Line, NEAR_LINES};
use crate::games::gomoku::engine::network::Network;
use crate::games::gomoku::engine::threats::shapes;
use crate::games::gomoku::engine::weights::{self, CHANNELS, ROWS, Row, head};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::support::vector::add_scaled;
use crate::with_cpu;

const BATCH_SIZE: usize = 512;
/// The learning rate at the start of each fit, from which it decays linearly to zero.
const LEARNING_RATE: f32 = 0.003;
/// A row's own steps are this share of its factors'.
const OWN_SHARE: f32 = 0.3;
/// Adam's decay rates, for the first and second moments of the gradient.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
/// Adam's ε. It is large, which keeps rare rows from chasing noise.
const EPSILON: f32 = 0.01;
/// The file holds no larger weight.
const MAX_WEIGHT: f32 = 15.0;
/// Initial weights are uniform within these.
const INITIAL_LINE_RANGE: f32 = 0.15;
const INITIAL_HEAD_RANGE: f32 = 0.15;

struct Factor {
    rows: Vec<usize>,
    share: f32,
    first_moment: Row,
    second_moment: Row,
}

pub struct Trainer {
    /// Only the canonical rows are kept up to date.
    weights: Vec<Row>,
    factors: Vec<Factor>,
    /// The rows that may have no positive weight.
    open_space: Vec<usize>,
    steps: i32,
    replay_buffer: VecDeque<Game>,
    rng: Rng,
}

impl Trainer {
    /// Goes on from a network, or else from random weights.
    pub fn new(start: Option<&Network>, seed: u64) -> Result<Self> {
        let is_open_space = |row| Line::from_number(row).is_some_and(|line| !line.has_stones());
        let mut trainer = Self {
            weights: vec![[0.0; CHANNELS]; ROWS],
            factors: factors(),
            open_space: (0..NEAR_LINES).filter(|&row| is_open_space(row)).collect(),
            steps: 0,
            replay_buffer: VecDeque::new(),
            rng: Rng::new(&[seed]),
        };
        match start {
            Some(network) => trainer.weights = weights::from_bytes(network.bytes())?,
            None => trainer.initialise(),
        }
        Ok(trainer)
    }

    fn initialise(&mut self) {
        for factor in self.factors.iter().filter(|factor| factor.share == 1.0) {
            let spread =
                if factor.rows[0] < NEAR_LINES { INITIAL_LINE_RANGE } else { INITIAL_HEAD_RANGE };
            let noise: Row = std::array::from_fn(|_| 2.0 * self.rng.unit() as f32 - 1.0);
            factor.rows.iter().for_each(|&row| add_scaled(&mut self.weights[row], &noise, spread));
        }
        self.open_space.iter().for_each(|&row| self.weights[row] = [0.0; CHANNELS]);
    }

    pub fn network(&self) -> Result<Network> {
        Network::from_bytes(&weights::to_bytes(&self.weights))
    }

    /// Adds games to the replay buffer, which keeps the latest `capacity`.
    pub fn add_games(&mut self, games: Vec<Game>, capacity: usize) {
        self.replay_buffer.extend(games);
        self.replay_buffer.drain(..self.replay_buffer.len().saturating_sub(capacity));
    }

    /// Trains on `count` examples drawn from the replay buffer. Gives the mean value and policy
    /// losses.
    pub fn fit(&mut self, count: usize, poll: Poll) -> Result<[f64; 2]> {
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
                    &mut gradient.rows,
                    LEARNING_RATE * (1.0 - batch as f32 / batches as f32),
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
        let losses =
            gradient.add(cpu, &self.weights, board, example.target, board.cell(example.best));
        for &action in moves.iter().rev() {
            board.undo(board.cell(action));
        }
        losses
    }

    /// One step of Adam for each factor. It clears the gradient.
    #[inline(always)]
    fn step(&mut self, gradient: &mut [Row], rate: f32) {
        self.steps += 1;
        let bias_correction = 1.0 - libm::powf(BETA_2, self.steps as f32);
        for Factor { rows, share, first_moment, second_moment } in &mut self.factors {
            let (mut total, mut step) = ([0.0; CHANNELS], [0.0; CHANNELS]);
            for &row in &*rows {
                add_scaled(&mut total, &gradient[row], 1.0);
            }
            for at in 0..CHANNELS {
                // The tiny terms keep an unused mean from the slow, denormal floats.
                first_moment[at] += (1.0 - BETA_1) * (total[at] + 1e-20 - first_moment[at]);
                second_moment[at] +=
                    (1.0 - BETA_2) * (total[at] * total[at] + 1e-20 - second_moment[at]);
                step[at] =
                    first_moment[at] / ((second_moment[at] / bias_correction).sqrt() + EPSILON);
            }
            for &row in &*rows {
                add_scaled(&mut self.weights[row], &step, -rate * *share);
            }
        }
        gradient.fill([0.0; CHANNELS]);
        for weight in self.weights.as_flattened_mut() {
            *weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
        for &row in &self.open_space {
            self.weights[row].iter_mut().for_each(|weight| *weight = weight.min(0.0));
        }
    }
}

fn factors() -> Vec<Factor> {
    let colors = [Color::Black, Color::White];
    let shapes = colors.map(|color| shapes(Rule::Freestyle, color));
    let (mut factors, mut known) = (Vec::new(), HashMap::new());
    for (row, _) in
        weights::canonical_rows().enumerate().filter(|&(row, canonical)| row == canonical)
    {
        // A factor is named by its kind and a number. The first kind is the row alone.
        let mut names = vec![(0, row)];
        match Line::from_number(row).filter(|_| row < NEAR_LINES) {
            Some(line) if line.has_stones() => {
                for (side, color) in colors.into_iter().enumerate() {
                    names.push((1 + side, line.open_to(color).symmetric_number()));
                    names.push((3 + side, shapes[side][row] as usize));
                }
            }
            Some(_) => names.push((5, 0)),
            None => names.push((6, (row - NEAR_LINES) % head::ROWS)),
        }
        for name in names {
            let index = *known.entry(name).or_insert_with(|| {
                let (share, zero) = (if name.0 == 0 { OWN_SHARE } else { 1.0 }, [0.0; CHANNELS]);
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
