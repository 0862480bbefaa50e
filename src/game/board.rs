//! A position with its history and its random stream: what users hold and agents are given.

use std::borrow::Cow;

use super::symmetry::Symmetry;
use super::{Chance, Encoding, Game, Move, Rules};
use crate::support::error::{Error, Result};
use crate::support::random::{Rng, combine};
use crate::support::simd::Cpu;
use crate::{require, with_cpu};

#[derive(Clone)]
pub struct Board<P: Rules> {
    position: P,
    /// The players' moves. What chance played is part of the move before it.
    history: Vec<(Move, P::Undo)>,
    seed: u64,
}

impl<P: Rules> Board<P> {
    pub fn new(position: P) -> Self {
        Self::seeded(position, 0)
    }

    pub fn seeded(position: P, seed: u64) -> Self {
        Self { position, history: Vec::new(), seed }
    }

    #[inline(always)]
    pub fn position(&self) -> &P {
        &self.position
    }

    /// For playing chance's part by hand.
    #[inline(always)]
    pub fn position_mut(&mut self) -> &mut P {
        &mut self.position
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    #[inline(always)]
    pub fn ply(&self) -> usize {
        self.history.len()
    }

    #[inline(always)]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + DoubleEndedIterator + '_ {
        self.history.iter().map(|&(action, _)| action)
    }

    /// Plays a legal move, or a listed outcome, and stops before any turn of chance.
    #[inline(always)]
    pub fn play(&mut self, cpu: impl Cpu, action: Move) -> Result<()> {
        let is_outcome = P::CHANCE == Chance::Listed && self.position.is_chance();
        let undo = self.position.play(cpu, action)?;
        if !is_outcome {
            self.history.push((action, undo));
        }
        Ok(())
    }

    /// Plays a move that is known to be legal, and draws chance's answer from the board's seed.
    #[inline]
    pub fn push_legal(&mut self, action: Move) -> Result<()> {
        with_cpu!(|cpu| self.push_legal_with(cpu, action))
    }

    /// As `push_legal`, for a loop that has already chosen its instruction set.
    #[inline(always)]
    pub fn push_legal_with(&mut self, cpu: impl Cpu, action: Move) -> Result<()> {
        let undo = self.position.step(cpu, action, &mut chance(self.seed, self.history.len()))?;
        self.history.push((action, undo));
        Ok(())
    }

    /// Makes room for this many more moves.
    pub fn reserve(&mut self, moves: usize) {
        self.history.reserve(moves);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Move> {
        let (action, undo) = self.history.pop()?;
        self.position.undo(undo);
        Some(action)
    }

    /// A copy as the board stood after its first `ply` moves.
    pub fn rewound(&self, ply: usize) -> Self {
        let mut board = self.clone();
        while board.ply() > ply {
            board.pop();
        }
        board
    }

    /// A copy after a line of legal moves.
    pub fn after(&self, line: &[Move]) -> Result<Self> {
        let mut board = self.clone();
        line.iter().try_for_each(|&action| board.push_legal(action))?;
        Ok(board)
    }

    /// Becomes a copy of `other`, in the memory that it has.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.position.clone_from(&other.position);
        self.history.clone_from(&other.history);
        self.seed = other.seed;
    }

    /// As [`Self::reseeded`], with no copy where there is no chance to hide.
    #[inline(always)]
    pub fn shown(&self, seed: u64) -> Cow<'_, Self> {
        if P::CHANCE == Chance::Never {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(self.reseeded(seed))
        }
    }

    /// A copy that is safe to show to a player: its chance comes from `seed`, not from this board's.
    pub fn reseeded(&self, seed: u64) -> Self {
        match P::CHANCE {
            Chance::Never => self.clone(),
            Chance::Listed => Self { seed, ..self.clone() },
            // Its moves would not replay under another seed, so they are left out.
            Chance::Sampled => Self::seeded(self.position.clone(), seed),
        }
    }
}

impl<P: Game> Board<P> {
    /// Checks that any integer is a legal move.
    #[inline]
    pub fn check(&self, action: i64) -> Result<Move> {
        check(&self.position, action)
    }

    #[inline]
    pub fn push(&mut self, action: i64) -> Result<()> {
        self.push_legal(self.check(action)?)
    }

    /// Plays a move from a list that may leave out forced passes.
    pub fn push_listed(&mut self, action: i64) -> Result<()> {
        if let Some(pass) = self.position.forced_pass().filter(|&pass| i64::from(pass) != action) {
            self.push_legal(pass)?;
        }
        self.push(action)
    }

    /// Plays a written move list, as far as it is good.
    pub fn push_text(&mut self, text: &str) -> Result<()> {
        for (index, name) in P::split_moves(&P::normalized(text)).enumerate() {
            let action = self.position.parse_move(name.as_ref());
            let played = action.and_then(|action| self.push_listed(action.into()));
            played.map_err(|cause| match cause {
                Error::Callback(_) => cause,
                _ => Error::MoveText(format!("move {}: {cause}", index + 1)),
            })?;
        }
        Ok(())
    }

    /// The start of one game of an experiment. Where there is chance, each game has its own seed,
    /// and its own deal unless the board has moves to keep.
    pub fn dealt(&self, run_seed: u64, game: u64) -> Result<Self> {
        let seed = combine(&[run_seed, game]);
        if P::CHANCE == Chance::Never || (P::CHANCE == Chance::Listed && self.ply() > 0) {
            return Ok(self.reseeded(seed));
        }
        Ok(Self::seeded(self.position.dealt(seed)?, seed))
    }

    /// The board under a symmetry. Chance does not turn with it, so then the history is left out.
    pub fn transformed(&self, symmetry: Symmetry) -> Result<Self> {
        if symmetry == Symmetry::IDENTITY {
            return Ok(self.clone());
        }
        if P::CHANCE != Chance::Never {
            return Ok(Self::seeded(self.position.transformed(symmetry), self.seed));
        }
        let line: Vec<_> =
            self.moves().map(|action| self.position.transformed_move(action, symmetry)).collect();
        Self::new(self.rewound(0).position.transformed(symmetry)).after(&line)
    }
}

/// Chance comes from a board's seed and the ply's number, so undoing restores the stream.
#[inline(always)]
pub fn chance(seed: u64, ply: usize) -> Rng {
    Rng::new(&[seed, ply as u64])
}

/// Checks that any integer is a legal move in `position`.
#[inline(always)]
pub fn check<P: Game>(position: &P, action: i64) -> Result<Move> {
    let action = in_range(position, action)?;
    let reason = if position.is_over() {
        Some("the game is over")
    } else {
        position.illegal_reason(action)?
    };
    reason.map_or(Ok(action), |reason| Err(illegal(position, action, reason)))
}

#[cold]
fn illegal(position: &impl Game, action: Move, reason: &str) -> Error {
    Error::IllegalMove(format!("{} is illegal: {reason}", position.move_name(action)))
}

/// Checks that an integer is one of the game's actions, legal or not.
#[inline(always)]
pub fn in_range(position: &impl Encoding, action: i64) -> Result<Move> {
    let count = position.num_actions() as i64;
    if (0..count).contains(&action) {
        return Ok(action as Move);
    }
    Err(Error::IllegalMove(format!("{action} is not a move: moves are 0 to {}", count - 1)))
}

/// Checks that there is a move to choose.
pub fn require_unfinished(position: &impl Rules) -> Result<()> {
    require!(!position.is_over(), "the game is over, so there is no move to choose");
    require!(!position.is_chance(), "there is no move to choose until chance has played");
    Ok(())
}
