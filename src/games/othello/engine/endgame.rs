//! Search to the end of the game, exact or selective. Scores here are in whole discs.
//!
//! Every search has a null window: it asks whether the mover's margin is above `alpha`, and
//! returns a bound that says so. Margins are even, so `alpha` is odd.

use super::last_moves::NO_MOVE;
use super::move_list::MoveList;
use super::node::{DISC, INFINITE, Node};
use super::searcher::{Outcome, Question, Searcher, Stop};
use super::shallow::{MOST_SHALLOW, freedom, stability_bound};
use super::table::{Draft, Entry, Key, NO_SQUARE};
use crate::games::othello::kernels;
use crate::inside;
use crate::support::bits::Bits;
use crate::support::simd::Cpu;

/// How many deviations of error ProbCut allows for at each confidence.
const DEVIATIONS: [f32; 4] = [0.7, 1.1, 1.6, 2.3];
/// Nearer the end than this, a selective search saves nothing.
const LEAST_SELECTIVE: u32 = 12;
/// From this many empty squares, the table is asked about every move before any is searched.
const LEAST_CHILD_LOOKUP: u32 = 11;
/// Threads share out positions with at least this many empty squares.
const LEAST_SHARED: u32 = 13;

/// From this many empty squares moves are ordered by a search, a ply deeper for each so many more.
const LEAST_LOOKAHEAD_EMPTIES: u32 = 17;
const EMPTIES_A_LOOKAHEAD: u32 = 3;
/// In a position this far below alpha every move will have to be searched, in whatever order.
const HOPELESS: i32 = 12 * DISC;
/// Estimates further from alpha than this need not be told apart.
const ORDERING_WINDOW: i32 = 18 * DISC;
/// A move this far above alpha will very likely do, so a greater lead counts only a quarter.
const SAFE_LEAD: i32 = 6 * DISC;

/// The cost of a proof grows ever more slowly with the opponent's freedom: as its square root.
/// This is what it takes off a move's estimate, in 64ths of a part for each empty square.
static PROOF_COST: [i32; 64] = {
    const SCALE: i32 = 216;
    let (mut costs, mut freedom) = ([0; 64], 0);
    while freedom < 64 {
        costs[freedom] = ((freedom as i32 + 1) * SCALE * SCALE).isqrt();
        freedom += 1;
    }
    costs
};

/// How sure a search to the end is: an index into `DEVIATIONS`, or past them, exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Confidence(pub u8);

impl Confidence {
    pub const EXACT: Self = Self(DEVIATIONS.len() as u8);

    /// Above any depth in plies.
    fn draft(self) -> Draft {
        64 + self.0
    }
}

/// The depth whose result ProbCut takes to predict the margin. It has the parity of the end.
fn predicting_depth(empties: u32) -> u32 {
    2 * (empties.saturating_sub(8) / 4) + empties % 2
}

impl<C: Cpu> Searcher<'_, C> {
    #[inline(always)]
    fn prove(&mut self, node: &Node, alpha: i32, confidence: Confidence) -> Outcome {
        match node.empties() {
            ..=MOST_SHALLOW => Ok(self.prove_shallow(node.own, node.other, node.moves, alpha)),
            LEAST_SHARED.. if self.team.is_some() => self.prove_shared(node, alpha, confidence),
            _ => self.prove_deep(node, alpha, confidence),
        }
    }

    /// Gives up on the node as soon as another thread has settled it.
    fn prove_shared(&mut self, node: &Node, alpha: i32, confidence: Confidence) -> Outcome {
        let (key, draft) = (Key::new(node.own, node.other), confidence.draft());
        loop {
            self.path.push(Question { key, draft, alpha: alpha * DISC });
            let outcome = self.prove_deep(node, alpha, confidence);
            self.path.pop();
            if outcome != Err(Stop::Overtaken) {
                return outcome;
            }
            // If no node above is settled then this one is, and now the table will answer.
            self.check_now()?;
        }
    }

    fn prove_deep(&mut self, node: &Node, alpha: i32, confidence: Confidence) -> Outcome {
        inside!(self.cpu, {
            if node.moves == 0 {
                let passed = node.passed(self.cpu);
                return match passed.moves {
                    0 => Ok(node.margin()),
                    _ => Ok(-self.prove(&passed, -alpha, confidence)?),
                };
            }
            let empties = node.empties();
            if let Some(bound) = stability_bound(node.own, node.other, alpha, empties) {
                return Ok(bound);
            }
            let confidence = if empties < LEAST_SELECTIVE { Confidence::EXACT } else { confidence };
            let (key, draft) = (Key::new(node.own, node.other), confidence.draft());
            let window = (alpha * DISC, alpha * DISC + 1);
            let known = self.table.probe(key);
            if let Some(score) = known.settles(draft, window.0, window.1) {
                return Ok(score / DISC);
            }
            self.check_limits()?;
            if let Some(&deviations) = DEVIATIONS.get(usize::from(confidence.0)) {
                let shallow = predicting_depth(empties);
                if let Some(is_above) =
                    self.predict(node, shallow, empties, window.0, deviations)?
                {
                    return Ok(if is_above { alpha + 1 } else { alpha - 1 });
                }
            }
            let nodes_before = self.nodes;
            let (score, square) = match self.settled_by_child(node, alpha, draft) {
                Some(found) => found,
                None => self.prove_moves(node, alpha, confidence, known.square)?,
            };
            let effort = self.nodes - nodes_before;
            self.table.store(key, Entry::new(draft, window, score * DISC, square, effort));
            Ok(score)
        })
    }

    /// A move that the table already knows to score above `alpha`, with that score.
    #[inline(always)]
    fn settled_by_child(&mut self, node: &Node, alpha: i32, draft: Draft) -> Option<(i32, u8)> {
        if node.empties() < LEAST_CHILD_LOOKUP {
            return None;
        }
        // All the buckets are asked for first, so that the waits for memory overlap.
        let mut keys = [Key { place: 0, check: 0 }; 16];
        for (key, square) in keys.iter_mut().zip(Bits(node.moves)) {
            let (next, waiting) = kernels::play(self.cpu, node.own, node.other, square);
            *key = Key::new(next, waiting);
            self.table.prefetch(*key);
        }
        for (&key, square) in keys.iter().zip(Bits(node.moves)) {
            let known = self.table.probe(key);
            let score = -i32::from(known.upper) / DISC;
            if known.draft >= draft && score > alpha {
                return Some((score, square as u8));
            }
        }
        None
    }

    /// A bound on the best move's margin, and its square if that is above `alpha`.
    pub fn prove_moves(
        &mut self,
        node: &Node,
        alpha: i32,
        confidence: Confidence,
        hint: u8,
    ) -> Outcome<(i32, u8)> {
        inside!(self.cpu, {
            let team = self.team.filter(|_| node.empties() > LEAST_SHARED);
            let hinted = node.moves & 1u64.unbounded_shl(hint.into());
            let (mut best, mut put_off) = (NO_MOVE, 0);
            // First the hint, then the other moves, then those that other threads were inside.
            for round in 0..3 {
                let mut list = MoveList::new();
                self.order_by_cost(
                    node,
                    [hinted, node.moves ^ hinted, put_off][round],
                    alpha,
                    &mut list,
                )?;
                for square in list.by_ref() {
                    let child = node.after(self.cpu, square);
                    let claim = team.map(|team| (team, Key::new(child.own, child.other)));
                    let is_taken = claim.is_some_and(|(team, key)| !team.claim(key));
                    if is_taken && best != NO_MOVE && round < 2 {
                        put_off |= 1 << square;
                        continue;
                    }
                    let reply = self.prove(&child, -alpha, confidence);
                    if let Some((team, key)) = claim {
                        team.release(key);
                    }
                    best = best.max(-reply?);
                    if best > alpha {
                        return Ok((best, square as u8));
                    }
                }
            }
            Ok((best, NO_SQUARE))
        })
    }

    /// Puts first the moves that are likely to score above `alpha` and cheap to prove.
    #[inline(always)]
    fn order_by_cost(
        &mut self,
        node: &Node,
        squares: u64,
        alpha: i32,
        list: &mut MoveList,
    ) -> Outcome<()> {
        self.nodes += u64::from(squares.count_ones());
        if squares.count_ones() <= 1 {
            Bits(squares).for_each(|square| list.push(square, 0));
            return Ok(());
        }
        let (empties, bar) = (node.empties(), alpha * DISC);
        let mut lookahead = (empties + EMPTIES_A_LOOKAHEAD).saturating_sub(LEAST_LOOKAHEAD_EMPTIES)
            / EMPTIES_A_LOOKAHEAD;
        if lookahead > 0 && self.evaluator.score(self.cpu, node) < bar - HOPELESS {
            lookahead = 0;
        }
        let (floor, ceiling) =
            ((bar - ORDERING_WINDOW).max(-INFINITE), (bar + ORDERING_WINDOW).min(INFINITE));
        for square in Bits(squares) {
            let child = node.after(self.cpu, square);
            let estimate = -self.search(&child, lookahead, -ceiling, -floor)?;
            let surplus = (estimate - bar - SAFE_LEAD).max(0);
            let cost = empties as i32 * PROOF_COST[freedom(child.moves) as usize % 64] / 64;
            list.push(square, estimate - 3 * surplus / 4 - cost);
        }
        Ok(())
    }
}
