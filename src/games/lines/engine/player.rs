//! The engine as a player: its limits, and how much of them a position deserves.

use std::sync::Arc;
use std::time::Instant;

use super::judge::Judge;
use super::lookahead::{self, JUDGED_AT_ROOT};
use super::model::Model;
use super::risk;
use crate::game::board::{Board, require_unfinished};
use crate::games::lines::Position;
use crate::search::{Agent, Limits, Report, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{self, AnyCpu, Cpu};
use crate::with_cpu;

pub const MAX_DEPTH: u32 = 16;
/// A search to a depth takes this many nodes for each landing that it looks past.
const NODES_A_LANDING: u64 = 4000;
/// How many it looks past when it is given no depth.
const LANDINGS: u32 = 2;

/// It plays out one move for this many nodes that it means to spend, within these bounds.
const NODES_AN_ENTRANT: f64 = 160.0;
const ENTRANTS: (usize, usize) = (4, 16);
/// For counting the entrants: about how fast the engine runs.
const NODES_A_SECOND: f64 = 4e5;

/// With this little room ahead it spends all its limits. More room halves them again and again.
const CROWDED_ROOM: f64 = 36.0;
const ROOM_A_HALVING: f64 = 3.5;
const LEAST_EFFORT: f64 = 0.03;

#[derive(Clone)]
pub struct Engine {
    pub model: Arc<Model>,
    pub limits: Limits,
    pub cpu: AnyCpu,
}

/// The share of its limits that the engine spends on a board with this much room ahead.
fn effort(room: f64) -> f64 {
    libm::exp2((CROWDED_ROOM - room) / ROOM_A_HALVING).clamp(LEAST_EFFORT, 1.0)
}

impl Engine {
    pub fn new(model: Arc<Model>, limits: Limits) -> Self {
        Self { model, limits, cpu: simd::chosen() }
    }

    /// It depends on the position alone, since even its imagined landings are drawn from the key.
    pub fn choose(&self, position: &Position, poll: Poll) -> Result<Report> {
        require_unfinished(position)?;
        with_cpu!(self.cpu, |cpu| self.choose_on(cpu, position, poll))
    }

    fn choose_on(&self, cpu: impl Cpu, position: &Position, poll: Poll) -> Result<Report> {
        let (started, mut judge) = (Instant::now(), Judge::new(cpu, &self.model));
        let Limits { depth, seconds, nodes } = self.limits;
        let landings = depth.map_or(LANDINGS, |depth| depth.clamp(1, MAX_DEPTH) - 1);
        let for_depth = depth.map(|_| NODES_A_LANDING * u64::from(landings));
        let judged =
            nodes.map_or(JUDGED_AT_ROOT, |nodes| nodes.clamp(1, JUDGED_AT_ROOT as u64) as usize);
        let nodes = nodes.into_iter().chain(for_depth).min();

        let mut candidates = lookahead::candidates(&mut judge, position, judged);
        let judged = judge.nodes;
        if landings > 0 {
            let effort = effort(risk::room(candidates[0].risk()));
            let for_time = seconds.map(|seconds| (seconds * NODES_A_SECOND) as u64);
            let planned =
                nodes.into_iter().chain(for_time).min().unwrap_or(u64::MAX) as f64 * effort;
            candidates
                .truncate(((planned / NODES_AN_ENTRANT) as usize).clamp(ENTRANTS.0, ENTRANTS.1));
            lookahead::race(&mut judge, position, &mut candidates, landings, |used| {
                poll()?;
                let of_nodes = nodes.map_or(0.0, |nodes| used as f64 / nodes as f64);
                let of_time = seconds.map_or(0.0, |most| started.elapsed().as_secs_f64() / most);
                Ok(of_nodes.max(of_time) / effort)
            })?;
        }
        Ok(Report {
            score: Some(risk::room(candidates[0].risk())),
            depth: if judge.nodes > judged { 1 + landings } else { 1 },
            nodes: judge.nodes,
            ..Report::of(candidates[0].action)
        })
    }
}

impl Agent<Position> for Engine {
    fn search(&mut self, board: &Board<Position>, request: &mut Request) -> Result<Report> {
        self.choose(board.position(), request.poll)
    }

    fn fresh(&self) -> Box<dyn Agent<Position>> {
        Box::new(self.clone())
    }
}
