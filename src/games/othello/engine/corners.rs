//! The network's inputs: the board as it is seen from each of its corners.
//!
//! All four corners look their patterns up in the same rows, and so do a shape and its transpose.
//! That makes the network exactly symmetric, and lets every position train each row up to eight ways.

use std::sync::LazyLock;

use super::indices::{Lanes, classes, image, turned_indices};
use crate::game::symmetry::Symmetry;

pub const CORNERS: usize = 4;
const CORNER_BLOCK: [u8; 9] = [0, 1, 2, 8, 9, 10, 16, 17, 18];

/// The shapes as a1 sees them.
const SHAPES: [&[u8]; 9] = [
    &CORNER_BLOCK,
    &[9, 10, 11, 17, 18, 19, 25, 26, 27], // the 3 by 3 block that reaches the centre
    &[0, 9, 18, 27, 36, 45, 54, 63],      // the long diagonal
    &[1, 10, 19, 28, 37, 46, 55],         // the diagonal beside it
    &[8, 9, 10, 11, 12, 13, 14, 15],      // the second row
    &[2, 3, 4, 10, 11, 12, 18, 19, 20],   // the 3 by 3 block in the middle of an edge
    &[2, 11, 20, 29, 38, 47, 9, 16],      // the two diagonals from c1
    &[0, 1, 2, 3, 8, 9, 10, 11],          // the 2 by 4 corner
    &[0, 1, 2, 3, 4, 5, 6, 7, 9],         // an edge with the X-square
];
/// So many of the first shapes are their own transposes. Each of the others is two patterns.
const SYMMETRIC_SHAPES: usize = 3;
const CORNER_PATTERNS: usize = 2 * SHAPES.len() - SYMMETRIC_SHAPES;
pub const LANES: usize = (CORNERS * CORNER_PATTERNS).next_multiple_of(16);

/// A corner's inputs are its patterns, and the legal squares of each side in its block.
pub const CORNER_INPUTS: usize = CORNER_PATTERNS + 2;
/// Every corner also takes each side's number of moves, and the number of empty squares.
pub const COUNT_INPUTS: usize = 3;

/// The rows are those of the counts, then of the legal squares, then of each shape.
const COUNT_ROWS: usize = 64;
const BLOCK_ROWS: usize = 1 << CORNER_BLOCK.len();
const BLOCKS_START: usize = COUNT_INPUTS * COUNT_ROWS;
pub const EMPTIES_ROWS: std::ops::Range<usize> = BLOCKS_START - COUNT_ROWS..BLOCKS_START;

const fn shape_of(pattern: usize) -> usize {
    if pattern < SYMMETRIC_SHAPES { pattern } else { (pattern + SYMMETRIC_SHAPES) / 2 }
}

/// Where the rows of each shape start, and then where they end.
const STARTS: [usize; SHAPES.len() + 1] = {
    let (mut starts, mut shape) = ([BLOCKS_START + 2 * BLOCK_ROWS; SHAPES.len() + 1], 0);
    while shape < SHAPES.len() {
        starts[shape + 1] = starts[shape] + 3usize.pow(SHAPES[shape].len() as u32);
        shape += 1;
    }
    starts
};
const PATTERN_STARTS: [usize; CORNER_PATTERNS] = {
    let (mut starts, mut pattern) = ([0; CORNER_PATTERNS], 0);
    while pattern < CORNER_PATTERNS {
        starts[pattern] = STARTS[shape_of(pattern)];
        pattern += 1;
    }
    starts
};
/// A table of this many rows holds any 16-bit index, so looking one up needs no check.
pub const PADDED_ROWS: usize = STARTS[SHAPES.len() - 1] + (1 << 16);

pub static PLACE_VALUES: [Lanes<LANES>; 64] = {
    let (mut values, mut lane) = ([Lanes([0; LANES]); 64], 0);
    while lane < CORNERS * CORNER_PATTERNS {
        let (corner, pattern) = (lane / CORNER_PATTERNS, lane % CORNER_PATTERNS);
        let is_transposed = pattern > 0 && shape_of(pattern - 1) == shape_of(pattern);
        let (squares, mut digit) = (SHAPES[shape_of(pattern)], 0);
        while digit < squares.len() {
            let turn = if is_transposed { Symmetry::TRANSPOSITION } else { Symmetry::IDENTITY };
            let seen = turn.apply(squares[digit] as usize, 8);
            values[image(seen as u8, corner)].0[lane] = 3u16.pow(digit as u32);
            digit += 1;
        }
        lane += 1;
    }
    values
};

/// For each corner, from its block's bits as `block_index` gathers them to those in a1's order.
static BLOCK_INDICES: [[u16; BLOCK_ROWS]; CORNERS] = {
    let (mut indices, mut at) = ([[0; BLOCK_ROWS]; CORNERS], 0);
    while at < CORNERS * BLOCK_ROWS * 9 {
        let (corner, bits, bit) = (at / 9 / BLOCK_ROWS, at / 9 % BLOCK_ROWS, at % 9);
        let row = if corner & 2 == 0 { 2 - bit / 3 } else { bit / 3 };
        let column = if corner & 1 == 0 { bit % 3 } else { 2 - bit % 3 };
        indices[corner][bits] |= (bits as u16 >> bit & 1) << (3 * row + column);
        at += 1;
    }
    indices
};

#[inline(always)]
fn block_index(squares: u64, corner: usize) -> usize {
    let block = squares >> (5 * (corner & 1) + 20 * (corner & 2)) & 0x07_07_07;
    // The product lays the block's rows side by side, last first.
    let bits = ((block * (1 << 22 | 1 << 11 | 1)) >> 16) as usize % BLOCK_ROWS;
    usize::from(BLOCK_INDICES[corner][bits]) % BLOCK_ROWS
}

/// The rows that all corners take.
#[inline(always)]
pub fn count_rows(moves: [u64; 2], empties: u32) -> [usize; COUNT_INPUTS] {
    let row = |kind: usize, count: u32| kind * COUNT_ROWS + count as usize % COUNT_ROWS;
    [row(0, moves[0].count_ones()), row(1, moves[1].count_ones()), row(2, empties)]
}

/// The row of one of a corner's own inputs. Inputs `2n - 1` and `2n` are together unchanged by a
/// transposition.
#[inline(always)]
pub fn corner_row(corner: usize, input: usize, indices: &Lanes<LANES>, moves: [u64; 2]) -> usize {
    match input.checked_sub(CORNER_PATTERNS) {
        None => PATTERN_STARTS[input] + usize::from(indices.0[corner * CORNER_PATTERNS + input]),
        Some(side) => BLOCKS_START + side * BLOCK_ROWS + block_index(moves[side], corner),
    }
}

/// For each row, which of the network's embeddings it holds. Transposes share one.
pub static EMBEDDING_OF_ROW: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let transposed = |squares: &[u8], base: usize| {
        let unchanged = || (0..base.pow(squares.len() as u32)).collect();
        turned_indices(squares, base, Symmetry::TRANSPOSITION).unwrap_or_else(unchanged)
    };
    let block = transposed(&CORNER_BLOCK, 2);
    let patterns = SHAPES.map(|squares| transposed(squares, 3));
    classes([(0..BLOCKS_START).collect(), block.clone(), block].into_iter().chain(patterns))
});

pub fn embedding_count() -> usize {
    EMBEDDING_OF_ROW[STARTS[SHAPES.len()] - 1] as usize + 1
}
