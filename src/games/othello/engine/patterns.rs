//! The groups of squares whose weights the pattern evaluation adds up.

use std::sync::LazyLock;

use super::indices::{Lanes, classes, image, turned_indices};
use crate::game::symmetry::Symmetry;
use crate::games::othello::layout::Layout;

/// One placement of each shape. The others follow by symmetry.
const SHAPES: [&[u8]; 11] = [
    &[0, 1, 8, 9, 2, 16, 10, 17, 18],    // the 3 by 3 corner
    &[9, 0, 1, 2, 3, 4, 5, 6, 7, 14],    // an edge with its X-squares
    &[0, 1, 2, 3, 4, 8, 9, 10, 11, 12],  // the 2 by 5 corner
    &[0, 1, 8, 9, 2, 16, 10, 17, 3, 24], // the corner triangle
    &[8, 9, 10, 11, 12, 13, 14, 15],     // the inner rows
    &[16, 17, 18, 19, 20, 21, 22, 23],
    &[24, 25, 26, 27, 28, 29, 30, 31],
    &[0, 9, 18, 27, 36, 45, 54, 63], // the diagonals
    &[1, 10, 19, 28, 37, 46, 55],
    &[2, 11, 20, 29, 38, 47],
    &[3, 12, 21, 30, 39],
];

/// How many distinct placements each shape has.
const PLACEMENTS: [usize; SHAPES.len()] = [4, 4, 8, 4, 4, 4, 4, 2, 4, 4, 4];
pub const PATTERNS: usize = 46;
/// The patterns, padded to fill whole vector registers.
pub const LANES: usize = 48;

const fn index_count(shape: usize) -> usize {
    3usize.pow(SHAPES[shape].len() as u32)
}

/// Where in a table the indices of each pattern start, and then where they end.
pub const STARTS: [usize; PATTERNS + 1] = {
    let mut starts = [0; PATTERNS + 1];
    let (mut shape, mut pattern, mut start) = (0, 0, 0);
    while shape < SHAPES.len() {
        let end = pattern + PLACEMENTS[shape];
        while pattern < end {
            starts[pattern] = start;
            pattern += 1;
        }
        start += index_count(shape);
        shape += 1;
    }
    starts[PATTERNS] = start;
    starts
};

/// The place value of each square in each pattern, or 0 where it has no part.
static PLACE_VALUES: [Lanes<LANES>; 64] = {
    let mut values = [Lanes([0; LANES]); 64];
    let mut covered = [0u64; PATTERNS];
    let (mut turn, mut pattern) = (0, 0);
    while turn < 8 * SHAPES.len() {
        let (squares, symmetry) = (SHAPES[turn / 8], turn % 8);
        let (mut mask, mut digit, mut earlier) = (0, 0, 0);
        while digit < squares.len() {
            mask |= 1 << image(squares[digit], symmetry);
            digit += 1;
        }
        while earlier < pattern && covered[earlier] != mask {
            earlier += 1;
        }
        if earlier == pattern {
            covered[pattern] = mask;
            while digit > 0 {
                digit -= 1;
                values[image(squares[digit], symmetry)].0[pattern] = 3u16.pow(digit as u32);
            }
            pattern += 1;
        }
        turn += 1;
    }
    assert!(pattern == PATTERNS);
    values
};

/// As `PLACE_VALUES`, for the centred boards of 4 and 6 squares a side. Each is stretched to 8×8 by
/// repeating its middle rows and columns, which leaves its corners and edges as they are.
static STRETCHED_PLACE_VALUES: [[Lanes<LANES>; 64]; 2] = [stretched(4), stretched(6)];

const fn stretched(size: usize) -> [Lanes<LANES>; 64] {
    const fn source(line: usize, border: usize) -> usize {
        let moved = if line < 4 { line + border } else { line - border };
        if moved / 4 == line / 4 { moved } else { 3 + line / 4 }
    }
    let (border, mut values, mut at) = ((8 - size) / 2, [Lanes([0; LANES]); 64], 0);
    while at < 64 * LANES {
        let (square, lane) = (at / LANES, at % LANES);
        let from = 8 * source(square / 8, border) + source(square % 8, border);
        values[from].0[lane] += PLACE_VALUES[square].0[lane];
        at += 1;
    }
    values
}

#[inline(always)]
pub fn place_values<L: Layout>(square: usize) -> &'static Lanes<LANES> {
    match L::SIZE {
        8 => &PLACE_VALUES[square % 64],
        size => &STRETCHED_PLACE_VALUES[size / 2 - 2][square % 64],
    }
}

/// For each index of each shape, a number that it shares with its mirror image and no other.
pub static CLASSES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    // At most one symmetry besides the identity changes a shape's indices, and the identity gives
    // the least of these lists.
    let mirrored =
        |squares| Symmetry::all().filter_map(|each| turned_indices(squares, 3, each)).max();
    classes(SHAPES.into_iter().filter_map(mirrored))
});
