//! Decisive moves: making a five, and blocking a four.

use super::shapes::FOUR;
use super::stones::{AXES, Point, Run};
use super::{Position, Rule};
use crate::game::{Color, Move, Rules};
use crate::support::bits::Bits;

/// Appends the moves that win at once, or else those that stop the opponent from doing so.
pub fn decisive_moves(position: &Position, moves: &mut Vec<Move>) {
    let mut points = winning_points(position, position.turn());
    if points.is_empty() {
        points = blocks(position);
    }
    moves.extend(points.into_iter().map(|point| position.stones().cell(point) as Move));
}

fn winning_points(position: &Position, color: Color) -> Vec<Point> {
    if position.shapes()[color as usize][FOUR] == 0 {
        return Vec::new();
    }
    let (stones, rules) = (position.stones(), position.rules());
    stones.empty_points().filter(|&at| rules.winning_axis(stones, color, at).is_some()).collect()
}

/// The legal moves that stop all the opponent's fives. If none does, those that stop one.
fn blocks(position: &Position) -> Vec<Point> {
    let (stones, rules, mover) = (position.stones(), position.rules(), position.turn());
    let threats = winning_points(position, mover.other());
    let is_legal = |&point: &Point| position.foul(stones, mover, point).is_none();
    let mut tries = threats.clone();
    if let (Rule::Caro, Some(&threat)) = (rules.rule(), threats.first()) {
        // Closing an end of the five may serve as well.
        for axis in AXES {
            let window = stones.window(mover.other(), threat, axis);
            let ends = Bits(Run::through(window.own).ends & window.empty);
            tries.extend(
                ends.map(|bit| threat.at_bit(axis, bit)).filter(|at| !threats.contains(at)),
            );
        }
    }
    tries.retain(|&block| {
        let mut after = stones.clone();
        after.toggle(mover, block);
        let is_stopped =
            |&at: &Point| at == block || rules.winning_axis(&after, mover.other(), at).is_none();
        is_legal(&block) && threats.iter().all(is_stopped)
    });
    if tries.is_empty() { threats.into_iter().filter(is_legal).collect() } else { tries }
}
