//! The evaluation and move policy: an efficiently updatable neural network (NNUE).
//!
//! Each empty point adds up a row of weights for each of its four lines, once from each colour's
//! perspective, and applies a ReLU. These *channels* are summed over the board in the accumulator,
//! which a move changes only through the points in line with it. A hidden layer feeds two heads.
//! The value head gives the mover's score. The policy head gives weights, whose dot product with a
//! point's channels is the logit of playing there.
//!
//! A line without stones has no positive weight, so open space adds nothing, on a board of
//! any size.

use std::sync::{Arc, LazyLock};

use super::board::EngineBoard;
use super::line::{Cell, Line, NEAR, NEAR_LINES, NEAR_SLOTS, STEPS, digit};
use super::weights::{self, CHANNELS, Head, OUTPUT_BUCKETS, OutputBucket, Row, head};
use crate::games::gomoku::Position;
use crate::require;
use crate::search::Heuristic;
use crate::support::error::Result;
use crate::support::vector::{add_scaled, dot};

/// Scores and policy logits are log-odds at this scale.
pub const LOGIT: i32 = 100;
pub const MAX_EVAL: i32 = 20 * LOGIT;
/// The hidden layer and the value head see the accumulator at this scale.
pub const ACCUMULATOR_SCALE: f32 = 1.0 / 16.0;

/// Quantisation: in the search, the lines' and the policy's weights are integers at these scales.
const LINE_SCALE: f32 = 256.0;
const POLICY_SCALE: f32 = 256.0;

/// Channels from Black's perspective and then from White's.
type Perspectives = [i16; 2 * CHANNELS];
pub type Accumulator = [i32; 2 * CHANNELS];
pub type PolicyWeights = [i16; CHANNELS];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Perspectives);

pub struct Network {
    file: Vec<u8>,
    lines: Box<[Aligned; NEAR_SLOTS]>,
    heads: Box<[Head; OUTPUT_BUCKETS]>,
}

/// The value head's score, and the hidden units that the policy head shares.
pub struct ValueOutput {
    pub score: i32,
    hidden: Row,
}

impl Network {
    pub fn trained() -> Arc<Self> {
        static TRAINED: LazyLock<Arc<Network>> = LazyLock::new(|| {
            Arc::new(Network::from_bytes(include_bytes!("weights.bin")).expect("tests load it"))
        });
        TRAINED.clone()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let rows = weights::from_bytes(file)?;
        let mut lines = vec![Aligned([0; _]); NEAR_SLOTS];
        for (number, line) in (0..NEAR_LINES).filter_map(|n| Some((n, Line::from_number(n)?))) {
            let ceiling = if line.has_stones() { i16::MAX } else { 0 };
            let perspectives = [rows[number], rows[line.with_colors_swapped().number()]];
            for (quantised, weight) in lines[number].0.iter_mut().zip(perspectives.as_flattened()) {
                *quantised = ceiling.min(rounded(weight * LINE_SCALE) as i16);
            }
        }
        let heads = rows[NEAR_LINES..].as_chunks().0.to_vec();
        let (Ok(lines), Ok(heads)) = (lines.try_into(), heads.try_into()) else {
            unreachable!("they have those lengths")
        };
        Ok(Self { file: file.to_vec(), lines, heads })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.file
    }

    pub fn weights(&self) -> Vec<f64> {
        weights::to_vector(&self.file)
    }

    /// Rounds each weight to what the file can hold.
    pub fn with_weights(&self, vector: &[f64]) -> Result<Self> {
        let count = self.weights().len();
        require!(vector.len() == count, "expected {count} weights, not {}", vector.len());
        require!(vector.iter().all(|weight| weight.is_finite()), "weights must be finite");
        Self::from_bytes(&weights::file_of(vector.iter().map(|&weight| weight as f32)))
    }

    /// The static evaluation, for the mover.
    pub fn evaluate(&self, board: &EngineBoard) -> i32 {
        self.value_head(board, &self.refresh_accumulator(board)).score
    }

    #[inline(always)]
    fn line(&self, number: u32) -> &Perspectives {
        &self.lines[number as usize % NEAR_SLOTS].0
    }

    /// Computes the accumulator from scratch.
    pub fn refresh_accumulator(&self, board: &EngineBoard) -> Accumulator {
        let (mut accumulator, mut cells) = ([0; _], Vec::new());
        board.empty_points(&mut cells);
        for cell in cells {
            let rows = board.lines(cell).map(|number| self.line(number));
            for (channel, total) in accumulator.iter_mut().enumerate() {
                *total += i32::from(rows.iter().map(|row| row[channel]).sum::<i16>().max(0));
            }
        }
        accumulator
    }

    /// The incremental update: a board's accumulator, from the one `before` its last move, on
    /// `cell`.
    #[inline(always)]
    pub fn accumulator_after(
        &self,
        before: &Accumulator,
        board: &EngineBoard,
        cell: Cell,
    ) -> Accumulator {
        let color = board.turn().other();
        // For each point in line: the line before and after, and its other three lines.
        let (mut changes, mut count) = ([[0; 5]; 8 * NEAR as usize + 1], 0);
        for (axis, step) in STEPS.into_iter().enumerate() {
            for offset in [-4, -3, -2, -1, 1, 2, 3, 4] {
                let point = cell.wrapping_add_signed(-offset * step);
                let lines = board.lines(point);
                let [a, b, c] = [lines[axis ^ 1], lines[axis ^ 2], lines[axis ^ 3]];
                changes[count] = [lines[axis] - digit(color, offset), lines[axis], a, b, c];
                count += usize::from(board.is_vacant(point));
            }
        }
        let mut change = [0i16; 2 * CHANNELS];
        let [a, b, c, d] = board.lines(cell);
        let (a, b, c, d) = (self.line(a), self.line(b), self.line(c), self.line(d));
        for at in 0..2 * CHANNELS {
            change[at] = -(a[at] + b[at] + c[at] + d[at]).max(0);
        }
        for &[old, new, a, b, c] in &changes[..count] {
            let (old, new) = (self.line(old), self.line(new));
            let (a, b, c) = (self.line(a), self.line(b), self.line(c));
            for at in 0..2 * CHANNELS {
                // The other lines count both before and after, so they can shift the ReLU's
                // threshold instead.
                let threshold = -(a[at] + b[at] + c[at]);
                change[at] =
                    change[at].wrapping_add(new[at].max(threshold) - old[at].max(threshold));
            }
        }
        let mut accumulator = *before;
        for at in 0..2 * CHANNELS {
            accumulator[at] += i32::from(change[at]);
        }
        accumulator
    }

    #[inline(always)]
    fn head(&self, board: &EngineBoard) -> &Head {
        &self.heads[OutputBucket::of(board.rules(), board.turn()) as usize]
    }

    #[inline(always)]
    pub fn value_head(&self, board: &EngineBoard, accumulator: &Accumulator) -> ValueOutput {
        let perspectives = accumulator.as_chunks::<CHANNELS>().0;
        let mut inputs = [[0.0; CHANNELS]; 2];
        for (input, color) in inputs.iter_mut().zip([board.turn(), board.turn().other()]) {
            for at in 0..CHANNELS {
                input[at] =
                    perspectives[color as usize][at] as f32 * (ACCUMULATOR_SCALE / LINE_SCALE);
            }
        }
        let (logit, hidden) = value_layers(self.head(board), &inputs);
        ValueOutput { score: rounded(logit * LOGIT as f32).clamp(-MAX_EVAL, MAX_EVAL), hidden }
    }

    #[inline(always)]
    pub fn policy_head(&self, board: &EngineBoard, value: &ValueOutput) -> PolicyWeights {
        /// Keeps a logit's sum within its integer.
        const MAX_WEIGHT: f32 = 8.0;
        let (policy, mut quantised) =
            (policy_layer(self.head(board), &value.hidden), [0; CHANNELS]);
        for at in 0..CHANNELS {
            quantised[at] =
                rounded(policy[at].clamp(-MAX_WEIGHT, MAX_WEIGHT) * POLICY_SCALE) as i16;
        }
        quantised
    }

    /// The logit of playing on an empty point. Only differences between points mean anything.
    #[inline(always)]
    pub fn policy_logit(&self, board: &EngineBoard, policy: &PolicyWeights, cell: Cell) -> i32 {
        let perspective =
            |number| &self.line(number).as_chunks::<CHANNELS>().0[board.turn() as usize];
        let [a, b, c, d] = board.lines(cell);
        let (a, b, c, d) = (perspective(a), perspective(b), perspective(c), perspective(d));
        let mut sum = 0;
        for at in 0..CHANNELS {
            sum += i32::from((a[at] + b[at] + c[at] + d[at]).max(0)) * i32::from(policy[at]);
        }
        sum / ((LINE_SCALE * POLICY_SCALE) as i32 / LOGIT)
    }
}

impl Heuristic<Position> for Network {
    fn value(&self, position: &Position) -> f64 {
        self.evaluate(&EngineBoard::new(position)).into()
    }
}

/// The nearest integer to a small number, in a form that compiles to vector code everywhere.
#[inline(always)]
fn rounded(number: f32) -> i32 {
    /// Floats near this are whole numbers, which their low bits count.
    const SHIFT: f32 = (3 << 22) as f32;
    ((number + SHIFT).to_bits() as i32).wrapping_sub(SHIFT.to_bits() as i32)
}

// The order of every sum below is fixed, so all instruction sets give the same bits.

#[inline(always)]
pub fn relu(row: &mut Row) {
    for value in row {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
}

/// The mover's value as a logit, and the hidden units.
#[inline(always)]
pub fn value_layers(weights: &Head, [own, other]: &[Row; 2]) -> (f32, Row) {
    // Two sums, so that neither waits for its last addition.
    let (mut hidden, mut rest) = (weights[head::HIDDEN_BIAS], [0.0; CHANNELS]);
    for at in 0..CHANNELS {
        add_scaled(&mut hidden, &weights[head::HIDDEN + at], own[at]);
        add_scaled(&mut rest, &weights[head::HIDDEN + CHANNELS + at], other[at]);
    }
    add_scaled(&mut hidden, &rest, 1.0);
    relu(&mut hidden);
    let direct = dot(own, &weights[head::VALUE]) + dot(other, &weights[head::VALUE + 1]);
    (direct + dot(&hidden, &weights[head::VALUE + 2]), hidden)
}

#[inline(always)]
pub fn policy_layer(weights: &Head, hidden: &Row) -> Row {
    let mut policy = weights[head::POLICY_BIAS];
    for at in 0..CHANNELS {
        add_scaled(&mut policy, &weights[head::POLICY + at], hidden[at]);
    }
    policy
}
