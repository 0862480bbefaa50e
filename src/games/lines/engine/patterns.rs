//! The 36 rows, columns and diagonals that can hold a run, as each colour sees them. They are the
//! tuples of the ranking's n-tuple network.
//!
//! A line's code has a digit in base three for each cell: empty, another colour, or its own.

use std::sync::LazyLock;

use super::padded::{PADDED_CELLS, ROW};
use crate::games::lines::cells::{Cells, RUN, SIZE};
use crate::games::lines::position::COLORS;
use crate::support::bits::Bits;

pub const LINES: usize = 36;
const SHORTEST: usize = RUN as usize;

/// Lines that are images of each other share a table: there are five distances from the edge, and
/// five lengths of diagonal.
const LENGTHS: [usize; 10] = [9, 9, 9, 9, 9, 5, 6, 7, 8, 9];
const TABLE_STARTS: [usize; LENGTHS.len() + 1] = {
    let (mut starts, mut kind) = ([0; LENGTHS.len() + 1], 0);
    while kind < LENGTHS.len() {
        starts[kind + 1] = starts[kind] + 3usize.pow(LENGTHS[kind] as u32);
        kind += 1;
    }
    starts
};
pub const PATTERNS: usize = TABLE_STARTS[LENGTHS.len()];

const VIEW: usize = 1 << u16::BITS;
/// The length that a table of the patterns is padded to.
pub const PADDED_PATTERNS: usize = TABLE_STARTS[LENGTHS.len() - 1] + VIEW;

/// A line through a cell, and what a digit counts for there.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub line: u8,
    pub unit: u16,
}

struct Geometry {
    /// A diagonal too short for a run has a unit of 0.
    crossings: [[Crossing; 4]; PADDED_CELLS],
    table_starts: [u32; LINES],
}

static GEOMETRY: Geometry = {
    const fn min(a: usize, b: usize) -> usize {
        if a < b { a } else { b }
    }
    let mut crossings = [[Crossing { line: 0, unit: 0 }; 4]; PADDED_CELLS];
    let mut table_starts = [0; LINES];
    let (last, mut index) = (SIZE - 1, 0);
    while index < 4 * SIZE * SIZE {
        let (axis, row, column) = (index % 4, index / 4 / SIZE, index / 4 % SIZE);
        index += 1;
        let (across, along, kind) = if axis < 2 {
            let (across, along) = if axis == 0 { (row, column) } else { (column, row) };
            (across, along, min(across, last - across))
        } else {
            let column = if axis == 2 { last - column } else { column };
            let length = SIZE - row.abs_diff(column);
            if length < SHORTEST {
                continue;
            }
            (row + SIZE - SHORTEST - column, min(row, column), length)
        };
        let line = axis * SIZE + across;
        crossings[row * ROW + column][axis] =
            Crossing { line: line as u8, unit: 3u16.pow(along as u32) };
        table_starts[line] = TABLE_STARTS[kind] as u32;
    }
    Geometry { crossings, table_starts }
};

#[inline(always)]
pub fn crossings(padded: usize) -> &'static [Crossing; 4] {
    &GEOMETRY.crossings[padded]
}

/// Where a line's patterns start in a table of all [`PATTERNS`].
#[inline(always)]
pub fn table_start(line: usize) -> usize {
    GEOMETRY.table_starts[line] as usize
}

/// `code` with its `length` digits in the opposite order.
pub fn reversed(code: usize, base: usize, length: usize) -> usize {
    (0..length).fold((0, code), |(turned, rest), _| (turned * base + rest % base, rest / base)).0
}

/// For each pattern, the same one read from its other end. The two always have equal weights.
pub static MIRRORS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let table = |(length, start): (usize, usize)| {
        (0..3usize.pow(length as u32)).map(move |code| (start + reversed(code, 3, length)) as u32)
    };
    LENGTHS.into_iter().zip(TABLE_STARTS).flat_map(table).collect()
});

/// For each pattern, the most balls of its colour in any window that holds no others.
pub fn best_windows() -> impl Iterator<Item = u32> {
    let own_balls = |window: u32| {
        let digits = (0..RUN).map(move |place| window / 3u32.pow(place) % 3);
        if digits.clone().any(|digit| digit == 1) { 0 } else { digits.sum::<u32>() / 2 }
    };
    LENGTHS.into_iter().map(|length| length as u32).flat_map(move |length| {
        let windows = move |code| (0..=length - RUN).map(move |first| code / 3u32.pow(first));
        (0..3u32.pow(length)).map(move |code| windows(code).map(own_balls).fold(0, u32::max))
    })
}

/// One line's code for each colour. An eighth, unused, fills the vector.
pub type Code = [u16; COLORS + 1];

/// The digit that a ball of each colour is to every colour.
static DIGITS: [Code; COLORS] = {
    let (mut digits, mut color) = ([[1; COLORS + 1]; COLORS], 0);
    while color < COLORS {
        digits[color][color] = 2;
        color += 1;
    }
    digits
};

#[inline(always)]
pub fn with_ball(mut code: Code, color: usize, unit: u16) -> Code {
    for viewer in 0..code.len() {
        code[viewer] += DIGITS[color][viewer] * unit;
    }
    code
}

#[inline(always)]
pub fn without_ball(mut code: Code, color: usize, unit: u16) -> Code {
    for viewer in 0..code.len() {
        code[viewer] -= DIGITS[color][viewer] * unit;
    }
    code
}

#[inline(always)]
pub fn codes(balls: &[Cells; COLORS]) -> [Code; LINES] {
    let mut codes = [[0; COLORS + 1]; LINES];
    for (color, &balls) in balls.iter().enumerate() {
        for padded in Bits(balls) {
            for &Crossing { line, unit } in crossings(padded) {
                let code = &mut codes[usize::from(line)];
                *code = with_ball(*code, color, unit);
            }
        }
    }
    codes
}

/// The weights from a line's first pattern on. Any code is within them, which spares checks.
#[inline(always)]
pub fn line_table(table: &[f32], line: usize) -> &[f32; VIEW] {
    table[table_start(line)..].first_chunk().expect("tables are padded")
}

/// The weights of one line's patterns, added over the colours.
#[inline(always)]
pub fn line_weight(table: &[f32], line: usize, code: &Code) -> f32 {
    let table = line_table(table, line);
    let weight = |color: usize| table[usize::from(code[color])];
    ((weight(0) + weight(1)) + (weight(2) + weight(3))) + ((weight(4) + weight(5)) + weight(6))
}
