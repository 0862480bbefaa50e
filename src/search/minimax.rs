//! Minimax, in its negamax form: a position is worth, to the mover, the most that any move
//! achieves. A move achieves what the next position is worth to whoever moves there, negated if
//! that is the opponent.

use super::context::SearchContext;
use super::{Agent, Halt, Report, Request, Settings};
use crate::game::Rules;
use crate::game::board::Board;
use crate::support::error::Result;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

#[derive(Clone)]
pub struct Minimax<P: Rules>(pub Settings<P>);

fn minimax<P: Rules, C: Cpu>(context: &mut SearchContext<P, C>, depth: u32) -> Result<f64, Halt> {
    // `inside!` only lets the compiler use this processor's vector instructions.
    inside!(context.cpu, {
        context.enter(depth, None)?;
        if let Some(score) = context.leaf_score(depth)? {
            return Ok(context.leave(score));
        }
        let (mover, mut best) = (context.turn(), f64::NEG_INFINITY);
        let mut moves = Vec::with_capacity(32);
        context.list_moves(&mut moves)?;
        for action in moves {
            context.play(action)?;
            let next_mover = context.turn();
            let score = mover.view(minimax(context, depth - 1)?, next_mover);
            context.undo();
            if score > best {
                best = score;
                context.note_best(action);
            }
        }
        Ok(context.leave(best))
    })
}

impl<P: Rules> Agent<P> for Minimax<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        with_cpu!(|cpu| SearchContext::new(cpu, board, &self.0, request).run(false, minimax))
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
