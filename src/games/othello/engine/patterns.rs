//! The groups of squares that the evaluation looks up, and their base-3 indices.

use crate::games::othello::layout::Layout;
use std::marker::PhantomData;
use std::sync::LazyLock;

use crate::game::symmetry::Symmetry;
use crate::support::bits::Bits;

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
const LANES: usize = 48;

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

#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Lanes(pub [u16; LANES]);

/// Where `square` goes under each symmetry.
const fn image(square: u8, symmetry: usize) -> usize {
    let square = square as usize ^ (7 * (symmetry & 1)) ^ (56 * (symmetry >> 1 & 1));
    if symmetry >= 4 { square % 8 * 8 + square / 8 } else { square }
}

/// The place value of each square in each pattern, or 0 where it has no part.
static PLACE_VALUES: [Lanes; 64] = {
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
static STRETCHED_PLACE_VALUES: [[Lanes; 64]; 2] = [stretched(4), stretched(6)];

const fn stretched(size: usize) -> [Lanes; 64] {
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
fn place_values<L: Layout>(square: usize) -> &'static Lanes {
    match L::SIZE {
        8 => &PLACE_VALUES[square % 64],
        size => &STRETCHED_PLACE_VALUES[size / 2 - 2][square % 64],
    }
}

#[inline(always)]
fn add_places<L: Layout>(mut sum: Lanes, squares: u64) -> Lanes {
    for square in Bits(squares) {
        let values = place_values::<L>(square);
        for lane in 0..LANES {
            sum.0[lane] += values.0[lane];
        }
    }
    sum
}

/// Each pattern's index, in which an empty square is 0, the viewer's disc 1 and the other's 2.
#[derive(Clone, Copy)]
pub struct PatternIndices<L> {
    pub mover: Lanes,
    opponent: Lanes,
    layout: PhantomData<L>,
}

impl<L: Layout> PatternIndices<L> {
    #[inline(always)]
    pub fn new(own: u64, other: u64) -> Self {
        let zero = Lanes([0; LANES]);
        let (own, other) = (add_places::<L>(zero, own), add_places::<L>(zero, other));
        let mut indices = Self { mover: zero, opponent: zero, layout: PhantomData };
        for lane in 0..LANES {
            indices.mover.0[lane] = own.0[lane] + 2 * other.0[lane];
            indices.opponent.0[lane] = other.0[lane] + 2 * own.0[lane];
        }
        indices
    }

    /// The incremental update, for a move on `square` that turns the `flipped` discs.
    #[inline(always)]
    pub fn after(&self, square: usize, flipped: u64) -> Self {
        let placed = place_values::<L>(square);
        let first = *place_values::<L>(flipped.trailing_zeros() as usize);
        let turned = add_places::<L>(first, flipped & flipped.wrapping_sub(1));
        let mut next = *self;
        for lane in 0..LANES {
            next.mover.0[lane] = self.opponent.0[lane] + turned.0[lane] + 2 * placed.0[lane];
            next.opponent.0[lane] = self.mover.0[lane] - turned.0[lane] + placed.0[lane];
        }
        next
    }

    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { mover: self.opponent, opponent: self.mover, layout: PhantomData }
    }
}

/// For each index of each shape, a number that it shares with its mirror image and no other.
/// The numbers count up from 0 in order of first use.
pub static CLASSES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut classes: Vec<u32> = Vec::with_capacity(STARTS[PATTERNS]);
    let mut count = 0;
    for squares in SHAPES {
        let start = classes.len();
        for (index, mirrored) in mirrored_indices(squares).into_iter().enumerate() {
            let is_new = mirrored >= index;
            classes.push(if is_new { count } else { classes[start + mirrored] });
            count += u32::from(is_new);
        }
    }
    classes
});

/// What each index becomes under the symmetry, if any, that maps the shape onto itself.
fn mirrored_indices(squares: &[u8]) -> Vec<usize> {
    let digits_under = |symmetry: Symmetry| -> Option<Vec<usize>> {
        let digit_of = |square| squares.iter().position(|&known| usize::from(known) == square);
        squares.iter().map(|&square| digit_of(symmetry.apply(square.into(), 8))).collect()
    };
    // The identity gives the least of these lists.
    let digits = Symmetry::all().filter_map(digits_under).max().unwrap_or_default();
    digits.into_iter().fold(vec![0], |indices, digit| {
        let place = 3usize.pow(digit as u32);
        (0..3).flat_map(|state| indices.iter().map(move |index| index + state * place)).collect()
    })
}
