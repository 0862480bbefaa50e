//! Which row of weights each of the network's features has. Symmetric shapes share theirs.

use std::sync::LazyLock;

use super::padded::{PADDED_CELLS, ROW, padded_index};
use super::patterns::reversed;
use crate::game::symmetry::Symmetry;
use crate::games::lines::cells::{CELLS, RUN, SIZE, STEPS};

pub const WINDOW: usize = RUN as usize;

// What a cell of a window is to one colour. A cell is *supplied* if a ball of that colour from
// outside the window can reach it, once any ball in the way there has left.
const OWN: u8 = 0;
pub const CUT_OFF_GAP: u8 = 1;
pub const NARROW_GAP: u8 = 2;
pub const WIDE_GAP: u8 = 3;
pub const FIXED_BLOCKER: u8 = 4;
pub const LOOSE_BLOCKER: u8 = 5;
pub const CELL_STATES: usize = 6;
pub const WINDOW_CODES: usize = CELL_STATES.pow(RUN);
/// Along the edge, straight elsewhere, or diagonal.
const WINDOW_PLACES: usize = 3;
/// Too few balls can reach the window to fill it, just enough, or more.
pub const SUPPLIES: usize = 3;

/// A window with the cell at each end has two bits for each of its seven cells: whether it is the
/// colour's own, and whether it holds a ball. The first without the second is off the board.
pub const FLANKED: usize = WINDOW + 2;
const FLANKED_CODES: usize = 1 << (2 * FLANKED);

/// How near a window is to a run, from 1 to 7. A cell that is in no window has 0.
pub const PROGRESS_LEVELS: usize = 8;

/// Squares of three by three cells start at every other row and column.
pub const SQUARE_STARTS: usize = SIZE / 2;
pub const SQUARES: usize = SQUARE_STARTS * SQUARE_STARTS;
pub const SQUARE_CODES: usize = 1 << 9;

/// A colour's count features are pairs of counts, each held under this.
pub const COUNT_LIMIT: usize = 12;
pub const COLOR_COUNTS: usize = 6;
pub const BOARD_COUNTS: usize = 5;
pub const FIRST_BOARD_COUNT: usize = COLOR_COUNTS * COUNT_LIMIT * COUNT_LIMIT;
pub const FIRST_REGION: usize = FIRST_BOARD_COUNT + BOARD_COUNTS * (CELLS + 1);
pub const FIRST_SHAPE: usize = FIRST_REGION + CELLS + 1;

/// A cell has a row for its best window, its best of another colour, whether the best is crossed,
/// and its access: no gap beside it, a small region, or the largest.
pub const CELL_CODES: usize = 3 * 2 * PROGRESS_LEVELS * PROGRESS_LEVELS;

pub struct Shapes {
    pub windows: Vec<u16>,
    pub squares: Vec<u16>,
    /// Format 1 has the rows before this one.
    pub first_flanked: usize,
    pub flanked: Vec<u16>,
    /// By axis and a window's first cell, the first of its rows: one for each level of progress.
    pub locations: [[u16; PADDED_CELLS]; 4],
    pub first_ball: usize,
    pub first_gap: usize,
    /// How many rows all features take.
    pub rows: usize,
}

pub static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let mut rows = FIRST_SHAPE;
    let windows = number(&mut rows, WINDOW_PLACES * SUPPLIES * WINDOW_CODES, 1, canonical_window);
    let squares = number(&mut rows, SQUARES * SQUARE_CODES, 1, canonical_square);
    let first_flanked = rows;
    let flanked = number(&mut rows, FLANKED_CODES, 1, canonical_flanked);
    let by_ends = number(&mut rows, CELLS * CELLS, PROGRESS_LEVELS, canonical_ends);
    let mut locations = [[0; PADDED_CELLS]; 4];
    for (locations, step) in locations.iter_mut().zip(STEPS) {
        for first in 0..CELLS {
            let last = padded_index(first) + (WINDOW - 1) * step as usize;
            let last = (last - last / ROW).min(CELLS - 1);
            locations[padded_index(first)] = by_ends[first * CELLS + last];
        }
    }
    let (first_ball, first_gap, rows) = (rows, rows + CELL_CODES, rows + 2 * CELL_CODES);
    Shapes { windows, squares, first_flanked, flanked, locations, first_ball, first_gap, rows }
});

/// Gives each of `count` shapes the rows of its `canonical` image, or else the next free rows.
fn number(next: &mut usize, count: usize, rows: usize, canonical: fn(usize) -> usize) -> Vec<u16> {
    let mut numbers = Vec::with_capacity(count);
    for shape in 0..count {
        let image = canonical(shape);
        numbers.push(if image < shape { numbers[image] } else { *next as u16 });
        *next += if image == shape { rows } else { 0 };
    }
    numbers
}

/// Windows with under two balls of the colour are never listed, so they need no row of their own.
fn canonical_window(shape: usize) -> usize {
    let code = shape % WINDOW_CODES;
    let is_own = |place: &u32| code / CELL_STATES.pow(*place) % CELL_STATES == usize::from(OWN);
    if (0..RUN).filter(is_own).count() < 2 {
        return 0;
    }
    shape - code + code.min(reversed(code, CELL_STATES, WINDOW))
}

fn canonical_square(shape: usize) -> usize {
    let image = |symmetry: Symmetry| {
        let code: usize = (0..9).map(|cell| (shape >> cell & 1) << symmetry.apply(cell, 3)).sum();
        symmetry.apply(shape / SQUARE_CODES, SQUARE_STARTS) * SQUARE_CODES + code
    };
    Symmetry::all().map(image).fold(shape, usize::min)
}

fn canonical_flanked(shape: usize) -> usize {
    const INSIDE: usize = ((1 << WINDOW) - 1) << 1;
    let (own, balls) = (shape >> FLANKED, shape % (1 << FLANKED));
    if own & INSIDE & !balls != 0 || (own & INSIDE).count_ones() < 2 {
        return 0;
    }
    shape.min(reversed(own, 2, FLANKED) << FLANKED | reversed(balls, 2, FLANKED))
}

/// A window's location is the pair of its end cells.
fn canonical_ends(shape: usize) -> usize {
    let (first, last) = (shape / CELLS, shape % CELLS);
    let apart = [(first / SIZE).abs_diff(last / SIZE), (first % SIZE).abs_diff(last % SIZE)];
    if first == last || apart.iter().any(|&distance| distance != 0 && distance != WINDOW - 1) {
        return 0;
    }
    let image = |symmetry: Symmetry| {
        let (first, last) = (symmetry.apply(first, SIZE), symmetry.apply(last, SIZE));
        first.min(last) * CELLS + first.max(last)
    };
    Symmetry::all().map(image).fold(shape, usize::min)
}
