//! The course program that orders its moves by a history table and solves the endgame.

use super::GenericPosition;
use super::evaluators::{Squares, mobility_lead};
use super::geometry::{Geometry, standard_square};
use crate::game::board::Board;
use crate::search::{
    Agent, AlphaBeta, Evaluator, Heuristic, Limits, MAX_DEPTH, Refinements, Report, Request,
    Settings,
};
use crate::support::error::Result;

/// The upper left quadrant of the square weights; the rest mirrors it.
const QUADRANT_WEIGHTS: [[f64; 4]; 4] = [
    [90.0, -18.0, 9.0, 6.0],
    [-18.0, -42.0, -3.0, -2.0],
    [9.0, -3.0, 2.0, 1.0],
    [6.0, -2.0, 1.0, 0.0],
];
const MOBILITY_WEIGHT: f64 = 7.0;

/// The kind of table that textbooks print: corners good, their neighbours bad, edges fair.
pub fn textbook_squares() -> [f64; 64] {
    super::symmetry::from_quadrant(QUADRANT_WEIGHTS)
}

struct SquaresAndMobility(Squares);

impl<G: Geometry> Heuristic<GenericPosition<G>> for SquaresAndMobility {
    fn value(&self, position: &GenericPosition<G>) -> f64 {
        self.0.value(position) + MOBILITY_WEIGHT * f64::from(mobility_lead(position))
    }
}

#[derive(Clone)]
pub struct HistoryPlayer<G: Geometry> {
    midgame: AlphaBeta<GenericPosition<G>>,
    /// With this many empty squares or fewer, it searches to the end.
    endgame: u32,
}

impl<G: Geometry> HistoryPlayer<G> {
    pub fn new(geometry: G, depth: u32, endgame: u32) -> Result<Self> {
        let (size, textbook) = (geometry.size(), textbook_squares());
        let weights: Vec<_> =
            (0..size * size).map(|at| textbook[standard_square(at, size)]).collect();
        let evaluator = Evaluator::native(SquaresAndMobility(Squares::new(size, &weights)?));
        let midgame = AlphaBeta {
            settings: Settings::new(Limits::depth(depth), evaluator),
            refinements: Refinements { history: true, ..Refinements::NONE },
        };
        Ok(Self { midgame, endgame })
    }
}

impl<G: Geometry> Agent<GenericPosition<G>> for HistoryPlayer<G> {
    fn search(
        &mut self,
        board: &Board<GenericPosition<G>>,
        request: &mut Request,
    ) -> Result<Report> {
        let empties = board.position().empties();
        if empties > self.endgame {
            return self.midgame.search(board, request);
        }
        let mut solver = self.midgame.clone();
        solver.settings.limits = Limits::depth(MAX_DEPTH);
        solver.settings.final_score = |position, _| position.mover_margin().into();
        let report = solver.search(board, request)?;
        Ok(Report { depth: report.pv.len() as u32, ..report })
    }

    fn fresh(&self) -> Box<dyn Agent<GenericPosition<G>>> {
        Box::new(self.clone())
    }
}
