//! The list of games, and the step from Python's dynamic types to Rust's generic code.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::board::PyBoard;
use crate::board::Board;
use crate::game::Position;
use crate::{gomoku, lines, othello};

/// A game that Python can play.
pub trait Exposed: Position + Listed {
    /// Wraps a board in this game's own Python class.
    fn to_python(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>>;

    /// Adds the constructor's arguments that make a board under the same rules.
    fn describe_rules(&self, _rules: &Bound<PyDict>) -> PyResult<()> {
        Ok(())
    }

    fn move_from_pair(&self, first: &Bound<PyAny>, second: &Bound<PyAny>) -> PyResult<i64> {
        super::moves::cell_at(self, first, second)
    }
}

/// A game that [`AnyBoard`] can hold.
pub trait Listed: Position {
    fn wrap(board: Board<Self>) -> AnyBoard;

    fn find(board: &AnyBoard) -> Option<&Board<Self>>;

    /// The board, or a `TypeError` if it is of another game.
    fn board(board: &PyBoard) -> PyResult<&Board<Self>> {
        Self::find(board.any()).ok_or_else(|| wrong_game("this", Self::NAME, board.game()))
    }
}

pub fn wrong_game(what: &str, expected: &str, found: &str) -> PyErr {
    PyTypeError::new_err(format!("{what} is for {expected}, not for {found}"))
}

macro_rules! list_games {
    ($($variant:ident: $position:ty),+) => {
        #[derive(Clone)]
        pub enum AnyBoard {
            $($variant(Box<Board<$position>>)),+
        }

        $(impl Listed for $position {
            fn wrap(board: Board<Self>) -> AnyBoard {
                AnyBoard::$variant(Box::new(board))
            }

            #[inline]
            fn find(board: &AnyBoard) -> Option<&Board<Self>> {
                if let AnyBoard::$variant(board) = board { Some(board) } else { None }
            }
        })+
    };
}

list_games!(Othello: othello::Position, Gomoku: gomoku::Position, Lines: lines::Position);

/// Matches an [`AnyBoard`], with one expression for the duels and one for the solitaires.
macro_rules! by_kind {
    ($any:expr, |$duel:pat_param| $for_duel:expr, |$solitaire:pat_param| $for_solitaire:expr) => {
        match $any {
            $crate::bindings::games::AnyBoard::Othello($duel) => $for_duel,
            $crate::bindings::games::AnyBoard::Gomoku($duel) => $for_duel,
            $crate::bindings::games::AnyBoard::Lines($solitaire) => $for_solitaire,
        }
    };
}

/// Evaluates a generic expression for whichever game an [`AnyBoard`] holds.
macro_rules! each_game {
    ($any:expr, |$board:pat_param| $body:expr) => {
        $crate::bindings::games::by_kind!($any, |$board| $body, |$board| $body)
    };
}

pub(super) use {by_kind, each_game};
