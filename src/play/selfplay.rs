//! One agent playing both sides, with a row kept for every move.

use std::any::Any;

use super::SeededAgent;
use super::driver::{self, Batching, Job, Turn};
use super::rows::{Recorder, Rows};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Color, Game, Move};
use crate::search::{Agent, Random, Report, Request};
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Scalar;
use crate::with_cpu;

const RANDOM_PLIES_BETWEEN_POLLS: usize = 256;

// Each option has its own stream, so that all agents meet the same openings under any of them.
const EXPLORATION_STREAM: u64 = u64::from_le_bytes(*b"variety ");
const FAST_STREAM: u64 = u64::from_le_bytes(*b"fastmove");
const PLAYTHROUGH_STREAM: u64 = u64::from_le_bytes(*b"play on ");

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
    pub fast: Option<FastMoves>,
    pub resignation: Option<Resignation>,
}

/// Playout cap randomisation, as in KataGo: this share of the moves get only so many simulations.
#[derive(Clone, Copy)]
pub struct FastMoves {
    pub simulations: u32,
    pub share: f64,
}

/// A side gives up after a move whose score is no higher than the threshold.
#[derive(Clone, Copy)]
pub struct Resignation {
    pub threshold: f64,
    /// The share of the games that go on regardless, to show how often resigning would be wrong.
    pub playthrough: f64,
}

impl<P: Game> SelfPlay<P> {
    /// Plays the games that `numbers` gives, one for each index below `count`, and hands their rows
    /// to `sink` in that order.
    pub fn run(
        &self,
        count: usize,
        numbers: &(dyn Fn(usize) -> u64 + Sync),
        workers: Workers,
        sink: &mut dyn FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        let batching = Batching::of_one(self.batch, self.player.agent.as_ref());
        driver::run(count, &|index| self.begin(numbers(index)), batching, workers, sink)
    }

    #[inline(always)]
    fn goes_on(&self, position: &P, ply: usize) -> Result<bool> {
        if position.is_over() || self.max_turns.is_some_and(|max| ply >= max) {
            return Ok(false);
        }
        require_unfinished(position).map(|()| true)
    }

    fn begin(&self, number: u64) -> Result<Episode<'_, P>> {
        let (board, line) = &self.starts[(number % self.starts.len() as u64) as usize];
        let mut recorder = Recorder::new(board.dealt(self.seed, number)?)?;
        recorder.push_moves(Scalar, true, |board, ply| {
            line.get(ply).map(|&action| board.check(action.into())).transpose()
        })?;
        Ok(Episode {
            run: self,
            number,
            recorder,
            agent: self.player.agent.fresh(),
            agent_rng: self.player.stream(self.seed, number, Color::Black),
            opening_end: line.len() + self.opening_plies,
            exploration: Rng::new(&[self.seed, number, EXPLORATION_STREAM]),
            fast_simulations: None,
            fast_plies: Vec::new(),
            hopeless: None,
            has_resigned: false,
        })
    }
}

/// One game in progress.
struct Episode<'a, P: Game> {
    run: &'a SelfPlay<P>,
    number: u64,
    recorder: Recorder<P>,
    agent: Box<dyn Agent<P>>,
    agent_rng: Rng,
    /// The ply at which the agent takes over.
    opening_end: usize,
    exploration: Rng,
    /// The cap on the search that is due, and the plies that had one.
    fast_simulations: Option<u32>,
    fast_plies: Vec<usize>,
    /// The first ply whose score fell to the threshold for resigning, and its mover.
    hopeless: Option<(usize, Color)>,
    has_resigned: bool,
}

impl<P: Game> Episode<'_, P> {
    /// A fast path for the random agent, whose moves cost less than asking for them.
    fn play_at_random(&mut self) -> Result<()> {
        let (run, rng) = (self.run, &mut self.agent_rng);
        let pause = self.recorder.plies() + RANDOM_PLIES_BETWEEN_POLLS;
        with_cpu!(|cpu| self.recorder.push_moves(
            cpu,
            false,
            #[inline(always)]
            |board, ply| {
                let goes_on = ply < pause && run.goes_on(board.position(), ply)?;
                goes_on
                    .then(
                        #[inline(always)]
                        || board.position().random_move(cpu, rng),
                    )
                    .transpose()
            }
        ))
    }

    fn draw(&self, stream: u64, ply: usize) -> f64 {
        Rng::new(&[self.run.seed, self.number, stream, ply as u64]).unit()
    }
}

impl<P: Game> Job<P> for Episode<'_, P> {
    type Output = Rows;

    /// Plays any random moves that are due.
    fn needs_search(&mut self) -> Result<bool> {
        if self.has_resigned {
            return Ok(false);
        }
        let (run, opening_end, exploration) = (self.run, self.opening_end, &mut self.exploration);
        let mut moves = Vec::new();
        self.recorder.push_moves(Scalar, true, |board, ply| {
            let is_due = run.goes_on(board.position(), ply)?
                && (ply < opening_end || (run.explore > 0.0 && exploration.unit() < run.explore));
            if !is_due {
                return Ok(None);
            }
            moves.clear();
            board.position().candidates(&mut moves)?;
            Ok(Some(exploration.pick(&moves)))
        })?;
        if run.explore == 0.0 && !P::SLOW && (self.agent.as_ref() as &dyn Any).is::<Random>() {
            self.play_at_random()?;
        }
        let ply = self.recorder.plies();
        if !run.goes_on(self.recorder.board().position(), ply)? {
            return Ok(false);
        }
        let fast = run.fast.filter(|fast| self.draw(FAST_STREAM, ply) < fast.share);
        self.fast_simulations = fast.map(|fast| fast.simulations);
        self.fast_plies.extend(fast.map(|_| ply));
        Ok(true)
    }

    fn turn<'a>(&'a mut self, poll: Poll<'a>) -> Turn<'a, P> {
        let request = Request {
            fast_simulations: self.fast_simulations,
            ..Request::new(&mut self.agent_rng, poll)
        };
        Turn { agent: self.agent.as_mut(), board: self.recorder.board(), request }
    }

    fn record(&mut self, report: Result<Report>, _seconds: f64) -> Result<()> {
        let (ply, mover) = (self.recorder.plies(), self.recorder.board().position().turn());
        let report = report?;
        self.recorder.push(&report)?;
        if let (Some(rule), Some(score), None) = (self.run.resignation, report.score, self.hopeless)
            && score <= rule.threshold
            && !self.recorder.board().position().is_over()
        {
            self.hopeless = Some((ply, mover));
            self.has_resigned = self.draw(PLAYTHROUGH_STREAM, 0) >= rule.playthrough;
        }
        Ok(())
    }

    fn finish(self) -> Rows {
        let (count, has_resigned) = (self.recorder.plies(), self.has_resigned);
        let win = self.recorder.board().position().max_utility().unwrap_or(1.0);
        let (resigned, would_resign) =
            (self.hopeless.filter(|_| has_resigned), self.hopeless.filter(|_| !has_resigned));
        let result = resigned.map(|(_, loser)| win * f64::from(loser.other().sign()));
        let mut rows = self.recorder.finish(self.number, result);
        if self.run.fast.is_some() {
            rows.fast = marks(count, self.fast_plies);
        }
        if self.run.resignation.is_some() {
            rows.resigned = marks(count, resigned.map(|(ply, _)| ply));
            rows.would_resign = marks(count, would_resign.map(|(ply, _)| ply));
        }
        rows
    }
}

fn marks(count: usize, plies: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut marks = vec![false; count];
    plies.into_iter().for_each(|ply| marks[ply] = true);
    marks
}
