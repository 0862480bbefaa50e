//! Many boards stepped together, for reinforcement learning.
//!
//! In a [`VecEnv`] the caller moves for every side. [`Episodes`] adds an opponent and Gymnasium's
//! rules to one.

mod episodes;
mod opponent;

pub use episodes::{Autoreset, Episodes, Events, Pcg64, Settings, Step};
pub use opponent::Opponent;

use crate::game::board::{Board, chance, check, require_unfinished};
use crate::game::{Game, Move};
use crate::support::error::{Error, Result};
use crate::support::simd::Cpu;
use crate::{require, with_cpu};

/// Room for a game of Othello. Longer games grow their lists, and later ones reuse the room.
const USUAL_MOVES: usize = 64;
const MAX_DEALS: u64 = 1000;

/// A game under way. A `Board` would also keep what undoes each move, which is many times larger.
#[derive(Clone)]
struct Slot<P> {
    position: P,
    /// The run's seed and the game's number, from which it was dealt.
    deal: (u64, u64),
    /// The seed of its chance.
    seed: u64,
    moves: Vec<Move>,
}

impl<P: Game> Slot<P> {
    fn new(start: &Board<P>) -> Self {
        let moves = Vec::with_capacity(USUAL_MOVES);
        Self { position: start.position().clone(), deal: (0, 0), seed: 0, moves }
    }

    fn deal(&mut self, start: &Board<P>, run_seed: u64, number: u64) -> Result<()> {
        let board = start.dealt(run_seed, number)?;
        self.position.clone_from(board.position());
        (self.deal, self.seed) = ((run_seed, number), board.seed());
        self.moves.clear();
        Ok(())
    }

    /// Starts the next game in which there is a move to make. `games` counts the deals.
    #[inline(never)]
    fn restart(&mut self, start: &Board<P>, run_seed: u64, games: &mut u64) -> Result<()> {
        for _ in 0..MAX_DEALS {
            self.deal(start, run_seed, *games)?;
            *games += 1;
            if !self.position.is_over() {
                return Ok(());
            }
        }
        Err(Error::Value(format!("chance ended {MAX_DEALS} games in a row before any move")))
    }

    /// Plays a legal move, in a game that started with `first_ply` moves.
    #[inline(always)]
    fn play(&mut self, cpu: impl Cpu, first_ply: usize, action: Move) -> Result<()> {
        self.position.advance(cpu, action, &mut chance(self.seed, first_ply + self.moves.len()))?;
        self.moves.push(action);
        Ok(())
    }
}

/// Arrays with a row for each board. Every element is overwritten.
pub struct Rows<'a> {
    pub observations: &'a mut [f32],
    pub masks: &'a mut [bool],
}

impl<'a> Rows<'a> {
    #[inline(always)]
    fn split<P: Game>(self, like: &P) -> impl Iterator<Item = Rows<'a>> + use<'a, P> {
        let observations = self.observations.chunks_exact_mut(like.observation_len());
        let rows = observations.zip(self.masks.chunks_exact_mut(like.num_actions()));
        rows.map(|(observations, masks)| Rows { observations, masks })
    }

    /// Fills a single row.
    #[inline(always)]
    fn write(&mut self, cpu: impl Cpu, position: &impl Game) -> Result<()> {
        position.write_observation_with(cpu, self.observations)?;
        position.write_legal_mask_with(cpu, self.masks)
    }
}

#[derive(Clone)]
pub struct VecEnv<P: Game> {
    start: Board<P>,
    seed: u64,
    /// How many moves each game starts with.
    first_ply: usize,
    slots: Vec<Slot<P>>,
    /// How many games have been started, which numbers the next deal.
    games: u64,
}

impl<P: Game> VecEnv<P> {
    pub fn new(start: Board<P>, count: usize, seed: u64) -> Result<Self> {
        require_unfinished(start.position())?;
        let slots = (0..count).map(|_| Slot::new(&start)).collect();
        let first_ply = start.dealt(seed, 0)?.ply();
        let mut env = Self { start, seed, first_ply, slots, games: 0 };
        env.reset(seed)?;
        Ok(env)
    }

    /// Starts the run that `seed` names.
    pub fn reset(&mut self, seed: u64) -> Result<()> {
        (self.seed, self.games) = (seed, 0);
        self.slots.iter_mut().try_for_each(|slot| slot.restart(&self.start, seed, &mut self.games))
    }

    /// They may be observed, but not searched: see [`Game::advance`].
    pub fn positions(&self) -> impl ExactSizeIterator<Item = &P> {
        self.slots.iter().map(|slot| &slot.position)
    }

    /// One of the boards, with the moves of its present game.
    pub fn board(&self, index: usize) -> Option<Result<Board<P>>> {
        let Slot { deal: (run_seed, number), moves, .. } = self.slots.get(index)?;
        Some(self.start.dealt(*run_seed, *number).and_then(|board| board.after(moves)))
    }

    pub fn start(&self) -> &Board<P> {
        &self.start
    }

    /// Plays one move on every board, or none if any is illegal, and restarts finished games.
    /// Returns each mover's reward, and whether the game ended. Each board is observed at once, so
    /// that its row goes to memory while the next board moves.
    pub fn step(&mut self, actions: &[i64], rows: Rows) -> Result<(Vec<f32>, Vec<bool>)> {
        self.check_all(actions)?;
        let Self { ref start, seed, first_ply, ref mut slots, ref mut games } = *self;
        let (mut rewards, mut done) = (vec![0.0; slots.len()], vec![false; slots.len()]);
        with_cpu!(|cpu| {
            let boards = slots.iter_mut().zip(actions).zip(rows.split(start.position()));
            let results = rewards.iter_mut().zip(&mut done);
            for (((slot, &action), mut row), (reward, done)) in boards.zip(results) {
                let (mover, before) = (slot.position.turn().sign(), slot.position.utility());
                slot.play(cpu, first_ply, action as Move)?;
                // A game for two earns nothing before its end.
                if P::SINGLE_PLAYER || slot.position.is_over() {
                    // Adding zero turns a negated zero into a plain one.
                    *reward = f32::from(mover) * (slot.position.utility() - before) as f32 + 0.0;
                }
                if slot.position.is_over() {
                    *done = true;
                    slot.restart(start, seed, games)?;
                }
                row.write(cpu, &slot.position)?;
            }
            Ok((rewards, done))
        })
    }

    /// Writes every board's observation and legal mask.
    pub fn observe(&self, rows: Rows) -> Result<()> {
        with_cpu!(|cpu| {
            for (position, mut row) in self.positions().zip(rows.split(self.start.position())) {
                row.write(cpu, position)?;
            }
            Ok(())
        })
    }

    fn check_all(&self, actions: &[i64]) -> Result<()> {
        self.require_one_each(actions)?;
        with_cpu!(|_cpu| {
            for (index, (position, &action)) in self.positions().zip(actions).enumerate() {
                if !is_legal(position, action)? {
                    check(position, action).map_err(|cause| on_board(index, cause))?;
                }
            }
            Ok(())
        })
    }

    fn require_one_each(&self, actions: &[i64]) -> Result<()> {
        let count = self.slots.len();
        require!(actions.len() == count, "expected {count} actions, not {}", actions.len());
        Ok(())
    }
}

/// Says on which board a move was illegal.
#[cold]
fn on_board(index: usize, cause: Error) -> Error {
    match cause {
        Error::IllegalMove(reason) => Error::IllegalMove(format!("board {index}: {reason}")),
        other => other,
    }
}

/// As `check`, without the cost of an error that it may have to build.
#[inline(always)]
fn is_legal(position: &impl Game, action: i64) -> Result<bool> {
    let is_open = (0..position.num_actions() as i64).contains(&action) && !position.is_over();
    Ok(is_open && position.illegal_reason(action as Move)?.is_none())
}
