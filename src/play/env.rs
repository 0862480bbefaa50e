//! Many boards stepped together, for reinforcement learning.

use crate::board::{Board, require_unfinished};
use crate::error::{Error, Result};
use crate::game::Position;
use crate::{require, with_cpu};

pub struct VecEnv<P: Position> {
    start: Board<P>,
    seed: u64,
    boards: Vec<Board<P>>,
    /// How many games have been started, which numbers the next deal.
    games: u64,
}

impl<P: Position> VecEnv<P> {
    pub fn new(start: Board<P>, count: usize, seed: u64) -> Result<Self> {
        require_unfinished(start.position())?;
        let boards = (0..count as u64).map(|game| start.dealt(seed, game)).collect();
        Ok(Self { start, seed, boards, games: count as u64 })
    }

    pub fn boards(&self) -> &[Board<P>] {
        &self.boards
    }

    pub fn start(&self) -> &Board<P> {
        &self.start
    }

    /// Plays one move on every board, or none if any is illegal, and restarts finished games.
    /// Returns each mover's reward, and whether the game ended.
    pub fn step(&mut self, actions: &[i64]) -> Result<(Vec<f32>, Vec<bool>)> {
        let count = self.boards.len();
        require!(actions.len() == count, "expected {count} actions, not {}", actions.len());
        for (index, (board, &action)) in self.boards.iter().zip(actions).enumerate() {
            board
                .check(action)
                .map_err(|cause| Error::IllegalMove(format!("board {index}: {cause}")))?;
        }
        let (mut rewards, mut done) = (vec![0.0; count], vec![false; count]);
        for (index, board) in self.boards.iter_mut().enumerate() {
            let (mover, before) = (board.position().turn().sign(), board.position().payoff());
            board.push_legal(actions[index] as _);
            // Adding zero turns a negated zero into a plain one.
            rewards[index] = f32::from(mover) * (board.position().payoff() - before) as f32 + 0.0;
            done[index] = board.position().is_over();
            if done[index] {
                *board = self.start.dealt(self.seed, self.games);
                self.games += 1;
            }
        }
        Ok((rewards, done))
    }

    /// Every board's observation and legal mask, end to end.
    pub fn observe(&self) -> (Vec<f32>, Vec<bool>) {
        let like = self.start.position();
        let (planes, actions) = (like.observation_len(), like.num_actions());
        let mut observations = vec![0.0; self.boards.len() * planes];
        let mut masks = vec![false; self.boards.len() * actions];
        with_cpu!(|_cpu| {
            let rows = observations.chunks_exact_mut(planes).zip(masks.chunks_exact_mut(actions));
            for (board, (observation, mask)) in self.boards.iter().zip(rows) {
                board.position().write_observation(observation);
                board.position().write_legal_mask(mask);
            }
        });
        (observations, masks)
    }
}
