//! The engine as a player: its limits, its clock and its memory between moves.

use std::time::{Duration, Instant};

use super::endgame::Selectivity;
use super::evaluation::{AnyEvaluator, Evaluation, with_evaluator};
use super::node::{DISC, Node};
use super::root::{Iteration, RootMove, SolveOptions, root_with_moves, solving_iterations};
use super::searcher::{Memory, Searcher};
use super::solver::{DEFAULT_TABLE_BYTES, useful_table_bytes};
use super::table::Table;
use crate::game::Move;
use crate::game::board::{Board, require_unfinished};
use crate::games::othello::layout::Standard;
use crate::games::othello::{PASS, Position};
use crate::search::{Agent, GameClock, Limits, Report, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{self, AnyCpu, Cpu};
use crate::with_cpu;

/// A search to a depth solves the game from this many squares further off, for a like effort.
const EXACT_EXTRA_EMPTIES: u32 = 8;
/// Unless the depth itself reaches the end, it solves no more than this many empty squares.
const MAX_SOLVED_BY_DEPTH: u32 = 24;

/// The least selective search to the end costs about as much as one that stops this far short.
const SELECTIVE_EXTRA_EMPTIES: u32 = 11;

/// For sizing the table: about how fast a thread runs, and what it stores for each node.
const NODES_PER_SECOND: f64 = 2e7;
const TABLE_BYTES_PER_NODE: usize = 4;
const MIN_TABLE_BYTES: usize = 1 << 12;

/// The last moves of a game take no time, so the clock is shared among those before.
const INSTANT_EMPTIES: u32 = 16;
/// The moves' worth of time that is always kept in hand.
const SPARE_MOVES: f64 = 1.5;
/// A forced move is searched only for its score.
const FORCED_SHARE: f64 = 0.05;

#[derive(Clone)]
pub struct Settings {
    pub evaluator: AnyEvaluator,
    /// For each move.
    pub limits: Limits,
    /// Seconds for all of a game's moves.
    pub game_seconds: Option<f64>,
    /// With a depth limit, the most empty squares from which to search to the end.
    pub endgame: Option<u32>,
    /// Whether to prune with ProbCut before the end.
    pub selective: bool,
    /// How many share each search.
    pub threads: usize,
    /// The most that the table may take. Short searches take less.
    pub table_bytes: usize,
    pub cpu: AnyCpu,
}

impl Settings {
    pub fn new(evaluator: AnyEvaluator, limits: Limits) -> Self {
        Self {
            evaluator,
            limits,
            game_seconds: None,
            endgame: None,
            selective: true,
            threads: 1,
            table_bytes: DEFAULT_TABLE_BYTES,
            cpu: simd::chosen(),
        }
    }

    fn solved_empties(&self, depth: u32) -> u32 {
        depth.max(self.endgame.unwrap_or(MAX_SOLVED_BY_DEPTH.min(depth + EXACT_EXTRA_EMPTIES)))
    }

    fn iterations<E: Evaluation>(&self, _: &E, empties: u32, may_run_out: bool) -> Vec<Iteration> {
        match self.limits.depth {
            Some(depth) if empties > self.solved_empties(depth) => {
                (2..=depth).map(Iteration::Depth).collect()
            }
            _ if !may_run_out => solving_iterations::<E>(empties).collect(),
            _ => {
                let depths =
                    (2..=empties.saturating_sub(SELECTIVE_EXTRA_EMPTIES)).map(Iteration::Depth);
                depths
                    .chain((0..=Selectivity::EXACT.0).map(Selectivity).map(Iteration::End))
                    .collect()
            }
        }
    }

    /// The table that the first of the limits leaves a use for.
    pub fn useful_table_bytes(&self) -> usize {
        let Limits { depth, seconds, nodes } = self.limits;
        let for_seconds = |seconds: f64| {
            (seconds * NODES_PER_SECOND * (self.threads * TABLE_BYTES_PER_NODE) as f64) as usize
        };
        let sizes = [
            // Three plies of a selective search add about as much as two empty squares.
            depth.map(|depth| {
                useful_table_bytes(
                    self.solved_empties(depth).max(2 * depth / 3 + SELECTIVE_EXTRA_EMPTIES),
                )
            }),
            nodes.map(|nodes| {
                usize::try_from(nodes).unwrap_or(usize::MAX).saturating_mul(TABLE_BYTES_PER_NODE)
            }),
            seconds.map(for_seconds),
            self.game_seconds.map(|seconds| for_seconds(seconds / 10.0)),
        ];
        let useful = sizes.into_iter().flatten().min().unwrap_or(usize::MAX);
        useful.max(MIN_TABLE_BYTES).min(self.table_bytes)
    }
}

/// A move with its score and principal variation.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredMove {
    /// The mover's expected final margin, in discs.
    pub score: f64,
    /// The move, and the play expected after it.
    pub line: Vec<Move>,
    /// In plies, not counting passes.
    pub depth: u32,
    /// Whether the score is the margin under perfect play.
    pub exact: bool,
}

pub struct Engine {
    settings: Settings,
    /// Made by the first search.
    table: Option<Table>,
    memory: Option<Memory>,
    clock: Option<GameClock>,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        let clock = settings.game_seconds.map(GameClock::new);
        Self { settings, table: None, memory: None, clock }
    }

    /// The best `count` moves, best first, and the nodes that it took.
    pub fn rank(
        &mut self,
        position: &Position,
        count: usize,
        poll: Poll,
    ) -> Result<(Vec<ScoredMove>, u64)> {
        self.rank_among(position, u64::MAX, count, None, poll)
    }

    /// As `rank`, among `squares`, of which one must be legal unless the mover has to pass,
    /// and with any `seconds` in place of its own for a move.
    pub(super) fn rank_among(
        &mut self,
        position: &Position,
        squares: u64,
        count: usize,
        seconds: Option<f64>,
        poll: Poll,
    ) -> Result<(Vec<ScoredMove>, u64)> {
        require_unfinished(position)?;
        let started = Instant::now();
        let (soft_deadline, deadline) = self.allot_time(position, seconds, started);
        let settings = &self.settings;
        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(Table::new(settings.useful_table_bytes())?),
        };
        table.new_search();
        let memory = self.memory.take();
        let ranking =
            with_evaluator!(&settings.evaluator, |evaluator| with_cpu!(settings.cpu, |cpu| {
                let mut searcher = Searcher::remembering(cpu, evaluator, table, memory, poll);
                searcher.node_limit = settings.limits.nodes.unwrap_or(u64::MAX);
                searcher.deadline = deadline;
                searcher.deviations = searcher.deviations.filter(|_| settings.selective);
                let may_run_out = deadline.is_some() || settings.limits.nodes.is_some();
                let iterations = settings.iterations(evaluator, position.empties(), may_run_out);
                let options = SolveOptions { threads: settings.threads, ..SolveOptions::MARGIN };
                let scored = rank(
                    &mut searcher,
                    position,
                    squares,
                    count.max(1),
                    &iterations,
                    options,
                    soft_deadline,
                );
                let outcome = searcher.finish().map(|()| (scored, searcher.nodes));
                self.memory = Some(searcher.memory);
                outcome
            }));
        if let Some(clock) = &mut self.clock {
            clock.charge(started.elapsed().as_secs_f64());
        }
        ranking
    }

    /// The soft deadline, after which no iteration starts, and the hard one, which stops the search.
    fn allot_time(
        &mut self,
        position: &Position,
        seconds: Option<f64>,
        started: Instant,
    ) -> (Option<Instant>, Option<Instant>) {
        let after = |seconds: f64| started.checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        let (for_move, empties) =
            (seconds.or(self.settings.limits.seconds).and_then(after), position.empties());
        let Some(clock) = &mut self.clock else { return (None, for_move) };
        let mut moves_left = f64::from(empties.saturating_sub(INSTANT_EMPTIES)) / 2.0 + SPARE_MOVES;
        if position.mobility().count_ones() <= 1 {
            moves_left /= FORCED_SHARE;
        }
        let time = clock.allot(empties as usize, moves_left);
        (after(time.soft), for_move.into_iter().chain(after(time.hard)).min())
    }
}

fn rank(
    searcher: &mut Searcher<impl Cpu, Standard, impl Evaluation>,
    position: &Position,
    squares: u64,
    count: usize,
    iterations: &[Iteration],
    options: SolveOptions,
    soft_deadline: Option<Instant>,
) -> Vec<ScoredMove> {
    let (mut root, passed) = root_with_moves(searcher.cpu, position.sides());
    if !passed {
        root.moves &= squares;
    }
    let count = if passed { 1 } else { count.min(root.moves.count_ones() as usize) };
    let without = |taken: &[RootMove]| {
        let moves = taken.iter().fold(root.moves, |moves, best| moves & !(1 << best.square));
        Node { moves, ..root }
    };
    let mut ranking = Vec::with_capacity(count);
    while ranking.len() < count {
        ranking.push(searcher.best_by_evaluation(&without(&ranking)));
    }
    'iterations: for &iteration in iterations {
        if soft_deadline.is_some_and(|time| Instant::now() >= time) {
            break;
        }
        // Each place goes to the best of the moves that have none yet.
        let mut searched: Vec<RootMove> = Vec::with_capacity(count);
        while searched.len() < count {
            let rest = without(&searched);
            let earlier = ranking.iter().find(|best| rest.moves >> best.square & 1 != 0);
            let mut best = *earlier.unwrap_or(&ranking[0]);
            if searcher.run_iteration(&rest, iteration, options, &mut best).is_err() {
                // Half an iteration can better a lone move, but would mix depths in a ranking.
                if count == 1 {
                    ranking[0] = best;
                }
                break 'iterations;
            }
            searched.push(best);
        }
        ranking = searched;
    }
    ranking.sort_by_key(|best| -best.score);
    let scored_move = |best: &RootMove| {
        let mut line = searcher.principal_variation(&root, best);
        if passed {
            line.insert(0, PASS);
        }
        ScoredMove {
            score: f64::from(if passed { -best.score } else { best.score }) / f64::from(DISC),
            line,
            depth: if let Iteration::Depth(depth) = best.iteration {
                depth
            } else {
                root.empties()
            },
            exact: best.iteration == Iteration::EXACT,
        }
    };
    ranking.iter().map(scored_move).collect()
}

impl Agent<Position> for Engine {
    fn search(&mut self, board: &Board<Position>, request: &mut Request) -> Result<Report> {
        let squares = request.root_move.filter(|&only| only != PASS).map_or(u64::MAX, |at| 1 << at);
        let (mut scored, nodes) =
            self.rank_among(board.position(), squares, 1, request.seconds, request.poll)?;
        let ScoredMove { score, line, depth, .. } = scored.swap_remove(0);
        Ok(Report {
            action: line[0],
            score: Some(score),
            pv: line,
            depth,
            nodes,
            ..Report::default()
        })
    }

    fn fresh(&self) -> Box<dyn Agent<Position>> {
        Box::new(Self::new(self.settings.clone()))
    }
}
