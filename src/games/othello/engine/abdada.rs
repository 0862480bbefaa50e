//! Parallel search of one position, by Weill's ABDADA.
//!
//! All threads search the same tree with the same table. A thread defers a move that another is
//! searching, unless it is a node's first, and comes back to it last: by then the table has the
//! result, or the thread joins in.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::evaluation::Evaluation;
use super::searcher::{Abort, Abortable, Searcher};
use super::table::Key;
use crate::games::othello::layout::Layout;
use crate::support::poll::{Poll, UNINTERRUPTED};
use crate::support::simd::Cpu;

const SLOTS: usize = 1 << 12;

/// What the threads of one search share, besides the table.
pub struct Abdada {
    /// The positions that threads are searching. Losing one only costs work done twice.
    busy: Vec<AtomicU64>,
    nodes: AtomicU64,
    /// The root's score and square, from the first thread to finish or to be stopped.
    result: OnceLock<Abortable<(i32, u8)>>,
}

impl Abdada {
    fn new(nodes: u64) -> Self {
        let busy = (0..SLOTS).map(|_| AtomicU64::new(0)).collect();
        Self { busy, nodes: nodes.into(), result: OnceLock::new() }
    }

    pub fn is_finished(&self) -> bool {
        self.result.get().is_some()
    }

    /// Counts one thread's further nodes, and gives those of all so far.
    pub fn add_nodes(&self, nodes: u64) -> u64 {
        self.nodes.fetch_add(nodes, Relaxed) + nodes
    }
}

/// Marks a position as busy until it is dropped.
pub struct Claim<'a>(Option<(&'a AtomicU64, u64)>);

impl<'a> Claim<'a> {
    /// `None` if another thread has the position, and it `may_wait`.
    #[inline(always)]
    pub fn new(abdada: Option<&'a Abdada>, own: u64, other: u64, may_wait: bool) -> Option<Self> {
        let Some(abdada) = abdada else { return Some(Self(None)) };
        let key = Key::new(own, other);
        let slot = &abdada.busy[key.index as usize % SLOTS];
        let is_busy = slot.swap(key.check, Relaxed) == key.check;
        if is_busy && may_wait { None } else { Some(Self(Some((slot, key.check)))) }
    }
}

impl Drop for Claim<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some((slot, check)) = self.0 {
            let _ = slot.compare_exchange(check, 0, Relaxed, Relaxed);
        }
    }
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    /// Runs a `search` of the root's moves on this thread and `threads - 1` others, within this
    /// one's limits. Only this one polls.
    pub fn in_parallel(
        &mut self,
        threads: usize,
        search: impl Fn(&mut Searcher<C, L, E>) -> Abortable<(i32, u8)> + Sync,
    ) -> Abortable<(i32, u8)> {
        if threads == 1 {
            return search(self);
        }
        let abdada = Abdada::new(self.nodes);
        let Self { cpu, evaluator, table, node_limit, deadline, deviations, .. } = *self;
        let work = |poll: Poll| {
            let mut worker = Searcher::new(cpu, evaluator, table, poll);
            (worker.node_limit, worker.deadline) = (node_limit, deadline);
            (worker.deviations, worker.abdada) = (deviations, Some(&abdada));
            let _ = abdada.result.set(search(&mut worker));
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
        let result = abdada.result.into_inner().filter(|_| self.failure.is_none());
        result.unwrap_or(Err(Abort::Stopped))
    }
}
