//! Renju's forbidden points for Black.

use super::stones::{AXES, Point, Run, Stones, Window};
use crate::game::Color;
use crate::support::bits::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foul {
    Overline,
    DoubleFour,
    DoubleThree,
}

impl Foul {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Overline => "it is forbidden for Black as an overline",
            Self::DoubleFour => "it is forbidden for Black as a double-four",
            Self::DoubleThree => "it is forbidden for Black as a double-three",
        }
    }
}

#[derive(PartialEq)]
enum Ruling {
    Five,
    Allowed,
    Forbidden(Foul),
}

/// The foul that Black would commit on the empty `point`.
#[inline]
pub fn foul(stones: &Stones, point: Point) -> Option<Foul> {
    match classify(stones, point) {
        Ruling::Forbidden(foul) => Some(foul),
        Ruling::Five | Ruling::Allowed => None,
    }
}

fn classify(stones: &Stones, point: Point) -> Ruling {
    let windows = AXES.map(|axis| stones.window(Color::Black, point, axis));
    // Nearly every point leaves here: a five or any foul takes four other stones.
    if windows.iter().map(|window| window.own.count_ones()).sum::<u32>() < 4 {
        return Ruling::Allowed;
    }
    let lengths = windows.map(|window| Run::through(window.own).length);
    if lengths.contains(&5) {
        return Ruling::Five;
    }
    if lengths.iter().any(|&length| length > 5) {
        return Ruling::Forbidden(Foul::Overline);
    }
    if windows.into_iter().map(fours).sum::<u32>() >= 2 {
        return Ruling::Forbidden(Foul::DoubleFour);
    }
    let extensions = windows.map(straight_four_points);
    if extensions.iter().filter(|&&points| points != 0).count() < 2 {
        return Ruling::Allowed;
    }
    // An apparent three is real only if Black may go on to extend it, with this stone in place.
    let mut placed = stones.clone();
    placed.toggle(Color::Black, point);
    let real_threes = AXES.into_iter().zip(extensions).filter(|&(axis, points)| {
        Bits(points).any(|bit| classify(&placed, point.at_bit(axis, bit)) == Ruling::Allowed)
    });
    if real_threes.take(2).count() == 2 {
        return Ruling::Forbidden(Foul::DoubleThree);
    }
    Ruling::Allowed
}

/// The empty ends of the run through the centre whose filling gives a window that passes `test`.
fn extending(window: Window, test: impl Fn(Window) -> bool) -> u32 {
    let ends = Bits(Run::through(window.own).ends & window.empty).map(|bit| 1 << bit);
    ends.filter(|end| test(Window { own: window.own | end, empty: window.empty ^ end, ..window }))
        .sum()
}

fn five_points(window: Window) -> u32 {
    extending(window, |longer| Run::through(longer.own).length == 5)
}

fn is_straight_four(window: Window) -> bool {
    Run::through(window.own).length == 4 && five_points(window).count_ones() == 2
}

fn straight_four_points(window: Window) -> u32 {
    extending(window, is_straight_four)
}

/// One line can hold two fours, as in `X.XXX.X`, but a straight four counts once.
fn fours(window: Window) -> u32 {
    if is_straight_four(window) { 1 } else { five_points(window).count_ones() }
}
