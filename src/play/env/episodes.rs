//! A learner's episodes on many boards, under Gymnasium's rules for vector environments.
//!
//! Each board plays the episodes that Python's single environment plays from the same seed.

use super::opponent::{Opponent, Seat};
use super::{MAX_DEALS, Rows, VecEnv, is_legal, on_board};
use crate::game::board::{Board, check};
use crate::game::{Color, Game, Move};
use crate::support::error::{Error, Result};
use crate::support::parallel::Workers;
use crate::support::random::Rng;
use crate::{require, with_cpu};

/// When a board whose episode has ended starts the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Autoreset {
    /// In place of its next step, whose action is ignored.
    NextStep,
    SameStep,
    /// Only when it is reset.
    Disabled,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// The learner's side; `None` draws one for each episode.
    pub color: Option<Color>,
    /// Whether an illegal action is an error. Otherwise it loses.
    pub raises: bool,
    /// What the learner gains by the opponent's forfeit, and loses by an illegal action.
    pub win: f64,
    pub max_steps: Option<u64>,
    pub autoreset: Autoreset,
}

/// The generator behind a Gymnasium environment's `np_random`: PCG XSL RR 128/64.
#[derive(Clone, Copy)]
pub struct Pcg64 {
    pub state: u128,
    pub increment: u128,
}

impl Pcg64 {
    const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;

    /// What NumPy's `integers(2**63)` draws.
    fn next_seed(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(Self::MULTIPLIER).wrapping_add(self.increment);
        let folded = (self.state >> 64) as u64 ^ self.state as u64;
        folded.rotate_right((self.state >> 122) as u32) >> 1
    }
}

/// What happened on only some of the boards, each with its index.
#[derive(Default)]
pub struct Events {
    pub illegal_moves: Vec<(usize, String)>,
    pub forfeits: Vec<(usize, String)>,
    /// How many games ended before the learner could move.
    pub skipped_games: Vec<(usize, u64)>,
}

pub struct Step {
    pub rewards: Vec<f64>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
    pub events: Events,
    /// The last rows of the episodes that this step both ended and replaced, in order.
    pub final_observations: Vec<f32>,
    pub final_masks: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Episode {
    seeds: Pcg64,
    color: Color,
    steps: u64,
    has_ended: bool,
}

pub struct Episodes<P: Game> {
    env: VecEnv<P>,
    settings: Settings,
    /// A game for one has none.
    opponent: Option<Opponent<P>>,
    /// The opponent's own state on each board.
    seats: Vec<Option<Seat<P>>>,
    episodes: Vec<Episode>,
    /// False before the first reset, and after a call that failed part of the way through.
    is_ready: bool,
}

impl<P: Game> Episodes<P> {
    /// `seed` serves the boards that are never given one.
    pub fn new(
        start: Board<P>,
        count: usize,
        seed: u64,
        settings: Settings,
        opponent: Option<Opponent<P>>,
    ) -> Result<Self> {
        let (color, mut rng) =
            (settings.color.unwrap_or(start.position().turn()), Rng::new(&[seed]));
        let mut wide = || u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64());
        let episode = |_| {
            let seeds = Pcg64 { state: wide(), increment: wide() | 1 };
            Episode { seeds, color, steps: 0, has_ended: true }
        };
        let episodes = (0..count).map(episode).collect();
        let (env, seats) = (VecEnv::new(start, count, seed)?, (0..count).map(|_| None).collect());
        Ok(Self { env, settings, opponent, seats, episodes, is_ready: false })
    }

    pub fn env(&self) -> &VecEnv<P> {
        &self.env
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// The learner's side on each board.
    pub fn colors(&self) -> impl Iterator<Item = Color> {
        self.episodes.iter().map(|episode| episode.color)
    }

    /// The first board that cannot step until it is reset by hand.
    pub fn first_waiting(&self) -> Option<usize> {
        let waits = self.settings.autoreset == Autoreset::Disabled;
        waits.then(|| self.episodes.iter().position(|episode| episode.has_ended))?
    }

    /// The positions that the opponent holds, for a garbage collector to follow.
    pub fn kept_positions(&self) -> impl Iterator<Item = &P> {
        self.seats.iter().flatten().flat_map(Seat::kept_positions)
    }

    /// Starts an episode on each board that is `chosen`, after giving some boards new `seeds`.
    pub fn reset(
        &mut self,
        chosen: &[bool],
        seeds: &[(usize, Pcg64)],
        workers: Workers,
    ) -> Result<Events> {
        let count = self.episodes.len();
        require!(chosen.len() == count, "expected {count} flags, not {}", chosen.len());
        require!(self.is_ready || !chosen.contains(&false), "every board must be reset");
        require!(seeds.iter().all(|&(index, _)| index < count), "a seed is for no board");
        seeds.iter().for_each(|&(index, seeds)| self.episodes[index].seeds = seeds);
        self.is_ready = false;
        let mut events = Events::default();
        self.restart((0..count).filter(|&index| chosen[index]).collect(), workers, &mut events)?;
        self.is_ready = true;
        Ok(events)
    }

    /// Plays the learner's move and the opponent's answer on every board.
    pub fn step(&mut self, actions: &[i64], workers: Workers) -> Result<Step> {
        require!(self.is_ready && self.first_waiting().is_none(), "a board must be reset first");
        let (count, Settings { win, max_steps, autoreset, .. }) = (actions.len(), self.settings);
        let mut events = Events::default();
        let moving = self.legal_boards(actions, &mut events)?;
        let mut restarting: Vec<_> = (0..count).filter(|&at| self.episodes[at].has_ended).collect();
        self.is_ready = false;

        let before: Vec<_> = self.env.positions().map(P::utility).collect();
        with_cpu!(|cpu| {
            for &index in &moving {
                self.env.slots[index].play(cpu, self.env.first_ply, actions[index] as Move)?;
            }
            Result::<()>::Ok(())
        })?;
        events.forfeits = self.answer(&moving, workers)?;

        let (mut rewards, mut terminated) = (vec![0.0; count], vec![false; count]);
        for index in moving {
            let (position, color) = (&self.env.slots[index].position, self.episodes[index].color);
            // Adding zero turns a negated zero into a plain one.
            rewards[index] = f64::from(color.sign()) * (position.utility() - before[index]) + 0.0;
            terminated[index] = position.is_over();
        }
        for (cut_short, reward) in [(&events.illegal_moves, 0.0 - win), (&events.forfeits, win)] {
            cut_short.iter().for_each(|&(at, _)| (rewards[at], terminated[at]) = (reward, true));
        }
        let mut truncated = vec![false; count];
        for (index, episode) in self.episodes.iter_mut().enumerate().filter(|(_, e)| !e.has_ended) {
            episode.steps += 1;
            truncated[index] = max_steps.is_some_and(|most| episode.steps >= most);
            episode.has_ended = terminated[index] || truncated[index];
        }

        let (mut final_observations, mut final_masks) = Default::default();
        if autoreset == Autoreset::SameStep {
            restarting = (0..count).filter(|&index| self.episodes[index].has_ended).collect();
            (final_observations, final_masks) = self.observed(&restarting)?;
        }
        self.restart(restarting, workers, &mut events)?;
        self.is_ready = true;
        Ok(Step { rewards, terminated, truncated, events, final_observations, final_masks })
    }

    /// Writes every board's observation, from the learner's side, and its legal mask.
    pub fn observe(&mut self, rows: Rows) -> Result<()> {
        let written = self.write(0..self.episodes.len(), rows);
        // The caller will not learn what the last step did.
        self.is_ready &= written.is_ok();
        written
    }

    fn observed(&self, boards: &[usize]) -> Result<(Vec<f32>, Vec<bool>)> {
        let like = self.env.start.position();
        let mut observations = vec![0.0; boards.len() * like.observation_len()];
        let mut masks = vec![false; boards.len() * like.num_actions()];
        let rows = Rows { observations: &mut observations, masks: &mut masks };
        self.write(boards.iter().copied(), rows)?;
        Ok((observations, masks))
    }

    fn write(&self, boards: impl Iterator<Item = usize>, rows: Rows) -> Result<()> {
        with_cpu!(|cpu| {
            for (index, mut row) in boards.zip(rows.split(self.env.start.position())) {
                let position = &self.env.slots[index].position;
                row.write(cpu, position)?;
                if position.turn() != self.episodes[index].color {
                    position.swap_sides(row.observations);
                }
            }
            Ok(())
        })
    }

    /// The boards in play whose actions are legal.
    fn legal_boards(&self, actions: &[i64], events: &mut Events) -> Result<Vec<usize>> {
        self.env.require_one_each(actions)?;
        let mut legal = Vec::with_capacity(actions.len());
        for (index, (position, &action)) in self.env.positions().zip(actions).enumerate() {
            if self.episodes[index].has_ended {
                continue;
            }
            if is_legal(position, action)? {
                legal.push(index);
                continue;
            }
            match check(position, action) {
                Err(Error::IllegalMove(reason)) if !self.settings.raises => {
                    events.illegal_moves.push((index, reason));
                }
                Err(cause) => return Err(on_board(index, cause)),
                Ok(_) => legal.push(index),
            }
        }
        Ok(legal)
    }

    /// Deals on each of the `boards` until the learner has a move there.
    fn restart(
        &mut self,
        mut boards: Vec<usize>,
        workers: Workers,
        events: &mut Events,
    ) -> Result<()> {
        for skipped in 0..MAX_DEALS {
            for &index in &boards {
                let episode = &mut self.episodes[index];
                let seed = episode.seeds.next_seed();
                let drawn = if seed % 2 == 1 { Color::White } else { Color::Black };
                episode.color = self.settings.color.unwrap_or(drawn);
                (episode.steps, episode.has_ended, self.seats[index]) = (0, false, None);
                self.env.slots[index].deal(&self.env.start, seed, 0)?;
            }
            // There is no step to reward yet.
            if let Some((_, reason)) = self.answer(&boards, workers)?.into_iter().next() {
                return Err(Error::Forfeit(reason));
            }
            boards.retain(|&index| {
                let is_over = self.env.slots[index].position.is_over();
                events.skipped_games.extend((!is_over && skipped > 0).then_some((index, skipped)));
                is_over
            });
            if boards.is_empty() {
                return Ok(());
            }
        }
        Err(Error::Value(
            "the opponent ended the game before the learner could move, every time".into(),
        ))
    }

    /// Has the opponent move on the `boards`, which ascend, for as long as it is its turn there.
    /// Returns its forfeits.
    fn answer(&mut self, boards: &[usize], workers: Workers) -> Result<Vec<(usize, String)>> {
        let Self { env, opponent: Some(opponent), seats, episodes, .. } = self else {
            return Ok(Vec::new());
        };
        let mut boards = boards.iter().peekable();
        let tables = env.slots.iter_mut().zip(seats).enumerate();
        let tables = tables.filter(|(index, _)| boards.next_if_eq(&index).is_some());
        let tables = tables.map(|(at, (slot, seat))| (at, episodes[at].color.other(), slot, seat));
        opponent.answer(&env.start, tables, workers)
    }
}
