//! The quiescence search: a depth-first look for a victory by continuous fours (VCF).

use super::line::{Cell, NEAR, NO_CELL, alignment};
use super::movegen::retain_from;
use super::searcher::{Outcome, Searcher};
use super::threats::ThreatCounts;
use crate::inside;
use crate::support::simd::Cpu;

/// The most fours in a row that it tries.
const MAX_FOURS: u32 = 12;

impl<C: Cpu> Searcher<'_, C> {
    /// The first move of such a win for the mover, and the plies to its five.
    #[inline(always)]
    pub fn vcf(&mut self) -> Outcome<Option<(Cell, usize)>> {
        self.attack(NO_CELL, MAX_FOURS)
    }

    fn attack(&mut self, last: Cell, fours_left: u32) -> Outcome<Option<(Cell, usize)>> {
        inside!(self.cpu, {
            let first = self.moves.len();
            let found = self.try_fours(last, fours_left);
            self.moves.truncate(first);
            found
        })
    }

    #[inline(always)]
    fn try_fours(&mut self, last: Cell, fours_left: u32) -> Outcome<Option<(Cell, usize)>> {
        let (board, moves, us) = (&self.board, &mut self.moves, self.board.turn());
        let (first, [ours, theirs]) = (moves.len(), board.threats());
        if !ours.has(ThreatCounts::FOURS) || fours_left == 0 {
            return Ok(None);
        }
        if theirs.has(ThreatCounts::FIVES) {
            board.four_blocks(self.cpu, moves);
            retain_from(moves, first, |cell| board.threats_at(us, cell).has(ThreatCounts::FOURS));
        } else {
            board.moves_with(self.cpu, us, ThreatCounts::FOURS, moves);
            let is_double =
                |&&cell: &&Cell| board.threats_at(us, cell).has(ThreatCounts::DOUBLE_FOURS);
            if let Some(&cell) = moves[first..].iter().find(is_double) {
                return Ok(Some((cell, 3)));
            }
            // A four needs something to follow it, unless it may drive Black onto a foul.
            let may_trap = board.rules().has_fouls(us.other());
            retain_from(moves, first, |cell| {
                let threats_at = board.threats_at(us, cell);
                let goes_on = last == NO_CELL
                    || alignment(last, cell).is_some_and(|(_, offset)| offset.abs() <= NEAR);
                threats_at.has(ThreatCounts::OPEN_THREES)
                    || (goes_on && (may_trap || threats_at.has(ThreatCounts::THREES)))
            });
        }
        for index in first..self.moves.len() {
            let cell = self.moves[index];
            self.budget.spend()?;
            self.board.play(cell);
            let defend = self.defend(cell, fours_left - 1);
            self.board.undo(cell);
            if let Some(plies) = defend? {
                return Ok(Some((cell, 1 + plies)));
            }
        }
        Ok(None)
    }

    /// The plies to the five against the longest defence, if every answer to the `four` loses.
    #[inline(always)]
    fn defend(&mut self, four: Cell, fours_left: u32) -> Outcome<Option<usize>> {
        let first = self.moves.len();
        self.board.four_blocks(self.cpu, &mut self.moves);
        let mut longest = Some(2);
        for index in first..self.moves.len() {
            let cell = self.moves[index];
            self.board.play(cell);
            let win = self.attack(four, fours_left);
            self.board.undo(cell);
            longest = win?.and_then(|(_, plies)| longest.max(Some(1 + plies)));
            if longest.is_none() {
                break;
            }
        }
        self.moves.truncate(first);
        Ok(longest)
    }
}
