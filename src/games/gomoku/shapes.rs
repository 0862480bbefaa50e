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

/// What gaining each shape, or completing a line, adds to a move's ordering score.
const SHAPE_SCORES: [i32; SHAPES] = [90, 18, 4, 1, 1500, 70, 9, 1];
const WIN_SCORE: i32 = 30_000;
/// Making a shape is worth this many quarters of denying it to the opponent.
const ATTACK_QUARTERS: i32 = 5;

/// How many of each shape Black and White have.
pub type Counts = [[i16; SHAPES]; 2];

/// What a stone in the centre of a window does to one colour's shapes.
#[derive(Clone, Copy, Default)]
struct Change {
    if_own: [i8; SHAPES],
    if_other: [i8; SHAPES],
}

const NEIGHBOURS: u32 = 2 * REACH;

/// A window's bits, but for the centre, read as digits in base three.
static TERNARY: [u16; WINDOW as usize + 1] = {
    let mut table = [0; _];
    let mut bits = 1;
    while bits < table.len() {
        let highest = bits.ilog2();
        let digit = if highest == REACH { 0 } else { 3u16.pow(highest - (highest > REACH) as u32) };
        table[bits] = digit + table[bits ^ 1 << highest];
        bits += 1;
    }
    table
};

#[inline(always)]
fn index(own: u32, empty: u32) -> usize {
    let digits = |bits: u32| usize::from(TERNARY[(bits & WINDOW) as usize]);
    2 * digits(own) + digits(empty)
}

/// The indices for the window's own colour and for the other.
#[inline(always)]
fn indices(window: Window) -> (usize, usize) {
    (index(window.own, window.empty), index(window.other, window.empty))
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
    let if_own = gain(count(own | CENTRE, empty, connect));
    Change { if_own, if_other: gain(count(own, empty, connect)) }
}

fn ordering_score(own: u32, change: &Change, connect: u32) -> i32 {
    if Run::through(own).length >= connect {
        return WIN_SCORE;
    }
    change.if_own.iter().zip(SHAPE_SCORES).map(|(&gained, worth)| i32::from(gained) * worth).sum()
}

/// What a stone does in every window, for one value of `connect`.
pub struct Table {
    changes: Vec<Change>,
    /// Apart from the changes, so that ordering moves keeps to a small part of the cache.
    scores: Vec<i16>,
}

impl Table {
    #[inline(always)]
    pub fn get(connect: u32) -> &'static Self {
        static TABLES: [OnceLock<Table>; 3] = [const { OnceLock::new() }; 3];
        TABLES[connect as usize - 3].get_or_init(|| Self::build(connect))
    }

    #[cold]
    fn build(connect: u32) -> Self {
        let mut changes = vec![Change::default(); 3usize.pow(NEIGHBOURS)];
        let mut scores = vec![0; changes.len()];
        for own in (0..=WINDOW).filter(|mask| mask & CENTRE == 0) {
            // Each subset of the other points in turn.
            let free = WINDOW & !CENTRE & !own;
            for empty in std::iter::successors(Some(free), |&set| Some(set.checked_sub(1)? & free))
            {
                let at = index(own, empty);
                changes[at] = change(own, empty, connect);
                scores[at] = ordering_score(own, &changes[at], connect) as i16;
            }
        }
        Self { changes, scores }
    }

    /// Accounts for a stone of `color` on the empty `point`.
    #[inline(always)]
    pub fn update(&self, counts: &mut Counts, stones: &Stones, color: Color, point: Point) {
        let (mut gained, mut lost) = ([0i8; SHAPES], [0i8; SHAPES]);
        for axis in AXES {
            let (own, other) = indices(stones.window(color, point, axis));
            let (own, other) = (&self.changes[own], &self.changes[other]);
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
    pub fn ordering_score(&self, stones: &Stones, color: Color, point: Point) -> i32 {
        let (mut attack, mut defence) = (0, 0);
        for axis in AXES {
            let (own, other) = indices(stones.window(color, point, axis));
            attack += i32::from(self.scores[own]);
            defence += i32::from(self.scores[other]);
        }
        // Winning comes before any number of blocks.
        ATTACK_QUARTERS * attack + 4 * defence.min(WIN_SCORE)
    }
}
