//! The network's sparse input features. Each is the index of a row of weights.
//!
//! No feature names a colour or a side of the board, so all their permutations are worth the same.

use super::padded::{PADDED_CELLS, ROW, square};
use super::shapes::{
    BOARD_COUNTS, CELL_STATES, COLOR_COUNTS, COUNT_LIMIT, CUT_OFF_GAP, FIRST_BOARD_COUNT,
    FIRST_REGION, FIXED_BLOCKER, FLANKED, LOOSE_BLOCKER, NARROW_GAP, PROGRESS_LEVELS, SHAPES,
    SQUARE_CODES, SQUARE_STARTS, SQUARES, SUPPLIES, Shapes, WIDE_GAP, WINDOW, WINDOW_CODES,
};
use crate::games::lines::Position;
use crate::games::lines::cells::{ALL, CELLS, Cells, SIZE, STEPS, adjacent, by_count, regions};
use crate::games::lines::position::{COLORS, PREVIEW};
use crate::support::bits::Bits;

/// Whether the player moves next in a position, or balls land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Decision,
    Chance,
}

/// Each of the 140 windows has three features for at most two colours.
const MAX_WINDOW_FEATURES: usize = 140 * 3 * 2;
/// At most every other cell is a region.
const MAX_BOARD_FEATURES: usize = SQUARES + CELLS.div_ceil(2) + BOARD_COUNTS;
const MAX_LISTED: usize = MAX_BOARD_FEATURES + MAX_WINDOW_FEATURES + CELLS;
/// The lists are those of the board, each colour's windows, each colour's balls, and the gaps.
const LISTS: usize = 2 * COLORS + 2;

/// A window's level of progress, by its own balls and its blockers. It follows the moves that a run
/// would take.
const PROGRESS: [[u8; 4]; WINDOW + 1] =
    [[0; 4], [0; 4], [3, 1, 0, 0], [6, 4, 2, 0], [7, 5, 0, 0], [7, 0, 0, 0]];

/// The windows through a cell: a byte for each level of progress, with a bit for each colour.
type Marks = u64;
const FIRST_COLOR_MARKS: Marks = Marks::MAX / 0xff;

const EDGE: Cells = {
    let mut edge = 0;
    let mut along = 0;
    while along < SIZE {
        edge |= (1 | 1 << (PADDED_CELLS - ROW)) << along | (1 | 1 << (SIZE - 1)) << (along * ROW);
        along += 1;
    }
    edge
};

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
    color_counts: [[u16; COLOR_COUNTS]; COLORS],
    listed: [u16; MAX_LISTED],
    ends: [usize; LISTS],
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
            ends: [0; LISTS],
        }
    }

    #[inline(always)]
    fn list_after(&self, list: usize) -> &[u16] {
        &self.listed[self.ends[list]..self.ends[list + 1]]
    }

    #[inline(always)]
    pub fn of_board(&self) -> [&[u16]; 2] {
        [&self.listed[..self.ends[0]], self.list_after(2 * COLORS)]
    }

    #[inline(always)]
    pub fn of_color(&self, color: usize) -> [&[u16]; 3] {
        [&self.color_counts[color], self.list_after(color), self.list_after(COLORS + color)]
    }

    #[inline(always)]
    pub fn extract(&mut self, position: &Position, node_kind: NodeKind) {
        let (shapes, (balls, empty)) = (&*SHAPES, position.masks());
        self.node_kind = node_kind;
        let mut list = List { rows: &mut self.listed, length: 0, marks: [0; _], empty };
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
            let own = (color, balls[color]);
            list.add_windows::<0>(shapes, &reachability, &occupancy[0], own, coverage);
            list.add_windows::<1>(shapes, &reachability, &occupancy[1], own, coverage);
            list.add_windows::<2>(shapes, &reachability, &occupancy[2], own, coverage);
            list.add_windows::<3>(shapes, &reachability, &occupancy[3], own, coverage);
            self.ends[color + 1] = list.length;
        }
        let (mut crossed, mut gaps) = (0, 0);
        for color in 0..COLORS {
            let of_color = &coverage[color];
            list.add_balls(
                shapes,
                color,
                balls[color],
                [of_color.crossed, reachability.movable, open],
            );
            self.ends[COLORS + color + 1] = list.length;
            (crossed, gaps) = (crossed | of_color.crossed, gaps | (of_color.started & empty));
        }
        list.add_gaps(shapes, gaps, [crossed, adjacent(empty), reachability.largest_region]);
        self.ends[LISTS - 1] = list.length;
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
    marks: [Marks; PADDED_CELLS],
    empty: Cells,
}

#[inline(always)]
fn halves([a, b, c]: [Cells; 3]) -> [[u64; 2]; 3] {
    let split = |cells: Cells| [cells as u64, (cells >> 64) as u64];
    [split(a), split(b), split(c)]
}

/// The highest level of progress among some marks.
#[inline(always)]
fn best_level(marks: Marks) -> usize {
    (marks | 1).ilog2() as usize / 8
}

/// A cell's row among the [`CELL_CODES`](super::shapes::CELL_CODES), as one colour sees it. The masks
/// are of the cells that are crossed, beside a gap, and beside the largest region.
#[inline(always)]
fn cell_code(marks: Marks, color: usize, cell: usize, masks: &[[u64; 2]; 3]) -> usize {
    let own = FIRST_COLOR_MARKS << color;
    let bit = |mask: usize| (masks[mask][cell / 64 % 2] >> (cell % 64) & 1) as usize;
    let kind = (bit(1) + (bit(1) & bit(2))) * 2 + bit(0);
    (kind * PROGRESS_LEVELS + best_level(marks & own)) * PROGRESS_LEVELS + best_level(marks & !own)
}

/// A bit for each cell of a window and its flanks, from a mask whose bit 0 is the first flank.
#[inline(always)]
fn flanked_bits<const AXIS: usize>(cells: Cells) -> usize {
    let step = STEPS[AXIS] as usize;
    if AXIS == 0 {
        return cells as usize % (1 << FLANKED);
    }
    // A multiplication gathers the first six bits, each shifted to lie beside the one before.
    let (mut mask, mut gather) = (0u64, 0u64);
    for along in 0..FLANKED - 1 {
        mask |= 1 << (along * step);
        gather |= 1 << ((FLANKED - 2 - along) * (step - 1));
    }
    let near = (cells as u64 & mask).wrapping_mul(gather) >> ((FLANKED - 2) * (step - 1));
    let last = (cells >> ((FLANKED - 1) * step)) as usize & 1;
    (near as usize % (1 << (FLANKED - 1))) | (last << (FLANKED - 1))
}

impl List<'_> {
    #[inline(always)]
    fn add_balls(&mut self, shapes: &Shapes, color: usize, balls: Cells, masks: [Cells; 3]) {
        let masks = halves(masks);
        for ball in Bits(balls) {
            self.add((shapes.first_ball + cell_code(self.marks[ball], color, ball, &masks)) as u16);
        }
    }

    /// Each gap is seen by the colour that is nearest to a run through it.
    #[inline(always)]
    fn add_gaps(&mut self, shapes: &Shapes, gaps: Cells, masks: [Cells; 3]) {
        let masks = halves(masks);
        for gap in Bits(gaps) {
            let marks = self.marks[gap];
            let color = (marks | 1).ilog2() as usize % 8;
            self.add((shapes.first_gap + cell_code(marks, color, gap, &masks)) as u16);
        }
    }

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
        (color, own): (usize, Cells),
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
        // Shifted so that a window's first flank has the bit of its first cell.
        let (own_or_off, balls) = (!((ALL ^ own) << step), (ALL ^ self.empty) << step);
        for first in Bits(advanced | (counts[2] & occupancy.up_to_three)) {
            let (window, held) = (spread(1) << first, (own >> first) as u64);
            let (outside, mut suppliers, mut code) = (own & !window, 0, 0);
            let flanked_own = flanked_bits::<AXIS>(own_or_off >> first);
            let flanked_balls = flanked_bits::<AXIS>(balls >> first);
            let inside = |bits: usize| (bits >> 1 & ((1 << WINDOW) - 1)).count_ones() as usize;
            let progress = PROGRESS[inside(flanked_own)][inside(flanked_balls & !flanked_own) % 4];
            self.add(shapes.flanked[flanked_own << FLANKED | flanked_balls]);
            self.add(shapes.locations[AXIS][first] + u16::from(progress));
            for along in 0..WINDOW {
                let padded = first + along * step;
                self.marks[padded] |= 1 << (8 * usize::from(progress) + color);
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
