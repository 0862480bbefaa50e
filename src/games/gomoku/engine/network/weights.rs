//! The network's weights: their layout, and their file.
//!
//! Everything is a row of `WIDTH` numbers. First comes a row for each near line, as the side whose
//! perspective it is sees it, and then the rows of each `OutputBucket`.

use std::sync::LazyLock;

use super::format1;
use crate::game::Color;
use crate::games::gomoku::Variant;
use crate::games::gomoku::engine::line::{Line, NEAR_LINES, NEAR_SLOTS};
use crate::support::error::Result;
use crate::support::header::Header;

/// A line's row has four parts of this many weights.
pub const PART: usize = 16;
pub const WIDTH: usize = 4 * PART;
/// What a point hands to the heads, from each perspective: its first two parts.
pub const CHANNELS: usize = 2 * PART;
pub type Part = [f32; PART];
pub type Row = [f32; WIDTH];

/// The parts of a line's row.
pub mod part {
    /// Channels that also take the convolution's output, and channels that do not.
    pub const CONVOLVED: usize = 0;
    pub const PLAIN: usize = 1;
    /// The convolution's input.
    pub const MESSAGE: usize = 2;
    /// A factor on the messages that come along this line.
    pub const GATE: usize = 3;
}

/// Where an output bucket's layers start, in rows.
pub mod layer {
    use super::WIDTH;

    /// For each perspective, the biases of a point's first three parts. The fourth part weighs the
    /// messages of its eight neighbours.
    pub const POINT_BIAS: usize = 0;
    /// For each perspective, the weights of the messages from one to four points along a line.
    pub const KERNEL: usize = POINT_BIAS + 2;
    /// A channel x is pooled as a x² + b x. These rows hold a and b.
    pub const QUADRATIC: usize = KERNEL + 2;
    pub const LINEAR: usize = QUADRATIC + 1;
    /// From the pooled channels, the mover's and then the opponent's, to the hidden units.
    pub const HIDDEN: usize = LINEAR + 1;
    pub const HIDDEN_BIAS: usize = HIDDEN + WIDTH;
    /// The value head: straight from the pooled channels, and from the hidden units.
    pub const SKIP: usize = HIDDEN_BIAS + 1;
    pub const VALUE: usize = SKIP + 1;
    /// The policy head: from the hidden units to a weight for each of a point's channels.
    pub const POLICY: usize = VALUE + 1;
    pub const POLICY_BIAS: usize = POLICY + WIDTH;
    pub const ROWS: usize = POLICY_BIAS + 1;
}

pub type Layers = [Row; layer::ROWS];

#[inline(always)]
pub fn parts(row: &Row) -> &[Part] {
    row.as_chunks().0
}

#[inline(always)]
pub fn parts_mut(row: &mut Row) -> &mut [Part] {
    row.as_chunks_mut().0
}

/// Which later layers evaluate a position, as with NNUE's output buckets. Renju is a different
/// game for each colour.
#[derive(Clone, Copy)]
pub enum OutputBucket {
    Free,
    Restricted,
    AgainstRestricted,
}

pub const OUTPUT_BUCKETS: usize = 3;
/// A line shares its row with its mirror image.
pub const LINE_ROWS: usize = (NEAR_LINES + NEAR_LINES.isqrt()) / 2;
pub const ROWS: usize = LINE_ROWS + OUTPUT_BUCKETS * layer::ROWS;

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
        LINE_ROWS + self as usize * layer::ROWS
    }
}

/// The line of each row, as Black sees it.
pub fn lines() -> impl Iterator<Item = Line> {
    let all = (0..NEAR_LINES).filter_map(Line::from_number);
    all.filter(|line| line.number() == line.symmetric_number())
}

/// By colour and a near line's number, the row for that colour's perspective.
pub static ROW_OF_LINE: LazyLock<[[u16; NEAR_SLOTS]; 2]> = LazyLock::new(|| {
    let mut rows = [[0; NEAR_SLOTS]; 2];
    for (row, line) in lines().enumerate() {
        for (rows, seen) in rows.iter_mut().zip([line, line.with_colors_swapped()]) {
            rows[seen.number()] = row as u16;
            rows[seen.mirrored().number()] = row as u16;
        }
    }
    rows
});

/// A weight is stored as a 16-bit integer, at this scale.
const WEIGHT_SCALE: f32 = 2048.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    First = 1,
    Second = 2,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::First, Self::Second];

    fn header(self) -> Header {
        Header { magic: b"PLYGGOMO", version: self as u32, contents: "Gomoku network weights" }
    }

    pub fn weights(self) -> usize {
        if self == Self::First { format1::WEIGHTS } else { ROWS * WIDTH }
    }

    /// A magic word, a version, and the weights.
    pub fn file_of(self, vector: impl Iterator<Item = f32>) -> Vec<u8> {
        let mut bytes = self.header().to_bytes();
        bytes.extend(
            vector.flat_map(|weight| ((weight * WEIGHT_SCALE).round() as i16).to_le_bytes()),
        );
        bytes
    }
}

/// The weights in a file that has been checked.
pub fn to_vector(file: &[u8]) -> impl Iterator<Item = f32> {
    let pairs = file[Header::BYTES..].as_chunks().0;
    pairs.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / WEIGHT_SCALE)
}

pub fn from_bytes(file: &[u8]) -> Result<(Format, Vec<Row>)> {
    let is_first = Format::Second.header().version_of(file)? == 1;
    let format = if is_first { Format::First } else { Format::Second };
    format.header().body(file, size_of::<i16>() * format.weights())?;
    let vector: Vec<f32> = to_vector(file).collect();
    Ok((format, if is_first { format1::widened(&vector) } else { vector.as_chunks().0.to_vec() }))
}
