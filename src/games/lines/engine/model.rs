//! All the engine's weights, and their file.

use std::sync::{Arc, LazyLock};

use super::evaluation::Evaluator;
use super::features::NodeKind;
use super::network::{HEAD_ROWS, Network, OUTPUTS};
use super::patterns::{PADDED_PATTERNS, best_windows};
use super::ranking::RANKING_WEIGHTS;
use super::row::WIDTH;
use super::shapes::SHAPES;
use super::{format1, risk};
use crate::games::lines::Position;
use crate::search::Heuristic;
use crate::support::error::{Error, Result};
use crate::support::header::Header;
use crate::support::random::{Rng, mix};
use crate::{require, with_cpu};

/// Weights within this cannot overflow any sum.
const MAX_WEIGHT: f32 = 1000.0;
/// An untrained ranking gives a line this much for the cube of the balls in its best window.
/// Without some such start, play never makes a run to learn from.
const INITIAL_SCORE: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    First = 1,
    Second = 2,
}

impl Format {
    const ALL: [Self; 2] = [Self::First, Self::Second];

    fn header(self) -> Header {
        Header { magic: b"PLYGLINE", version: self as u32, contents: "Color Lines network weights" }
    }

    /// The network's rows that a file holds, in order.
    fn rows(self) -> Vec<usize> {
        match self {
            Self::First => format1::rows().collect(),
            Self::Second => (0..SHAPES.rows + 2 * HEAD_ROWS).collect(),
        }
    }

    /// How many weights it holds of each.
    fn width(self) -> usize {
        if self == Self::First { format1::ROW_WIDTH } else { WIDTH }
    }

    fn weights(self) -> usize {
        self.rows().len() * self.width() + RANKING_WEIGHTS
    }
}

#[derive(Clone, PartialEq)]
pub struct Model {
    format: Format,
    pub(in crate::games::lines) network: Network,
    pub(in crate::games::lines) ranking: Vec<f32>,
}

fn checksum(bytes: &[u8]) -> u64 {
    bytes
        .as_chunks()
        .0
        .iter()
        .fold(0, |hash, &word| mix(hash ^ u64::from(u32::from_le_bytes(word))))
}

impl Model {
    /// The weights that come with the package.
    pub fn trained() -> Arc<Self> {
        static TRAINED: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let model = Model::from_bytes(include_bytes!("weights.bin"));
            Arc::new(model.expect("the shipped weights are sound"))
        });
        TRAINED.clone()
    }

    pub fn untrained(seed: u64) -> Self {
        let mut ranking: Vec<_> =
            best_windows().map(|balls| INITIAL_SCORE * balls.pow(3) as f32).collect();
        ranking.resize(PADDED_PATTERNS, 0.0);
        Self { format: Format::Second, network: Network::random(&mut Rng::new(&[seed])), ranking }
    }

    /// The same values in today's format. The units that format 1 lacks get random weights from
    /// their inputs, or training would never move them.
    pub fn widened(&self, seed: u64) -> Self {
        let mut model = Self { format: Format::Second, ..self.clone() };
        if self.format == Format::First {
            let random = Network::random(&mut Rng::new(&[seed]));
            for (index, row) in model.network.rows.iter_mut().enumerate() {
                if index.checked_sub(SHAPES.rows).is_none_or(|row| row % HEAD_ROWS < OUTPUTS) {
                    let new = format1::ROW_WIDTH..;
                    row.0[new.clone()].copy_from_slice(&random.rows[index].0[new]);
                }
            }
        }
        model
    }

    /// The network's, row by row, and then the ranking's.
    pub fn weights(&self) -> Vec<f32> {
        let mut weights = Vec::with_capacity(self.format.weights());
        for row in self.format.rows() {
            weights.extend(&self.network.rows[row].0[..self.format.width()]);
        }
        weights.extend(&self.ranking[..RANKING_WEIGHTS]);
        weights
    }

    /// Their number tells the format.
    pub fn with_weights(&self, weights: &[f32]) -> Result<Self> {
        let (expected, found) = (self.format.weights(), weights.len());
        let format = Format::ALL.into_iter().find(|format| format.weights() == found);
        let format =
            format.ok_or(Error::Value(format!("expected {expected} weights, not {found}")))?;
        Self::from_weights(format, weights)
    }

    fn from_weights(format: Format, weights: &[f32]) -> Result<Self> {
        for (index, weight) in weights.iter().enumerate() {
            require!(
                weight.abs() <= MAX_WEIGHT,
                "weight {index} must be from -{MAX_WEIGHT} to {MAX_WEIGHT}, not {weight}"
            );
        }
        let (of_network, of_ranking) = weights.split_at(weights.len() - RANKING_WEIGHTS);
        let (mut network, mut ranking) = (Network::zero(), of_ranking.to_vec());
        for (row, weights) in format.rows().into_iter().zip(of_network.chunks(format.width())) {
            network.rows[row].0[..weights.len()].copy_from_slice(weights);
        }
        ranking.resize(PADDED_PATTERNS, 0.0);
        Ok(Self { format, network, ranking })
    }

    /// The file form: a magic word, a version, a checksum, and each weight as a 32-bit float.
    pub fn to_bytes(&self) -> Vec<u8> {
        let words: Vec<_> = self.weights().into_iter().map(f32::to_le_bytes).collect();
        let (header, weights) = (self.format.header().to_bytes(), words.as_flattened());
        [&header[..], &checksum(weights).to_le_bytes(), weights].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: String| Err(Error::Parse(cause));
        let format = Format::ALL[Format::Second.header().version_of(bytes)? as usize - 1];
        let length = size_of::<u64>() + size_of::<f32>() * format.weights();
        let (stored, weights) = format.header().body(bytes, length)?.split_at(size_of::<u64>());
        if stored != checksum(weights).to_le_bytes() {
            return refuse("the network weights are damaged: their checksum is wrong".into());
        }
        let weights: Vec<_> =
            weights.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
        Self::from_weights(format, &weights).or_else(|cause| refuse(cause.to_string()))
    }
}

/// The room ahead of a player who is about to move.
impl Heuristic<Position> for Model {
    fn value(&self, position: &Position) -> f64 {
        risk::room(
            with_cpu!(|cpu| Evaluator::new(cpu, self).risk(position, NodeKind::Decision)).into(),
        )
    }
}
