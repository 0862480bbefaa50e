//! Sharing one endgame among threads.
//!
//! All threads search the same tree with the same table. A thread puts off a move that another is
//! inside, unless it is a node's first, and comes back to it last: by then the table has the
//! answer, or the thread joins in. This is Weill's ABDADA.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::endgame::Confidence;
use super::node::Node;
use super::searcher::{Outcome, Searcher, Stop};
use super::table::{Key, NO_SQUARE};
use crate::support::poll::{Poll, UNINTERRUPTED};
use crate::support::simd::Cpu;

const SLOTS: usize = 1 << 12;

/// The positions that threads are inside. Losing one only costs work done twice.
pub struct Team {
    busy: Vec<AtomicU64>,
    /// The root's bound and square, from the first thread to finish.
    answer: OnceLock<(i32, u8)>,
}

impl Default for Team {
    fn default() -> Self {
        Self { busy: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(), answer: OnceLock::new() }
    }
}

impl Team {
    pub fn has_answered(&self) -> bool {
        self.answer.get().is_some()
    }

    fn slot(&self, key: Key) -> &AtomicU64 {
        &self.busy[key.place as usize % SLOTS]
    }

    /// Marks the position as taken, and says whether it was free.
    pub fn claim(&self, key: Key) -> bool {
        self.slot(key).swap(key.check, Relaxed) != key.check
    }

    pub fn release(&self, key: Key) {
        let _ = self.slot(key).compare_exchange(key.check, 0, Relaxed, Relaxed);
    }
}

impl<C: Cpu> Searcher<'_, C> {
    /// As `prove_moves`, on this thread and `threads - 1` others. Only this one polls.
    pub fn prove_moves_together(
        &mut self,
        threads: usize,
        node: &Node,
        alpha: i32,
        confidence: Confidence,
        hint: u8,
    ) -> Outcome<(i32, u8)> {
        let team = Team::default();
        let (cpu, evaluator, table) = (self.cpu, self.evaluator, self.table);
        let work = |poll: Poll| {
            let mut member = Searcher::new(cpu, evaluator, table, poll);
            member.team = Some(&team);
            member.cache.reserve(node.empties());
            // A thread whose poll has failed gives a blank answer, to stop the others.
            let answer = member.prove_moves(node, alpha, confidence, hint);
            let _ = team.answer.set(answer.unwrap_or((0, NO_SQUARE)));
            (member.nodes, member.failure)
        };
        std::thread::scope(|scope| {
            // If the system refuses a thread, the rest do its share.
            let spawn =
                |_| std::thread::Builder::new().spawn_scoped(scope, || work(UNINTERRUPTED).0).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let (nodes, failure) = work(self.poll);
            self.failure = failure;
            self.nodes += nodes;
            for helper in helpers {
                self.nodes +=
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
        team.answer.into_inner().filter(|_| self.failure.is_none()).ok_or(Stop::Halted)
    }
}
