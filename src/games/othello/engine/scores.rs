//! One thread's memory of its latest evaluations. Ordering, ProbCut and each deeper iteration ask
//! for many of the same positions.

use super::evaluation::Evaluation;
use super::node::Node;
use super::searcher::Searcher;
use super::table::Key;
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::random::GOLDEN_RATIO;
use crate::support::simd::Cpu;

/// More would push the network's rows out of the processor's cache.
const MAX_SLOTS: u64 = 1 << 14;
const SCORE_BITS: u32 = i16::BITS;

/// Each slot holds a score, under the high bits of its position's hash.
pub struct ScoreCache(Vec<u64>);

impl ScoreCache {
    /// No larger than the transposition table, which is small for a short search.
    pub fn new(table_bytes: u64) -> Self {
        Self(vec![0; 1 << (table_bytes / size_of::<u64>() as u64).clamp(1, MAX_SLOTS).ilog2()])
    }
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    /// The mover's score in parts of a disc, without search.
    #[inline(always)]
    pub fn static_score(&mut self, node: &Node<L, E>) -> i32 {
        if E::TUNING.saves_evaluations {
            self.cached_score(node)
        } else {
            self.evaluator.score(self.cpu, node)
        }
    }

    fn cached_score(&mut self, node: &Node<L, E>) -> i32 {
        inside!(self.cpu, {
            let (key, slots) = (Key::new(node.own, node.other), &mut self.memory.scores.0);
            let at = key.index as usize & (slots.len() - 1);
            // The product carries the low bits of the check up into the tag.
            let tag = key.check.wrapping_mul(GOLDEN_RATIO) >> SCORE_BITS;
            if slots[at] >> SCORE_BITS != tag {
                let score = self.evaluator.score(self.cpu, node);
                slots[at] = tag << SCORE_BITS | u64::from(score as u16);
            }
            i32::from(slots[at] as i16)
        })
    }
}
