//! Minimax, in its negamax form: a position is worth, to the mover, the most that any move
//! achieves, and a move achieves the negative of what the next position is worth to the opponent.

use super::walk::Walk;
use super::{Agent, Halt, Report, Request, Settings};
use crate::game::Duel;
use crate::game::board::Board;
use crate::support::error::Result;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

#[derive(Clone)]
pub struct Minimax<P: Duel>(pub Settings<P>);

fn minimax<P: Duel, C: Cpu>(walk: &mut Walk<P, C>, depth: u32) -> Result<f64, Halt> {
    // `inside!` only lets the compiler use this processor's vector instructions.
    inside!(walk.cpu, {
        walk.enter(depth, None)?;
        if let Some(score) = walk.leaf_score(depth)? {
            return Ok(walk.leave(score));
        }
        let mut best = f64::NEG_INFINITY;
        walk.list_moves();
        for action in walk.moves.clone() {
            let undo = walk.play(action);
            let score = -minimax(walk, depth - 1)?;
            walk.undo(undo);
            if score > best {
                best = score;
                walk.note_best(action);
            }
        }
        Ok(walk.leave(best))
    })
}

impl<P: Duel> Agent<P> for Minimax<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        with_cpu!(|cpu| Walk::new(cpu, board, &self.0, request).run(false, minimax))
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
