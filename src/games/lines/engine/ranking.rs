//! A quick guess at the best few of a position's thousand moves.
//!
//! A move's merit is that of lifting its ball plus that of putting its colour on the target, so a
//! few hundred sums rank them all. The weights are trained to agree with the network.

use super::patterns::{
    self, Code, Crossing, LINES, PATTERNS, crossings, line_table, line_weight, table_start,
    with_ball, without_ball,
};
use super::spots::{ROW, SPOTS, ends_of, move_between, square};
use crate::game::Move;
use crate::games::lines::cells::{Cells, STEPS, adjacent, regions};
use crate::games::lines::position::COLORS;
use crate::support::bits::Bits;

/// After the lines' patterns come weights for the square around a source or target, and for how
/// many cells lifting a ball joins to a larger region.
const FIRST_SQUARE: usize = PATTERNS;
const FIRST_JOIN: usize = FIRST_SQUARE + (1 << 9);
const MOST_JOINED: usize = 15;
pub const RANKING_WEIGHTS: usize = FIRST_JOIN + MOST_JOINED + 1;

pub const MOST_SHORTLISTED: usize = 96;

/// The best moves so far, best first.
pub struct Shortlist {
    entries: [(f32, Move); MOST_SHORTLISTED],
    length: usize,
    room: usize,
    /// The merit that a move must exceed to enter.
    bar: f32,
}

impl Shortlist {
    #[inline(always)]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> {
        self.entries[..self.length].iter().map(|entry| entry.1)
    }

    #[inline(always)]
    fn offer(&mut self, merit: f32, action: Move) {
        if merit <= self.bar {
            return;
        }
        self.length = self.room.min(self.length + 1);
        let mut place = self.length - 1;
        while place > 0 && self.entries[place - 1].0 < merit {
            self.entries[place] = self.entries[place - 1];
            place -= 1;
        }
        self.entries[place] = (merit, action);
        if self.length == self.room {
            self.bar = self.entries[self.length - 1].0;
        }
    }
}

/// A board, made ready for ranking its moves.
pub struct Ranking {
    codes: [Code; LINES],
    colors: [u8; SPOTS],
    /// The sizes of the regions beside each ball: their total, and the largest.
    beside: [(u8, u8); SPOTS],
    empty: Cells,
    /// The cells that a move may end on.
    targets: Cells,
}

impl Ranking {
    /// `balls` may include ones that are yet to land on `empty` cells. No move ends on those.
    #[inline(always)]
    pub fn new(balls: &[Cells; COLORS], empty: Cells) -> Self {
        let (mut colors, mut beside, mut targets) = ([0; SPOTS], [(0, 0); SPOTS], empty);
        for (color, &balls) in balls.iter().enumerate() {
            targets &= !balls;
            for spot in Bits(balls) {
                colors[spot] = color as u8;
            }
        }
        for region in regions(targets) {
            let size = region.count_ones() as u8;
            for ball in Bits(adjacent(region) & !targets) {
                beside[ball] = (beside[ball].0 + size, beside[ball].1.max(size));
            }
        }
        Self { codes: patterns::codes(balls), colors, beside, empty, targets }
    }

    #[inline(always)]
    fn square_weight(&self, spot: usize) -> usize {
        FIRST_SQUARE + square((self.targets << (ROW + 1) >> spot) as u32)
    }

    #[inline(always)]
    fn join_weight(&self, ball: usize) -> usize {
        let (total, largest) = self.beside[ball];
        FIRST_JOIN + usize::from(total - largest).min(MOST_JOINED)
    }

    /// Calls `visit` with each weight in a move's merit, and the sign that it has there.
    #[inline(always)]
    pub fn for_each_weight(&self, action: Move, mut visit: impl FnMut(usize, f32)) {
        let (source, target) = ends_of(action);
        let (color, mut after) = (usize::from(self.colors[source]), self.codes);
        let mut changed = 0u64;
        for axis in 0..STEPS.len() {
            let (from, to) = (crossings(source)[axis], crossings(target)[axis]);
            let (left, entered) = (usize::from(from.line), usize::from(to.line));
            after[left] = without_ball(after[left], color, from.unit);
            after[entered] = with_ball(after[entered], color, to.unit);
            changed |= u64::from(from.unit != 0) << left | u64::from(to.unit != 0) << entered;
        }
        for line in Bits(changed) {
            for viewer in 0..COLORS {
                visit(table_start(line) + usize::from(self.codes[line][viewer]), -1.0);
                visit(table_start(line) + usize::from(after[line][viewer]), 1.0);
            }
        }
        visit(self.square_weight(source), 1.0);
        visit(self.square_weight(target), 1.0);
        visit(self.join_weight(source), 1.0);
    }

    /// The best `room` moves, from 1 to [`MOST_SHORTLISTED`], or all if there are fewer.
    #[inline(always)]
    pub fn shortlist(&self, weights: &[f32], room: usize) -> Shortlist {
        let mut list =
            Shortlist { entries: [(0.0, 0); MOST_SHORTLISTED], length: 0, room, bar: f32::MIN };
        let mut before = [0.0; LINES];
        for (line, weight) in before.iter_mut().enumerate() {
            *weight = line_weight(weights, line, &self.codes[line]);
        }
        let mut puts = [[0.0; COLORS + 1]; SPOTS];
        for region in regions(self.empty) {
            let (targets, mut best_put) = (region & self.targets, [f32::MIN; COLORS + 1]);
            for target in Bits(targets) {
                puts[target] = self.put(weights, &before, target);
                for color in 0..best_put.len() {
                    let (put, best) = (puts[target][color], best_put[color]);
                    best_put[color] = if put > best { put } else { best };
                }
            }
            for source in Bits(adjacent(region) & !region) {
                let color = usize::from(self.colors[source]);
                let lift = self.lift(weights, &before, source);
                if lift + best_put[color] <= list.bar {
                    continue;
                }
                for target in Bits(targets) {
                    let merit = lift + puts[target][color];
                    if merit > list.bar {
                        let merit = merit + self.overlap(weights, &before, source, target);
                        list.offer(merit, move_between(source, target));
                    }
                }
            }
        }
        list
    }

    #[inline(always)]
    fn lift(&self, weights: &[f32], before: &[f32; LINES], source: usize) -> f32 {
        let mut merit = weights[self.square_weight(source)] + weights[self.join_weight(source)];
        for &Crossing { line, unit } in crossings(source) {
            let line = usize::from(line);
            let code = without_ball(self.codes[line], self.colors[source].into(), unit);
            merit += line_weight(weights, line, &code) - before[line];
        }
        merit
    }

    /// The merit of putting a ball of each colour on `target`.
    #[inline(always)]
    fn put(&self, weights: &[f32], before: &[f32; LINES], target: usize) -> [f32; COLORS + 1] {
        let (mut merits, mut shared) = ([0.0; COLORS + 1], weights[self.square_weight(target)]);
        for &Crossing { line, unit } in crossings(target) {
            if unit == 0 {
                continue;
            }
            let line = usize::from(line);
            let (table, mut blocked) = (line_table(weights, line), -before[line]);
            for color in 0..COLORS {
                let code = self.codes[line][color];
                let as_other = table[usize::from(code + unit)];
                blocked += as_other;
                merits[color] += table[usize::from(code + 2 * unit)] - as_other;
            }
            shared += blocked;
        }
        for merit in &mut merits {
            *merit += shared;
        }
        merits
    }

    /// What the sum of lifting and putting misses when both are on one line.
    #[inline(always)]
    fn overlap(&self, weights: &[f32], before: &[f32; LINES], source: usize, target: usize) -> f32 {
        for axis in 0..STEPS.len() {
            let (from, to) = (crossings(source)[axis], crossings(target)[axis]);
            if from.line == to.line && from.unit != 0 && to.unit != 0 {
                let (line, color) = (usize::from(from.line), usize::from(self.colors[source]));
                let lifted = without_ball(self.codes[line], color, from.unit);
                return line_weight(weights, line, &with_ball(lifted, color, to.unit))
                    - line_weight(weights, line, &lifted)
                    - line_weight(weights, line, &with_ball(self.codes[line], color, to.unit))
                    + before[line];
            }
        }
        0.0
    }
}
