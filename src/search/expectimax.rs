//! Expectimax and expectiminimax: a player takes the best move, and a chance node is worth the
//! average of its outcomes. They differ only in whether the opponent is a player or more chance.
//!
//! Scores are for the side to move, as in `minimax.rs`, and chance uses no ply of depth. In a
//! single-player game a score also counts the points made on the way to the leaf.

use super::context::SearchContext;
use super::deepening::deepen;
use super::{Agent, Cutoff, Halt, Report, Request, Settings, TraceNode};
use crate::game::board::Board;
use crate::game::{Chance, Color, Move, Rules};
use crate::require;
use crate::support::error::Result;
use crate::support::random::{Rng, combine};
use crate::support::simd::Scalar;

/// Chance uses no depth, so this limit on one line's chance nodes is all that ends a reroll.
const MAX_CHANCE_NODES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opponent {
    /// Expectiminimax: the opponent plays the move that is best for it.
    Best,
    /// Expectimax: the opponent plays a uniformly random legal move.
    Random,
}

#[derive(Clone)]
pub struct Expectimax<P: Rules> {
    pub settings: Settings<P>,
    pub opponent: Opponent,
    /// How many outcomes are drawn where there are too many to list.
    pub samples: u32,
    /// Only this many moves, the best at one ply, are searched deeper.
    pub beam_width: Option<usize>,
}

type Context<'a, P> = SearchContext<'a, P, Scalar>;

struct Search<'a, P: Rules> {
    agent: &'a Expectimax<P>,
    /// The side that the search plays for.
    player: Color,
    chance_nodes: usize,
    /// The best first move met, in case the first iteration does not finish.
    fallback: Option<(f64, Move)>,
}

impl<P: Rules> Search<'_, P> {
    /// What is still to come from the current position.
    #[inline(always)]
    fn value(&mut self, context: &mut Context<P>, depth: u32) -> Result<f64, Halt> {
        let is_chance = context.position().is_chance();
        if is_chance && P::CHANCE == Chance::Listed {
            self.average_of_outcomes(context, depth)
        } else if let Some(score) = context.leaf_score(depth)? {
            // Where chance is sampled, a leaf is the afterstate: that is cheaper, and has no noise.
            Ok(score)
        } else if is_chance {
            self.average_of_samples(context, depth)
        } else if context.turn() != self.player && self.agent.opponent == Opponent::Random {
            self.average_of_moves(context, depth)
        } else {
            self.best_of_moves(context, depth)
        }
    }

    /// A player's turn.
    fn best_of_moves(&mut self, context: &mut Context<P>, depth: u32) -> Result<f64, Halt> {
        let mut best = f64::NEG_INFINITY;
        for action in self.moves_to_try(context, depth)? {
            let score = self.score_move(context, action, depth - 1)?;
            if score > best {
                best = score;
                context.note_best(action);
                if context.ply() == 0 {
                    self.fallback = Some((score, action));
                }
            }
        }
        Ok(best)
    }

    /// A random opponent's turn.
    fn average_of_moves(&mut self, context: &mut Context<P>, depth: u32) -> Result<f64, Halt> {
        let (moves, mut total) = (context.position().all_legal_moves()?, 0.0);
        for &action in &moves {
            total += self.score_move(context, action, depth - 1)?;
        }
        context.trace.set_probabilities(1.0 / moves.len() as f64);
        Ok(total / moves.len() as f64)
    }

    /// Chance's turn, where it lists its outcomes.
    fn average_of_outcomes(&mut self, context: &mut Context<P>, depth: u32) -> Result<f64, Halt> {
        let (before, mut total) = (context.position().clone(), 0.0);
        self.chance_nodes += 1;
        require!(
            self.chance_nodes <= MAX_CHANCE_NODES,
            "a line of play has more than {MAX_CHANCE_NODES} chance nodes, which use no depth: \
             does chance move for ever?\n{before}"
        );
        for (outcome, &probability) in before.probabilities()?.iter().enumerate() {
            let (action, shown) = (Some(outcome as Move), Some(probability));
            context.play(outcome as Move)?;
            context.enter_as(|_| TraceNode {
                action,
                depth,
                probability: shown,
                ..Default::default()
            })?;
            total +=
                probability * self.score_node(context, before.turn(), before.utility(), depth)?;
            context.board.position_mut().clone_from(&before);
        }
        self.chance_nodes -= 1;
        context.clear_best();
        Ok(total)
    }

    /// Chance's turn, where it is sampled. Every move at a ply meets the same draws, so that luck
    /// favours none of them: common random numbers.
    fn average_of_samples(&mut self, context: &mut Context<P>, depth: u32) -> Result<f64, Halt> {
        let (before, mut total) = (context.position().clone(), 0.0);
        for sample in 0..self.agent.samples {
            let seed = combine(&[context.seed, context.ply() as u64, sample.into()]);
            context.board.position_mut().sample_chance(&mut Rng::from_seed(seed))?;
            context.enter_as(|_| TraceNode { depth, sample: Some(seed), ..Default::default() })?;
            total += self.score_node(context, before.turn(), before.utility(), depth)?;
            context.board.position_mut().clone_from(&before);
        }
        Ok(total / f64::from(self.agent.samples))
    }

    /// What a move is worth to the mover, with `depth` more moves after it.
    #[inline(always)]
    fn score_move(
        &mut self,
        context: &mut Context<P>,
        action: Move,
        depth: u32,
    ) -> Result<f64, Halt> {
        let (mover, points) = (context.turn(), context.position().utility());
        context.play(action)?;
        context.enter(depth, None)?;
        let score = self.score_node(context, mover, points, depth)?;
        context.undo();
        Ok(score)
    }

    /// Finishes the node just entered, and says what it is worth to `side`, who had `points` before.
    #[inline(always)]
    fn score_node(
        &mut self,
        context: &mut Context<P>,
        side: Color,
        points: f64,
        depth: u32,
    ) -> Result<f64, Halt> {
        let reward = if P::SINGLE_PLAYER { context.position().utility() - points } else { 0.0 };
        let score = reward + self.value(context, depth)?;
        require!(score.is_finite(), "the scores are too large to average");
        Ok(side.view(context.leave(score), context.turn()))
    }

    /// The candidates, cut down by a search of one ply if the beam is narrower: beam search.
    fn moves_to_try(&mut self, context: &mut Context<P>, depth: u32) -> Result<Vec<Move>, Halt> {
        let mut moves = Vec::with_capacity(32);
        context.list_moves(&mut moves)?;
        if let Some(width) = self.agent.beam_width.filter(|&width| depth > 1 && width < moves.len())
        {
            let mut ranked = Vec::with_capacity(moves.len());
            for &action in &moves {
                ranked.push((self.score_move(context, action, 0)?, action));
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            moves = ranked.into_iter().map(|(_, action)| action).collect();
            context.trace.cut(Cutoff::Width, moves.drain(width..));
        }
        Ok(moves)
    }
}

impl<P: Rules> Agent<P> for Expectimax<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let (root, mut context) =
            (board.position(), Context::new(Scalar, board, &self.settings, request));
        let mut search =
            Search { agent: self, player: root.turn(), chance_nodes: 0, fallback: None };
        let finished = deepen(self.settings.limits, false, |depth| {
            context.iterate(depth, |context, depth| {
                context.enter(depth, None)?;
                let score = search.best_of_moves(context, depth)?;
                Ok(context.leave(score))
            })
        })?;
        let report = match (finished, search.fallback) {
            // What follows a sample is no forecast.
            (Some(report), _) if P::CHANCE == Chance::Sampled => {
                Report { pv: vec![report.action], ..report }
            }
            (Some(report), _) => report,
            (None, Some((score, action))) => Report { score: Some(score), ..Report::of(action) },
            (None, None) => Report::of(root.all_legal_moves()?[0]),
        };
        Ok(context.finish(report))
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
