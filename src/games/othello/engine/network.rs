//! The neural evaluation, in the style of NNUE.
//!
//! Each corner adds an embedding for each of its inputs to an accumulator. The accumulators pass
//! through a squared clipped ReLU and are pooled, and a small head for the phase gives the margin.
//! Only the patterns' indices are updated incrementally: a move changes so many of them that to add
//! all the rows afresh is quicker than to take out the old ones.

use std::sync::{Arc, LazyLock};

use super::corners::{
    CORNER_INPUTS, EMBEDDING_OF_ROW, EMPTIES_ROWS, LANES, PADDED_ROWS, PLACE_VALUES, corner_row,
    count_rows, embedding_count,
};
use super::evaluation::{Evaluation, PHASES, phase};
use super::indices::Lanes;
use super::node::{DISC, Node};
use super::probcut::ErrorModel;
use super::tuning::Tuning;
use crate::games::othello::Position;
use crate::games::othello::kernels::layers::{
    HIDDEN, Head, OUTPUT_ONE, ROW_ONE, Row, WEIGHT_ONE, WIDTH, add, output,
};
use crate::games::othello::layout::Layout;
use crate::search::{Heuristic, check_weights};
use crate::support::error::Result;
use crate::support::header::Header;
use crate::support::memory::Pages;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::with_cpu;

/// A head's output counts in so many discs.
pub const OUTPUT_DISCS: i32 = 16;
/// Untrained accumulators lie here, where the activation has a gradient.
const INITIAL_ACCUMULATOR: i8 = 19;
/// LeCun's bound for uniform random weights: the square root of 3 over the number of inputs.
const INITIAL_WEIGHT: i16 = (3 * WEIGHT_ONE * WEIGHT_ONE / WIDTH as i32).isqrt() as i16;

const HEADER: Header =
    Header { magic: b"PLYGOTHE", version: 1, contents: "Othello network weights" };

/// Estimates the mover's final margin under perfect play, on 8×8.
pub struct NetworkEvaluator {
    rows: Pages<i8>,
    /// The heads as the file has them, and as the kernel takes them.
    head_weights: Vec<i16>,
    heads: Box<[Head; PHASES]>,
    errors: ErrorModel,
}

impl NetworkEvaluator {
    /// The weights that come with the library, unpacked on first use.
    pub fn trained() -> Arc<Self> {
        static TRAINED: LazyLock<Arc<NetworkEvaluator>> = LazyLock::new(|| {
            let evaluator = NetworkEvaluator::from_bytes(include_bytes!("network.bin"));
            Arc::new(evaluator.expect("the built-in weights are in the current format"))
        });
        TRAINED.clone()
    }

    /// Where training starts: the patterns say nothing, and the heads are random.
    pub fn untrained() -> Self {
        let mut embeddings = vec![0; embedding_count() * WIDTH];
        embeddings[EMPTIES_ROWS.start * WIDTH..EMPTIES_ROWS.end * WIDTH].fill(INITIAL_ACCUMULATOR);
        let mut rng = Rng::new(&[]);
        let mut random = |count| -> Vec<i16> {
            let draw = |_| rng.below(2 * INITIAL_WEIGHT as usize + 1) as i16 - INITIAL_WEIGHT;
            (0..count).map(draw).collect()
        };
        let output = [INITIAL_WEIGHT, -INITIAL_WEIGHT].repeat(HIDDEN / 2);
        let head = [random(WIDTH * HIDDEN), vec![0; HIDDEN], output, random(WIDTH)].concat();
        Self::from_parts(&embeddings, head.repeat(PHASES), ErrorModel::UNFITTED)
    }

    fn from_parts(embeddings: &[i8], head_weights: Vec<i16>, errors: ErrorModel) -> Self {
        let (mut rows, embeddings) =
            (Pages::<i8>::zeroed(PADDED_ROWS * WIDTH), embeddings.as_chunks::<WIDTH>().0);
        for (row, &embedding) in rows.as_chunks_mut().0.iter_mut().zip(EMBEDDING_OF_ROW.iter()) {
            *row = embeddings[embedding as usize];
        }
        let heads = std::array::from_fn(|phase| Head::new(&head_weights.as_chunks().0[phase]));
        Self { rows, head_weights, heads: Box::new(heads), errors }
    }

    fn embeddings(&self) -> Vec<i8> {
        let mut embeddings = vec![[0; WIDTH]; embedding_count()];
        for (row, &embedding) in self.rows.as_chunks().0.iter().zip(EMBEDDING_OF_ROW.iter()) {
            embeddings[embedding as usize] = *row;
        }
        embeddings.into_flattened()
    }

    /// The embeddings, and then each phase's head.
    pub fn weights(&self) -> Vec<f64> {
        let in_row = |weight: i8| f64::from(weight) / f64::from(ROW_ONE);
        let in_head = |&weight: &i16| f64::from(weight) / f64::from(WEIGHT_ONE);
        let embeddings = self.embeddings().into_iter().map(in_row);
        embeddings.chain(self.head_weights.iter().map(in_head)).collect()
    }

    /// A copy with other weights, rounded and held to what the file can store.
    pub fn with_weights(&self, weights: &[f64]) -> Result<Self> {
        Self::rounded(weights, self.errors)
    }

    pub fn rounded(weights: &[f64], errors: ErrorModel) -> Result<Self> {
        check_weights(weights, embedding_count() * WIDTH + PHASES * Head::WEIGHTS)?;
        let (embeddings, heads) = weights.split_at(embedding_count() * WIDTH);
        let in_row = |weight: &f64| (weight * f64::from(ROW_ONE)).round() as i8;
        let in_head = |weight: &f64| (weight * f64::from(WEIGHT_ONE)).round() as i16;
        let embeddings: Vec<_> = embeddings.iter().map(in_row).collect();
        Ok(Self::from_parts(&embeddings, heads.iter().map(in_head).collect(), errors))
    }

    /// The file form: a magic word, a version, the error model, the embeddings and the heads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = HEADER.to_bytes();
        bytes.extend(self.errors.to_bytes());
        bytes.extend(bytemuck::cast_slice(&self.embeddings()));
        bytes.extend(self.head_weights.iter().flat_map(|weight| weight.to_le_bytes()));
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (embeddings_len, heads_len) =
            (embedding_count() * WIDTH, PHASES * size_of::<[i16; Head::WEIGHTS]>());
        let body = HEADER.body(bytes, ErrorModel::BYTES + embeddings_len + heads_len)?;
        let (errors, weights) = body.split_at(ErrorModel::BYTES);
        let (embeddings, heads) = weights.split_at(embeddings_len);
        let heads = heads.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect();
        let errors = ErrorModel::from_bytes(errors)?;
        Ok(Self::from_parts(bytemuck::cast_slice(embeddings), heads, errors))
    }
}

/// `start` with the rows of a corner's own inputs added.
#[inline(always)]
fn accumulated<const CORNER: usize>(
    cpu: impl Cpu,
    rows: &[Row],
    start: Row,
    indices: &Lanes<LANES>,
    moves: [u64; 2],
) -> Row {
    let mut sum = add(cpu, start, rows[corner_row(CORNER, 0, indices, moves)]);
    // A saturating sum depends on its order. Taken in pairs, it is the same in a mirror.
    for pair in 0..CORNER_INPUTS / 2 {
        let first = rows[corner_row(CORNER, 2 * pair + 1, indices, moves)];
        let second = rows[corner_row(CORNER, 2 * pair + 2, indices, moves)];
        sum = add(cpu, sum, add(cpu, first, second));
    }
    sum
}

impl Evaluation for NetworkEvaluator {
    type Lanes = Lanes<LANES>;

    const TUNING: Tuning = Tuning::NETWORK;

    #[inline(always)]
    fn place_values<L: Layout>(square: usize) -> &'static Self::Lanes {
        const { assert!(L::SIZE == 8) };
        &PLACE_VALUES[square % 64]
    }

    #[inline(always)]
    fn estimate<L: Layout>(
        &self,
        cpu: impl Cpu,
        indices: &Self::Lanes,
        moves: [u64; 2],
        empties: u32,
    ) -> i32 {
        let rows = &self.rows.as_chunks().0[..PADDED_ROWS];
        let [own, other, empty] = count_rows(moves, empties);
        let counts = add(cpu, add(cpu, rows[own], rows[other]), rows[empty]);
        let accumulators = [
            accumulated::<0>(cpu, rows, counts, indices, moves),
            accumulated::<1>(cpu, rows, counts, indices, moves),
            accumulated::<2>(cpu, rows, counts, indices, moves),
            accumulated::<3>(cpu, rows, counts, indices, moves),
        ];
        output(cpu, accumulators, &self.heads[phase(empties)]) / (OUTPUT_ONE / OUTPUT_DISCS / DISC)
    }

    #[inline(always)]
    fn errors(&self) -> &ErrorModel {
        &self.errors
    }

    fn with_errors(self, errors: ErrorModel) -> Self {
        Self { errors, ..self }
    }
}

impl Heuristic<Position> for NetworkEvaluator {
    fn value(&self, position: &Position) -> f64 {
        f64::from(with_cpu!(|cpu| self.score(cpu, &Node::new(position)))) / f64::from(DISC)
    }
}
