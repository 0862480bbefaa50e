//! Principal variation search (PVS) to a fixed depth, short of the game's end. Passes cost no depth.

use super::abdada::Claim;
use super::evaluation::Evaluation;
use super::move_list::MoveList;
use super::node::{DISC, INFINITE, Node};
use super::searcher::{Abortable, Searcher};
use super::table::{Entry, Key, NO_SQUARE};
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::bits::Bits;
use crate::support::simd::Cpu;

/// How many standard deviations of error ProbCut allows for.
pub const MIDGAME_DEVIATIONS: f32 = 1.0;
/// ProbCut searches only if the static estimate has come this part of the way to its bound.
const PROBCUT_GATE_DIVISOR: i32 = 4;

/// Threads share out the moves of searches at least this deep.
const MIN_SHARED_DEPTH: u32 = 5;

/// From this depth moves are ordered by a search, a ply deeper for each so many plies more.
const MIN_ORDERING_SEARCH_DEPTH: u32 = 11;
const DEPTH_PER_ORDERING_PLY: u32 = 3;
/// Moves this far below alpha need not be told apart.
const FAIL_LOW_MARGIN: i32 = 8 * DISC;
/// What each reply that a move allows takes off its estimate, for ordering.
const REPLY_COST: i32 = DISC / 2;

/// On the last ply, a position is given up this many times further below alpha than it is taken
/// to hold above beta.
const FUTILITY_FACTOR: i32 = 2;
/// A square's history is a running sum of its leads over beta, in about so many tries.
const HISTORY_SPAN: i16 = 4;
const MAX_HISTORY_LEAD: i32 = 8 * DISC;

/// The depth whose result ProbCut takes to predict a deeper one. It has the same parity.
pub fn probcut_depth(depth: u32) -> u32 {
    2 * (depth / 4) + depth % 2
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    /// The node's score if it lies within the window, and otherwise a bound on it.
    #[inline(always)]
    pub fn search(&mut self, node: &Node<L, E>, depth: u32, alpha: i32, beta: i32) -> Abortable {
        match depth {
            0 => Ok(self.static_score(node)),
            1 if node.moves != 0 && E::TUNING.saves_evaluations => {
                Ok(self.search_one_ply_sparingly(node, alpha, beta))
            }
            1 if node.moves != 0 => Ok(self.search_one_ply(node, beta)),
            _ => self.search_deeper(node, depth, alpha, beta),
        }
    }

    fn search_one_ply(&mut self, node: &Node<L, E>, beta: i32) -> i32 {
        inside!(self.cpu, {
            let mut best = -INFINITE;
            for group in [
                L::MASKS.corners,
                !(L::MASKS.corners | L::MASKS.beside_corners()),
                L::MASKS.beside_corners(),
            ] {
                for square in Bits(node.moves & group) {
                    self.nodes += 1;
                    best = best.max(-self.evaluator.score(self.cpu, &node.after(self.cpu, square)));
                    if best >= beta {
                        return best;
                    }
                }
            }
            best
        })
    }

    /// For a slow evaluation: with a static ProbCut, and the moves in the order of their history.
    fn search_one_ply_sparingly(&mut self, node: &Node<L, E>, alpha: i32, beta: i32) -> i32 {
        inside!(self.cpu, {
            if let Some(deviations) = self.deviations.filter(|_| beta == alpha + 1) {
                let margin = self.evaluator.errors().margin(node.empties(), 0, 1, deviations);
                let estimate = self.static_score(node);
                if estimate >= beta + margin {
                    return beta;
                }
                if estimate <= alpha - FUTILITY_FACTOR * margin {
                    return alpha;
                }
            }
            let (side, mut list) = (node.empties() as usize % 2, <MoveList>::new());
            for square in Bits(node.moves) {
                list.push(square, self.memory.history[side][square].into());
            }
            let mut best = -INFINITE;
            for square in list.by_ref() {
                self.nodes += 1;
                let score = -self.static_score(&node.after(self.cpu, square));
                let lead = (score - beta).clamp(-MAX_HISTORY_LEAD, MAX_HISTORY_LEAD) as i16;
                let history = &mut self.memory.history[side][square];
                *history += lead - *history / HISTORY_SPAN;
                best = best.max(score);
                if best >= beta {
                    break;
                }
            }
            best
        })
    }

    fn search_deeper(&mut self, node: &Node<L, E>, depth: u32, alpha: i32, beta: i32) -> Abortable {
        inside!(self.cpu, {
            if node.moves == 0 {
                let passed = node.passed(self.cpu);
                return match passed.moves {
                    0 => Ok(node.margin() * DISC),
                    _ => Ok(-self.search(&passed, depth, -beta, -alpha)?),
                };
            }
            self.check_limits()?;
            let key = Key::new(node.own, node.other);
            let known = self.table.probe(key);
            if let Some(score) = known.cutoff(depth as u8, alpha, beta) {
                return Ok(score);
            }
            if let Some(deviations) = self.deviations.filter(|_| beta == alpha + 1) {
                let shallow = probcut_depth(depth);
                if let Some(is_above) = self.probcut(node, shallow, depth, alpha, deviations)? {
                    return Ok(if is_above { beta } else { alpha });
                }
            }
            let nodes_before = self.nodes;
            let (score, square) =
                self.search_moves(node, depth, (alpha, beta), known.square, |_, _| {})?;
            let nodes = self.nodes - nodes_before;
            self.table.store(key, Entry::new(depth as u8, (alpha, beta), score, square, nodes));
            Ok(score)
        })
    }

    /// The best score and its square, trying `hash_move` first. `improved` hears of each new best move.
    #[inline(always)]
    pub fn search_moves(
        &mut self,
        node: &Node<L, E>,
        depth: u32,
        (alpha, beta): (i32, i32),
        hash_move: u8,
        mut improved: impl FnMut(i32, u8),
    ) -> Abortable<(i32, u8)> {
        let (mut best, mut best_square) = (-INFINITE, NO_SQUARE);
        let (abdada, mut deferred) = (self.abdada.filter(|_| depth >= MIN_SHARED_DEPTH), 0);
        let hash_bit = node.moves & 1u64.unbounded_shl(hash_move.into());
        // The hash move often cuts off, so the others are ordered only after it. Last come those
        // deferred to other threads.
        for round in 0..3 {
            let group = [hash_bit, node.moves ^ hash_bit, deferred][round];
            if group == 0 {
                continue;
            }
            let mut list = MoveList::new();
            self.order_by_estimate(node, group, depth, alpha, &mut list)?;
            for square in list.by_ref() {
                let child = node.after(self.cpu, square);
                let may_wait = best_square != NO_SQUARE && round < 2;
                let Some(_claim) = Claim::new(abdada, child.own, child.other, may_wait) else {
                    deferred |= 1 << square;
                    continue;
                };
                let floor = alpha.max(best);
                let is_scout = best_square != NO_SQUARE && beta > floor + 1;
                let ceiling = if is_scout { floor + 1 } else { beta };
                let mut score = -self.search(&child, depth - 1, -ceiling, -floor)?;
                if is_scout && floor < score && score < beta {
                    score = -self.search(&child, depth - 1, -beta, -floor)?;
                }
                if score > best {
                    (best, best_square) = (score, square as u8);
                    if best > alpha {
                        improved(best, best_square);
                    }
                    if best >= beta {
                        return Ok((best, best_square));
                    }
                }
            }
        }
        Ok((best, best_square))
    }

    #[inline(always)]
    fn order_by_estimate(
        &mut self,
        node: &Node<L, E>,
        squares: u64,
        depth: u32,
        alpha: i32,
        list: &mut MoveList,
    ) -> Abortable<()> {
        self.nodes += u64::from(squares.count_ones());
        if squares.is_power_of_two() {
            list.push(squares.trailing_zeros() as usize, 0);
            return Ok(());
        }
        let ordering_depth = (depth + DEPTH_PER_ORDERING_PLY)
            .saturating_sub(MIN_ORDERING_SEARCH_DEPTH)
            / DEPTH_PER_ORDERING_PLY;
        for square in Bits(squares) {
            let child = node.after(self.cpu, square);
            if depth > 2 {
                self.table.prefetch(Key::new(child.own, child.other));
            }
            let beta = INFINITE.min(FAIL_LOW_MARGIN - alpha);
            let estimate = -self.search(&child, ordering_depth, -INFINITE, beta)?;
            list.push(square, estimate - REPLY_COST * child.moves.count_ones() as i32);
        }
        Ok(())
    }

    /// ProbCut: whether a search to `deep` would score above `alpha`, if one to `shallow` is so
    /// far from `alpha` as to leave little doubt.
    #[inline(always)]
    pub fn probcut(
        &mut self,
        node: &Node<L, E>,
        shallow: u32,
        deep: u32,
        alpha: i32,
        deviations: f32,
    ) -> Abortable<Option<bool>> {
        let margin = self.evaluator.errors().margin(node.empties(), shallow, deep, deviations);
        let (high, low) = (alpha + 1 + margin, alpha - margin);
        let estimate = self.static_score(node);
        if shallow == 0 {
            return Ok((estimate >= high || estimate <= low).then_some(estimate >= high));
        }
        if estimate > alpha + margin / PROBCUT_GATE_DIVISOR && high < Node::<L>::MAX_MARGIN * DISC {
            return Ok((self.search(node, shallow, high - 1, high)? >= high).then_some(true));
        }
        if estimate <= alpha - margin / PROBCUT_GATE_DIVISOR && low > -Node::<L>::MAX_MARGIN * DISC
        {
            return Ok((self.search(node, shallow, low, low + 1)? <= low).then_some(false));
        }
        Ok(None)
    }
}
