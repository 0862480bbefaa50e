//! All that a search asks of a game.

use std::fmt;

use super::Color;
use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::{Cpu, Scalar};

/// The number that a position gives to a move, or to an outcome of chance.
pub type Move = u16;

/// What part chance plays in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chance {
    Never,
    /// A chance node lists its outcomes, as a die does.
    Listed,
    /// There are too many outcomes to list, so searches draw samples.
    Sampled,
}

/// A game's rules and its state at one moment, with no history and no random stream.
///
/// Turns need not alternate. The methods that return a `Result` may run a user's own code, which
/// can fail. Those of a game written in Rust never do, and the compiler drops the checks.
pub trait Rules: Clone + PartialEq + fmt::Display + Send + Sync + 'static {
    /// Whether Black plays alone, for a score.
    const SINGLE_PLAYER: bool = false;
    const CHANCE: Chance = Chance::Never;
    /// Whether a side may move twice in a row. A pass counts as a move.
    const EXTRA_TURNS: bool = Self::SINGLE_PLAYER;
    /// Whether searches rank a finished game above or below every evaluation, and a quick win above
    /// a slow one, as chess programs score mate. Otherwise it is worth its utility.
    const MATE_SCORES: bool = true;
    /// Whether a move may take so long that searches should look at the clock after each one.
    const SLOW: bool = false;
    /// How many [`Self::playouts`] the game can play side by side.
    const PLAYOUT_LANES: usize = 1;
    /// What it takes to undo a move.
    type Undo: Clone + Send + Sync;

    /// Who moves next. At a chance node it is Black, for whom scores there are given.
    fn turn(&self) -> Color;

    fn is_over(&self) -> bool;

    /// What Black has earned so far: a running score, or 0 until a two-player game is over.
    fn utility(&self) -> f64;

    /// Appends the legal moves in the order to try them. An unfinished game has at least one.
    fn legal_moves(&self, moves: &mut Vec<Move>) -> Result<()>;

    /// Plays a legal move, or a listed outcome, and stops before any turn of chance.
    fn play(&mut self, cpu: impl Cpu, action: Move) -> Result<Self::Undo>;

    /// Takes back a move, with whatever chance has played since.
    fn undo(&mut self, undo: Self::Undo);

    /// A hash of the position, the same on every machine.
    fn key(&self) -> u64;

    /// The most that either side can win, if that is known.
    fn max_utility(&self) -> Option<f64> {
        (!Self::SINGLE_PLAYER).then_some(1.0)
    }

    // Chance

    /// Whether the game goes on, but nobody can move until chance has played.
    fn is_chance(&self) -> bool {
        false
    }

    /// At a chance node that lists its outcomes, their probabilities. They are numbered from 0.
    fn probabilities(&self) -> Result<&[f64]> {
        Ok(&[])
    }

    /// Plays chance's turns, if any are due.
    #[inline(always)]
    fn sample_chance(&mut self, rng: &mut Rng) -> Result<()> {
        while self.is_chance() {
            self.play(Scalar, rng.weighted(self.probabilities()?) as Move)?;
        }
        Ok(())
    }

    // What a game may override to make searches faster

    /// Appends the moves that a search should try.
    #[inline(always)]
    fn candidates(&self, moves: &mut Vec<Move>) -> Result<()> {
        self.legal_moves(moves)
    }

    /// A quick guess at how good a legal move is, for move ordering. Higher is better.
    #[inline(always)]
    fn ordering_score(&self, _cpu: impl Cpu, _action: Move) -> i32 {
        0
    }

    /// Appends the moves that win at once, or else those that stop the opponent from doing so, if
    /// the game can tell them cheaply: decisive and anti-decisive moves.
    #[inline(always)]
    fn decisive_moves(&self, _moves: &mut Vec<Move>) {}

    /// A uniformly random legal move, in an unfinished game.
    fn random_move(&self, _cpu: impl Cpu, rng: &mut Rng) -> Result<Move> {
        Ok(rng.pick(&self.all_legal_moves()?))
    }

    /// The final utility after random legal moves to the end of the game.
    #[inline(always)]
    fn playout(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<f64> {
        let mut position = self.clone();
        while !position.is_over() {
            let action = position.random_move(cpu, rng)?;
            position.step(cpu, action, rng)?;
        }
        Ok(position.utility())
    }

    /// A playout from each of `starts`, with its own stream. There are from one to `PLAYOUT_LANES`,
    /// all under the same rules.
    #[inline(always)]
    fn playouts<C: Cpu>(
        cpu: C,
        starts: &[Self],
        rngs: &mut [Rng],
        utilities: &mut [f64],
    ) -> Result<()> {
        playouts_in_turn(cpu, starts, rngs, utilities)
    }

    /// As [`Self::playout`], with moves that the game's own knowledge favours.
    #[inline(always)]
    fn heavy_playout(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<f64> {
        self.playout(cpu, rng)
    }

    // What follows from the rest

    #[inline]
    fn all_legal_moves(&self) -> Result<Vec<Move>> {
        let mut moves = Vec::with_capacity(32);
        self.legal_moves(&mut moves)?;
        Ok(moves)
    }

    /// Plays a legal move and then chance's turns, or on an error neither.
    #[inline(always)]
    fn step(&mut self, cpu: impl Cpu, action: Move, rng: &mut Rng) -> Result<Self::Undo> {
        let undo = self.play(cpu, action)?;
        if let Err(error) = self.sample_chance(rng) {
            self.undo(undo);
            return Err(error);
        }
        Ok(undo)
    }

    /// The sign of the utility, once the game is over.
    #[inline(always)]
    fn result(&self) -> Option<i8> {
        self.is_over().then(|| i8::from(self.utility() > 0.0) - i8::from(self.utility() < 0.0))
    }
}

/// [`Rules::playouts`], one after another.
#[inline(always)]
pub fn playouts_in_turn(
    cpu: impl Cpu,
    starts: &[impl Rules],
    rngs: &mut [Rng],
    utilities: &mut [f64],
) -> Result<()> {
    for ((start, rng), utility) in starts.iter().zip(rngs).zip(utilities) {
        *utility = start.playout(cpu, rng)?;
    }
    Ok(())
}
