//! Line patterns, counted incrementally by looking up what each new stone changes.
//!
//! A *four* is any stretch of `connect` points that holds no opposing stone and lacks one of its
//! own; a *three* lacks two, and so on. An *open* shape is a stretch one shorter, with no opposing
//! stone and an empty point at both ends. Stretches overlap, so a roomy shape counts several times.

use std::sync::OnceLock;

use super::stones::{AXES, CENTRE, Point, REACH, Run, Stones, WINDOW, Window};
use crate::game::Color;

pub const SHAPE_NAMES: [&str; SHAPES] =
    ["four", "three", "two", "one", "open_four", "open_three", "open_two", "open_one"];
pub const SHAPES: usize = 8;

/// What gaining each shape, or completing a line, adds to a move's promise.
const SHAPE_PROMISE: [i32; SHAPES] = [90, 18, 4, 1, 1500, 70, 9, 1];
const WIN_PROMISE: i32 = 30_000;
/// Making a shape is worth this many quarters of denying it to the opponent.
const ATTACK_QUARTERS: i32 = 5;

/// How many of each shape Black and White have.
pub type Counts = [[i16; SHAPES]; 2];

/// What a stone in the centre of a window does to one colour's shapes.
#[derive(Clone, Copy, Default)]
struct Change {
    if_own: [i8; SHAPES],
    if_other: [i8; SHAPES],
    promise: i16,
}

const NEIGHBOURS: u32 = 2 * REACH;

/// A bit mask read as digits in base three.
static TERNARY: [u16; 1 << NEIGHBOURS] = {
    let mut table = [0; 1 << NEIGHBOURS];
    let mut bits = 1;
    while bits < table.len() {
        table[bits] = 3 * table[bits / 2] + bits as u16 % 2;
        bits += 1;
    }
    table
};

#[inline(always)]
fn index(own: u32, empty: u32) -> usize {
    let digits = |bits: u32| {
        let without_centre = bits & (CENTRE - 1) | (bits & WINDOW) >> (REACH + 1) << REACH;
        usize::from(TERNARY[without_centre as usize])
    };
    2 * digits(own) + digits(empty)
}

/// The shapes that include a window's centre.
fn count(own: u32, empty: u32, connect: u32) -> [i8; SHAPES] {
    let mut counts = [0; SHAPES];
    let mut tally = |first_kind: u32, stretch: u32| {
        let stones = (own & stretch).count_ones();
        if stretch & !(own | empty) == 0 && (1..connect).contains(&stones) {
            counts[(first_kind + connect - stones - 1) as usize] += 1;
        }
    };
    for start in REACH + 1 - connect..=REACH {
        tally(0, ((1 << connect) - 1) << start);
    }
    for start in REACH - connect..=REACH {
        let ends = (1 | 1 << connect) << start;
        if empty & ends == ends {
            tally(SHAPES as u32 / 2, ((1 << connect) - 2) << start);
        }
    }
    counts
}

fn change(own: u32, empty: u32, connect: u32) -> Change {
    let before = count(own, empty | CENTRE, connect);
    let gain = |after: [i8; SHAPES]| std::array::from_fn(|shape| after[shape] - before[shape]);
    let if_own: [i8; SHAPES] = gain(count(own | CENTRE, empty, connect));
    let promise = if Run::through(own).length >= connect {
        WIN_PROMISE
    } else {
        if_own.iter().zip(SHAPE_PROMISE).map(|(&gained, worth)| i32::from(gained) * worth).sum()
    };
    Change { if_own, if_other: gain(count(own, empty, connect)), promise: promise as i16 }
}

/// The change for every window, for one value of `connect`.
pub struct Table(Vec<Change>);

impl Table {
    #[inline(always)]
    pub fn get(connect: u32) -> &'static Self {
        static TABLES: [OnceLock<Table>; 3] = [const { OnceLock::new() }; 3];
        TABLES[connect as usize - 3].get_or_init(|| Self::build(connect))
    }

    #[cold]
    fn build(connect: u32) -> Self {
        let mut changes = vec![Change::default(); 3usize.pow(NEIGHBOURS)];
        let masks = || (0..=WINDOW).filter(|mask| mask & CENTRE == 0);
        for own in masks() {
            for empty in masks().filter(|empty| empty & own == 0) {
                changes[index(own, empty)] = change(own, empty, connect);
            }
        }
        Self(changes)
    }

    /// The changes for the window's own colour and for the other.
    #[inline(always)]
    fn changes(&self, window: Window) -> (&Change, &Change) {
        (&self.0[index(window.own, window.empty)], &self.0[index(window.other, window.empty)])
    }

    /// Accounts for a stone of `color` on the empty `point`.
    #[inline(always)]
    pub fn update(&self, counts: &mut Counts, stones: &Stones, color: Color, point: Point) {
        let (mut gained, mut lost) = ([0i8; SHAPES], [0i8; SHAPES]);
        for axis in AXES {
            let (own, other) = self.changes(stones.window(color, point, axis));
            for shape in 0..SHAPES {
                gained[shape] += own.if_own[shape];
                lost[shape] += other.if_other[shape];
            }
        }
        for shape in 0..SHAPES {
            counts[color as usize][shape] += i16::from(gained[shape]);
            counts[color.other() as usize][shape] += i16::from(lost[shape]);
        }
    }

    /// How much either side would gain on the empty `point`.
    #[inline(always)]
    pub fn promise(&self, stones: &Stones, color: Color, point: Point) -> i32 {
        let (mut attack, mut defence) = (0, 0);
        for axis in AXES {
            let (own, other) = self.changes(stones.window(color, point, axis));
            attack += i32::from(own.promise);
            defence += i32::from(other.promise);
        }
        // Winning comes before any number of blocks.
        ATTACK_QUARTERS * attack + 4 * defence.min(WIN_PROMISE)
    }
}
