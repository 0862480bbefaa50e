//! One agent playing both sides, with a row kept for every move.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::SeededAgent;
use super::rows::{Recorder, Rows};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Color, Game, Move};
use crate::search::mcts::{Batch, NetworkMcts, Search};
use crate::search::{Budget, Report, Request};
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;
use crate::support::random::Rng;

const EXPLORATION_STREAM: u64 = u64::from_le_bytes(*b"variety ");

pub struct SelfPlay<P: Game> {
    pub player: SeededAgent<P>,
    /// Boards, each with moves to play on it first. The games take them in rotation.
    pub starts: Vec<(Board<P>, Vec<Move>)>,
    pub seed: u64,
    /// How many random moves follow those of the start.
    pub opening_plies: usize,
    /// The chance that any later move is random.
    pub explore: f64,
    pub max_turns: Option<usize>,
    /// How many games share each call of a network.
    pub batch: usize,
}

/// Takes each finished game's rows, in the order of the games.
pub type Sink<'a> = &'a mut dyn FnMut(Rows) -> Result<()>;

/// One game in progress.
struct Episode<P: Game> {
    number: u64,
    recorder: Recorder<P>,
    /// The ply at which the agent takes over.
    opening_end: usize,
    /// Random moves have their own stream, so that all agents meet the same openings.
    exploration: Rng,
    agent_rng: Rng,
}

impl<P: Game> SelfPlay<P> {
    /// Plays the games that `numbers` gives, one for each index below `count`.
    pub fn run(
        &self,
        count: usize,
        numbers: &(dyn Fn(usize) -> u64 + Sync),
        workers: Workers,
        sink: Sink,
    ) -> Result<()> {
        let agent: &dyn Any = self.player.agent.as_ref();
        match agent.downcast_ref::<NetworkMcts<P>>() {
            Some(mcts) => self.run_batched(mcts, count, numbers, workers, sink),
            None => workers.stream(count, |index, poll| self.play(numbers(index), poll), sink),
        }
    }

    fn begin(&self, number: u64) -> Result<Episode<P>> {
        let (board, line) = &self.starts[(number % self.starts.len() as u64) as usize];
        let mut recorder = Recorder::new(board.dealt(self.seed, number)?);
        line.iter().try_for_each(|&action| recorder.push(&Report::of(action), true))?;
        Ok(Episode {
            number,
            recorder,
            opening_end: line.len() + self.opening_plies,
            exploration: Rng::new(&[self.seed, number, EXPLORATION_STREAM]),
            agent_rng: self.player.stream(self.seed, number, Color::Black),
        })
    }

    /// Plays any random moves that are due, and says whether the agent now has a move to choose.
    fn needs_agent(&self, episode: &mut Episode<P>) -> Result<bool> {
        let Episode { recorder, exploration, .. } = episode;
        loop {
            let (position, ply) = (recorder.board().position(), recorder.plies());
            if position.is_over() || self.max_turns.is_some_and(|max| ply >= max) {
                return Ok(false);
            }
            require_unfinished(position)?;
            if ply >= episode.opening_end
                && (self.explore == 0.0 || exploration.unit() >= self.explore)
            {
                return Ok(true);
            }
            let mut moves = Vec::new();
            position.candidates(&mut moves)?;
            recorder.push(&Report::of(exploration.pick(&moves)), true)?;
        }
    }

    fn play(&self, number: u64, poll: Poll) -> Result<Rows> {
        let (mut episode, mut agent) = (self.begin(number)?, self.player.agent.fresh());
        while self.needs_agent(&mut episode)? {
            poll()?;
            let request = &mut Request { rng: &mut episode.agent_rng, poll, trace: false };
            let report = agent.search(episode.recorder.board(), request)?;
            episode.recorder.push(&report, false)?;
        }
        Ok(episode.recorder.finish(number, None))
    }

    /// Advances many games until each needs the network, asks it once, and repeats.
    fn run_batched(
        &self,
        mcts: &NetworkMcts<P>,
        count: usize,
        numbers: &dyn Fn(usize) -> u64,
        workers: Workers,
        sink: Sink,
    ) -> Result<()> {
        let ended = Cell::new(0);
        let poll = || (workers.watch)(ended.get());
        let capacity = self.batch.min(count);
        let mut batch = Batch::new(self.starts[0].0.position(), capacity);
        let (mut unstarted, mut delivered) = (0..count, 0);
        let (mut asking, mut finished) = (Vec::<Slot<P>>::new(), BTreeMap::new());
        let mut share = Duration::ZERO;
        while delivered < count {
            let mut at = 0;
            while at < capacity {
                if at == asking.len() {
                    let Some(index) = unstarted.next() else { break };
                    asking.push(Slot {
                        index,
                        episode: self.begin(numbers(index))?,
                        thinking: None,
                        paused: None,
                    });
                }
                asking[at].start_clock(share);
                if self.advance(mcts, &mut asking[at], &mut batch, &poll)? {
                    asking[at].stop_clock();
                    at += 1;
                } else {
                    let Slot { index, episode, .. } = asking.swap_remove(at);
                    finished.insert(index, episode.recorder.finish(episode.number, None));
                    ended.set(ended.get() + 1);
                    poll()?;
                }
            }
            while let Some(rows) = finished.remove(&delivered) {
                sink(rows)?;
                delivered += 1;
            }
            poll()?;
            let asked = Instant::now();
            if !asking.is_empty() {
                batch.evaluate(mcts.network())?;
            }
            for (row, Slot { episode, thinking, .. }) in asking.iter_mut().enumerate() {
                let (logits, value) = batch.answer(row);
                if let Some((search, _)) = thinking {
                    search.resume(logits, value, &mut episode.agent_rng)?;
                }
            }
            share = asked.elapsed() / asking.len().max(1) as u32;
        }
        Ok(())
    }

    /// Plays on until a position joins the batch, or else to the end of the game.
    fn advance<'a>(
        &self,
        mcts: &NetworkMcts<P>,
        slot: &mut Slot<'a, P>,
        batch: &mut Batch,
        poll: Poll<'a>,
    ) -> Result<bool> {
        let Slot { episode, thinking, .. } = slot;
        loop {
            if let Some((search, budget)) = thinking {
                if let Some(position) = search.advance(budget, &mut episode.agent_rng)? {
                    batch.push(position)?;
                    return Ok(true);
                }
                episode.recorder.push(&search.report(&mut episode.agent_rng, false)?, false)?;
            }
            if !self.needs_agent(episode)? {
                return Ok(false);
            }
            let previous = thinking.take().map(|(search, _)| search);
            let board = episode.recorder.board();
            *thinking = Some(mcts.start(board, previous, &mut episode.agent_rng, poll));
        }
    }
}

/// A game's place in a batch.
struct Slot<'a, P: Game> {
    index: usize,
    episode: Episode<P>,
    thinking: Option<(Search<P>, Budget<'a>)>,
    /// When a search with a time limit began to wait for the network.
    paused: Option<Instant>,
}

impl<P: Game> Slot<'_, P> {
    fn stop_clock(&mut self) {
        let is_timed = |(_, budget): &(_, Budget)| budget.limits().seconds.is_some();
        self.paused = self.thinking.as_ref().is_some_and(is_timed).then(Instant::now);
    }

    /// Of its wait, a search is charged only its `share` of the network's time.
    fn start_clock(&mut self, share: Duration) {
        if let (Some(paused), Some((_, budget))) = (self.paused.take(), &mut self.thinking) {
            budget.extend(paused.elapsed().saturating_sub(share));
        }
    }
}
