//! One thread's search: what it reads, what it counts, and when it stops.

use std::marker::PhantomData;
use std::time::Instant;

use super::abdada::Abdada;
use super::evaluation::Evaluation;
use super::midgame::MIDGAME_DEVIATIONS;
use super::scores::ScoreCache;
use super::shallow::Cache;
use super::table::{Draft, Key, Table};
use crate::games::othello::layout::Layout;
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::simd::Cpu;

const NODES_BETWEEN_CHECKS: u64 = 4096;
/// The first touch of a huge page takes milliseconds. So checks come this often until there has
/// been a node for every `BYTES_PER_COLD_NODE` of the table, by when all its pages have been met.
const COLD_NODES_BETWEEN_CHECKS: u64 = 16;
const BYTES_PER_COLD_NODE: u64 = 8 << 10;

/// Why a search is unwinding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// A limit was reached, or the poll failed.
    Stopped,
    /// Another thread has solved a node that this one is inside.
    SolvedElsewhere,
}

pub type Abortable<T = i32> = Result<T, Abort>;

/// A node that several threads may be searching, with the null window above `alpha`.
#[derive(Clone, Copy)]
pub struct SharedNode {
    pub key: Key,
    pub draft: Draft,
    pub alpha: i32,
}

/// What a thread keeps to itself, and an engine from one move to the next.
pub struct Memory {
    pub endgames: Cache,
    pub scores: ScoreCache,
    /// The history heuristic: for each side, how well each square has lately done on the last ply.
    pub history: [[i16; 64]; 2],
}

impl Memory {
    fn new<E: Evaluation>(table: &Table) -> Self {
        let scores = ScoreCache::new(if E::TUNING.saves_evaluations { table.bytes() } else { 0 });
        Self { endgames: Cache::default(), scores, history: [[0; 64]; 2] }
    }
}

pub struct Searcher<'a, C, L, E> {
    pub cpu: C,
    layout: PhantomData<L>,
    pub evaluator: &'a E,
    pub table: &'a Table,
    pub memory: Memory,
    /// Every move made, whether to search it or only to order it.
    pub nodes: u64,
    pub node_limit: u64,
    pub deadline: Option<Instant>,
    /// How many standard deviations of error the midgame's ProbCut allows for; `None` switches it off.
    pub deviations: Option<f32>,
    pub abdada: Option<&'a Abdada>,
    /// The shared nodes from the root down to here, in a parallel search.
    pub path: Vec<SharedNode>,
    pub poll: Poll<'a>,
    next_check: u64,
    /// The nodes that `abdada` has been told of.
    shared_nodes: u64,
    pub failure: Option<Error>,
}

impl<'a, C: Cpu, L: Layout, E: Evaluation> Searcher<'a, C, L, E> {
    pub fn new(cpu: C, evaluator: &'a E, table: &'a Table, poll: Poll<'a>) -> Self {
        Self::remembering(cpu, evaluator, table, None, poll)
    }

    /// With the memory of an earlier search, if there was one, by the same evaluator.
    pub fn remembering(
        cpu: C,
        evaluator: &'a E,
        table: &'a Table,
        memory: Option<Memory>,
        poll: Poll<'a>,
    ) -> Self {
        Self {
            cpu,
            layout: PhantomData,
            evaluator,
            table,
            memory: memory.unwrap_or_else(|| Memory::new::<E>(table)),
            nodes: 0,
            node_limit: u64::MAX,
            deadline: None,
            deviations: Some(MIDGAME_DEVIATIONS),
            abdada: None,
            path: Vec::new(),
            poll,
            next_check: 0,
            shared_nodes: 0,
            failure: None,
        }
    }

    #[inline(always)]
    pub fn check_limits(&mut self) -> Abortable<()> {
        if self.nodes >= self.next_check { self.check_now() } else { Ok(()) }
    }

    #[cold]
    pub fn check_now(&mut self) -> Abortable<()> {
        if let Err(error) = (self.poll)() {
            self.failure = Some(error);
            return Err(Abort::Stopped);
        }
        let further = self.nodes - std::mem::replace(&mut self.shared_nodes, self.nodes);
        let all_nodes = self.abdada.map_or(self.nodes, |abdada| abdada.add_nodes(further));
        if self.abdada.is_some_and(Abdada::is_finished)
            || all_nodes >= self.node_limit
            || self.deadline.is_some_and(|end| Instant::now() >= end)
        {
            return Err(Abort::Stopped);
        }
        let is_cold = all_nodes < self.table.bytes() / BYTES_PER_COLD_NODE;
        let gap = if is_cold { COLD_NODES_BETWEEN_CHECKS } else { NODES_BETWEEN_CHECKS };
        self.next_check = self.nodes + gap.min(self.node_limit - all_nodes);
        let is_solved = |&SharedNode { key, draft, alpha }| {
            self.table.probe(key).cutoff(draft, alpha, alpha + 1).is_some()
        };
        if self.path.iter().any(is_solved) { Err(Abort::SolvedElsewhere) } else { Ok(()) }
    }

    /// The poll's error, if that is what stopped the search.
    pub fn finish(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
