//! The pattern evaluation: a sum of table entries, with a table for each phase of the game.

use std::sync::{Arc, LazyLock};

use super::node::{DISC, MAX_MARGIN, Node};
use super::patterns::{CLASSES, Lanes, PATTERNS, STARTS};
use super::probcut::{ERROR_TERMS, ErrorModel};
use crate::games::othello::layout::Layout;
use crate::games::othello::{Position, kernels};
use crate::search::{Heuristic, check_weights};
use crate::support::error::{Error, Result};
use crate::support::header::Header;
use crate::support::memory::Pages;
use crate::support::simd::Cpu;
use crate::with_cpu;

/// A stage is this many empty squares long. Each has a phase for even counts and one for odd.
const STAGE_EMPTIES: u32 = 6;
pub const STAGES: usize = 10;
pub const PHASES: usize = 2 * STAGES;

/// After the patterns come entries for the mover's count of moves, the opponent's, and the count
/// of empty squares within the stage.
const COUNTS: usize = 32;
const COUNT_STARTS: [usize; 3] =
    [STARTS[PATTERNS], STARTS[PATTERNS] + COUNTS, STARTS[PATTERNS] + 2 * COUNTS];
const TABLE_LEN: usize = STARTS[PATTERNS] + 3 * COUNTS;
/// How many entries a position adds up.
pub const TERMS: usize = PATTERNS + COUNT_STARTS.len();
/// A table seen with this length holds any 16-bit index, so looking one up needs no check.
const TABLE_VIEW: usize = STARTS[PATTERNS] + (1 << 16);

const HEADER: Header =
    Header { magic: b"PLYGPATT", version: 1, contents: "Othello pattern weights" };

/// For each table entry, which of a phase's weights it holds.
pub static WEIGHT_OF_ENTRY: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let classes = CLASSES.iter().max().map_or(0, |last| last + 1);
    CLASSES.iter().copied().chain(classes..).take(TABLE_LEN).collect()
});

pub fn weights_per_phase() -> usize {
    WEIGHT_OF_ENTRY[TABLE_LEN - 1] as usize + 1
}

#[inline(always)]
pub fn phase(empties: u32) -> usize {
    2 * (STAGES - 1).min((empties / STAGE_EMPTIES) as usize) + empties as usize % 2
}

/// Calls `visit` with each table entry of a position in which the sides have these legal squares.
#[inline(always)]
pub fn for_each_entry(
    indices: &Lanes,
    moves: [u64; 2],
    empties: u32,
    mut visit: impl FnMut(usize),
) {
    // The compiler will not unroll so long a loop, and unrolled, each start is a constant.
    macro_rules! unrolled {
        ($($first:literal)*) => {$(
            for pattern in $first..PATTERNS.min($first + 8) {
                visit(STARTS[pattern] + usize::from(indices.0[pattern]));
            }
        )*};
    }
    unrolled!(0 8 16 24 32 40);
    let counts = [moves[0].count_ones(), moves[1].count_ones(), empties % STAGE_EMPTIES];
    for kind in 0..counts.len() {
        visit(COUNT_STARTS[kind] + (counts[kind] as usize).min(COUNTS - 1));
    }
}

/// Estimates the mover's final margin under perfect play.
pub struct PatternEvaluator {
    /// One table after another, in parts of a disc.
    tables: Pages<i8>,
    /// How far searches with these weights differ from deeper ones.
    pub(in crate::games::othello) errors: ErrorModel,
}

impl PatternEvaluator {
    /// The weights that come with the library, unpacked on first use.
    pub fn trained() -> Arc<Self> {
        static TRAINED: LazyLock<Arc<PatternEvaluator>> = LazyLock::new(|| {
            let evaluator = PatternEvaluator::from_bytes(include_bytes!("weights.bin"));
            Arc::new(evaluator.expect("the built-in weights are in the current format"))
        });
        TRAINED.clone()
    }

    /// All weights zero: where training starts.
    pub fn untrained() -> Self {
        Self::from_parts(&vec![0; PHASES * weights_per_phase()], ErrorModel::UNFITTED)
    }

    fn from_parts(weights: &[u8], errors: ErrorModel) -> Self {
        let mut tables = Pages::<i8>::zeroed((PHASES - 1) * TABLE_LEN + TABLE_VIEW);
        let phases = weights.chunks(weights_per_phase());
        for (table, weights) in tables.chunks_mut(TABLE_LEN).zip(phases) {
            for (entry, &weight) in table.iter_mut().zip(WEIGHT_OF_ENTRY.iter()) {
                *entry = weights[weight as usize] as i8;
            }
        }
        Self { tables, errors }
    }

    fn packed_weights(&self) -> Vec<u8> {
        let mut packed = vec![0; PHASES * weights_per_phase()];
        let phases = packed.chunks_mut(weights_per_phase());
        for (table, weights) in self.tables.chunks(TABLE_LEN).zip(phases) {
            for (&entry, &weight) in table.iter().zip(WEIGHT_OF_ENTRY.iter()) {
                weights[weight as usize] = entry as u8;
            }
        }
        packed
    }

    /// The weights in discs, one phase after another.
    pub fn weights(&self) -> Vec<f64> {
        let in_discs = |weight: u8| f64::from(weight as i8) / f64::from(DISC);
        self.packed_weights().into_iter().map(in_discs).collect()
    }

    /// A copy with other weights, each rounded to an eighth of a disc and held within 16 discs.
    pub fn with_weights(&self, weights: &[f64]) -> Result<Self> {
        check_weights(weights, PHASES * weights_per_phase())?;
        let rounded = |weight: &f64| (weight * f64::from(DISC)).round() as i8 as u8;
        Ok(Self::from_parts(&weights.iter().map(rounded).collect::<Vec<_>>(), self.errors))
    }

    /// The file form: a magic word, a version, the error model, and a byte for each weight.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = HEADER.to_bytes();
        bytes.extend(self.errors.0.as_flattened().iter().flat_map(|term| term.to_le_bytes()));
        bytes.extend(self.packed_weights());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let model_len = size_of::<[[f32; ERROR_TERMS]; 2]>();
        let body = HEADER.body(bytes, model_len + PHASES * weights_per_phase())?;
        let (model, weights) = body.split_at(model_len);
        let mut errors = ErrorModel::UNFITTED;
        for (term, bytes) in errors.0.as_flattened_mut().iter_mut().zip(model.as_chunks().0) {
            *term = f32::from_le_bytes(*bytes);
        }
        if !errors.0.as_flattened().iter().all(|term| term.is_finite()) {
            return Err(Error::Parse(
                "the error model of these pattern weights is not finite".into(),
            ));
        }
        Ok(Self::from_parts(weights, errors))
    }

    /// The mover's score in parts of a disc; exact if the game is over.
    #[inline(always)]
    pub(in crate::games::othello) fn score<L: Layout>(&self, cpu: impl Cpu, node: &Node<L>) -> i32 {
        let replies = kernels::moves::<L>(cpu, node.other, node.own);
        if node.moves == 0 {
            return self.score_without_move(node, replies);
        }
        self.sum::<L>(&node.indices.mover, [node.moves, replies], node.empties())
    }

    #[cold]
    fn score_without_move<L: Layout>(&self, node: &Node<L>, replies: u64) -> i32 {
        match replies {
            0 => node.margin() * DISC,
            _ => -self.sum::<L>(&node.indices.passed().mover, [replies, 0], node.empties()),
        }
    }

    #[inline(always)]
    fn sum<L: Layout>(&self, indices: &Lanes, moves: [u64; 2], empties: u32) -> i32 {
        let table = &self.tables[phase(empties) * TABLE_LEN..][..TABLE_VIEW];
        let mut sum = 0;
        for_each_entry(
            indices,
            moves,
            empties,
            #[inline(always)]
            |entry| sum += i32::from(table[entry]),
        );
        if L::SIZE < 8 {
            sum = sum * Node::<L>::MAX_MARGIN / MAX_MARGIN;
        }
        // Estimates stay short of a wipe-out, so that a real one is preferred.
        let max = (Node::<L>::MAX_MARGIN - 1) * DISC;
        sum.clamp(-max, max)
    }
}

impl Heuristic<Position> for PatternEvaluator {
    fn value(&self, position: &Position) -> f64 {
        f64::from(with_cpu!(|cpu| self.score(cpu, &Node::new(position)))) / f64::from(DISC)
    }
}
