//! The evaluation and move policy: a small convolutional network over the patterns of the lines.
//!
//! 1. Each empty point near a stone adds up a row of weights for each of its four lines, once from
//!    each colour's perspective.
//! 2. Part of that sum, after a ReLU, is its *message*. A depthwise convolution hands it the
//!    messages of its neighbours, and those of the points in line with it, gated by that line's
//!    pattern. So it learns of threats that would follow its own.
//! 3. After a ReLU, the points' *channels* are pooled over the board.
//! 4. A hidden layer feeds the `heads`.
//!
//! A move changes nearly every point's channels, so nothing is updated incrementally. The search
//! keeps the answers in its `cache` instead.

pub(in crate::games::gomoku) mod format1;
pub(in crate::games::gomoku) mod heads;
mod kernels;
pub(in crate::games::gomoku) mod weights;

use std::sync::{Arc, LazyLock};

use heads::POOLING_SCALE;
use kernels::{LANES, Lanes, ProductSums};
use weights::{
    CHANNELS, Format, LINE_ROWS, Layers, OUTPUT_BUCKETS, OutputBucket, PART, ROW_OF_LINE, Row,
    WIDTH, layer, part,
};

use super::board::EngineBoard;
use super::line::{CELLS, Cell, NEAR, NEAR_SLOTS, SPAN, STEPS};
use crate::games::gomoku::Position;
use crate::search::Heuristic;
use crate::support::error::{Error, Result};
use crate::support::simd::Cpu;
use crate::{inside, require, with_cpu};

/// Scores and policy logits are log-odds at this scale.
pub const LOGIT: i32 = 100;
pub const MAX_EVAL: i32 = 20 * LOGIT;
/// Two messages add up within an integer.
pub const MAX_MESSAGE: f32 = 7.99;

// Quantisation: in play the first layers are integers at these scales. A product loses a factor of
// `Q15`, and the scales are such that each lands on the scale of what it is added to.
const Q15: f32 = 32768.0;
const CHANNEL_SCALE: f32 = 256.0;
const MESSAGE_SCALE: f32 = 2048.0;
const KERNEL_SCALE: f32 = 16384.0;
const GATE_SCALE: f32 = CHANNEL_SCALE * Q15 * Q15 / (MESSAGE_SCALE * KERNEL_SCALE);
const NEIGHBOUR_SCALE: f32 = CHANNEL_SCALE * Q15 / MESSAGE_SCALE;
const POLICY_SCALE: f32 = 256.0;
/// The largest gate, kernel weight and quadratic coefficient that those scales leave room for.
pub const MAX_GATE: f32 = Q15 / GATE_SCALE;
pub const MAX_KERNEL: f32 = Q15 / KERNEL_SCALE;
pub const MAX_QUADRATIC: f32 = 1.0;

const LINE_SLOTS: usize = LINE_ROWS.next_power_of_two();

/// The four parts of a row. Each has the mover's perspective, and then the opponent's.
type QuantisedRow = [Lanes; 4];
/// The first two parts alone.
type Channels = [Lanes; 2];

struct Bucket {
    point_bias: QuantisedRow,
    kernel: QuantisedRow,
    quadratic: Channels,
    linear: Channels,
    layers: Layers,
}

pub struct Network {
    file: Vec<u8>,
    format: Format,
    row_of_line: &'static [[u16; NEAR_SLOTS]; 2],
    lines: Box<[QuantisedRow; LINE_SLOTS]>,
    buckets: Box<[Bucket; OUTPUT_BUCKETS]>,
}

/// What a forward pass leaves for the policy, and its room to work in.
pub struct Activations {
    /// The points that were pooled, each with its lines' rows and its channels.
    cells: Vec<Cell>,
    rows: Vec<[u32; 4]>,
    channels: Vec<Channels>,
    /// By cell. They are zero between passes.
    messages: Box<[Lanes; CELLS]>,
    /// By cell, its place in `cells`, if it is there.
    places: [u16; CELLS],
    hidden: Row,
}

impl Default for Activations {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            rows: Vec::new(),
            channels: Vec::new(),
            messages: bytemuck::zeroed_box(),
            places: [0; _],
            hidden: [0.0; _],
        }
    }
}

/// Part by part, the weights of the two perspectives at a scale for each part.
#[inline(always)]
fn quantised<const N: usize>(perspectives: [&[f32]; 2], scales: [f32; N]) -> [Lanes; N] {
    let mut parts = [Lanes::ZERO; N];
    for (part, (lanes, scale)) in parts.iter_mut().zip(scales).enumerate() {
        for (half, weights) in lanes.0.chunks_exact_mut(PART).zip(perspectives) {
            for (lane, weight) in half.iter_mut().zip(&weights[part * PART..][..PART]) {
                *lane = rounded((weight * scale).clamp(1.0 - Q15, Q15 - 1.0)) as i16;
            }
        }
    }
    parts
}

/// A row that has the mover's channels, and then the opponent's.
#[inline(always)]
fn quantised_channels(row: &Row, scale: f32) -> Channels {
    quantised([&row[..CHANNELS], &row[CHANNELS..]], [scale; 2])
}

impl Bucket {
    fn new(layers: &Layers) -> Self {
        let sides = |first: usize| [&layers[first][..], &layers[first + 1][..]];
        let bias_scales = [CHANNEL_SCALE, CHANNEL_SCALE, MESSAGE_SCALE, NEIGHBOUR_SCALE];
        Self {
            point_bias: quantised(sides(layer::POINT_BIAS), bias_scales),
            kernel: quantised(sides(layer::KERNEL), [KERNEL_SCALE; 4]),
            quadratic: quantised_channels(&layers[layer::QUADRATIC], Q15),
            linear: quantised_channels(&layers[layer::LINEAR], CHANNEL_SCALE),
            layers: *layers,
        }
    }
}

impl Network {
    pub fn trained() -> Arc<Self> {
        static TRAINED: LazyLock<Arc<Network>> = LazyLock::new(|| {
            Arc::new(Network::from_bytes(include_bytes!("weights.bin")).expect("tests load it"))
        });
        TRAINED.clone()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let ((format, rows), row_of_line) = (weights::from_bytes(file)?, &*ROW_OF_LINE);
        let mut lines: Box<[QuantisedRow; LINE_SLOTS]> = bytemuck::zeroed_box();
        for (row, line) in weights::lines().enumerate() {
            let other = usize::from(row_of_line[1][line.number()]);
            let scales = [CHANNEL_SCALE, CHANNEL_SCALE, MESSAGE_SCALE, GATE_SCALE];
            lines[row] = quantised([&rows[row], &rows[other]], scales);
        }
        let layers = rows[LINE_ROWS..].as_chunks().0;
        let buckets = Box::new(std::array::from_fn(|bucket| Bucket::new(&layers[bucket])));
        Ok(Self { file: file.to_vec(), format, row_of_line, lines, buckets })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.file
    }

    pub fn weights(&self) -> Vec<f64> {
        weights::to_vector(&self.file).map(f64::from).collect()
    }

    /// Rounds each weight to what the file can hold. Their number tells the format.
    pub fn with_weights(&self, vector: &[f64]) -> Result<Self> {
        let (expected, found) = (self.format.weights(), vector.len());
        let format = Format::ALL.into_iter().find(|format| format.weights() == found);
        let format =
            format.ok_or(Error::Value(format!("expected {expected} weights, not {found}")))?;
        require!(vector.iter().all(|weight| weight.is_finite()), "weights must be finite");
        Self::from_bytes(&format.file_of(vector.iter().map(|&weight| weight as f32)))
    }

    /// The static evaluation, for the mover.
    pub fn evaluate(&self, board: &EngineBoard) -> i32 {
        with_cpu!(|cpu| self.forward(cpu, board, &mut Activations::default()))
    }

    #[inline(always)]
    fn bucket(&self, board: &EngineBoard) -> &Bucket {
        &self.buckets[OutputBucket::of(board.rules(), board.turn()) as usize]
    }

    #[inline(always)]
    fn line(&self, row: u32) -> &QuantisedRow {
        &self.lines[row as usize % LINE_SLOTS]
    }

    /// One part of a point's rows, added to its bias.
    #[inline(always)]
    fn sum(&self, cpu: impl Cpu, bucket: &Bucket, [a, b, c, d]: [u32; 4], part: usize) -> Lanes {
        let first = self.line(a)[part].plus(cpu, self.line(b)[part]);
        let second = self.line(c)[part].plus(cpu, self.line(d)[part]);
        first.plus(cpu, second).plus(cpu, bucket.point_bias[part])
    }

    /// The mover's score, in `LOGIT`s.
    pub fn forward(&self, cpu: impl Cpu, board: &EngineBoard, into: &mut Activations) -> i32 {
        inside!(cpu, {
            let bucket = self.bucket(board);
            self.send_messages(cpu, bucket, board, into);
            self.convolve(cpu, bucket, into);
            let pooled = pool(cpu, bucket, &into.channels);
            into.hidden = heads::hidden_layer(&bucket.layers, &pooled);
            let value = heads::value_head(&bucket.layers, &pooled, &into.hidden);
            rounded(value * LOGIT as f32).clamp(-MAX_EVAL, MAX_EVAL)
        })
    }

    #[inline(always)]
    fn send_messages(
        &self,
        cpu: impl Cpu,
        bucket: &Bucket,
        board: &EngineBoard,
        into: &mut Activations,
    ) {
        const CEILING: Lanes = Lanes([(MAX_MESSAGE * MESSAGE_SCALE) as i16; LANES]);
        into.cells.clear();
        match self.format {
            Format::First => board.empty_points(&mut into.cells),
            Format::Second => board.neighbours(&mut into.cells),
        }
        into.rows.resize(into.cells.len(), [0; 4]);
        let row_of_line = &self.row_of_line[board.turn() as usize];
        for (place, (&cell, rows)) in into.cells.iter().zip(&mut into.rows).enumerate() {
            let (lines, row) =
                (board.lines(cell), |line: u32| u32::from(row_of_line[line as usize % NEAR_SLOTS]));
            *rows = [row(lines[0]), row(lines[1]), row(lines[2]), row(lines[3])];
            into.places[cell] = place as u16;
        }
        for (&cell, &rows) in into.cells.iter().zip(&into.rows) {
            let message = self.sum(cpu, bucket, rows, part::MESSAGE);
            into.messages[cell] = message.max(cpu, Lanes::ZERO).min(cpu, CEILING);
        }
    }

    #[inline(always)]
    fn convolve(&self, cpu: impl Cpu, bucket: &Bucket, into: &mut Activations) {
        if into.channels.len() != into.cells.len() {
            into.channels.resize(into.cells.len(), [Lanes::ZERO; 2]);
        }
        for ((&cell, &rows), channels) in into.cells.iter().zip(&into.rows).zip(&mut into.channels)
        {
            let around = &into.messages[cell - SPAN..][..=2 * SPAN];
            let (mut convolved, mut neighbours) =
                (self.sum(cpu, bucket, rows, part::CONVOLVED), Lanes::ZERO);
            for axis in 0..4 {
                let mut along = Lanes::ZERO;
                for distance in 1..=NEAR as usize {
                    let offset = distance * STEPS[axis] as usize;
                    let pair = around[SPAN - offset].wrapping_plus(cpu, around[SPAN + offset]);
                    along = along.plus(cpu, pair.times(cpu, bucket.kernel[distance - 1]));
                    if distance == 1 {
                        neighbours = neighbours.plus(cpu, pair);
                    }
                }
                convolved =
                    convolved.plus(cpu, along.times(cpu, self.line(rows[axis])[part::GATE]));
            }
            convolved = convolved.plus(cpu, neighbours.times(cpu, bucket.point_bias[part::GATE]));
            let plain = self.sum(cpu, bucket, rows, part::PLAIN);
            *channels = [convolved.max(cpu, Lanes::ZERO), plain.max(cpu, Lanes::ZERO)];
        }
        for &cell in &into.cells {
            into.messages[cell] = Lanes::ZERO;
        }
    }

    /// The policy of the board whose `activations` these are.
    #[inline(always)]
    pub fn policy<'a>(&self, board: &EngineBoard, activations: &'a Activations) -> Policy<'a> {
        /// Keeps a logit's sum within its integer.
        const MAX_WEIGHT: f32 = 8.0;
        let mut weights = heads::policy_head(&self.bucket(board).layers, &activations.hidden);
        for weight in &mut weights {
            *weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
        Policy { weights: quantised_channels(&weights, POLICY_SCALE), activations }
    }
}

/// The sum over the points, for the mover's channels and then for the opponent's.
#[inline(always)]
fn pool(cpu: impl Cpu, bucket: &Bucket, points: &[Channels]) -> Row {
    let mut pooled = [0.0; WIDTH];
    for part in [part::CONVOLVED, part::PLAIN] {
        let mut sums = ProductSums::ZERO;
        for channels in points {
            let factor =
                channels[part].times(cpu, bucket.quadratic[part]).plus(cpu, bucket.linear[part]);
            sums.add(cpu, channels[part], factor);
        }
        let sums = sums.by_lane();
        for side in 0..2 {
            for lane in 0..PART {
                pooled[side * CHANNELS + part * PART + lane] = sums[side * PART + lane] as f32
                    * (POOLING_SCALE / (CHANNEL_SCALE * CHANNEL_SCALE));
            }
        }
    }
    pooled
}

pub struct Policy<'a> {
    weights: Channels,
    activations: &'a Activations,
}

impl Policy<'_> {
    /// The logit of playing on an empty point. Only differences between points mean anything.
    #[inline(always)]
    pub fn logit(&self, cpu: impl Cpu, cell: Cell) -> i32 {
        let place = usize::from(self.activations.places[cell]);
        if self.activations.cells.get(place) != Some(&cell) {
            return 0;
        }
        kernels::dot(cpu, &self.activations.channels[place], &self.weights)
            / ((CHANNEL_SCALE * POLICY_SCALE) as i32 / LOGIT)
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
