//! All the engine's weights, and their file.

use std::sync::{Arc, LazyLock};

use super::evaluation::Evaluator;
use super::features::NodeKind;
use super::network::Network;
use super::patterns::{PADDED_PATTERNS, best_windows};
use super::ranking::RANKING_WEIGHTS;
use super::risk;
use crate::games::lines::Position;
use crate::search::Heuristic;
use crate::support::error::{Error, Result};
use crate::support::header::Header;
use crate::support::random::{Rng, mix};
use crate::{require, with_cpu};

const HEADER: Header =
    Header { magic: b"PLYGLINE", version: 1, contents: "Color Lines network weights" };
/// Weights within this cannot overflow any sum.
const MAX_WEIGHT: f32 = 1000.0;
/// An untrained ranking gives a line this much for the cube of the balls in its best window.
/// Without some such start, play never makes a run to learn from.
const INITIAL_SCORE: f32 = 0.05;

#[derive(Clone, PartialEq)]
pub struct Model {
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
        Self { network: Network::random(&mut Rng::new(&[seed])), ranking }
    }

    fn zero() -> Self {
        Self { network: Network::zero(), ranking: vec![0.0; PADDED_PATTERNS] }
    }

    /// The network's, row by row, and then the ranking's.
    pub fn weights(&self) -> impl Iterator<Item = f32> {
        let network = self.network.rows.iter().flat_map(|row| row.0);
        network.chain(self.ranking[..RANKING_WEIGHTS].iter().copied())
    }

    pub fn from_weights(weights: impl ExactSizeIterator<Item = f32>) -> Result<Self> {
        let mut model = Self::zero();
        let (expected, found) = (model.weights().count(), weights.len());
        require!(found == expected, "expected {expected} weights, not {found}");
        let slots = model.network.rows.iter_mut().flat_map(|row| &mut row.0);
        for (index, (slot, weight)) in slots.chain(&mut model.ranking).zip(weights).enumerate() {
            require!(
                weight.abs() <= MAX_WEIGHT,
                "weight {index} must be from -{MAX_WEIGHT} to {MAX_WEIGHT}, not {weight}"
            );
            *slot = weight;
        }
        Ok(model)
    }

    /// The file form: a magic word, a version, a checksum, and each weight as a 32-bit float.
    pub fn to_bytes(&self) -> Vec<u8> {
        let weights: Vec<u8> = self.weights().flat_map(f32::to_le_bytes).collect();
        [&HEADER.to_bytes()[..], &checksum(&weights).to_le_bytes(), &weights].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: String| Err(Error::Parse(cause));
        let length = size_of::<u64>() + size_of::<f32>() * Self::zero().weights().count();
        let (stored, weights) = HEADER.body(bytes, length)?.split_at(size_of::<u64>());
        if stored != checksum(weights).to_le_bytes() {
            return refuse("the network weights are damaged: their checksum is wrong".into());
        }
        Self::from_weights(weights.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)))
            .or_else(|cause| refuse(cause.to_string()))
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
