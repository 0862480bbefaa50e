//! Move ordering by an n-tuple network: a quick guess at the best few of a thousand moves.
//!
//! A move's score is that of lifting its ball plus that of putting its colour on the target, so a
//! few hundred sums rank them all. The weights are distilled from the value network.

use super::padded::{PADDED_CELLS, ROW, ends_of, move_between, square};
use super::patterns::{
    self, Code, Crossing, LINES, PATTERNS, crossings, line_table, line_weight, table_start,
    with_ball, without_ball,
};
use crate::game::Move;
use crate::games::lines::cells::{Cells, STEPS, adjacent, regions};
use crate::games::lines::position::COLORS;
use crate::support::bits::Bits;

/// After the lines' patterns come weights for the square around a source or target, and for how
/// many cells lifting a ball joins to a larger region.
const FIRST_SQUARE: usize = PATTERNS;
const FIRST_JOIN: usize = FIRST_SQUARE + (1 << 9);
const MAX_JOINED: usize = 15;
pub const RANKING_WEIGHTS: usize = FIRST_JOIN + MAX_JOINED + 1;

pub const MAX_TOP_MOVES: usize = 96;

/// The best moves so far, best first.
pub struct TopMoves {
    entries: [(f32, Move); MAX_TOP_MOVES],
    length: usize,
    capacity: usize,
    /// The score that a move must exceed to enter.
    threshold: f32,
}

impl TopMoves {
    #[inline(always)]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> {
        self.entries[..self.length].iter().map(|entry| entry.1)
    }

    #[inline(always)]
    fn offer(&mut self, score: f32, action: Move) {
        if score <= self.threshold {
            return;
        }
        self.length = self.capacity.min(self.length + 1);
        let mut place = self.length - 1;
        while place > 0 && self.entries[place - 1].0 < score {
            self.entries[place] = self.entries[place - 1];
            place -= 1;
        }
        self.entries[place] = (score, action);
        if self.length == self.capacity {
            self.threshold = self.entries[self.length - 1].0;
        }
    }
}

/// A board, made ready for ranking its moves.
pub struct Ranking {
    codes: [Code; LINES],
    colors: [u8; PADDED_CELLS],
    /// The sizes of the regions beside each ball: their total, and the largest.
    beside: [(u8, u8); PADDED_CELLS],
    empty: Cells,
    /// The cells that a move may end on.
    targets: Cells,
}

impl Ranking {
    /// `balls` may include ones that are yet to land on `empty` cells. No move ends on those.
    #[inline(always)]
    pub fn new(balls: &[Cells; COLORS], empty: Cells) -> Self {
        let (mut colors, mut beside, mut targets) =
            ([0; PADDED_CELLS], [(0, 0); PADDED_CELLS], empty);
        for (color, &balls) in balls.iter().enumerate() {
            targets &= !balls;
            for padded in Bits(balls) {
                colors[padded] = color as u8;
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
    fn square_weight(&self, padded: usize) -> usize {
        FIRST_SQUARE + square((self.targets << (ROW + 1) >> padded) as u32)
    }

    #[inline(always)]
    fn join_weight(&self, ball: usize) -> usize {
        let (total, largest) = self.beside[ball];
        FIRST_JOIN + usize::from(total - largest).min(MAX_JOINED)
    }

    /// Calls `visit` with each weight in a move's score, and the sign that it has there.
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

    /// The best `capacity` moves, from 1 to [`MAX_TOP_MOVES`], or all if there are fewer.
    #[inline(always)]
    pub fn top_moves(&self, weights: &[f32], capacity: usize) -> TopMoves {
        let mut list = TopMoves {
            entries: [(0.0, 0); MAX_TOP_MOVES],
            length: 0,
            capacity,
            threshold: f32::MIN,
        };
        let mut before = [0.0; LINES];
        for (line, weight) in before.iter_mut().enumerate() {
            *weight = line_weight(weights, line, &self.codes[line]);
        }
        let mut puts = [[0.0; COLORS + 1]; PADDED_CELLS];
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
                if lift + best_put[color] <= list.threshold {
                    continue;
                }
                for target in Bits(targets) {
                    let score = lift + puts[target][color];
                    if score > list.threshold {
                        let score = score + self.overlap(weights, &before, source, target);
                        list.offer(score, move_between(source, target));
                    }
                }
            }
        }
        list
    }

    #[inline(always)]
    fn lift(&self, weights: &[f32], before: &[f32; LINES], source: usize) -> f32 {
        let mut score = weights[self.square_weight(source)] + weights[self.join_weight(source)];
        for &Crossing { line, unit } in crossings(source) {
            let line = usize::from(line);
            let code = without_ball(self.codes[line], self.colors[source].into(), unit);
            score += line_weight(weights, line, &code) - before[line];
        }
        score
    }

    /// The score for putting a ball of each colour on `target`.
    #[inline(always)]
    fn put(&self, weights: &[f32], before: &[f32; LINES], target: usize) -> [f32; COLORS + 1] {
        let (mut scores, mut shared) = ([0.0; COLORS + 1], weights[self.square_weight(target)]);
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
                scores[color] += table[usize::from(code + 2 * unit)] - as_other;
            }
            shared += blocked;
        }
        for score in &mut scores {
            *score += shared;
        }
        scores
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
