//! The bookkeeping of a depth-first search of a duel: the position, the best lines, the budget and
//! the trace. It is kept here so that minimax and alpha-beta show only their own ideas.

use super::deepening::{Pass, deepen};
use super::ordering::list_moves;
use super::{Budget, Evaluator, Halt, Limits, Report, Request, Trace, TraceNode, WIN};
use crate::game::board::Board;
use crate::game::{Duel, Move, Position};
use crate::support::error::Result;
use crate::support::simd::Cpu;

#[derive(Clone)]
pub struct Settings<P: Position> {
    pub limits: Limits,
    pub evaluator: Evaluator<P>,
    /// Tries only this many of each position's most promising moves.
    pub width: Option<usize>,
    /// What a finished game, so many plies from the root, is worth to the side to move.
    pub final_score: fn(&P, usize) -> f64,
}

impl<P: Position> Settings<P> {
    pub fn new(limits: Limits, evaluator: Evaluator<P>) -> Self {
        Self { limits, evaluator, width: None, final_score: super::final_score }
    }
}

pub struct Walk<'a, P: Duel, C: Cpu> {
    pub cpu: C,
    pub position: P,
    /// The moves from the root to `position`.
    pub path: Vec<Move>,
    /// The moves to try, as [`Self::list_moves`] last found them.
    pub moves: Vec<Move>,
    pub trace: Trace,
    root: &'a Board<P>,
    settings: &'a Settings<P>,
    budget: Budget<'a>,
    /// For each ply of the path, the best line found from there.
    best_lines: Vec<Vec<Move>>,
    /// The best line of the last finished pass.
    previous_line: Vec<Move>,
    met_horizon: bool,
}

impl<'a, P: Duel, C: Cpu> Walk<'a, P, C> {
    pub fn new(
        cpu: C,
        root: &'a Board<P>,
        settings: &'a Settings<P>,
        request: &Request<'a>,
    ) -> Self {
        let nodes_between_checks = settings.evaluator.nodes_between_checks();
        Self {
            cpu,
            position: root.position().clone(),
            path: Vec::new(),
            moves: Vec::with_capacity(32),
            trace: Trace::new(request.trace),
            root,
            settings,
            budget: Budget::new(settings.limits, request.poll, nodes_between_checks),
            best_lines: Vec::new(),
            previous_line: Vec::new(),
            met_horizon: false,
        }
    }

    /// Runs `search`, which scores the root at a given depth, as deep as the limits allow.
    pub fn run(
        mut self,
        iterative: bool,
        mut search: impl FnMut(&mut Self, u32) -> Result<f64, Halt>,
    ) -> Result<Report> {
        let finished = deepen(self.settings.limits, iterative, |depth| {
            self.best_lines.resize(depth as usize + 1, Vec::new());
            self.met_horizon = false;
            let score = search(&mut self, depth)?;
            self.previous_line.clone_from(&self.best_lines[0]);
            let conclusive = !self.met_horizon || score.abs() > WIN / 2.0;
            Ok(Pass { score, pv: self.previous_line.clone(), conclusive })
        })?;
        let report = finished.map_or_else(|| self.guess(), Ok)?;
        Ok(Report { nodes: self.budget.nodes(), trace: self.trace.into_nodes(), ..report })
    }

    /// The answer of a search that was stopped within its first ply.
    fn guess(&mut self) -> Result<Report> {
        let root = self.root.position();
        let score = self.settings.evaluator.score(root, || self.root.clone())?;
        list_moves(self.cpu, root, Some(1), &mut self.moves);
        Ok(Report { score: Some(score), ..Report::of(self.moves[0]) })
    }

    /// Counts and records a visit to the current position. [`Self::leave`] ends it.
    #[inline(always)]
    pub fn enter(&mut self, depth: u32, window: Option<(f64, f64)>) -> Result<(), Halt> {
        self.budget.spend()?;
        self.best_lines[self.path.len()].clear();
        let action = self.path.last().copied();
        Ok(self.trace.enter(|| TraceNode { action, depth, window, ..TraceNode::default() })?)
    }

    #[inline(always)]
    pub fn leave(&mut self, score: f64) -> f64 {
        self.trace.leave(score);
        score
    }

    /// The position's score if the game is over or no depth is left, and otherwise `None`.
    #[inline(always)]
    pub fn leaf_score(&mut self, depth: u32) -> Result<Option<f64>, Halt> {
        if self.position.is_over() {
            return Ok(Some((self.settings.final_score)(&self.position, self.path.len())));
        }
        if depth > 0 {
            return Ok(None);
        }
        self.met_horizon = true;
        Ok(Some(self.settings.evaluator.score(&self.position, || self.root.after(&self.path))?))
    }

    #[inline(always)]
    pub fn list_moves(&mut self) {
        list_moves(self.cpu, &self.position, self.settings.width, &mut self.moves);
    }

    #[inline(always)]
    pub fn play(&mut self, action: Move) -> P::Undo {
        self.path.push(action);
        self.position.play(self.cpu, action)
    }

    #[inline(always)]
    pub fn undo(&mut self, undo: P::Undo) {
        self.path.pop();
        self.position.undo(undo);
    }

    /// Notes that `action`, just searched and undone, is the best here so far.
    #[inline(always)]
    pub fn note_best(&mut self, action: Move) {
        if let [line, continuation, ..] = &mut self.best_lines[self.path.len()..] {
            line.clear();
            line.push(action);
            line.extend_from_slice(continuation);
        }
    }

    /// The move that the last pass chose here, if this position lay on its best line.
    #[inline(always)]
    pub fn previous_best(&self) -> Option<Move> {
        let next = *self.previous_line.get(self.path.len())?;
        self.previous_line.iter().zip(&self.path).all(|(a, b)| a == b).then_some(next)
    }
}
