//! The value of a position: a small network over its features.
//!
//! Each colour adds up the rows of its own features, and so does the board as a whole. The colours'
//! sums pass through a leaky ReLU and are sum-pooled, as in Deep Sets, and a hidden layer joins
//! them with the board's. Every sum is taken in a fixed order, so all instruction sets agree to the
//! last bit.

use super::features::{Features, NodeKind};
use super::row::{Row, WIDTH};
use super::shapes::{FIRST_SHAPE, SHAPES};
use crate::games::lines::position::COLORS;
use crate::support::random::Rng;

/// The layers after the first have a set of rows for each [`NodeKind`]: one row for each input to
/// the hidden layer, its bias, and the output's weights for the hidden, pooled and board sums.
pub const HIDDEN_BIAS: usize = 2 * WIDTH;
pub const OUTPUTS: usize = HIDDEN_BIAS + 1;
pub const HEAD_ROWS: usize = OUTPUTS + 3;

/// Initial weights are uniform within these. Those of shapes are 0, since many are seldom seen.
const INITIAL_COUNT_RANGE: f32 = 0.01;
const INITIAL_HEAD_RANGE: f32 = 0.15;

#[derive(Clone, PartialEq)]
pub struct Network {
    /// The features' rows, then the two heads'.
    pub rows: Vec<Row>,
}

/// What the forward pass gave in each layer.
pub struct Activations {
    pub colors: [Row; COLORS],
    pub board: Row,
    /// After the leaky ReLU: the colours' sums, pooled, and the board's.
    pub inputs: [Row; 2],
    pub hidden: Row,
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
                _ if index < FIRST_SHAPE => INITIAL_COUNT_RANGE,
                _ if index < SHAPES.rows => 0.0,
                _ => INITIAL_HEAD_RANGE,
            };
            row.0.fill_with(|| spread * (2.0 * rng.unit() as f32 - 1.0));
        }
        network
    }

    #[inline(always)]
    pub fn head_start(&self, node_kind: NodeKind) -> usize {
        self.rows.len() - (1 + node_kind as usize) * HEAD_ROWS
    }

    #[inline(always)]
    fn sum<const LISTS: usize>(&self, lists: [&[u16]; LISTS]) -> Row {
        let mut sum = Row::ZERO;
        for list in 0..LISTS {
            for &feature in lists[list] {
                sum.add_scaled(&self.rows[usize::from(feature)], 1.0);
            }
        }
        sum
    }

    #[inline(always)]
    pub fn forward(&self, features: &Features) -> Activations {
        let (mut colors, mut pooled) = ([Row::ZERO; COLORS], Row::ZERO);
        for (color, sum) in colors.iter_mut().enumerate() {
            *sum = self.sum(features.of_color(color));
            pooled.add_scaled(&sum.leaky_relu(), 1.0);
        }
        let board = self.sum(features.of_board());
        let inputs = [pooled, board.leaky_relu()];

        let head = &self.rows[self.head_start(features.node_kind)..][..HEAD_ROWS];
        let mut hidden = head[HIDDEN_BIAS];
        for input in 0..HIDDEN_BIAS {
            hidden.add_scaled(&head[input], inputs[input / WIDTH].0[input % WIDTH]);
        }
        let output = head[OUTPUTS].dot(&hidden.leaky_relu())
            + head[OUTPUTS + 1].dot(&inputs[0])
            + head[OUTPUTS + 2].dot(&inputs[1]);
        Activations { colors, board, inputs, hidden, output }
    }
}
