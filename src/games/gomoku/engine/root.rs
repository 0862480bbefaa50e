//! Deepening at the root, and the lines of play that it reports.

use std::cmp::Reverse;

use super::line::Cell;
use super::network::MAX_ESTIMATE;
use super::ordering::unweighed;
use super::search::{Task, reduction};
use super::searcher::{FIVE, Outcome, PLY, Searcher, is_decided, win_at};
use super::threats::Tally;
use crate::inside;
use crate::search::Halt;
use crate::support::error::Result;
use crate::support::simd::Cpu;

/// The table holds no greater depth.
const MAX_DEPTH: u32 = 60;
/// The first window reaches this far on each side of the last score.
const ASPIRATION: i32 = 20;
/// Moves tried at the root, unless all of them lose: this many, and more for each ply of depth.
const ROOT_MOVES_BASE: i32 = 6;
const ROOT_MOVES_PER_PLY: i32 = 3;
/// Once the game is decided, this many more iterations look for a better way through it.
const ITERATIONS_WHEN_DECIDED: u32 = 3;

#[derive(Clone, Copy)]
pub struct RootMove {
    pub cell: Cell,
    pub score: i32,
    /// The depth at which it got its score; 0 if it has only the network's guess.
    pub depth: u32,
    /// How far the network put it behind the most promising.
    surprise: i32,
}

impl<C: Cpu> Searcher<'_, C> {
    /// The moves worth a search, most promising first: at least `count`, if so many are legal.
    #[inline(always)]
    pub fn root_moves(&mut self, count: usize) -> Vec<RootMove> {
        let (field, moves, [ours, theirs]) = (&self.field, &mut self.moves, self.field.threats());
        if ours.has(Tally::FIVES) {
            field.moves_with(self.cpu, field.turn(), Tally::FIVES, moves);
        } else if theirs.has(Tally::FIVES) {
            field.parries(self.cpu, moves);
            if moves.is_empty() {
                // The game is lost, but the opponent may still overlook a second five.
                field.points_with(self.cpu, field.turn().other(), Tally::FIVES, moves);
                moves.retain(|&cell| field.allows(field.turn(), cell));
            }
        } else if field.empties() == field.rules().size().pow(2) {
            let middle = field.rules().size() / 2;
            moves.push(field.cell((middle * field.rules().size() + middle) as _));
        } else {
            field.moves_with(self.cpu, field.turn(), Tally::DOUBLE_FOURS, moves);
            if moves.is_empty() {
                field.defences(self.cpu, moves);
            }
        }
        let mut listed = Vec::new();
        self.list(&mut listed);
        if listed.len() < count {
            self.field.candidates(&mut self.moves);
            self.list(&mut listed);
        }
        if listed.len() < count {
            self.field.legal_moves(&mut self.moves);
            self.list(&mut listed);
        }
        listed
    }

    /// Takes the new moves from the stack to the list.
    fn list(&mut self, listed: &mut Vec<RootMove>) {
        let opinion = self.network.opinion(&self.field, &self.frames[0].pool);
        self.moves.retain(|&cell| listed.iter().all(|known| known.cell != cell));
        inside!(self.cpu, self.weigh_moves(0, &opinion, 0));
        let mut weighed: Vec<Cell> = std::mem::take(&mut self.moves);
        weighed.sort_unstable_by_key(|&weighed| Reverse(weighed));
        let mut top = None;
        for (cell, promise) in weighed.into_iter().map(unweighed) {
            let surprise = *top.get_or_insert(promise) - promise;
            let score = if self.makes_five(cell) { win_at(1) } else { opinion.score };
            listed.push(RootMove { cell, score, depth: 0, surprise });
        }
    }

    fn makes_five(&self, cell: Cell) -> bool {
        self.field.tally(self.field.turn(), cell).has(Tally::FIVES)
    }

    /// Brings the best `count` moves to the front, in order, as far as the budget allows.
    pub fn deepen(&mut self, moves: &mut [RootMove], count: usize, first_depth: u32) -> Result<()> {
        let limits = self.budget.limits();
        let mut last_depth = limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
        // A forced move needs no thought, though an unhurried caller wants its score.
        if moves.len() == 1 && limits.seconds.is_some() {
            last_depth = last_depth.min(ITERATIONS_WHEN_DECIDED);
        }
        let mut decided_iterations = 0;
        for depth in first_depth..=last_depth {
            let searched =
                (0..count).try_for_each(|rank| self.find_best(&mut moves[rank..], depth));
            moves[..count].sort_by_key(|found| (found.depth == 0, Reverse(found.score)));
            match searched {
                Err(Halt::Failed(error)) => return Err(*error),
                Err(Halt::Spent) => break,
                Ok(()) => {}
            }
            let all_decided = moves[..count].iter().all(|found| is_decided(found.score));
            decided_iterations = if all_decided { decided_iterations + 1 } else { 0 };
            if decided_iterations > ITERATIONS_WHEN_DECIDED {
                break;
            }
        }
        Ok(())
    }

    /// Brings the best move to the front, in windows that widen from its last score.
    fn find_best(&mut self, moves: &mut [RootMove], depth: u32) -> Outcome<()> {
        let (mut margin, guess) = (ASPIRATION, moves[0].score);
        let widened = |bound: i32| if is_decided(bound) { bound.signum() * FIVE } else { bound };
        let (mut alpha, mut beta) = (widened(guess - margin), widened(guess + margin));
        if moves[0].depth == 0 || is_decided(guess) {
            (alpha, beta) = (-FIVE, FIVE);
        }
        loop {
            let task = Task { alpha, beta, depth: depth as i32 * PLY, ply: 0 };
            let score = inside!(self.cpu, self.try_root_moves(moves, task))?;
            margin *= 2;
            if score <= alpha {
                alpha = widened(score - margin);
            } else if score >= beta {
                beta = widened(score + margin);
            } else {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn try_root_moves(&mut self, moves: &mut [RootMove], mut task: Task) -> Outcome<i32> {
        let (mut best, depth) = (-FIVE, task.depth / PLY);
        for index in 0..moves.len() {
            if best > -MAX_ESTIMATE && index as i32 >= ROOT_MOVES_BASE + ROOT_MOVES_PER_PLY * depth
            {
                break;
            }
            let RootMove { cell, surprise, .. } = moves[index];
            let doubt = (index > 0).then(|| reduction(&task, index as i32, surprise));
            let score = match self.makes_five(cell) {
                true => win_at(1),
                false => self.try_move(cell, Task { depth: task.depth - PLY, ..task }, doubt)?,
            };
            best = best.max(score);
            if score > task.alpha {
                moves[index] = RootMove { cell, score, depth: depth as u32, surprise };
                moves[..=index].rotate_right(1);
                task.alpha = score;
                if score >= task.beta {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// The play that the search expects after a root move, starting with that move.
    pub fn expected_line(&mut self, found: &RootMove) -> Vec<Cell> {
        let mut line = Vec::new();
        let mut next = Some(found.cell);
        while let Some(cell) = next {
            let ends_game = self.makes_five(cell);
            line.push(cell);
            self.field.play(cell);
            next = if ends_game { None } else { self.expected_move() };
        }
        line.iter().rev().for_each(|&cell| self.field.undo(cell));
        line
    }

    fn expected_move(&mut self) -> Option<Cell> {
        let (field, cpu, moves) = (&self.field, self.cpu, &mut Vec::new());
        let is_playable = |&cell: &Cell| field.is_vacant(cell) && field.allows(field.turn(), cell);
        if let Some(five) = field.move_with(cpu, Tally::FIVES, moves) {
            return Some(five);
        }
        if field.threats()[1].has(Tally::FIVES) {
            field.parries(cpu, moves);
            field.points_with(cpu, field.turn().other(), Tally::FIVES, moves);
            return moves.iter().copied().find(is_playable);
        }
        let stored = || self.table.probe(field.key()).map(|entry| entry.cell).filter(is_playable);
        field.move_with(cpu, Tally::DOUBLE_FOURS, moves).or_else(stored)
    }
}
