//! Line patterns, counted incrementally by looking up what each new stone changes.
//!
//! A *four* is any stretch of `connect` points that holds no opposing stone and lacks one of its
//! own; a *three* lacks two, and so on. An *open* shape is a stretch one shorter, with no opposing
//! stone and an empty point at both ends. Stretches overlap, so a roomy shape counts several times.
//!
//! A stretch counts only if filling it would win. Where six in a row do not, it must touch no
//! further stone of its own. In Caro it must not lie between two opposing stones either.

use std::sync::OnceLock;

use super::renju;
use super::rule::{Rule, Variant};
use super::stones::{AXES, CENTRE, Point, REACH, Run, Stones, WINDOW, Window};
use crate::game::Color;
use crate::support::bits::Bits;
use crate::with_cpu;

pub const SHAPE_NAMES: [&str; SHAPES] =
    ["four", "three", "two", "one", "open_four", "open_three", "open_two", "open_one"];
pub const SHAPES: usize = 8;
pub const FOUR: usize = 0;
const THREE: usize = 1;
const OPEN: usize = SHAPES / 2;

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

/// A slot for every 16-bit index, so that none needs checking. A window has 3^10 fillings.
const SLOTS: usize = 1 << u16::BITS;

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
    let digits = |bits: u32| TERNARY[(bits & WINDOW) as usize];
    (2 * digits(own) + digits(empty)).into()
}

/// The indices for the window's own colour and for the other.
#[inline(always)]
fn indices(window: Window) -> (usize, usize) {
    (index(window.own, window.empty), index(window.other, window.empty))
}

/// The stones and the empty points of a line, or of several side by side.
#[derive(Clone, Copy, Default)]
struct Lines {
    own: u64,
    other: u64,
    empty: u64,
}

impl From<Window> for Lines {
    #[inline(always)]
    fn from(Window { own, other, empty }: Window) -> Self {
        Self { own: own.into(), other: other.into(), empty: empty.into() }
    }
}

/// For each shape, a bit at the first point of each stretch that has it. `rule` is the one that the
/// lines' own colour plays by.
#[inline(always)]
fn stretches(Lines { own, other, empty }: Lines, rule: Rule, connect: u32) -> [u64; SHAPES] {
    // By their number of empty points, the stretches that hold nothing else but own stones.
    let (mut short, mut full) = ([0; OPEN + 1], [!0, 0, 0, 0, 0]);
    for last in 0..connect {
        short = full;
        full[0] &= own >> last;
        for gaps in 1..=OPEN {
            full[gaps] = short[gaps] & own >> last | short[gaps - 1] & empty >> last;
        }
    }
    let (mut wins, mut open) = (!0, empty << 1 & empty >> (connect - 1));
    if rule != Rule::Freestyle {
        wins &= !(own << 1 | own >> connect);
        open &= !(own << 2 | own >> connect);
    }
    if rule == Rule::Caro {
        wins &= !(other << 1 & other >> connect);
        // Or else a stone on one end would spoil the five at the other.
        open &= !(other << 2 | other >> connect);
    }
    let mut found = [0; SHAPES];
    for kind in 0..connect as usize - 1 {
        (found[kind], found[OPEN + kind]) = (full[kind + 1] & wins, short[kind] & open);
    }
    found
}

/// What stones on the empty points `bits` do to the lines.
#[inline(always)]
fn change(lines: Lines, bits: u64, rule: Rule, connect: u32) -> Change {
    let filled = Lines { empty: lines.empty & !bits, ..lines };
    let before = stretches(lines, rule, connect);
    let with_own = stretches(Lines { own: lines.own | bits, ..filled }, rule, connect);
    let with_other = stretches(Lines { other: lines.other | bits, ..filled }, rule, connect);
    let mut change = Change::default();
    for shape in 0..SHAPES {
        let count = before[shape].count_ones() as i8;
        change.if_own[shape] = with_own[shape].count_ones() as i8 - count;
        change.if_other[shape] = with_other[shape].count_ones() as i8 - count;
    }
    change
}

/// What a stone in the centre of a window is worth to the window's own colour.
#[inline(always)]
fn line_score(window: Window, change: &Change, rule: Rule, connect: u32) -> i32 {
    if rule.wins(Color::Black, window, connect) {
        return WIN_SCORE;
    }
    change.if_own.iter().zip(SHAPE_SCORES).map(|(&gained, worth)| i32::from(gained) * worth).sum()
}

/// A point's ordering score, from what the mover and the opponent would gain there.
#[inline(always)]
pub fn weigh(attack: i32, defence: i32) -> i32 {
    // Winning comes before any number of blocks.
    ATTACK_QUARTERS * attack + 4 * defence.min(WIN_SCORE)
}

/// As [`Table::update`], under any rule. There a stone can spoil stretches beyond its window, so
/// they are counted before and after, on its four lines side by side.
#[inline(never)]
pub fn recount(counts: &mut Counts, rule: Rule, stones: &Stones, color: Color, point: Point) {
    /// How far a stone matters, and the bits for each line.
    const FAR: usize = 7;
    const LANE: usize = 2 * FAR + 2;
    with_cpu!(|_cpu| {
        let (mut ours, mut centres) = (Lines::default(), 0);
        for axis in AXES {
            let (line, bit) = stones.line(color, point, axis);
            let lane = LANE * axis as usize;
            let near = |mask: u32| (u64::from(mask) << FAR >> bit & ((2 << (2 * FAR)) - 1)) << lane;
            ours.own |= near(line.own);
            ours.other |= near(line.other);
            ours.empty |= near(line.empty);
            centres |= 1 << FAR << lane;
        }
        let theirs = Lines { own: ours.other, other: ours.own, ..ours };
        let gained = change(ours, centres, rule.for_side(color), 5).if_own;
        let lost = change(theirs, centres, rule.for_side(color.other()), 5).if_other;
        add(counts, color, gained, lost);
    })
}

#[inline(always)]
fn add(counts: &mut Counts, color: Color, gained: [i8; SHAPES], lost: [i8; SHAPES]) {
    for shape in 0..SHAPES {
        counts[color as usize][shape] += i16::from(gained[shape]);
        counts[color.other() as usize][shape] += i16::from(lost[shape]);
    }
}

/// The shapes in Renju, without those threes of Black's that only a foul could make into a four.
#[inline(never)]
pub fn without_fouls([mut black, white]: Counts, stones: &Stones) -> Counts {
    if black[THREE] == 0 {
        return [black, white];
    }
    for (axis, anchor) in stones.lines_with(Color::Black, 3) {
        let (line, anchor_bit) = stones.line(Color::Black, anchor, axis);
        let found = stretches(line.into(), Rule::Standard, 5);
        let is_foul = |bit: usize| {
            let point = anchor.along(axis, bit as isize - anchor_bit as isize);
            renju::foul(stones, point).is_some()
        };
        for (shape, points) in [(THREE, 0b11111), (OPEN + THREE, 0b1111)] {
            let is_dead = |&first: &usize| Bits(line.empty & points << first).all(is_foul);
            black[shape] -= Bits(found[shape]).filter(is_dead).count() as i16;
        }
    }
    [black, white]
}

/// What stones are worth along single lines, under any rule.
#[derive(Clone, Copy)]
pub struct LineScorer {
    rules: Variant,
    tables: [&'static Table; 2],
}

impl LineScorer {
    #[inline(always)]
    pub fn new(rules: Variant) -> Self {
        let (rule, connect) = (rules.rule(), rules.connect());
        let black = Table::get(rule.for_side(Color::Black), connect);
        Self { rules, tables: [black, Table::get(rule.for_side(Color::White), connect)] }
    }

    /// What Black and White would gain in the centre of a window, which is from Black's side.
    #[inline(always)]
    pub fn scores(&self, window: Window) -> [i32; 2] {
        let Window { own, other, empty } = window;
        // The tables take the edge for an opposing stone, which only Caro tells apart.
        if self.rules.rule() == Rule::Caro && own | other | empty != WINDOW {
            return [caro_score(window), caro_score(Window { own: other, other: own, empty })];
        }
        let (black, white) = indices(window);
        [self.tables[0].scores[black].into(), self.tables[1].scores[white].into()]
    }

    /// As [`Table::ordering_score`], under any rule.
    #[inline(never)]
    pub fn ordering_score(rules: Variant, stones: &Stones, color: Color, point: Point) -> i32 {
        if rules.rule() == Rule::Standard {
            return Table::get(Rule::Standard, 5).ordering_score(stones, color, point);
        }
        let (scorer, mut totals) = (Self::new(rules), [0; 2]);
        for axis in AXES {
            let [black, white] = scorer.scores(stones.window(Color::Black, point, axis));
            totals = [totals[0] + black, totals[1] + white];
        }
        // A point that is forbidden to the opponent needs no defence.
        let is_safe = rules.has_fouls(color.other()) && renju::foul(stones, point).is_some();
        weigh(totals[color as usize], if is_safe { 0 } else { totals[color.other() as usize] })
    }
}

/// The score of a window that reaches over the edge.
fn caro_score(window: Window) -> i32 {
    if window.other == 0 || window.own == 0 {
        // Nothing can be closed at both ends, or nothing worth telling.
        return Table::get(Rule::Standard, 5).scores[index(window.own, window.empty)].into();
    }
    with_cpu!(|_cpu| {
        line_score(window, &change(window.into(), CENTRE.into(), Rule::Caro, 5), Rule::Caro, 5)
    })
}

/// What a stone does in every window, for one rule and value of `connect`.
pub struct Table {
    changes: Box<[Change; SLOTS]>,
    /// Apart from the changes, so that ordering moves keeps to a small part of the cache.
    scores: Box<[i16; SLOTS]>,
}

impl Table {
    #[inline(always)]
    pub fn get(rule: Rule, connect: u32) -> &'static Self {
        static TABLES: [[OnceLock<Table>; 3]; 4] = [const { [const { OnceLock::new() }; 3] }; 4];
        TABLES[rule as usize][connect as usize - 3].get_or_init(|| Self::new(rule, connect))
    }

    #[cold]
    fn new(rule: Rule, connect: u32) -> Self {
        // The usual length is spelled out, so that the compiler unrolls the counting.
        with_cpu!(|_cpu| if connect == 5 {
            Self::build(rule, 5)
        } else {
            Self::build(rule, connect)
        })
    }

    #[inline(always)]
    fn build(rule: Rule, connect: u32) -> Self {
        let mut changes = vec![Change::default(); SLOTS];
        let mut scores = vec![0; SLOTS];
        for own in (0..=WINDOW).filter(|mask| mask & CENTRE == 0) {
            // Each subset of the other points in turn.
            let free = WINDOW & !CENTRE & !own;
            for empty in std::iter::successors(Some(free), |&set| Some(set.checked_sub(1)? & free))
            {
                let window = Window { own, other: free & !empty, empty: empty | CENTRE };
                let at = index(own, empty);
                changes[at] = change(window.into(), CENTRE.into(), rule, connect);
                scores[at] = line_score(window, &changes[at], rule, connect) as i16;
            }
        }
        let (Ok(changes), Ok(scores)) = (changes.try_into(), scores.try_into()) else {
            unreachable!("they have that length")
        };
        Self { changes, scores }
    }

    /// Accounts for a stone of `color` on the empty `point`, in freestyle.
    ///
    /// With `TRIM`, it leaves out what lies beyond an opposing stone, which changes nothing. That
    /// takes longer if the table is in the cache, as in a search, but reads a small part of it.
    #[inline(always)]
    pub fn update<const TRIM: bool>(
        &self,
        counts: &mut Counts,
        stones: &Stones,
        color: Color,
        point: Point,
    ) {
        let (mut gained, mut lost) = ([0i8; SHAPES], [0i8; SHAPES]);
        for axis in AXES {
            let Window { own, other, empty } = stones.window(color, point, axis);
            let entry = |stones: u32| {
                let span = if TRIM { Run::through(stones | empty).span } else { !0 };
                index(stones & span, empty & span)
            };
            let (own, other) = (entry(own), entry(other));
            let (own, other) = (&self.changes[own], &self.changes[other]);
            for shape in 0..SHAPES {
                gained[shape] += own.if_own[shape];
                lost[shape] += other.if_other[shape];
            }
        }
        add(counts, color, gained, lost);
    }

    /// How much either side would gain on the empty `point`, where one table serves both.
    #[inline(always)]
    pub fn ordering_score(&self, stones: &Stones, color: Color, point: Point) -> i32 {
        let (mut attack, mut defence) = (0, 0);
        for axis in AXES {
            let (own, other) = indices(stones.window(color, point, axis));
            attack += i32::from(self.scores[own]);
            defence += i32::from(self.scores[other]);
        }
        weigh(attack, defence)
    }
}
