//! The bookkeeping of a depth-first search: the board, the best lines, the budget and the trace.
//! It is kept here so that minimax, alpha-beta and expectimax show only their own ideas.

use super::candidates::list_moves;
use super::deepening::{Iteration, deepen};
use super::{Budget, Evaluator, Halt, Limits, Report, Request, Trace, TraceNode, WIN};
use crate::game::board::Board;
use crate::game::{Chance, Color, Move, Rules};
use crate::require;
use crate::support::error::Result;
use crate::support::simd::Cpu;

#[derive(Clone)]
pub struct Settings<P: Rules> {
    pub limits: Limits,
    pub evaluator: Evaluator<P>,
    /// Tries only this many of each position's moves: those that look best.
    pub width: Option<usize>,
    /// What a finished game, so many plies from the root, is worth to the side to move.
    pub final_score: fn(&P, usize) -> f64,
}

impl<P: Rules> Settings<P> {
    pub fn new(limits: Limits, evaluator: Evaluator<P>) -> Self {
        Self { limits, evaluator, width: None, final_score: super::final_score }
    }
}

pub struct SearchContext<'a, P: Rules, C: Cpu> {
    pub cpu: C,
    /// The search's own copy, on which it plays and undoes.
    pub board: Board<P>,
    pub trace: Trace,
    /// Names the chance that the search imagines. It comes from the root's key, never from the
    /// board's own stream.
    pub seed: u64,
    root: &'a Board<P>,
    root_ply: usize,
    root_move: Option<Move>,
    settings: &'a Settings<P>,
    budget: Budget<'a>,
    /// For each ply of the path, the best line found from there: a triangular PV table.
    best_lines: Vec<Vec<Move>>,
    /// The best line of the last finished iteration.
    previous_line: Vec<Move>,
    met_horizon: bool,
}

impl<'a, P: Rules, C: Cpu> SearchContext<'a, P, C> {
    pub fn new(
        cpu: C,
        root: &'a Board<P>,
        settings: &'a Settings<P>,
        request: &Request<'a>,
    ) -> Self {
        let nodes_between_checks = settings.evaluator.nodes_between_checks();
        let seed = if P::CHANCE == Chance::Never { 0 } else { root.position().key() };
        // Only a user's evaluator sees the moves that led to the root.
        let board = match settings.evaluator {
            Evaluator::Native(_) => Board::new(root.position().clone()),
            Evaluator::Callback(_) => root.reseeded(seed),
        };
        Self {
            cpu,
            root_ply: board.ply(),
            root_move: request.root_move,
            board,
            trace: Trace::new(request.trace),
            seed,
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
            let iteration = self.iterate(depth, &mut search)?;
            let is_mate = P::MATE_SCORES && iteration.score.abs() > WIN / 2.0;
            Ok(Iteration { conclusive: iteration.conclusive || is_mate, ..iteration })
        })?;
        let report = finished.map_or_else(|| self.guess(), Ok)?;
        Ok(self.finish(report))
    }

    /// Searches the root to one depth.
    pub fn iterate(
        &mut self,
        depth: u32,
        search: impl FnOnce(&mut Self, u32) -> Result<f64, Halt>,
    ) -> Result<Iteration, Halt> {
        self.best_lines.resize(depth as usize + 1, Vec::new());
        self.met_horizon = false;
        let score = search(self, depth)?;
        self.previous_line.clone_from(&self.best_lines[0]);
        Ok(Iteration { score, pv: self.previous_line.clone(), conclusive: !self.met_horizon })
    }

    /// Adds the node count and the trace.
    pub fn finish(self, report: Report) -> Report {
        Report { nodes: self.budget.nodes(), trace: self.trace.into_nodes(), ..report }
    }

    /// The answer of a search that was stopped within its first ply.
    fn guess(&mut self) -> Result<Report> {
        let (root, mut moves) = (self.root.position(), Vec::new());
        let score = self.settings.evaluator.score(root, || Ok(self.root.shown(self.seed)))?;
        list_moves(self.cpu, root, Some(1), &mut moves)?;
        Ok(Report { score: Some(score), ..Report::of(moves[0]) })
    }

    #[inline(always)]
    pub fn position(&self) -> &P {
        self.board.position()
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.position().turn()
    }

    /// How many moves lead from the root to the current position.
    #[inline(always)]
    pub fn ply(&self) -> usize {
        self.board.ply() - self.root_ply
    }

    /// Counts and records a visit to the position after a move. [`Self::leave`] ends it.
    #[inline(always)]
    pub fn enter(&mut self, depth: u32, window: Option<(f64, f64)>) -> Result<(), Halt> {
        self.enter_as(|context| {
            let action = context.board.moves().skip(context.root_ply).next_back();
            TraceNode { action, depth, window, ..TraceNode::default() }
        })
    }

    /// As [`Self::enter`], for any kind of node.
    #[inline(always)]
    pub fn enter_as(&mut self, node: impl FnOnce(&Self) -> TraceNode) -> Result<(), Halt> {
        self.budget.spend()?;
        self.clear_best();
        if self.trace.is_enabled() {
            self.trace.enter(node(self))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn leave(&mut self, score: f64) -> f64 {
        self.trace.leave(score);
        score
    }

    /// The position's score if the game is over or no depth is left, and otherwise `None`.
    #[inline(always)]
    pub fn leaf_score(&mut self, depth: u32) -> Result<Option<f64>, Halt> {
        let position = self.board.position();
        if position.is_over() {
            return Ok(Some((self.settings.final_score)(position, self.ply())));
        }
        require!(
            P::CHANCE != Chance::Listed || !position.is_chance(),
            "the search met a chance node, which needs Expectiminimax or MCTS\n{position}"
        );
        if depth > 0 {
            return Ok(None);
        }
        self.met_horizon = true;
        Ok(Some(self.settings.evaluator.score(position, || Ok(self.board.shown(self.seed)))?))
    }

    /// Replaces `moves` with those to try here.
    #[inline(always)]
    pub fn list_moves(&self, moves: &mut Vec<Move>) -> Result<()> {
        if let Some(action) = self.only_move() {
            *moves = vec![action];
            return Ok(());
        }
        list_moves(self.cpu, self.position(), self.settings.width, moves)
    }

    /// The move that the search was asked to score, while it is at the root.
    #[inline(always)]
    fn only_move(&self) -> Option<Move> {
        self.root_move.filter(|_| self.ply() == 0)
    }

    /// The position's key for a transposition table. A root with only one of its moves is another.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.position().key() ^ u64::from(self.only_move().is_some())
    }

    #[inline(always)]
    pub fn play(&mut self, action: Move) -> Result<()> {
        self.board.play(self.cpu, action)
    }

    #[inline(always)]
    pub fn undo(&mut self) {
        self.board.pop();
    }

    /// Notes that `action`, just searched and undone, is the best here so far.
    #[inline(always)]
    pub fn note_best(&mut self, action: Move) {
        let ply = self.ply();
        if let [line, continuation, ..] = &mut self.best_lines[ply..] {
            line.clear();
            line.push(action);
            line.extend_from_slice(continuation);
        }
    }

    /// Notes that no line of play is expected from here.
    #[inline(always)]
    pub fn clear_best(&mut self) {
        let ply = self.ply();
        self.best_lines[ply].clear();
    }

    /// The move that the last iteration chose here, if this position lay on its best line.
    #[inline(always)]
    pub fn previous_best(&self) -> Option<Move> {
        let next = *self.previous_line.get(self.ply())?;
        let path = self.board.moves().skip(self.root_ply);
        path.zip(&self.previous_line).all(|(played, &best)| played == best).then_some(next)
    }
}
