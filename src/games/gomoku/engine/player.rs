//! The engine as a player: its settings, its clock, its table and its threads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::board::EngineBoard;
use super::cache::Cache;
use super::network::Network;
use super::parameters::Parameters;
use super::root::RootMove;
use super::searcher::{MATE, Searcher, is_mate_score};
use super::table::Table;
use crate::game::Move;
use crate::game::board::{Board, require_unfinished};
use crate::games::gomoku::Position;
use crate::search::{Agent, Budget, GameClock, Limits, Report, Request, WIN};
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::simd::{self, AnyCpu};
use crate::with_cpu;

pub const DEFAULT_TABLE_BYTES: usize = 256 << 20;
const MIN_TABLE_BYTES: usize = 1 << 12;
// A table is sized for the nodes that a few searches are expected to visit.
const TABLE_BYTES_PER_NODE: f64 = 64.0;
const NODES_PER_SECOND: f64 = 1.5e6;
const NODES_AT_DEPTH_0: f64 = 200.0;
const GROWTH_PER_PLY: f64 = 1.7;

/// The threads' evaluation caches take this share of those bytes, and the transposition table the
/// rest. A larger cache than this is hardly ever hit.
const CACHE_SHARE: f64 = 0.75;
const MAX_CACHE_BYTES: usize = 64 << 20;

/// Few, because a node that is the first to touch a page of a large table takes milliseconds.
const NODES_BETWEEN_CHECKS: u64 = 16;
/// A search stops this share of its time, and these seconds, early, to hand its answer over.
const RESERVE_SHARE: f64 = 0.02;
const RESERVE_SECONDS: f64 = 0.0005;
/// A game clock is shared as if this many moves were to come, or as many as the board has room for
/// and some to spare.
const MOVES_AHEAD: f64 = 14.0;
const SPARE_MOVES: f64 = 1.5;

#[derive(Clone)]
pub struct Settings {
    pub network: Arc<Network>,
    pub parameters: Parameters,
    /// For each move.
    pub limits: Limits,
    /// Seconds for all of a game's moves.
    pub game_seconds: Option<f64>,
    pub threads: usize,
    pub table_bytes: usize,
    pub cpu: AnyCpu,
}

impl Settings {
    pub fn new(network: Arc<Network>, limits: Limits) -> Self {
        Self {
            network,
            parameters: Parameters::default(),
            limits,
            game_seconds: None,
            threads: 1,
            table_bytes: DEFAULT_TABLE_BYTES,
            cpu: simd::chosen(),
        }
    }

    /// The table that the first of the limits leaves a use for.
    pub fn useful_table_bytes(&self) -> usize {
        let Limits { depth, seconds, nodes } = self.limits;
        let seconds = seconds.into_iter().chain(self.game_seconds.map(|all| all / MOVES_AHEAD));
        let expected = [
            depth.map(|depth| NODES_AT_DEPTH_0 * libm::pow(GROWTH_PER_PLY, depth.into())),
            seconds
                .reduce(f64::min)
                .map(|seconds| seconds * NODES_PER_SECOND * self.threads as f64),
            nodes.map(|nodes| nodes as f64),
        ];
        let nodes = expected.into_iter().flatten().fold(f64::INFINITY, f64::min);
        let wanted = (nodes * TABLE_BYTES_PER_NODE) as usize;
        wanted.max(MIN_TABLE_BYTES).min(self.table_bytes)
    }
}

/// A root move, with its score and principal variation.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredMove {
    /// For the mover: hundredths of the log-odds of winning, or `WIN` less the plies to a five.
    pub score: f64,
    /// The principal variation, starting with the move.
    pub pv: Vec<Move>,
    pub depth: u32,
}

/// What the engine remembers from one move to the next.
struct Memory {
    table: Table,
    /// One for each thread.
    caches: Vec<Cache>,
}

impl Memory {
    fn new(settings: &Settings) -> Result<Self> {
        let (bytes, threads) = (settings.useful_table_bytes(), settings.threads);
        let cache_bytes = ((bytes as f64 * CACHE_SHARE) as usize / threads).min(MAX_CACHE_BYTES);
        let table = Table::new(bytes - cache_bytes * threads)?;
        Ok(Self {
            table,
            caches: (0..threads).map(|_| Cache::new(cache_bytes)).collect::<Result<_>>()?,
        })
    }
}

pub struct Engine {
    settings: Settings,
    /// Made by the first search.
    memory: Option<Memory>,
    clock: Option<GameClock>,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        Self { memory: None, clock: settings.game_seconds.map(GameClock::new), settings }
    }

    /// A multi-PV search: the best `count` moves, best first, and the nodes that it took.
    pub fn rank(
        &mut self,
        position: &Position,
        count: usize,
        poll: Poll,
    ) -> Result<(Vec<ScoredMove>, u64)> {
        self.rank_among(position, None, count, self.settings.limits, poll)
    }

    /// As `rank`, or for `only` one legal move.
    fn rank_among(
        &mut self,
        position: &Position,
        only: Option<Move>,
        count: usize,
        mut limits: Limits,
        poll: Poll,
    ) -> Result<(Vec<ScoredMove>, u64)> {
        let started = Instant::now();
        require_unfinished(position)?;
        position.rules().require_five("the engine")?;
        let board = EngineBoard::new(position);
        let moves_left = MOVES_AHEAD.min(board.empties() as f64 / 2.0 + SPARE_MOVES);
        let allotment = self.clock.as_mut().map(|clock| clock.allot(board.empties(), moves_left));
        limits.seconds =
            limits.seconds.into_iter().chain(allotment.map(|time| time.hard)).reduce(f64::min);
        let Settings { network, parameters, threads, cpu, .. } = &self.settings;
        let Memory { table, caches } = match &mut self.memory {
            Some(memory) => memory,
            unmade => unmade.insert(Memory::new(&self.settings)?),
        };
        table.new_search();
        let table = &*table;

        let search = |thread: usize, cache: &mut Cache, poll: Poll| -> Result<_> {
            let spent = started.elapsed().as_secs_f64() + RESERVE_SECONDS;
            let limits = Limits {
                seconds: limits.seconds.map(|seconds| seconds * (1.0 - RESERVE_SHARE) - spent),
                nodes: limits.nodes.map(|nodes| nodes.div_ceil(*threads as u64)),
                ..limits
            };
            let budget = Budget::new(limits, poll, NODES_BETWEEN_CHECKS);
            with_cpu!(*cpu, |cpu| {
                let mut searcher = Box::new(Searcher::new(
                    cpu,
                    network,
                    *parameters,
                    table,
                    cache,
                    &board,
                    budget,
                ));
                let mut moves = searcher.root_moves(only.map_or(count, |_| usize::MAX));
                let is_forced = moves.len() == 1;
                moves.retain(|found| only.is_none_or(|only| board.action(found.cell) == only));
                let count = count.min(moves.len());
                // Threads that start at different depths diverge, and fill the table for each
                // other.
                searcher.iterative_deepening(
                    &mut moves,
                    count,
                    1 + thread as u32 % 3,
                    is_forced,
                    allotment.filter(|_| thread == 0).map(|time| time.soft),
                )?;
                let scored = |found: &RootMove| ScoredMove {
                    score: public_score(found.score),
                    pv: searcher
                        .principal_variation(found)
                        .iter()
                        .map(|&c| board.action(c))
                        .collect(),
                    depth: found.depth,
                };
                let best_moves = moves[..count].iter().map(scored).collect();
                Ok((best_moves, searcher.budget.nodes()))
            })
        };
        let ranking = lazy_smp(caches, poll, search);
        if let Some(clock) = &mut self.clock {
            clock.charge(started.elapsed().as_secs_f64());
        }
        ranking
    }
}

/// Lazy SMP: the answer of thread 0, which alone polls, with the nodes of all.
fn lazy_smp<T>(
    caches: &mut [Cache],
    poll: Poll,
    search: impl Fn(usize, &mut Cache, Poll) -> Result<(T, u64)> + Sync,
) -> Result<(T, u64)> {
    let is_over = AtomicBool::new(false);
    let (own, others) = caches.split_first_mut().expect("there is a thread");
    let help = |thread, cache: &mut Cache| {
        let polls = std::cell::Cell::new(0);
        let poll = || {
            if is_over.load(Relaxed) {
                return Err(Error::Cancelled);
            }
            polls.set(polls.get() + 1);
            Ok(())
        };
        search(thread, cache, &poll)
            .map_or_else(|_| polls.get() * NODES_BETWEEN_CHECKS, |(_, nodes)| nodes)
    };
    std::thread::scope(|scope| {
        // If the system refuses a thread, the search goes on without it.
        let spawn = |(thread, cache)| {
            std::thread::Builder::new().spawn_scoped(scope, move || help(thread, cache)).ok()
        };
        let helpers: Vec<_> = (1..).zip(others).filter_map(spawn).collect();
        let answer = search(0, own, poll);
        is_over.store(true, Relaxed);
        let joined = helpers.into_iter().map(|helper| helper.join());
        let helped: u64 =
            joined.map(|nodes| nodes.unwrap_or_else(|p| std::panic::resume_unwind(p))).sum();
        answer.map(|(answer, nodes)| (answer, nodes + helped))
    })
}

fn public_score(score: i32) -> f64 {
    match is_mate_score(score) {
        true => f64::from(score.signum()) * (WIN - f64::from(MATE - score.abs())),
        false => score.into(),
    }
}

impl Agent<Position> for Engine {
    fn search(&mut self, board: &Board<Position>, request: &mut Request) -> Result<Report> {
        let own = self.settings.limits;
        let limits = Limits { seconds: request.seconds.or(own.seconds), ..own };
        let (mut best_moves, nodes) =
            self.rank_among(board.position(), request.root_move, 1, limits, request.poll)?;
        let ScoredMove { score, pv, depth } = best_moves.swap_remove(0);
        Ok(Report { score: Some(score), depth, nodes, pv: pv.clone(), ..Report::of(pv[0]) })
    }

    fn fresh(&self) -> Box<dyn Agent<Position>> {
        Box::new(Self::new(self.settings.clone()))
    }
}
