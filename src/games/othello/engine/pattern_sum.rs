//! The pattern evaluation: a sum of table entries, with a table for each phase of the game.

use std::sync::{Arc, LazyLock};

use super::evaluation::{Evaluation, PHASES, STAGE_EMPTIES, phase};
use super::indices::Lanes;
use super::node::{DISC, MAX_MARGIN, Node};
use super::patterns::{CLASSES, LANES, PATTERNS, STARTS, place_values};
use super::probcut::ErrorModel;
use super::tuning::Tuning;
use crate::games::othello::Position;
use crate::games::othello::layout::Layout;
use crate::search::{Heuristic, check_weights};
use crate::support::error::Result;
use crate::support::header::Header;
use crate::support::memory::Pages;
use crate::support::simd::Cpu;
use crate::with_cpu;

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

/// Calls `visit` with each table entry of a position in which the sides have these legal squares.
#[inline(always)]
pub fn for_each_entry(
    indices: &Lanes<LANES>,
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
    errors: ErrorModel,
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
        bytes.extend(self.errors.to_bytes());
        bytes.extend(self.packed_weights());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let body = HEADER.body(bytes, ErrorModel::BYTES + PHASES * weights_per_phase())?;
        let (errors, weights) = body.split_at(ErrorModel::BYTES);
        Ok(Self::from_parts(weights, ErrorModel::from_bytes(errors)?))
    }
}

impl Evaluation for PatternEvaluator {
    type Lanes = Lanes<LANES>;

    const TUNING: Tuning = Tuning::PATTERNS;

    #[inline(always)]
    fn place_values<L: Layout>(square: usize) -> &'static Self::Lanes {
        place_values::<L>(square)
    }

    #[inline(always)]
    fn estimate<L: Layout>(
        &self,
        _: impl Cpu,
        indices: &Self::Lanes,
        moves: [u64; 2],
        empties: u32,
    ) -> i32 {
        let table = &self.tables[phase(empties) * TABLE_LEN..][..TABLE_VIEW];
        let mut sum = 0;
        for_each_entry(
            indices,
            moves,
            empties,
            #[inline(always)]
            |entry| sum += i32::from(table[entry]),
        );
        if L::SIZE < 8 { sum * Node::<L>::MAX_MARGIN / MAX_MARGIN } else { sum }
    }

    #[inline(always)]
    fn errors(&self) -> &ErrorModel {
        &self.errors
    }

    fn with_errors(self, errors: ErrorModel) -> Self {
        Self { errors, ..self }
    }
}

impl Heuristic<Position> for PatternEvaluator {
    fn value(&self, position: &Position) -> f64 {
        f64::from(with_cpu!(|cpu| self.score(cpu, &Node::new(position)))) / f64::from(DISC)
    }
}
