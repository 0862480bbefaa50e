//! Fitting the network to its latest games.
//!
//! Most lines are rare, so each row also takes the steps of its *families*: the rows that are alike
//! for Black, those alike for White, and those that make the same shapes. The heads are a family too.

use std::collections::{HashMap, VecDeque};

use super::field::Field;
use super::gradient::Gradient;
use super::lessons::Game;
use super::line::{Line, NEAR_LINES};
use super::network::Network;
use super::threats::shapes;
use super::weights::{self, CHANNELS, ROWS, Row, head};
use crate::game::Color;
use crate::games::gomoku::Rule;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::support::vector::add_scaled;
use crate::with_cpu;

const BATCH: usize = 512;
/// The first step of each fit, from which the steps shrink to nothing.
const LEARNING_RATE: f32 = 0.003;
/// A row's own steps are this share of its families'.
const OWN_SHARE: f32 = 0.3;
/// How slowly the means of a gradient and of its square move, as in Adam.
const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.999;
/// Gradients smaller than this get smaller steps, which keeps rare rows from chasing noise.
const FAINT_GRADIENT: f32 = 0.01;
/// The file holds no larger weight.
const MOST_WEIGHT: f32 = 15.0;
/// The spreads of the first weights.
const FIRST_LINES: f32 = 0.15;
const FIRST_HEAD: f32 = 0.15;

struct Family {
    rows: Vec<usize>,
    share: f32,
    mean: Row,
    mean_square: Row,
}

pub struct Learner {
    /// Only the rows that hold their own weights are kept up to date.
    weights: Vec<Row>,
    families: Vec<Family>,
    /// The rows that may have no positive weight.
    open_space: Vec<usize>,
    steps: i32,
    games: VecDeque<Game>,
    rng: Rng,
}

impl Learner {
    /// Goes on from a network, or else from random weights.
    pub fn new(start: Option<&Network>, seed: u64) -> Result<Self> {
        let is_open_space = |row| Line::from_number(row).is_some_and(|line| !line.has_stones());
        let mut learner = Self {
            weights: vec![[0.0; CHANNELS]; ROWS],
            families: families(),
            open_space: (0..NEAR_LINES).filter(|&row| is_open_space(row)).collect(),
            steps: 0,
            games: VecDeque::new(),
            rng: Rng::new(&[seed]),
        };
        match start {
            Some(network) => learner.weights = weights::from_bytes(network.bytes())?,
            None => learner.randomise(),
        }
        Ok(learner)
    }

    fn randomise(&mut self) {
        for family in self.families.iter().filter(|family| family.share == 1.0) {
            let spread = if family.rows[0] < NEAR_LINES { FIRST_LINES } else { FIRST_HEAD };
            let noise: Row = std::array::from_fn(|_| 2.0 * self.rng.unit() as f32 - 1.0);
            family.rows.iter().for_each(|&row| add_scaled(&mut self.weights[row], &noise, spread));
        }
        self.open_space.iter().for_each(|&row| self.weights[row] = [0.0; CHANNELS]);
    }

    pub fn network(&self) -> Result<Network> {
        Network::from_bytes(&weights::to_bytes(&self.weights))
    }

    /// Adds games, and forgets all but the latest `most`.
    pub fn remember(&mut self, games: Vec<Game>, most: usize) {
        self.games.extend(games);
        self.games.drain(..self.games.len().saturating_sub(most));
    }

    /// Learns from `count` remembered positions. Gives the mean errors of value and policy.
    pub fn fit(&mut self, count: usize, poll: Poll) -> Result<[f64; 2]> {
        let places = self.games.iter().enumerate().flat_map(|(index, game)| {
            (0..game.lessons.len()).map(move |lesson| (index as u32, lesson as u32))
        });
        let places: Vec<_> = places.collect();
        let batches = if places.is_empty() { 0 } else { count.div_ceil(BATCH) };
        let (mut gradient, mut fields, mut totals) = (Gradient::default(), Vec::new(), [0.0; 2]);
        for batch in 0..batches {
            poll()?;
            with_cpu!(|cpu| {
                for _ in 0..BATCH {
                    let place = self.rng.pick(&places);
                    let losses = self.study(cpu, place, &mut fields, &mut gradient);
                    totals = [0, 1].map(|part| totals[part] + f64::from(losses[part]));
                }
                self.step(
                    &mut gradient.rows,
                    LEARNING_RATE * (1.0 - batch as f32 / batches as f32),
                );
            });
        }
        Ok(totals.map(|total| total / (batches * BATCH).max(1) as f64))
    }

    /// Sets a position up on an empty field of its rules, and adds its gradient.
    #[inline(always)]
    fn study(
        &self,
        cpu: impl Cpu,
        (game, lesson): (u32, u32),
        fields: &mut Vec<Field>,
        gradient: &mut Gradient,
    ) -> [f32; 2] {
        let game = &self.games[game as usize];
        let lesson = &game.lessons[lesson as usize];
        let index =
            fields.iter().position(|field| field.rules() == game.rules).unwrap_or_else(|| {
                fields.push(Field::empty(game.rules));
                fields.len() - 1
            });
        let (field, moves) = (&mut fields[index], &game.moves[..lesson.ply.into()]);
        for &action in moves {
            field.play(field.cell(action));
        }
        let losses =
            gradient.add(cpu, &self.weights, field, lesson.target, field.cell(lesson.best));
        for &action in moves.iter().rev() {
            field.undo(field.cell(action));
        }
        losses
    }

    /// One step of Adam for each family. It clears the gradient.
    #[inline(always)]
    fn step(&mut self, gradient: &mut [Row], rate: f32) {
        self.steps += 1;
        let settled = 1.0 - libm::powf(SQUARE_MOMENTUM, self.steps as f32);
        for Family { rows, share, mean, mean_square } in &mut self.families {
            let (mut total, mut step) = ([0.0; CHANNELS], [0.0; CHANNELS]);
            for &row in &*rows {
                add_scaled(&mut total, &gradient[row], 1.0);
            }
            for at in 0..CHANNELS {
                // The tiny terms keep an unused mean from the slow, denormal floats.
                mean[at] += (1.0 - MOMENTUM) * (total[at] + 1e-20 - mean[at]);
                mean_square[at] +=
                    (1.0 - SQUARE_MOMENTUM) * (total[at] * total[at] + 1e-20 - mean_square[at]);
                step[at] = mean[at] / ((mean_square[at] / settled).sqrt() + FAINT_GRADIENT);
            }
            for &row in &*rows {
                add_scaled(&mut self.weights[row], &step, -rate * *share);
            }
        }
        gradient.fill([0.0; CHANNELS]);
        for weight in self.weights.as_flattened_mut() {
            *weight = weight.clamp(-MOST_WEIGHT, MOST_WEIGHT);
        }
        for &row in &self.open_space {
            self.weights[row].iter_mut().for_each(|weight| *weight = weight.min(0.0));
        }
    }
}

fn families() -> Vec<Family> {
    let colors = [Color::Black, Color::White];
    let shapes = colors.map(|color| shapes(Rule::Freestyle, color));
    let (mut families, mut known) = (Vec::new(), HashMap::new());
    for (row, _) in weights::owners().enumerate().filter(|&(row, owner)| row == owner) {
        // A family is named by its kind and a number. The first kind is the row alone.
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
                families.push(Family { rows: Vec::new(), share, mean: zero, mean_square: zero });
                families.len() - 1
            });
            families[index].rows.push(row);
        }
    }
    families
}
