//! A position with its history and its random stream: what users hold and agents are given.

use crate::game::symmetry::Symmetry;
use crate::game::{Move, Position};
use crate::support::error::{Error, Result};
use crate::support::random::{Rng, combine};
use crate::{require, with_cpu};

#[derive(Clone)]
pub struct Board<P: Position> {
    position: P,
    history: Vec<(Move, P::Undo)>,
    seed: u64,
}

impl<P: Position> Board<P> {
    pub fn new(position: P) -> Self {
        Self::seeded(position, 0)
    }

    pub fn seeded(position: P, seed: u64) -> Self {
        Self { position, history: Vec::new(), seed }
    }

    #[inline]
    pub fn position(&self) -> &P {
        &self.position
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn ply(&self) -> usize {
        self.history.len()
    }

    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + DoubleEndedIterator + '_ {
        self.history.iter().map(|&(action, _)| action)
    }

    /// Checks that any integer is a legal move.
    #[inline]
    pub fn check(&self, action: i64) -> Result<Move> {
        check(&self.position, action)
    }

    #[inline]
    pub fn push(&mut self, action: i64) -> Result<()> {
        let action = self.check(action)?;
        self.push_legal(action);
        Ok(())
    }

    /// Plays a move that is known to be legal.
    #[inline]
    pub fn push_legal(&mut self, action: Move) {
        let ply = self.ply();
        let undo = with_cpu!(|cpu| self.position.step(cpu, action, &mut chance(self.seed, ply)));
        self.history.push((action, undo));
    }

    /// Plays a move from a list that may leave out forced passes.
    pub fn push_listed(&mut self, action: i64) -> Result<()> {
        if let Some(pass) = self.position.forced_pass().filter(|&pass| i64::from(pass) != action) {
            self.push_legal(pass);
        }
        self.push(action)
    }

    /// Plays a written move list, as far as it is good.
    pub fn push_text(&mut self, text: &str) -> Result<()> {
        for (index, name) in P::split_moves(text).enumerate() {
            let action = self.position.parse_move(name.as_ref());
            let played = action.and_then(|action| self.push_listed(action.into()));
            played.map_err(|cause| Error::MoveText(format!("move {}: {cause}", index + 1)))?;
        }
        Ok(())
    }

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
    pub fn after(&self, line: &[Move]) -> Self {
        let mut board = self.clone();
        line.iter().for_each(|&action| board.push_legal(action));
        board
    }

    /// A copy that is safe to show to a player: it tells nothing about future chance.
    pub fn disguised(&self, rng: &mut Rng) -> Self {
        if P::SOLITAIRE {
            Self::seeded(self.position.clone(), rng.next_u64())
        } else {
            self.clone()
        }
    }

    /// The start of one game of an experiment: a fresh deal where there is chance, else this board.
    pub fn dealt(&self, run_seed: u64, game: u64) -> Self {
        let seed = combine(&[run_seed, game]);
        if P::SOLITAIRE { Self::seeded(self.position.dealt(seed), seed) } else { self.clone() }
    }

    /// The board under a symmetry. Chance does not turn with it, so a solitaire loses its history.
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        if symmetry == Symmetry::IDENTITY {
            return self.clone();
        }
        if P::SOLITAIRE {
            return Self::seeded(self.position.transformed(symmetry), self.seed);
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
pub fn check<P: Position>(position: &P, action: i64) -> Result<Move> {
    let action = in_range(position, action)?;
    let objection =
        if position.is_over() { Some("the game is over") } else { position.objection(action) };
    objection.map_or(Ok(action), |reason| Err(illegal(position, action, reason)))
}

#[cold]
fn illegal(position: &impl Position, action: Move, reason: &str) -> Error {
    Error::IllegalMove(format!("{} is illegal: {reason}", position.move_name(action)))
}

/// Checks that an integer is one of the game's actions, legal or not.
#[inline(always)]
pub fn in_range<P: Position>(position: &P, action: i64) -> Result<Move> {
    let count = position.num_actions() as i64;
    if (0..count).contains(&action) {
        return Ok(action as Move);
    }
    Err(Error::IllegalMove(format!("{action} is not a move: moves are 0 to {}", count - 1)))
}

/// Checks that there is a move to choose.
pub fn require_unfinished<P: Position>(position: &P) -> Result<()> {
    require!(!position.is_over(), "the game is over, so there is no move to choose");
    require!(
        !position.is_between_turns(),
        "there is no move to choose until new balls have landed"
    );
    Ok(())
}
