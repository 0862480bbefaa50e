//! A quick look for a win by continuous fours, at the leaves of the engine's search.

use super::line::{Cell, NEAR, NO_CELL, alignment};
use super::searcher::{Outcome, Searcher};
use super::tactics::keep;
use super::threats::Tally;
use crate::inside;
use crate::support::simd::Cpu;

/// The most fours in a row that it tries.
const MOST_FOURS: u32 = 12;

impl<C: Cpu> Searcher<'_, C> {
    /// The first move of such a win for the mover, and the plies to its five.
    #[inline(always)]
    pub fn win_by_fours(&mut self) -> Outcome<Option<(Cell, usize)>> {
        self.attack(NO_CELL, MOST_FOURS)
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
        let (field, moves, us) = (&self.field, &mut self.moves, self.field.turn());
        let (first, [ours, theirs]) = (moves.len(), field.threats());
        if !ours.has(Tally::FOURS) || fours_left == 0 {
            return Ok(None);
        }
        if theirs.has(Tally::FIVES) {
            field.parries(self.cpu, moves);
            keep(moves, first, |cell| field.tally(us, cell).has(Tally::FOURS));
        } else {
            field.moves_with(self.cpu, us, Tally::FOURS, moves);
            let is_double = |&&cell: &&Cell| field.tally(us, cell).has(Tally::DOUBLE_FOURS);
            if let Some(&cell) = moves[first..].iter().find(is_double) {
                return Ok(Some((cell, 3)));
            }
            // A four needs something to follow it, unless it may drive Black onto a foul.
            let may_trap = field.rules().has_fouls(us.other());
            keep(moves, first, |cell| {
                let tally = field.tally(us, cell);
                let goes_on = last == NO_CELL
                    || alignment(last, cell).is_some_and(|(_, offset)| offset.abs() <= NEAR);
                tally.has(Tally::OPEN_THREES) || (goes_on && (may_trap || tally.has(Tally::THREES)))
            });
        }
        for index in first..self.moves.len() {
            let cell = self.moves[index];
            self.budget.spend()?;
            self.field.play(cell);
            let resistance = self.resistance(cell, fours_left - 1);
            self.field.undo(cell);
            if let Some(plies) = resistance? {
                return Ok(Some((cell, 1 + plies)));
            }
        }
        Ok(None)
    }

    /// The most plies to the five, if every answer to the `four` loses.
    #[inline(always)]
    fn resistance(&mut self, four: Cell, fours_left: u32) -> Outcome<Option<usize>> {
        let first = self.moves.len();
        self.field.parries(self.cpu, &mut self.moves);
        let mut longest = Some(2);
        for index in first..self.moves.len() {
            let cell = self.moves[index];
            self.field.play(cell);
            let win = self.attack(four, fours_left);
            self.field.undo(cell);
            longest = win?.and_then(|(_, plies)| longest.max(Some(1 + plies)));
            if longest.is_none() {
                break;
            }
        }
        self.moves.truncate(first);
        Ok(longest)
    }
}
