//! The value of a position: a small network over its features.
//!
//! Each colour adds up the rows of its own features, and so does the board as a whole. The colours'
//! sums are bent and pooled, and one more layer mixes them with the board's. Every sum is taken in
//! a fixed order, so all instruction sets agree to the last bit.

use super::features::{FIRST_SHAPE, Features, Next, SHAPES};
use super::optimizer::Optimizer;
use super::row::{Row, WIDTH};
use crate::games::lines::position::COLORS;
use crate::support::random::Rng;

/// The layers after the first have a set of rows for each [`Next`]: one row for each input to the
/// mixing layer, its bias, and the output's weights for the mixed, pooled and board sums.
const MIXER_BIAS: usize = 2 * WIDTH;
const OUTPUTS: usize = MIXER_BIAS + 1;
const HEAD_ROWS: usize = OUTPUTS + 3;

/// Untrained weights are random within these. Those of shapes are 0, since many are seldom seen.
const FIRST_FACT_SPREAD: f32 = 0.01;
const FIRST_HEAD_SPREAD: f32 = 0.15;

#[derive(Clone, PartialEq)]
pub struct Network {
    /// The features' rows, then the two heads'.
    pub rows: Vec<Row>,
}

/// What a position gave in each layer.
pub struct Activity {
    colors: [Row; COLORS],
    board: Row,
    /// The activated sums: of the colours, pooled, and of the board.
    inputs: [Row; 2],
    mixed: Row,
    /// The log-odds of the risk.
    pub output: f32,
}

impl Network {
    pub fn zero() -> Self {
        Self { rows: vec![Row::ZERO; SHAPES.rows + 2 * HEAD_ROWS] }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let mut network = Self::zero();
        for (index, row) in network.rows.iter_mut().enumerate() {
            let spread = match index {
                _ if index < FIRST_SHAPE => FIRST_FACT_SPREAD,
                _ if index < SHAPES.rows => 0.0,
                _ => FIRST_HEAD_SPREAD,
            };
            row.0.fill_with(|| spread * (2.0 * rng.unit() as f32 - 1.0));
        }
        network
    }

    #[inline(always)]
    fn head_start(&self, next: Next) -> usize {
        self.rows.len() - (1 + next as usize) * HEAD_ROWS
    }

    #[inline(always)]
    fn sum(&self, mut sum: Row, features: &[u16]) -> Row {
        for &feature in features {
            sum.add_scaled(&self.rows[usize::from(feature)], 1.0);
        }
        sum
    }

    #[inline(always)]
    pub fn forward(&self, features: &Features) -> Activity {
        let (mut colors, mut pooled) = ([Row::ZERO; COLORS], Row::ZERO);
        for (color, sum) in colors.iter_mut().enumerate() {
            let facts = self.sum(Row::ZERO, &features.color_facts[color]);
            *sum = self.sum(facts, features.windows(color));
            pooled.add_scaled(&sum.activated(), 1.0);
        }
        let board = self.sum(Row::ZERO, features.of_board());
        let inputs = [pooled, board.activated()];

        let head = &self.rows[self.head_start(features.next)..][..HEAD_ROWS];
        let mut mixed = head[MIXER_BIAS];
        for input in 0..MIXER_BIAS {
            mixed.add_scaled(&head[input], inputs[input / WIDTH].0[input % WIDTH]);
        }
        let output = head[OUTPUTS].dot(&mixed.activated())
            + head[OUTPUTS + 1].dot(&inputs[0])
            + head[OUTPUTS + 2].dot(&inputs[1]);
        Activity { colors, board, inputs, mixed, output }
    }

    /// Backpropagation: steps every row that had a part in an output that is `error` too low.
    #[inline(always)]
    pub fn backward(
        &mut self,
        features: &Features,
        activity: &Activity,
        error: f32,
        optimizer: &mut Optimizer,
    ) {
        let start = self.head_start(features.next);
        let head = &self.rows[start..][..HEAD_ROWS];
        let mixed = head[OUTPUTS].scaled(error).sloped(&activity.mixed);
        let mut inputs = [head[OUTPUTS + 1].scaled(error), head[OUTPUTS + 2].scaled(error)];
        for (input, row) in head[..MIXER_BIAS].iter().enumerate() {
            inputs[input / WIDTH].0[input % WIDTH] += row.dot(&mixed);
        }

        let (rows, square) = (&mut self.rows[..], mixed.dot(&mixed));
        for input in 0..MIXER_BIAS {
            let scale = activity.inputs[input / WIDTH].0[input % WIDTH];
            optimizer.learn_row(rows, start + input, &mixed, square, scale);
        }
        optimizer.learn_row(rows, start + MIXER_BIAS, &mixed, square, 1.0);
        let outputs = [activity.mixed.activated(), activity.inputs[0], activity.inputs[1]];
        for (offset, row) in outputs.iter().enumerate() {
            optimizer.learn_row(rows, start + OUTPUTS + offset, row, row.dot(row), error);
        }
        for (color, sum) in activity.colors.iter().enumerate() {
            let gradient = inputs[0].sloped(sum);
            optimizer.learn_rows(rows, &features.color_facts[color], &gradient);
            optimizer.learn_rows(rows, features.windows(color), &gradient);
        }
        optimizer.learn_rows(rows, features.of_board(), &inputs[1].sloped(&activity.board));
    }
}
