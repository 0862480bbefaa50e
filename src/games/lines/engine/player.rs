//! The engine as a player: its limits, and how much of them a position deserves.

use std::sync::Arc;
use std::time::Instant;

use super::evaluation::Evaluator;
use super::model::Model;
use super::risk;
use super::rollouts::{self, EVALUATED_AT_ROOT};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Move, Rules};
use crate::games::lines::Position;
use crate::search::{Agent, Limits, Report, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{self, AnyCpu, Cpu};
use crate::with_cpu;

pub const MAX_DEPTH: u32 = 16;
/// A search to a depth takes this many nodes for each landing that it looks past.
const NODES_PER_LANDING: u64 = 4000;
/// How many it looks past when it is given no depth.
const LANDINGS: u32 = 2;

/// Sequential halving starts with one move for this many planned nodes, within these bounds.
const NODES_PER_ARM: f64 = 160.0;
const ARMS: (usize, usize) = (4, 16);
/// For planning the nodes: about how fast the engine runs.
const NODES_PER_SECOND: f64 = 4e5;

/// Time management: with this little room ahead it spends all its limits. More room halves them
/// again and again.
const CROWDED_ROOM: f64 = 36.0;
/// Against the clock with the cells hidden it takes care sooner, since that is how games are lost.
const TIMED_CROWDED_ROOM: f64 = 44.0;
const ROOM_PER_HALVING: f64 = 3.5;
const MIN_EFFORT: f64 = 0.03;

#[derive(Clone)]
pub struct Engine {
    pub model: Arc<Model>,
    pub limits: Limits,
    pub cpu: AnyCpu,
}

/// The share of its limits that the engine spends on a board with this much room ahead.
fn effort(room: f64, crowded_room: f64) -> f64 {
    libm::exp2((crowded_room - room) / ROOM_PER_HALVING).clamp(MIN_EFFORT, 1.0)
}

impl Engine {
    pub fn new(model: Arc<Model>, limits: Limits) -> Self {
        Self { model, limits, cpu: simd::chosen() }
    }

    /// It depends on the position alone, since even its chance samples are drawn from the key.
    pub fn choose(&self, position: &Position, poll: Poll) -> Result<Report> {
        self.choose_among(position, None, poll)
    }

    /// As `choose`, or for `only` one legal move.
    fn choose_among(&self, position: &Position, only: Option<Move>, poll: Poll) -> Result<Report> {
        require_unfinished(position)?;
        with_cpu!(self.cpu, |cpu| self.choose_on(cpu, position, only, poll))
    }

    fn choose_on(
        &self,
        cpu: impl Cpu,
        position: &Position,
        only: Option<Move>,
        poll: Poll,
    ) -> Result<Report> {
        let (started, mut evaluator) = (Instant::now(), Evaluator::new(cpu, &self.model));
        let Limits { depth, seconds, nodes } = self.limits;
        let landings = depth.map_or(LANDINGS, |depth| depth.clamp(1, MAX_DEPTH) - 1);
        let for_depth = depth.map(|_| NODES_PER_LANDING * u64::from(landings));
        let evaluated = nodes
            .map_or(EVALUATED_AT_ROOT, |nodes| nodes.clamp(1, EVALUATED_AT_ROOT as u64) as usize);
        let nodes = nodes.into_iter().chain(for_depth).min();

        let mut candidates = match only {
            Some(action) => {
                vec![rollouts::candidate(&mut evaluator, position, position.key(), action)]
            }
            None => rollouts::candidates(&mut evaluator, position, evaluated),
        };
        let evaluated = evaluator.nodes;
        if landings > 0 {
            let is_careful = seconds.is_some() && !position.options().show_cells;
            let crowded_room = if is_careful { TIMED_CROWDED_ROOM } else { CROWDED_ROOM };
            let effort = effort(risk::room(candidates[0].risk()), crowded_room);
            let for_time = seconds.map(|seconds| (seconds * NODES_PER_SECOND) as u64);
            let planned =
                nodes.into_iter().chain(for_time).min().unwrap_or(u64::MAX) as f64 * effort;
            candidates.truncate(((planned / NODES_PER_ARM) as usize).clamp(ARMS.0, ARMS.1));
            rollouts::sequential_halving(
                &mut evaluator,
                position,
                &mut candidates,
                landings,
                only.is_some(),
                |used| {
                    poll()?;
                    let of_nodes = nodes.map_or(0.0, |nodes| used as f64 / nodes as f64);
                    let of_time =
                        seconds.map_or(0.0, |limit| started.elapsed().as_secs_f64() / limit);
                    Ok(of_nodes.max(of_time) / effort)
                },
            )?;
        }
        Ok(Report {
            score: Some(risk::room(candidates[0].risk())),
            depth: if evaluator.nodes > evaluated { 1 + landings } else { 1 },
            nodes: evaluator.nodes,
            ..Report::of(candidates[0].action)
        })
    }
}

impl Agent<Position> for Engine {
    fn search(&mut self, board: &Board<Position>, request: &mut Request) -> Result<Report> {
        self.choose_among(board.position(), request.root_move, request.poll)
    }

    fn fresh(&self) -> Box<dyn Agent<Position>> {
        Box::new(self.clone())
    }
}
