//! The network's weights: their layout, and their file.
//!
//! Everything is a row of `CHANNELS` numbers. First comes a row for each near line, as Black sees
//! it, and then a head for each `Role`.

use super::line::{Line, NEAR_LINES};
use crate::game::Color;
use crate::games::gomoku::Rules;
use crate::support::error::Result;
use crate::support::header::Header;

pub const CHANNELS: usize = 32;
pub type Row = [f32; CHANNELS];

/// Where a head's parts start, in rows.
pub mod head {
    use super::CHANNELS;

    /// From the pooled channels of the mover and then the opponent, to the hidden units.
    pub const HIDDEN: usize = 0;
    pub const HIDDEN_BIAS: usize = HIDDEN + 2 * CHANNELS;
    /// To the value: from the pooled channels, and then from the hidden units.
    pub const VALUE: usize = HIDDEN_BIAS + 1;
    /// From the hidden units to what each channel of a point says for playing there.
    pub const TASTE: usize = VALUE + 3;
    pub const TASTE_BIAS: usize = TASTE + CHANNELS;
    pub const ROWS: usize = TASTE_BIAS + 1;
}

pub type Head = [Row; head::ROWS];

/// Renju is a different game for each colour.
#[derive(Clone, Copy)]
pub enum Role {
    Free,
    Restricted,
    AgainstRestricted,
}

pub const ROLES: usize = 3;
pub const ROWS: usize = NEAR_LINES + ROLES * head::ROWS;

impl Role {
    #[inline(always)]
    pub fn of(rules: Rules, mover: Color) -> Self {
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
/// A stored weight is a 16-bit number of these parts.
const PARTS: f32 = 2048.0;

/// For each row, the row that holds its weights: a line shares its mirror image's.
pub fn owners() -> impl Iterator<Item = usize> {
    let owner = |row| Line::from_number(row).map_or(row, |line| line.symmetric_number());
    (0..NEAR_LINES).map(owner).chain(NEAR_LINES..ROWS)
}

/// A magic word, a version, and the weights.
pub fn file_of(vector: impl Iterator<Item = f32>) -> Vec<u8> {
    let mut bytes = HEADER.to_bytes();
    bytes.extend(vector.flat_map(|weight| ((weight * PARTS).round() as i16).to_le_bytes()));
    bytes
}

/// The weights in a file that has been checked.
pub fn to_vector(file: &[u8]) -> Vec<f64> {
    let pairs = file[Header::BYTES..].as_chunks().0;
    pairs.iter().map(|&pair| f64::from(i16::from_le_bytes(pair)) / f64::from(PARTS)).collect()
}

/// The file for the rows that hold their own weights.
pub fn to_bytes(rows: &[Row]) -> Vec<u8> {
    file_of(
        owners().enumerate().filter(|&(row, owner)| row == owner).flat_map(|(row, _)| rows[row]),
    )
}

pub fn from_bytes(bytes: &[u8]) -> Result<Vec<Row>> {
    let owners: Vec<usize> = owners().collect();
    HEADER.body(bytes, 2 * CHANNELS * (0..ROWS).filter(|&row| owners[row] == row).count())?;
    let mut stored = to_vector(bytes).into_iter();
    let mut rows = vec![[0.0; CHANNELS]; ROWS];
    for (row, owner) in owners.into_iter().enumerate() {
        rows[row] = rows[owner];
        if row == owner {
            rows[row]
                .iter_mut()
                .zip(&mut stored)
                .for_each(|(weight, stored)| *weight = stored as f32);
        }
    }
    Ok(rows)
}
