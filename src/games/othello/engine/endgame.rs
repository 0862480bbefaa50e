//! Search to the end of the game, exact or selective. Scores here are in whole discs.
//!
//! Every search has a null window: it asks whether the mover's margin is above `alpha`, and
//! returns a bound that says so. Margins are even, so `alpha` is odd.

use super::abdada::Claim;
use super::evaluation::Evaluation;
use super::last_moves::NO_SCORE;
use super::move_list::MoveList;
use super::node::{DISC, INFINITE, Node};
use super::searcher::{Abort, Abortable, Searcher, SharedNode};
use super::shallow::{stability_cutoff, weighted_mobility};
use super::table::{Draft, Entry, Key, NO_SQUARE};
use super::tuning::SELECTIVITIES;
use crate::games::othello::kernels;
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::bits::Bits;
use crate::support::simd::Cpu;

/// How many standard deviations of error ProbCut allows for at each selectivity.
const DEVIATIONS: [f32; SELECTIVITIES] = [0.7, 1.1, 1.6, 2.3];
/// Nearer the end than this, a selective search saves nothing.
const MIN_SELECTIVE_EMPTIES: u32 = 12;
/// A shallow search cannot be stopped. From this size it takes long enough to check the limits first.
const MIN_CHECKED_EMPTIES: u32 = 10;
/// Threads share out positions with at least this many empty squares.
const MIN_SHARED_EMPTIES: u32 = 13;

/// A position this far below alpha is an expected all-node, where the order of moves is no help.
const FAIL_LOW_MARGIN: i32 = 12 * DISC;
/// Estimates further from alpha than this need not be told apart.
const ORDERING_WINDOW: i32 = 18 * DISC;
/// A move this far above alpha will very likely do, so a greater lead counts only a quarter.
const SAFE_LEAD: i32 = 6 * DISC;

/// How much ProbCut prunes in a search to the end: an index into `DEVIATIONS`, or past them, exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selectivity(pub u8);

impl Selectivity {
    pub const EXACT: Self = Self(SELECTIVITIES as u8);

    /// Above any depth in plies.
    fn draft(self) -> Draft {
        64 + self.0
    }
}

/// The depth whose result ProbCut takes to predict the margin. It has the parity of the end.
fn probcut_depth(empties: u32) -> u32 {
    2 * (empties.saturating_sub(8) / 4) + empties % 2
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    #[inline(always)]
    fn solve(&mut self, node: &Node<L, E>, alpha: i32, selectivity: Selectivity) -> Abortable {
        let selectivity =
            if node.empties() < MIN_SELECTIVE_EMPTIES { Selectivity::EXACT } else { selectivity };
        match node.empties() {
            empties
                if empties <= E::TUNING.max_shallow_empties
                    && selectivity == Selectivity::EXACT =>
            {
                if empties >= MIN_CHECKED_EMPTIES {
                    self.check_limits()?;
                }
                Ok(self.solve_shallow(node.own, node.other, node.moves, alpha))
            }
            MIN_SHARED_EMPTIES.. if self.abdada.is_some() => {
                self.solve_shared(node, alpha, selectivity)
            }
            _ => self.solve_deep(node, alpha, selectivity),
        }
    }

    /// Gives up on the node as soon as another thread has solved it.
    fn solve_shared(
        &mut self,
        node: &Node<L, E>,
        alpha: i32,
        selectivity: Selectivity,
    ) -> Abortable {
        let (key, draft) = (Key::new(node.own, node.other), selectivity.draft());
        loop {
            self.path.push(SharedNode { key, draft, alpha: alpha * DISC });
            let outcome = self.solve_deep(node, alpha, selectivity);
            self.path.pop();
            if outcome != Err(Abort::SolvedElsewhere) {
                return outcome;
            }
            // If no node above is solved then this one is, and now the table will answer.
            self.check_now()?;
        }
    }

    fn solve_deep(&mut self, node: &Node<L, E>, alpha: i32, selectivity: Selectivity) -> Abortable {
        inside!(self.cpu, {
            if node.moves == 0 {
                let passed = node.passed(self.cpu);
                return match passed.moves {
                    0 => Ok(node.margin()),
                    _ => Ok(-self.solve(&passed, -alpha, selectivity)?),
                };
            }
            let empties = node.empties();
            if let Some(bound) = stability_cutoff::<L>(node.own, node.other, alpha, empties) {
                return Ok(bound);
            }
            let (key, draft) = (Key::new(node.own, node.other), selectivity.draft());
            let window = (alpha * DISC, alpha * DISC + 1);
            let known = self.table.probe(key);
            if let Some(score) = known.cutoff(draft, window.0, window.1) {
                return Ok(score / DISC);
            }
            self.check_limits()?;
            if let Some(&deviations) = DEVIATIONS.get(usize::from(selectivity.0)) {
                let shallow = probcut_depth(empties);
                if let Some(is_above) =
                    self.probcut(node, shallow, empties, window.0, deviations)?
                {
                    return Ok(if is_above { alpha + 1 } else { alpha - 1 });
                }
            }
            let nodes_before = self.nodes;
            let (score, square) = match self.enhanced_transposition_cutoff(node, alpha, draft) {
                Some(found) => found,
                None => self.solve_moves(node, alpha, selectivity, known.square)?,
            };
            let nodes = self.nodes - nodes_before;
            self.table.store(key, Entry::new(draft, window, score * DISC, square, nodes));
            Ok(score)
        })
    }

    /// Enhanced transposition cutoff (ETC): a move whose position the table already knows to score
    /// above `alpha`, with that score.
    #[inline(always)]
    fn enhanced_transposition_cutoff(
        &mut self,
        node: &Node<L, E>,
        alpha: i32,
        draft: Draft,
    ) -> Option<(i32, u8)> {
        // Shallow positions are not solved into the table.
        if node.empties() - 1 <= E::TUNING.max_shallow_empties {
            return None;
        }
        // All the buckets are asked for first, so that the waits for memory overlap.
        let mut keys = [Key { index: 0, check: 0 }; 16];
        for (key, square) in keys.iter_mut().zip(Bits(node.moves)) {
            let (next, waiting) = kernels::play::<L>(self.cpu, node.own, node.other, square);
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
    pub fn solve_moves(
        &mut self,
        node: &Node<L, E>,
        alpha: i32,
        selectivity: Selectivity,
        hash_move: u8,
    ) -> Abortable<(i32, u8)> {
        inside!(self.cpu, {
            let abdada = self.abdada.filter(|_| node.empties() > MIN_SHARED_EMPTIES);
            let hash_bit = node.moves & 1u64.unbounded_shl(hash_move.into());
            let (mut best, mut deferred) = (NO_SCORE, 0);
            // First the hash move, then the other moves, then those deferred to other threads.
            for round in 0..3 {
                let mut list = MoveList::new();
                self.order_by_cost(
                    node,
                    [hash_bit, node.moves ^ hash_bit, deferred][round],
                    alpha,
                    &mut list,
                )?;
                for square in list.by_ref() {
                    let child = node.after(self.cpu, square);
                    let may_wait = best != NO_SCORE && round < 2;
                    let Some(_claim) = Claim::new(abdada, child.own, child.other, may_wait) else {
                        deferred |= 1 << square;
                        continue;
                    };
                    best = best.max(-self.solve(&child, -alpha, selectivity)?);
                    if best > alpha {
                        return Ok((best, square as u8));
                    }
                }
            }
            Ok((best, NO_SQUARE))
        })
    }

    /// Puts first the moves that a shallow search expects above `alpha`, and that leave few replies
    /// (fastest-first).
    #[inline(always)]
    fn order_by_cost(
        &mut self,
        node: &Node<L, E>,
        squares: u64,
        alpha: i32,
        list: &mut MoveList,
    ) -> Abortable<()> {
        self.nodes += u64::from(squares.count_ones());
        if squares.count_ones() <= 1 {
            Bits(squares).for_each(|square| list.push(square, 0));
            return Ok(());
        }
        let (empties, threshold) = (node.empties(), alpha * DISC);
        let mut ordering_depth = empties
            .checked_sub(E::TUNING.min_ordering_search_empties)
            .map_or(0, |further| 1 + further / E::TUNING.empties_per_ordering_ply);
        if ordering_depth > 0 && self.evaluator.score(self.cpu, node) < threshold - FAIL_LOW_MARGIN
        {
            ordering_depth = 0;
        }
        let (floor, ceiling) = (
            (threshold - ORDERING_WINDOW).max(-INFINITE),
            (threshold + ORDERING_WINDOW).min(INFINITE),
        );
        for square in Bits(squares) {
            let child = node.after(self.cpu, square);
            let estimate = -self.search(&child, ordering_depth, -ceiling, -floor)?;
            let surplus = (estimate - threshold - SAFE_LEAD).max(0);
            let mobility = weighted_mobility::<L>(child.moves) as usize % 64;
            let cost = empties as i32 * E::TUNING.proof_costs[mobility] / 64;
            list.push(square, estimate - 3 * surplus / 4 - cost);
        }
        Ok(())
    }
}
