//! What counts as a win.

use super::stones::{AXES, Axis, MAX_SIZE, Point, Run, Stones, Window};
use crate::game::Color;
use crate::require;
use crate::support::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Five or more.
    Freestyle,
    /// Exactly five.
    Standard,
    /// Exactly five and no fouls for Black; five or more for White.
    Renju,
    /// Exactly five, unless opposing stones touch both ends.
    Caro,
}

pub const RULES: [(&str, Rule); 4] = [
    ("freestyle", Rule::Freestyle),
    ("standard", Rule::Standard),
    ("renju", Rule::Renju),
    ("caro", Rule::Caro),
];

impl Rule {
    pub fn name(self) -> &'static str {
        RULES[self as usize].0
    }

    /// The rule by which one side's lines win.
    #[inline(always)]
    pub(super) fn for_side(self, color: Color) -> Self {
        match (self, color) {
            (Self::Renju, Color::Black) => Self::Standard,
            (Self::Renju, Color::White) => Self::Freestyle,
            _ => self,
        }
    }

    /// Whether a stone of `color` at the window's centre wins along it.
    #[inline(always)]
    pub(super) fn wins(self, color: Color, window: Window, connect: u32) -> bool {
        let run = Run::through(window.own);
        run.length >= connect
            && match (self, color) {
                (Self::Freestyle, _) | (Self::Renju, Color::White) => true,
                (Self::Standard, _) | (Self::Renju, Color::Black) => run.length == 5,
                (Self::Caro, _) => run.length == 5 && run.ends & window.other != run.ends,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    size: usize,
    rule: Rule,
    connect: u32,
}

impl Variant {
    pub fn new(size: i64, rule: Rule, connect: i64) -> Result<Self> {
        require!((3..=MAX_SIZE as i64).contains(&size), "size is 3 to {MAX_SIZE}, not {size}");
        require!((3..=5).contains(&connect), "connect is 3 to 5, not {connect}");
        require!(connect <= size, "connect={connect} does not fit on a board of size {size}");
        require!(
            connect == 5 || rule == Rule::Freestyle,
            "the {} rule needs connect=5",
            rule.name()
        );
        Ok(Self { size: size as usize, rule, connect: connect as u32 })
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn rule(self) -> Rule {
        self.rule
    }

    #[inline(always)]
    pub fn connect(self) -> u32 {
        self.connect
    }

    /// Refuses shorter rows on behalf of a `player` that knows only fives.
    pub(super) fn require_five(self, player: &str) -> Result<()> {
        require!(self.connect == 5, "{player} needs connect=5, not {}", self.connect);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn has_fouls(self, color: Color) -> bool {
        self.rule == Rule::Renju && color == Color::Black
    }

    /// The axis along which a stone of `color` on `point` wins.
    #[inline(always)]
    pub(super) fn winning_axis(self, stones: &Stones, color: Color, point: Point) -> Option<Axis> {
        for axis in AXES {
            let window = stones.window(color, point, axis);
            if self.rule.wins(color, window, self.connect) {
                return Some(axis);
            }
        }
        None
    }
}
