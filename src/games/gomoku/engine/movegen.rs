//! Move generation: the moves that a position's threats leave worth trying.
//!
//! Lists of moves live on one stack: each function appends its own, and leaves those below alone.

use super::board::EngineBoard;
use super::line::{Cell, STEPS};
use super::threats::{ThreatCounts, reach};
use crate::game::Color;
use crate::games::gomoku::Rule;
use crate::support::simd::Cpu;

/// Drops the moves from `first` on that fail the test.
#[inline(always)]
pub fn retain_from(moves: &mut Vec<Cell>, first: usize, mut test: impl FnMut(Cell) -> bool) {
    let mut kept = first;
    for index in first..moves.len() {
        let cell = moves[index];
        moves[kept] = cell;
        kept += usize::from(test(cell));
    }
    moves.truncate(kept);
}

impl EngineBoard {
    /// Appends the points where `color` may play to make one of the threats in `kinds`.
    #[inline(always)]
    pub fn moves_with(&self, cpu: impl Cpu, color: Color, kinds: u16, moves: &mut Vec<Cell>) {
        let first = moves.len();
        self.points_with(cpu, color, kinds, moves);
        self.keep_allowed(color, moves, first);
    }

    /// One of the mover's `moves_with`.
    #[inline(always)]
    pub fn move_with(&self, cpu: impl Cpu, kinds: u16, moves: &mut Vec<Cell>) -> Option<Cell> {
        let first = moves.len();
        self.moves_with(cpu, self.turn(), kinds, moves);
        moves.drain(first..).next()
    }

    #[inline(always)]
    pub fn legal_moves(&self, moves: &mut Vec<Cell>) {
        let first = moves.len();
        self.empty_points(moves);
        self.keep_allowed(self.turn(), moves, first);
    }

    /// Appends the legal moves near stones, or all of them if there are none.
    #[inline(always)]
    pub fn candidates(&self, moves: &mut Vec<Cell>) {
        let first = moves.len();
        self.neighbours(moves);
        self.keep_allowed(self.turn(), moves, first);
        if moves.len() == first {
            self.legal_moves(moves);
        }
    }

    /// Appends the legal moves that leave the opponent no five, given that there is one.
    #[inline(always)]
    pub fn four_blocks(&self, cpu: impl Cpu, moves: &mut Vec<Cell>) {
        let first = moves.len();
        self.points_with(cpu, self.turn().other(), ThreatCounts::FIVES, moves);
        if self.rules().rule() == Rule::Caro {
            // Closing the far end may serve as well.
            self.replace_with_blocks(ThreatCounts::FIVES, moves, first);
        } else if moves.len() > first + 1 {
            moves.truncate(first);
        }
        self.keep_allowed(self.turn(), moves, first);
    }

    /// If the opponent threatens two fours at once, appends every legal move that blocks them or
    /// makes a four, and says so. Any other move loses.
    #[inline(always)]
    pub fn defences(&self, cpu: impl Cpu, moves: &mut Vec<Cell>) -> bool {
        let (first, us, them) = (moves.len(), self.turn(), self.turn().other());
        self.moves_with(cpu, them, ThreatCounts::DOUBLE_FOURS, moves);
        if self.rules().has_fouls(them) {
            // A white stone far away can make two false threes real, and the point a foul.
            retain_from(moves, first, |cell| {
                self.threats_at(them, cell).count(ThreatCounts::OPEN_THREES) < 2
            });
        }
        if moves.len() == first {
            return false;
        }
        self.replace_with_blocks(ThreatCounts::DOUBLE_FOURS, moves, first);
        retain_from(moves, first, |cell| !self.threats_at(us, cell).has(ThreatCounts::FOURS));
        self.points_with(cpu, us, ThreatCounts::FOURS, moves);
        self.keep_allowed(us, moves, first);
        true
    }

    /// Replaces the opponent's points from `first` on with the points that take `kinds` from all.
    #[inline(always)]
    fn replace_with_blocks(&self, kinds: u16, moves: &mut Vec<Cell>, first: usize) {
        let (them, reach, end) = (self.turn().other(), reach(self.rules().rule()), moves.len());
        let centre = moves[first];
        let consider = |block: Cell, moves: &mut Vec<Cell>| {
            let is_stopped = |&cell: &Cell| {
                cell == block || !self.threats_if_blocked(them, cell, block).has(kinds)
            };
            if self.is_vacant(block) && moves[first..end].iter().all(is_stopped) {
                moves.push(block);
            }
        };
        consider(centre, moves);
        for (axis, step) in STEPS.into_iter().enumerate() {
            if self.threats_along(them, centre, axis).has(ThreatCounts::FOURS | ThreatCounts::FIVES)
            {
                for distance in 1..=reach {
                    consider(centre.wrapping_add_signed(distance * step), moves);
                    consider(centre.wrapping_add_signed(-distance * step), moves);
                }
            }
        }
        moves.copy_within(end.., first);
        moves.truncate(moves.len() - (end - first));
    }

    #[inline(always)]
    fn keep_allowed(&self, color: Color, moves: &mut Vec<Cell>, first: usize) {
        if self.rules().has_fouls(color) {
            retain_from(moves, first, |cell| self.allows(color, cell));
        }
    }
}
