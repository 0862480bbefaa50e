//! What a stone would make along one line, and what that adds up to over a point's four lines.

use std::sync::OnceLock;

use super::line::{FAR, LINE_SLOTS, Line, NEAR, NEAR_SLOTS, digit};
use crate::game::Color;
use crate::games::gomoku::Rule;
use crate::games::gomoku::stones::{CENTRE, Window};

/// Each shape is one stone short of the shape two places on, or of a five.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Nothing,
    /// Six or more, where that does not win.
    Overline,
    Two,
    OpenTwo,
    Three,
    OpenThree,
    Four,
    /// No single stone stops its five.
    OpenFour,
    Five,
}

/// Counts of the shapes that one colour would make at a point, in bit fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreatCounts(pub u16);

impl ThreatCounts {
    /// Threes that are not open.
    pub const THREES: u16 = 0b111;
    pub const OPEN_THREES: u16 = 0b111 << 3;
    /// An open four counts as two.
    pub const FOURS: u16 = 0b1111 << 6;
    /// Set where there are two fours or more, which no single stone stops.
    pub const DOUBLE_FOURS: u16 = 0b1110 << 6;
    pub const OVERLINES: u16 = 0b111 << 10;
    pub const FIVES: u16 = 0b111 << 13;

    fn of(shape: Shape) -> Self {
        let one = |mask: u16| mask & mask.wrapping_neg();
        Self(match shape {
            Shape::Nothing | Shape::Two | Shape::OpenTwo => 0,
            Shape::Overline => one(Self::OVERLINES),
            Shape::Three => one(Self::THREES),
            Shape::OpenThree => one(Self::OPEN_THREES),
            Shape::Four => one(Self::FOURS),
            Shape::OpenFour => 2 * one(Self::FOURS),
            Shape::Five => one(Self::FIVES),
        })
    }

    /// One colour's half of a word that holds Black's counts below White's.
    #[inline(always)]
    pub fn within(both: u32, color: Color) -> Self {
        Self((both >> (16 * color as u32)) as u16)
    }

    #[inline(always)]
    pub fn has(self, mask: u16) -> bool {
        self.0 & mask != 0
    }

    #[inline(always)]
    pub fn count(self, mask: u16) -> u16 {
        (self.0 & mask) >> mask.trailing_zeros()
    }

    /// True of every point that Renju forbids, and of few others.
    #[inline(always)]
    pub fn may_be_foul(self) -> bool {
        self.has(Self::OVERLINES) || self.count(Self::FOURS) + self.count(Self::OPEN_THREES) >= 2
    }
}

/// By a line's number, the threat counts of both colours.
pub type ThreatTable = [u32; LINE_SLOTS];

pub fn threat_table(rule: Rule) -> &'static ThreatTable {
    static BY_RULE: [OnceLock<Box<ThreatTable>>; 4] = [const { OnceLock::new() }; 4];
    BY_RULE[rule as usize].get_or_init(|| {
        let mut table = vec![0; LINE_SLOTS];
        for color in [Color::Black, Color::White] {
            for (both, shape) in table.iter_mut().zip(shapes(rule, color)) {
                *both |= u32::from(ThreatCounts::of(shape).0) << (16 * color as u32);
            }
        }
        table.try_into().expect("it has that length")
    })
}

/// How many points away a stone matters.
#[inline(always)]
pub fn reach(rule: Rule) -> isize {
    if rule == Rule::Freestyle { NEAR } else { FAR }
}

/// By a line's number, the shape that `color` makes at its centre.
pub fn shapes(rule: Rule, color: Color) -> Vec<Shape> {
    let reach = reach(rule);
    let mut shapes = vec![Shape::Nothing; if reach == NEAR { NEAR_SLOTS } else { 9 * NEAR_SLOTS }];
    // A stone raises a line's number, so what it leads to is known by then.
    for number in (0..shapes.len()).rev() {
        let Some(line) = Line::from_number(number) else { continue };
        let after = |mover: Color, reach: isize| {
            let open = (-reach..=reach).filter(|&offset| line.is_open(offset));
            let numbers = open.map(move |offset| number + digit(mover, offset) as usize);
            numbers.map(|number| shapes[number])
        };
        let window = window(&line, color);
        shapes[number] = if rule.wins(color, window, 5) {
            Shape::Five
        } else if Rule::Freestyle.wins(color, window, 6) {
            Shape::Overline
        } else {
            match after(color, NEAR).max() {
                Some(Shape::Five) if after(color.other(), reach).all(|s| s >= Shape::Four) => {
                    Shape::OpenFour
                }
                Some(Shape::Five) => Shape::Four,
                Some(Shape::OpenFour) => Shape::OpenThree,
                Some(Shape::Four) => Shape::Three,
                Some(Shape::OpenThree) => Shape::OpenTwo,
                Some(Shape::Three) => Shape::Two,
                _ => Shape::Nothing,
            }
        };
    }
    shapes
}

fn window(line: &Line, color: Color) -> Window {
    let bits = |color| {
        let stones = (-FAR..=FAR).filter(|&offset| line.stone(offset) == Some(color));
        stones.map(|offset| 1 << (offset + FAR)).sum::<u32>()
    };
    Window { own: bits(color) | CENTRE, other: bits(color.other()), empty: 0 }
}
