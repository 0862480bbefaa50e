//! The network's weights: their layout, and their file.
//!
//! Everything is a row of `CHANNELS` numbers. First comes a row for each near line, as Black sees
//! it, and then the heads of each `OutputBucket`.

use super::line::{Line, NEAR_LINES};
use crate::game::Color;
use crate::games::gomoku::Variant;
use crate::support::error::Result;
use crate::support::header::Header;

pub const CHANNELS: usize = 32;
pub type Row = [f32; CHANNELS];

/// Where a head's parts start, in rows.
pub mod head {
    use super::CHANNELS;

    /// From the accumulator, the mover's half and then the opponent's, to the hidden units.
    pub const HIDDEN: usize = 0;
    pub const HIDDEN_BIAS: usize = HIDDEN + 2 * CHANNELS;
    /// The value head: from the accumulator's two halves, and then from the hidden units.
    pub const VALUE: usize = HIDDEN_BIAS + 1;
    /// The policy head: from the hidden units to a weight for each of a point's channels.
    pub const POLICY: usize = VALUE + 3;
    pub const POLICY_BIAS: usize = POLICY + CHANNELS;
    pub const ROWS: usize = POLICY_BIAS + 1;
}

pub type Head = [Row; head::ROWS];

/// Which heads evaluate a position, as with NNUE's output buckets. Renju is a different game for
/// each colour.
#[derive(Clone, Copy)]
pub enum OutputBucket {
    Free,
    Restricted,
    AgainstRestricted,
}

pub const OUTPUT_BUCKETS: usize = 3;
pub const ROWS: usize = NEAR_LINES + OUTPUT_BUCKETS * head::ROWS;

impl OutputBucket {
    #[inline(always)]
    pub fn of(rules: Variant, mover: Color) -> Self {
        match (rules.has_fouls(mover), rules.has_fouls(mover.other())) {
            (true, _) => Self::Restricted,
            (_, true) => Self::AgainstRestricted,
            _ => Self::Free,
        }
    }

    pub fn first_row(self) -> usize {
        NEAR_LINES + self as usize * head::ROWS
    }
}

const HEADER: Header =
    Header { magic: b"PLYGGOMO", version: 1, contents: "Gomoku network weights" };
/// A weight is stored as a 16-bit integer, at this scale.
const WEIGHT_SCALE: f32 = 2048.0;

/// For each row, the row that holds its weights: a line shares its mirror image's.
pub fn canonical_rows() -> impl Iterator<Item = usize> {
    let canonical = |row| Line::from_number(row).map_or(row, |line| line.symmetric_number());
    (0..NEAR_LINES).map(canonical).chain(NEAR_LINES..ROWS)
}

/// A magic word, a version, and the weights.
pub fn file_of(vector: impl Iterator<Item = f32>) -> Vec<u8> {
    let mut bytes = HEADER.to_bytes();
    bytes.extend(vector.flat_map(|weight| ((weight * WEIGHT_SCALE).round() as i16).to_le_bytes()));
    bytes
}

/// The weights in a file that has been checked.
pub fn to_vector(file: &[u8]) -> Vec<f64> {
    let pairs = file[Header::BYTES..].as_chunks().0;
    pairs
        .iter()
        .map(|&pair| f64::from(i16::from_le_bytes(pair)) / f64::from(WEIGHT_SCALE))
        .collect()
}

/// The file for the canonical rows.
pub fn to_bytes(rows: &[Row]) -> Vec<u8> {
    file_of(
        canonical_rows()
            .enumerate()
            .filter(|&(row, canonical)| row == canonical)
            .flat_map(|(row, _)| rows[row]),
    )
}

pub fn from_bytes(bytes: &[u8]) -> Result<Vec<Row>> {
    let canonical_rows: Vec<usize> = canonical_rows().collect();
    HEADER
        .body(bytes, 2 * CHANNELS * (0..ROWS).filter(|&row| canonical_rows[row] == row).count())?;
    let mut stored = to_vector(bytes).into_iter();
    let mut rows = vec![[0.0; CHANNELS]; ROWS];
    for (row, canonical) in canonical_rows.into_iter().enumerate() {
        rows[row] = rows[canonical];
        if row == canonical {
            rows[row]
                .iter_mut()
                .zip(&mut stored)
                .for_each(|(weight, stored)| *weight = stored as f32);
        }
    }
    Ok(rows)
}
