//! Expectimax: the player takes the best move, and chance is worth the average of its outcomes.
//!
//! A score counts the points made on the way to a leaf, plus what the evaluator says of the leaf.
//! A leaf is the position after the last move and before chance answers it.

use super::deepening::{Pass, deepen};
use super::{
    Agent, Budget, Cutoff, Evaluator, Halt, Limits, Report, Request, Trace, TraceNode, WIN,
};
use crate::game::board::Board;
use crate::game::{Move, Solitaire};
use crate::support::error::Result;
use crate::support::random::Rng;

#[derive(Clone)]
pub struct Expectimax<P: Solitaire> {
    pub limits: Limits,
    pub evaluator: Evaluator<P>,
    /// Chance has too many outcomes to list, so this many are drawn.
    pub samples: u32,
    /// Only this many moves, the best at one ply, are searched deeper.
    pub width: Option<usize>,
}

struct Search<'a, P: Solitaire> {
    agent: &'a Expectimax<P>,
    /// Chance is drawn from the root's key, never from the board's own stream.
    seed: u64,
    budget: Budget<'a>,
    trace: Trace,
    /// The best first move met, in case the first pass does not finish.
    fallback: Option<(f64, Move)>,
    met_horizon: bool,
}

impl<P: Solitaire> Search<'_, P> {
    /// The player's turn: the best score and its move.
    fn best_move(&mut self, position: &P, depth: u32, ply: u32) -> Result<(f64, Move), Halt> {
        let mut moves = position.all_legal_moves();
        if let Some(width) = self.agent.width.filter(|&width| depth > 1 && width < moves.len()) {
            let mut ranked = Vec::with_capacity(moves.len());
            for &action in &moves {
                ranked.push((self.score_move(position, action, 0, ply + 1)?, action));
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            moves = ranked.into_iter().map(|(_, action)| action).collect();
            self.trace.cut(Cutoff::Width, moves.drain(width..));
        }
        let mut best = (f64::NEG_INFINITY, moves[0]);
        for action in moves {
            let score = self.score_move(position, action, depth - 1, ply + 1)?;
            if score > best.0 {
                best = (score, action);
                if ply == 0 {
                    self.fallback = Some(best);
                }
            }
        }
        Ok(best)
    }

    /// What a move scores now, and what can be expected after it with `depth` more moves.
    fn score_move(
        &mut self,
        position: &P,
        action: Move,
        depth: u32,
        ply: u32,
    ) -> Result<f64, Halt> {
        let mut after = position.clone();
        let chance_follows = after.commit(action);
        self.enter(&after, Some(action), depth)?;
        let future = if chance_follows && depth > 0 {
            self.average_of_chance(&after, depth, ply)?
        } else {
            self.future(&after, depth, ply)?
        };
        Ok(self.leave(after.payoff() - position.payoff() + future))
    }

    /// Chance's turn. Every move at a ply meets the same draws, so luck favours none of them.
    fn average_of_chance(&mut self, position: &P, depth: u32, ply: u32) -> Result<f64, Halt> {
        let mut total = 0.0;
        for sample in 0..self.agent.samples {
            let mut outcome = position.clone();
            outcome.resolve(&mut Rng::new(&[self.seed, ply.into(), sample.into()]));
            self.enter(&outcome, None, depth)?;
            let future = self.future(&outcome, depth, ply)?;
            total += self.leave(outcome.payoff() - position.payoff() + future);
        }
        Ok(total / f64::from(self.agent.samples))
    }

    /// What is still to come from `position`. The end of the game is a loss, the later the better.
    fn future(&mut self, position: &P, depth: u32, ply: u32) -> Result<f64, Halt> {
        if position.is_over() {
            return Ok(f64::from(ply) - WIN);
        }
        if depth > 0 {
            return Ok(self.best_move(position, depth, ply)?.0);
        }
        self.met_horizon = true;
        Ok(self.agent.evaluator.score(position, || Board::seeded(position.clone(), self.seed))?)
    }

    fn enter(&mut self, position: &P, action: Option<Move>, depth: u32) -> Result<(), Halt> {
        self.budget.spend()?;
        Ok(self.trace.enter(|| TraceNode {
            action,
            depth,
            packed: position.packed(),
            ..TraceNode::default()
        })?)
    }

    fn leave(&mut self, score: f64) -> f64 {
        self.trace.leave(score);
        score
    }
}

impl<P: Solitaire> Agent<P> for Expectimax<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let root = board.position();
        let mut search = Search {
            agent: self,
            seed: root.key(),
            budget: Budget::new(self.limits, request.poll, self.evaluator.nodes_between_checks()),
            trace: Trace::new(request.trace),
            fallback: None,
            met_horizon: false,
        };
        let finished = deepen(self.limits, false, |depth| {
            search.met_horizon = false;
            search.enter(root, None, depth)?;
            let (score, action) = search.best_move(root, depth, 0)?;
            Ok(Pass {
                score: search.leave(score),
                pv: vec![action],
                conclusive: !search.met_horizon,
            })
        })?;
        let report = match (finished, search.fallback) {
            (Some(report), _) => report,
            (None, Some((score, action))) => Report { score: Some(score), ..Report::of(action) },
            (None, None) => Report::of(root.all_legal_moves()[0]),
        };
        Ok(Report { nodes: search.budget.nodes(), trace: search.trace.into_nodes(), ..report })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
