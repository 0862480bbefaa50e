//! The network's sparse input features. Each is the index of a row of weights.
//!
//! No feature names a colour or a side of the board, so all their permutations are worth the same.

use std::sync::LazyLock;

use super::padded::{PADDED_CELLS, ROW, square};
use super::patterns::reversed;
use crate::game::symmetry::Symmetry;
use crate::games::lines::Position;
use crate::games::lines::cells::{
    ALL, CELLS, Cells, RUN, SIZE, STEPS, adjacent, by_count, regions,
};
use crate::games::lines::position::{COLORS, PREVIEW};
use crate::support::bits::Bits;

/// Whether the player moves next in a position, or balls land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Decision,
    Chance,
}

const WINDOW: usize = RUN as usize;

// What a cell of a window is to one colour. A cell is *supplied* if a ball of that colour from
// outside the window can reach it, once any ball in the way there has left.
const OWN: u8 = 0;
const CUT_OFF_GAP: u8 = 1;
const NARROW_GAP: u8 = 2;
const WIDE_GAP: u8 = 3;
const FIXED_BLOCKER: u8 = 4;
const LOOSE_BLOCKER: u8 = 5;
const CELL_STATES: usize = 6;
const WINDOW_CODES: usize = CELL_STATES.pow(RUN);
/// Along the edge, straight elsewhere, or diagonal.
const WINDOW_PLACES: usize = 3;
/// Too few balls can reach the window to fill it, just enough, or more.
const SUPPLIES: usize = 3;

/// Squares of three by three cells start at every other row and column.
const SQUARE_STARTS: usize = SIZE / 2;
const SQUARES: usize = SQUARE_STARTS * SQUARE_STARTS;
const SQUARE_CODES: usize = 1 << 9;

/// A colour's count features are pairs of counts, each held under this.
const COUNT_LIMIT: usize = 12;
const COLOR_COUNTS: usize = 6;
const BOARD_COUNTS: usize = 5;
const FIRST_BOARD_COUNT: usize = COLOR_COUNTS * COUNT_LIMIT * COUNT_LIMIT;
const FIRST_REGION: usize = FIRST_BOARD_COUNT + BOARD_COUNTS * (CELLS + 1);
pub const FIRST_SHAPE: usize = FIRST_REGION + CELLS + 1;

/// A window has two balls each of at most two colours, and at most every other cell is a region.
const MAX_LISTED: usize = 2 * 140 + SQUARES + CELLS.div_ceil(2) + BOARD_COUNTS;

const EDGE: Cells = {
    let mut edge = 0;
    let mut along = 0;
    while along < SIZE {
        edge |= (1 | 1 << (PADDED_CELLS - ROW)) << along | (1 | 1 << (SIZE - 1)) << (along * ROW);
        along += 1;
    }
    edge
};

/// The row of each window and square. Symmetric ones share their weights.
pub struct Shapes {
    windows: Vec<u16>,
    squares: Vec<u16>,
    /// How many rows all features take.
    pub rows: usize,
}

pub static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let mut rows = FIRST_SHAPE;
    let mut number = |count: usize, canonical: &dyn Fn(usize) -> usize| {
        let mut numbers = Vec::with_capacity(count);
        for shape in 0..count {
            let image = canonical(shape);
            numbers.push(if image < shape { numbers[image] } else { rows as u16 });
            rows += usize::from(image == shape);
        }
        numbers
    };
    let windows = number(WINDOW_PLACES * SUPPLIES * WINDOW_CODES, &canonical_window);
    let squares = number(SQUARES * SQUARE_CODES, &canonical_square);
    Shapes { windows, squares, rows }
});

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

/// Who can get where.
struct Reachability {
    /// The balls that can reach a gap, or could reach a ball's cell if it left.
    visitors: [Cells; PADDED_CELLS],
    /// A cell's state for a colour that does not hold it, without and with a supply.
    states: [[u8; 2]; PADDED_CELLS],
    movable: Cells,
    largest_region: Cells,
}

/// The cells that one colour's promising windows cover.
#[derive(Clone, Copy, Default)]
struct Coverage {
    /// The cells of unblocked windows with two of its balls or more, and of any with three.
    started: Cells,
    /// Those that are so along two axes.
    crossed: Cells,
    /// The cells of windows with three of its balls or more.
    advanced: Cells,
}

pub struct Features {
    pub node_kind: NodeKind,
    pub color_counts: [[u16; COLOR_COUNTS]; COLORS],
    /// The features of the whole board, then each colour's windows.
    listed: [u16; MAX_LISTED],
    ends: [usize; COLORS + 1],
}

#[inline(always)]
fn count(cells: Cells) -> usize {
    cells.count_ones() as usize
}

impl Features {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            node_kind: NodeKind::Decision,
            color_counts: [[0; COLOR_COUNTS]; COLORS],
            listed: [0; MAX_LISTED],
            ends: [0; COLORS + 1],
        }
    }

    #[inline(always)]
    pub fn of_board(&self) -> &[u16] {
        &self.listed[..self.ends[0]]
    }

    #[inline(always)]
    pub fn windows(&self, color: usize) -> &[u16] {
        &self.listed[self.ends[color]..self.ends[color + 1]]
    }

    #[inline(always)]
    pub fn extract(&mut self, position: &Position, node_kind: NodeKind) {
        let (shapes, (balls, empty)) = (&*SHAPES, position.masks());
        self.node_kind = node_kind;
        let mut list = List { rows: &mut self.listed, length: 0 };
        let reachability = list.add_regions(empty);
        list.add_squares(shapes, empty);
        let open = adjacent(reachability.largest_region) & !empty;
        let values: [usize; BOARD_COUNTS] = [
            count(empty),
            count(reachability.largest_region),
            count(reachability.movable),
            count(open),
            node_kind as usize,
        ];
        for (feature, &value) in values.iter().enumerate() {
            list.add((FIRST_BOARD_COUNT + feature * (CELLS + 1) + value) as u16);
        }
        self.ends[0] = list.length;

        let mut coverage = [Coverage::default(); COLORS];
        let occupancy = [
            Occupancy::along(STEPS[0], empty),
            Occupancy::along(STEPS[1], empty),
            Occupancy::along(STEPS[2], empty),
            Occupancy::along(STEPS[3], empty),
        ];
        for (color, coverage) in coverage.iter_mut().enumerate() {
            let own = balls[color];
            list.add_windows::<0>(shapes, &reachability, &occupancy[0], own, coverage);
            list.add_windows::<1>(shapes, &reachability, &occupancy[1], own, coverage);
            list.add_windows::<2>(shapes, &reachability, &occupancy[2], own, coverage);
            list.add_windows::<3>(shapes, &reachability, &occupancy[3], own, coverage);
            self.ends[color + 1] = list.length;
        }
        self.extract_color_counts(position, &coverage, reachability.movable, open);
    }

    /// `open` are the balls beside the largest region.
    #[inline(always)]
    fn extract_color_counts(
        &mut self,
        position: &Position,
        coverage: &[Coverage; COLORS],
        movable: Cells,
        open: Cells,
    ) {
        let (balls, empty) = position.masks();
        let (mut started, mut contested, mut blockers) = (0, 0, 0);
        for color in 0..COLORS {
            let (coverage, own) = (&coverage[color], balls[color]);
            contested |= started & coverage.started;
            started |= coverage.started;
            blockers |= coverage.advanced & !own;
        }
        let mut coming = [0; COLORS];
        for ball in 0..PREVIEW {
            coming[usize::from(position.preview()[ball]) - 1] += 1;
        }
        for color in 0..COLORS {
            let (coverage, own) = (&coverage[color], balls[color]);
            let (spare, gaps) = (own & !coverage.advanced, coverage.advanced & empty);
            let values: [_; COLOR_COUNTS] = [
                (coming[color], self.node_kind as usize),
                (count(own), count(spare)),
                (count(spare & movable), count(spare & open)),
                (count(own & blockers & movable), count(own & blockers & open)),
                (count(coverage.crossed & own), count(coverage.crossed & empty)),
                (count(gaps & contested), count(gaps & coverage.crossed)),
            ];
            for (feature, &(first, second)) in values.iter().enumerate() {
                let row = (feature * COUNT_LIMIT + first.min(COUNT_LIMIT - 1)) * COUNT_LIMIT
                    + second.min(COUNT_LIMIT - 1);
                self.color_counts[color][feature] = row as u16;
            }
        }
    }
}

/// The first cells of the windows along one axis: all of them, and those with few balls.
struct Occupancy {
    all: Cells,
    two: Cells,
    up_to_three: Cells,
}

impl Occupancy {
    #[inline(always)]
    fn along(step: u32, empty: Cells) -> Self {
        let (all, balls) = (by_count(ALL, step)[WINDOW], by_count(ALL ^ empty, step));
        Self { all, two: all & balls[2], up_to_three: all & (balls[2] | balls[3]) }
    }
}

struct List<'a> {
    rows: &'a mut [u16; MAX_LISTED],
    length: usize,
}

impl List<'_> {
    #[inline(always)]
    fn add(&mut self, row: u16) {
        self.rows[self.length] = row;
        self.length += 1;
    }

    #[inline(always)]
    fn add_regions(&mut self, empty: Cells) -> Reachability {
        let mut reachability = Reachability {
            visitors: [0; PADDED_CELLS],
            states: [[FIXED_BLOCKER, LOOSE_BLOCKER]; PADDED_CELLS],
            movable: adjacent(empty) & !empty,
            largest_region: 0,
        };
        let (left, right, up, down) = (empty << 1, empty >> 1, empty << ROW, empty >> ROW);
        let two_ways_in = (left & right) | (up & down) | ((left | right) & (up | down));
        let mut largest = 0;
        for region in regions(empty) {
            let (size, border) = (count(region), adjacent(region) & !empty);
            self.add((FIRST_REGION + size) as u16);
            // Equal regions count as one, or the choice would depend on the board's orientation.
            if size >= largest {
                reachability.largest_region =
                    region | if size > largest { 0 } else { reachability.largest_region };
                largest = size;
            }
            for gap in Bits(region) {
                let wide = two_ways_in >> gap & 1 != 0;
                reachability.visitors[gap] = border;
                reachability.states[gap] = [CUT_OFF_GAP, if wide { WIDE_GAP } else { NARROW_GAP }];
            }
            for ball in Bits(border) {
                reachability.visitors[ball] |= border;
            }
        }
        reachability
    }

    #[inline(always)]
    fn add_squares(&mut self, shapes: &Shapes, empty: Cells) {
        for row in 0..SQUARE_STARTS {
            let strip = (empty >> (2 * row * ROW)) as u32;
            for column in 0..SQUARE_STARTS {
                let start = (row * SQUARE_STARTS + column) * SQUARE_CODES;
                self.add(shapes.squares[start + square(strip >> (2 * column))]);
            }
        }
    }

    /// Lists the windows with three of `own` or more, or with two and at most one other ball.
    #[inline(always)]
    fn add_windows<const AXIS: usize>(
        &mut self,
        shapes: &Shapes,
        reachability: &Reachability,
        occupancy: &Occupancy,
        own: Cells,
        coverage: &mut Coverage,
    ) {
        let step = STEPS[AXIS] as usize;
        let spread = |first: Cells| {
            let two = first | first << step;
            two | two << (2 * step) | first << (4 * step)
        };
        let counts = by_count(own, STEPS[AXIS]);
        let advanced = occupancy.all & (counts[3] | counts[4] | counts[5]);
        let started = spread(advanced | (counts[2] & occupancy.two));
        coverage.crossed |= coverage.started & started;
        coverage.started |= started;
        coverage.advanced |= spread(advanced);
        for first in Bits(advanced | (counts[2] & occupancy.up_to_three)) {
            let (window, held) = (spread(1) << first, (own >> first) as u64);
            let (outside, mut suppliers, mut code) = (own & !window, 0, 0);
            for along in 0..WINDOW {
                let padded = first + along * step;
                let visitors = reachability.visitors[padded] & outside;
                let other = (held >> (along * step) & 1).wrapping_sub(1);
                suppliers |= visitors & other as i64 as Cells;
                let state = reachability.states[padded][usize::from(visitors != 0)] & other as u8;
                code = code * CELL_STATES + usize::from(state);
            }
            let supply = count(suppliers | (own & window)).clamp(WINDOW - 1, WINDOW + 1);
            let place = if AXIS < 2 { usize::from(window & !EDGE != 0) } else { 2 };
            let kind = place * SUPPLIES + supply - (WINDOW - 1);
            self.add(shapes.windows[kind * WINDOW_CODES + code]);
        }
    }
}
