//! The original one-ply scorer, kept with all its weaknesses as a baseline.

use super::Position;
use super::stones::{AXES, Axis, Run, Window};
use crate::game::board::Board;
use crate::game::{Encoding, Grid, Move, Rules};
use crate::search::{Agent, Report, Request};
use crate::support::error::Result;

const FIVE_SCORE: i64 = 5_000_000;
/// An open end is worth this many stones.
const OPEN_END_SCORE: i64 = 5;

#[derive(Clone, Copy)]
pub struct ClassicScorer {
    /// Reproduces the published listing, which reads the mover's line along one diagonal only.
    pub as_printed: bool,
}

/// The score of an imagined stone in the centre of `window`.
fn line_score(window: Window) -> i64 {
    let run = Run::through(window.own);
    if run.length >= 5 {
        return FIVE_SCORE;
    }
    let open = (run.ends & window.empty).count_ones();
    let walked = Run::through(window.own | window.empty).span;
    let stones = 1 + (window.own & walked).count_ones();
    10i64.pow(run.length - 1) * (OPEN_END_SCORE * i64::from(open) + i64::from(stones))
}

impl ClassicScorer {
    /// The mark of every point, with 0 on the occupied ones.
    pub fn marks(self, position: &Position) -> Result<Vec<i64>> {
        position.rules().require_five("ClassicScorer")?;
        let (stones, mover) = (position.stones(), position.turn());
        let mut marks = vec![0; position.num_actions()];
        for point in stones.empty_points() {
            for axis in AXES {
                let mover_axis = if self.as_printed { Axis::Rising } else { axis };
                let attack = line_score(stones.window(mover, point, mover_axis));
                let defence = line_score(stones.window(mover.other(), point, axis));
                marks[stones.cell(point)] += (attack + defence) / 10;
            }
        }
        Ok(marks)
    }
}

impl Agent<Position> for ClassicScorer {
    fn search(&mut self, board: &Board<Position>, request: &mut Request) -> Result<Report> {
        let (position, size) = (board.position(), board.position().size());
        let marks = self.marks(position)?;
        let mark = |action: Move| marks[usize::from(action)];
        let mut moves = position.all_legal_moves()?;
        moves.retain(|&action| request.root_move.is_none_or(|only| only == action));
        // Ties go to the first point in a scan by columns.
        let rank = |&action: &Move| (-mark(action), usize::from(action) % size, action);
        let best = moves.iter().copied().min_by_key(rank).expect("an unfinished game has a move");
        let scores = moves.iter().map(|&action| (action, mark(action) as f64));
        Ok(Report::one_ply(best, mark(best) as f64, scores, request.trace))
    }

    fn fresh(&self) -> Box<dyn Agent<Position>> {
        Box::new(*self)
    }
}
