//! Parallel search of one endgame, by Weill's ABDADA.
//!
//! All threads search the same tree with the same table. A thread defers a move that another is
//! searching, unless it is a node's first, and comes back to it last: by then the table has the
//! result, or the thread joins in.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::endgame::Selectivity;
use super::node::Node;
use super::searcher::{Abort, Abortable, Searcher};
use super::table::{Key, NO_SQUARE};
use crate::games::othello::layout::Layout;
use crate::support::poll::{Poll, UNINTERRUPTED};
use crate::support::simd::Cpu;

const SLOTS: usize = 1 << 12;

/// The positions that threads are searching. Losing one only costs work done twice.
pub struct Abdada {
    busy: Vec<AtomicU64>,
    /// The root's bound and square, from the first thread to finish.
    result: OnceLock<(i32, u8)>,
}

impl Default for Abdada {
    fn default() -> Self {
        Self { busy: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(), result: OnceLock::new() }
    }
}

impl Abdada {
    pub fn is_finished(&self) -> bool {
        self.result.get().is_some()
    }

    fn slot(&self, key: Key) -> &AtomicU64 {
        &self.busy[key.index as usize % SLOTS]
    }

    /// Marks the position as busy, and says whether it was free.
    pub fn claim(&self, key: Key) -> bool {
        self.slot(key).swap(key.check, Relaxed) != key.check
    }

    pub fn release(&self, key: Key) {
        let _ = self.slot(key).compare_exchange(key.check, 0, Relaxed, Relaxed);
    }
}

impl<C: Cpu, L: Layout> Searcher<'_, C, L> {
    /// As `solve_moves`, on this thread and `threads - 1` others. Only this one polls.
    pub fn solve_moves_in_parallel(
        &mut self,
        threads: usize,
        node: &Node<L>,
        alpha: i32,
        selectivity: Selectivity,
        hash_move: u8,
    ) -> Abortable<(i32, u8)> {
        let abdada = Abdada::default();
        let (cpu, evaluator, table) = (self.cpu, self.evaluator, self.table);
        let work = |poll: Poll| {
            let mut worker = Searcher::new(cpu, evaluator, table, poll);
            worker.abdada = Some(&abdada);
            worker.cache.reserve(node.empties());
            // A thread whose poll has failed gives a blank result, to stop the others.
            let result = worker.solve_moves(node, alpha, selectivity, hash_move);
            let _ = abdada.result.set(result.unwrap_or((0, NO_SQUARE)));
            (worker.nodes, worker.failure)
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
        abdada.result.into_inner().filter(|_| self.failure.is_none()).ok_or(Abort::Stopped)
    }
}
