//! The stones, kept as a bit mask for every row, column and diagonal.

use crate::game::Color;
use crate::support::bits::Bits;

pub const MAX_SIZE: usize = 26;
const MAX_LINES: usize = 2 * MAX_SIZE - 1;

/// How many points a [`Window`] sees on each side of its centre.
pub const REACH: u32 = 5;
pub const CENTRE: u32 = 1 << REACH;
pub const WINDOW: u32 = (1 << (2 * REACH + 1)) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Row,
    Column,
    /// Towards the lower right.
    Falling,
    /// Towards the upper right.
    Rising,
}

pub const AXES: [Axis; 4] = [Axis::Row, Axis::Column, Axis::Falling, Axis::Rising];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub row: usize,
    pub column: usize,
}

impl Point {
    /// The point that `bit` stands for in this point's window along `axis`.
    #[inline(always)]
    pub fn at_bit(self, axis: Axis, bit: usize) -> Self {
        self.along(axis, bit as isize - REACH as isize)
    }

    /// The point so many steps away, which may be off the board.
    #[inline(always)]
    pub fn along(self, axis: Axis, steps: isize) -> Self {
        let (down, right) = [(0, 1), (1, 0), (1, 1), (-1, 1)][axis as usize];
        Self {
            row: self.row.wrapping_add_signed(steps * down),
            column: self.column.wrapping_add_signed(steps * right),
        }
    }
}

/// A line, or its eleven points around a centre, from one colour's side. Bits in no mask are off the board.
#[derive(Clone, Copy)]
pub struct Window {
    pub own: u32,
    pub other: u32,
    pub empty: u32,
}

impl Window {
    /// The eleven points of a whole line that are centred on `bit`.
    #[inline(always)]
    pub fn around(self, bit: usize) -> Self {
        let near = |mask: u32| (u64::from(mask) << REACH >> bit) as u32 & WINDOW;
        Self { own: near(self.own), other: near(self.other), empty: near(self.empty) }
    }
}

/// The unbroken stones through a window's centre, which counts as one of them.
#[derive(Clone, Copy)]
pub struct Run {
    pub length: u32,
    pub span: u32,
    /// The bits just beyond its two ends, where the window shows them.
    pub ends: u32,
}

impl Run {
    #[inline(always)]
    pub fn through(stones: u32) -> Self {
        let above = (stones >> (REACH + 1)).trailing_ones();
        let below = (stones << (u32::BITS - REACH)).leading_ones();
        let span = (CENTRE << (above + 1)) - (CENTRE >> below);
        Self { length: below + 1 + above, span, ends: (span << 1 | span >> 1) & WINDOW & !span }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stones {
    size: usize,
    /// By colour, axis and line. A bit is a column, except in the columns, where it is a row.
    lines: [[[u32; MAX_LINES]; 4]; 2],
}

impl Stones {
    pub fn new(size: usize) -> Self {
        Self { size, lines: [[[0; MAX_LINES]; 4]; 2] }
    }

    #[inline(always)]
    pub fn point(&self, cell: usize) -> Point {
        let row = (cell as u32 / self.size as u32) as usize;
        Point { row, column: cell - row * self.size }
    }

    #[inline(always)]
    pub fn cell(&self, point: Point) -> usize {
        point.row * self.size + point.column
    }

    /// A bit for each column of the board.
    #[inline(always)]
    pub fn full_row(&self) -> u32 {
        (1 << self.size) - 1
    }

    #[inline(always)]
    pub fn row(&self, color: Color, row: usize) -> u32 {
        self.lines[color as usize][Axis::Row as usize][row]
    }

    #[inline(always)]
    pub fn occupied(&self, row: usize) -> u32 {
        self.row(Color::Black, row) | self.row(Color::White, row)
    }

    #[inline(always)]
    pub fn color_at(&self, point: Point) -> Option<Color> {
        let holds = |&color: &Color| self.row(color, point.row) >> point.column & 1 != 0;
        [Color::Black, Color::White].into_iter().find(holds)
    }

    /// The empty points, ascending.
    #[inline(always)]
    pub fn empty_points(&self) -> impl Iterator<Item = Point> {
        (0..self.size).flat_map(move |row| {
            Bits(self.full_row() & !self.occupied(row)).map(move |column| Point { row, column })
        })
    }

    /// The index of the line through `point`, and the point's bit in it.
    #[inline(always)]
    fn locate(&self, Point { row, column }: Point, axis: Axis) -> (usize, usize) {
        match axis {
            Axis::Row => (row, column),
            Axis::Column => (column, row),
            Axis::Falling => (column + self.size - 1 - row, column),
            Axis::Rising => (row + column, column),
        }
    }

    /// Places a stone, or lifts it again.
    #[inline(always)]
    pub fn toggle(&mut self, color: Color, point: Point) {
        for axis in AXES {
            let (line, bit) = self.locate(point, axis);
            self.lines[color as usize][axis as usize][line] ^= 1 << bit;
        }
    }

    /// The whole line through `point`, and the point's bit in it.
    #[inline(always)]
    pub fn line(&self, color: Color, point: Point, axis: Axis) -> (Window, usize) {
        let (line, bit) = self.locate(point, axis);
        let on_board = match axis {
            Axis::Row | Axis::Column => self.full_row(),
            // Diagonal `line` covers the columns from `line - size + 1` to `line`.
            _ => (u64::from(self.full_row()) << line >> (self.size - 1)) as u32 & self.full_row(),
        };
        let own = self.lines[color as usize][axis as usize][line];
        let other = self.lines[color.other() as usize][axis as usize][line];
        (Window { own, other, empty: on_board & !(own | other) }, bit)
    }

    #[inline(always)]
    pub fn window(&self, color: Color, point: Point, axis: Axis) -> Window {
        let (line, bit) = self.line(color, point, axis);
        line.around(bit)
    }

    /// The axis and the first stone of each line that has at least `count` of `color`.
    pub fn lines_with(&self, color: Color, count: u32) -> impl Iterator<Item = (Axis, Point)> {
        AXES.into_iter().flat_map(move |axis| {
            let masks = self.lines[color as usize][axis as usize][..2 * self.size - 1].iter();
            let crowded =
                masks.enumerate().filter(move |&(_, &m)| m != 0 && m.count_ones() >= count);
            crowded.map(move |(line, mask)| {
                let bit = mask.trailing_zeros() as usize;
                let (row, column) = match axis {
                    Axis::Row => (line, bit),
                    Axis::Column => (bit, line),
                    Axis::Falling => (bit + self.size - 1 - line, bit),
                    Axis::Rising => (line - bit, bit),
                };
                (axis, Point { row, column })
            })
        })
    }
}
