//! Many boards stepped together, for reinforcement learning.

use crate::game::board::{Board, chance, check, require_unfinished};
use crate::game::{Game, Move};
use crate::support::error::{Error, Result};
use crate::{require, with_cpu};

/// Room for a game of Othello. Longer games grow their lists, and later ones reuse the room.
const USUAL_MOVES: usize = 64;
/// Rows are zeroed in groups that fit the nearest cache, and are written while they are there.
const GROUP_FLOATS: usize = 4096;
const MAX_DEALS: u64 = 1000;

/// A game under way. A `Board` would also keep what undoes each move, which is many times larger.
#[derive(Clone)]
struct Slot<P> {
    position: P,
    number: u64,
    seed: u64,
    moves: Vec<Move>,
}

impl<P: Game> Slot<P> {
    /// The next game in which there is a move to make. `games` counts the deals.
    fn new(start: &Board<P>, run_seed: u64, games: &mut u64, mut moves: Vec<Move>) -> Result<Self> {
        let (number, board) = playable_deal(start, run_seed, *games)?;
        *games = number + 1;
        moves.clear();
        Ok(Self { position: board.position().clone(), number, seed: board.seed(), moves })
    }
}

/// The first game from `first` on that chance does not end before any move, with its number.
fn playable_deal<P: Game>(start: &Board<P>, run_seed: u64, first: u64) -> Result<(u64, Board<P>)> {
    for number in first..first + MAX_DEALS {
        let board = start.dealt(run_seed, number)?;
        if !board.position().is_over() {
            return Ok((number, board));
        }
    }
    Err(Error::Value(format!("chance ended {MAX_DEALS} games in a row before any move")))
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
        let mut games = 0;
        let deal = |_| Slot::new(&start, seed, &mut games, Vec::with_capacity(USUAL_MOVES));
        let slots = (0..count).map(deal).collect::<Result<_>>()?;
        let first_ply = start.dealt(seed, 0)?.ply();
        Ok(Self { start, seed, first_ply, slots, games })
    }

    pub fn positions(&self) -> impl ExactSizeIterator<Item = &P> {
        self.slots.iter().map(|slot| &slot.position)
    }

    /// One of the boards, with the moves of its present game.
    pub fn board(&self, index: usize) -> Option<Result<Board<P>>> {
        let slot = self.slots.get(index)?;
        Some(self.start.dealt(self.seed, slot.number).and_then(|board| board.after(&slot.moves)))
    }

    pub fn start(&self) -> &Board<P> {
        &self.start
    }

    /// Plays one move on every board, or none if any is illegal, and restarts finished games.
    /// Returns each mover's reward, and whether the game ended.
    pub fn step(&mut self, actions: &[i64]) -> Result<(Vec<f32>, Vec<bool>)> {
        let count = self.slots.len();
        require!(actions.len() == count, "expected {count} actions, not {}", actions.len());
        for (index, (position, &action)) in self.positions().zip(actions).enumerate() {
            check(position, action).map_err(|cause| match cause {
                Error::IllegalMove(reason) => {
                    Error::IllegalMove(format!("board {index}: {reason}"))
                }
                other => other,
            })?;
        }
        let (mut rewards, mut done) = (vec![0.0; count], vec![false; count]);
        with_cpu!(|cpu| {
            for (index, slot) in self.slots.iter_mut().enumerate() {
                let (position, action) = (&mut slot.position, actions[index] as Move);
                let (mover, before) = (position.turn().sign(), position.utility());
                let ply = self.first_ply + slot.moves.len();
                position.step(cpu, action, &mut chance(slot.seed, ply))?;
                slot.moves.push(action);
                // Adding zero turns a negated zero into a plain one.
                rewards[index] = f32::from(mover) * (position.utility() - before) as f32 + 0.0;
                done[index] = position.is_over();
                if done[index] {
                    let room = std::mem::take(&mut slot.moves);
                    *slot = Slot::new(&self.start, self.seed, &mut self.games, room)?;
                }
            }
            Ok((rewards, done))
        })
    }

    /// Every board's observation and legal mask, end to end.
    pub fn observe(&self) -> Result<(Vec<f32>, Vec<bool>)> {
        let like = self.start.position();
        let (planes, actions) = (like.observation_len(), like.num_actions());
        let mut observations = Vec::with_capacity(self.slots.len() * planes);
        let mut masks = Vec::with_capacity(self.slots.len() * actions);
        with_cpu!(|_cpu| {
            for group in self.slots.chunks(GROUP_FLOATS.div_ceil(planes)) {
                let rows = append_rows(&mut observations, group.len(), planes).zip(append_rows(
                    &mut masks,
                    group.len(),
                    actions,
                ));
                for (slot, (observation, mask)) in group.iter().zip(rows) {
                    slot.position.write_observation(observation)?;
                    slot.position.write_legal_mask(mask)?;
                }
            }
            Ok((observations, masks))
        })
    }
}

#[inline(always)]
fn append_rows<T: Clone + Default>(
    array: &mut Vec<T>,
    rows: usize,
    row_len: usize,
) -> impl Iterator<Item = &mut [T]> {
    let first = array.len();
    array.resize(first + rows * row_len, T::default());
    array[first..].chunks_exact_mut(row_len)
}
