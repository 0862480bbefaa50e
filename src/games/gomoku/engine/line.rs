//! The geometry of the engine's board, and the base-3 number of the pattern along one line.

use crate::game::Color;
use crate::games::gomoku::stones::{MAX_SIZE, Point, REACH};

/// A point's padded index: the arrays have a margin all round, so no loop needs to test for the
/// edge.
pub type Cell = usize;

pub const STRIDE: usize = 32;
const MARGIN_ROWS: usize = 6;
pub const ORIGIN: Cell = MARGIN_ROWS * STRIDE;
pub const CELLS: usize = (MAX_SIZE + 2 * MARGIN_ROWS) * STRIDE;
/// A cell of the margin, which stands for no move.
pub const NO_CELL: Cell = 0;

/// From a cell to its neighbour, along each axis.
pub const STEPS: [isize; 4] = [1, STRIDE as isize, STRIDE as isize + 1, STRIDE as isize - 1];

/// A five lies within this many points of any of its stones.
pub const NEAR: isize = 4;
/// One point further, a stone can spoil a five, under every rule but freestyle.
pub const FAR: isize = REACH as isize;
/// How far in the arrays a stone's influence goes.
pub const SPAN: usize = FAR as usize * (STRIDE + 1);

/// The ways to fill the near points on one side, where the edge may leave fewer than four.
const HALVES: usize = 121;
/// The first of those ways, by the number of points.
const FIRST_HALF: [usize; 5] = [0, 1, 4, 13, 40];
pub const NEAR_LINES: usize = HALVES * HALVES;
/// A line's low bits tell its near points, and the bits above tell its two far ones.
pub const NEAR_SLOTS: usize = NEAR_LINES.next_power_of_two();
pub const LINE_SLOTS: usize = 16 * NEAR_SLOTS;

#[inline(always)]
pub fn cell_at(Point { row, column }: Point) -> Cell {
    ORIGIN + row * STRIDE + column
}

#[inline(always)]
pub fn point_of(cell: Cell) -> Point {
    Point { row: (cell - ORIGIN) / STRIDE, column: cell % STRIDE }
}

/// The axis that leads from one cell to another, and the signed steps, if they are `FAR` or fewer.
#[inline(always)]
pub fn alignment(from: Cell, to: Cell) -> Option<(usize, isize)> {
    static BY_DIFFERENCE: [(u8, i8); 2 * SPAN + 1] = {
        let mut table = [(0, 0); 2 * SPAN + 1];
        let mut index = 0;
        while index < 4 * (2 * FAR + 1) {
            let (axis, offset) = ((index % 4) as usize, index / 4 - FAR);
            table[(SPAN as isize + offset * STEPS[axis]) as usize] = (axis as u8, offset as i8);
            index += 1;
        }
        table
    };
    let &(axis, offset) = BY_DIFFERENCE.get((SPAN + to).wrapping_sub(from))?;
    (offset != 0).then_some((usize::from(axis) % 4, offset.into()))
}

/// What a stone adds to the line of a point from which it lies `offset` steps: a digit in base 3.
#[inline(always)]
pub fn digit(color: Color, offset: isize) -> u32 {
    const H: usize = HALVES;
    const PLACES: [usize; 11] =
        [3 * NEAR_SLOTS, 27 * H, 9 * H, 3 * H, H, 0, 1, 3, 9, 27, NEAR_SLOTS];
    PLACES[(offset + FAR) as usize] as u32 * (color as u32 + 1)
}

/// The number of a line without stones, by the points that the board has on each side.
#[inline(always)]
pub fn empty_line(behind: usize, ahead: usize) -> u32 {
    let first = |room: usize| FIRST_HALF[room.min(NEAR as usize)];
    (first(behind) * HALVES + first(ahead)) as u32
}

/// A line spelled out, for making tables.
#[derive(Clone, Copy)]
pub struct Line {
    /// The near points that the board has, behind the centre and ahead of it.
    room: [isize; 2],
    stones: [Option<Color>; 11],
}

impl Line {
    const NO_ROOM: Self = Self { room: [0; 2], stones: [None; 11] };

    /// `None` for a number that stands for no line.
    pub fn from_number(number: usize) -> Option<Self> {
        let (far, near) = (number / NEAR_SLOTS, number % NEAR_SLOTS);
        if far >= 9 || near >= NEAR_LINES {
            return None;
        }
        let mut line = Self::NO_ROOM;
        let stone = |digits: usize| [None, Some(Color::Black), Some(Color::White)][digits % 3];
        for (side, sign, half, far) in [(0, -1, near / HALVES, far / 3), (1, 1, near % HALVES, far)]
        {
            let room = FIRST_HALF.iter().rposition(|&first| first <= half)?;
            let mut digits = half - FIRST_HALF[room];
            line.room[side] = room as isize;
            for distance in 1..=line.room[side] {
                line.stones[(FAR + sign * distance) as usize] = stone(digits);
                digits /= 3;
            }
            line.stones[(FAR + sign * FAR) as usize] = stone(far);
        }
        Some(line)
    }

    pub fn number(&self) -> usize {
        let [behind, ahead] = self.room.map(|room| room as usize);
        let digits = (-FAR..=FAR).filter_map(|offset| Some(digit(self.stone(offset)?, offset)));
        (empty_line(behind, ahead) + digits.sum::<u32>()) as usize
    }

    pub fn stone(&self, offset: isize) -> Option<Color> {
        self.stones[(offset + FAR) as usize]
    }

    /// A far point counts as open wherever the near ones are all on the board.
    pub fn is_open(&self, offset: isize) -> bool {
        let room = self.room[usize::from(offset > 0)];
        offset != 0 && self.stone(offset).is_none() && (offset.abs() <= room || room == NEAR)
    }

    pub fn has_stones(&self) -> bool {
        self.stones.iter().any(Option::is_some)
    }

    pub fn mirrored(mut self) -> Self {
        self.room.reverse();
        self.stones.reverse();
        self
    }

    pub fn with_colors_swapped(self) -> Self {
        Self { stones: self.stones.map(|stone| stone.map(Color::other)), ..self }
    }

    /// The near points as `color` can use them: an opposing stone is as good as the edge.
    pub fn open_to(&self, color: Color) -> Self {
        let mut line = Self::NO_ROOM;
        for (side, sign) in [(0, -1), (1, 1)] {
            for offset in (1..=self.room[side]).map(|distance| sign * distance) {
                if self.stone(offset) == Some(color.other()) {
                    break;
                }
                line.room[side] += 1;
                line.stones[(offset + FAR) as usize] = self.stone(offset);
            }
        }
        line
    }

    /// The same number for a line and its mirror image.
    pub fn symmetric_number(&self) -> usize {
        self.number().min(self.mirrored().number())
    }
}
