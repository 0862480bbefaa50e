//! The list of games, and the step from Python's dynamic types to Rust's generic code.

mod gomoku;
mod lines;
mod othello;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::board::PyBoard;
use crate::game::Position;
use crate::game::board::Board;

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

    /// A copy of the board, for work that releases the GIL.
    fn copied(board: &Bound<PyBoard>) -> PyResult<Board<Self>> {
        Ok(Self::board(&*board.try_borrow()?)?.clone())
    }
}

pub fn wrong_game(what: &str, expected: &str, found: &str) -> PyErr {
    PyTypeError::new_err(format!("{what} is for {expected}, not for {found}"))
}

/// Defines all that depends on which games there are. `$d` is a dollar sign, for the inner macro.
macro_rules! list_games {
    ($d:tt duels: $($duel:ident),+; solitaires: $($solitaire:ident),+) => {
        list_games!(@every $($duel,)+ $($solitaire),+);

        /// Matches an [`AnyBoard`], with one expression for the duels and one for the solitaires.
        macro_rules! by_kind {
            ($d any:expr, |$d two:pat_param| $d for_two:expr, |$d one:pat_param| $d for_one:expr) => {
                match $d any {
                    $($d crate::bindings::games::AnyBoard::$duel($d two) => $d for_two,)+
                    $($d crate::bindings::games::AnyBoard::$solitaire($d one) => $d for_one,)+
                }
            };
        }

        pub(super) use by_kind;

        pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
            module.add("DUELS", [$(crate::games::$duel::Position::NAME),+])?;
            module.add("SOLITAIRES", [$(crate::games::$solitaire::Position::NAME),+])?;
            $($duel::register(module)?;)+
            $($solitaire::register(module)?;)+
            Ok(())
        }
    };
    (@every $($game:ident),+) => {
        #[derive(Clone)]
        #[allow(non_camel_case_types, reason = "each variant has the name of its game's module")]
        pub enum AnyBoard {
            $($game(Box<Board<crate::games::$game::Position>>)),+
        }

        $(impl Listed for crate::games::$game::Position {
            fn wrap(board: Board<Self>) -> AnyBoard {
                AnyBoard::$game(Box::new(board))
            }

            #[inline]
            fn find(board: &AnyBoard) -> Option<&Board<Self>> {
                if let AnyBoard::$game(board) = board { Some(board) } else { None }
            }
        })+
    };
}

list_games!($ duels: othello, gomoku; solitaires: lines);

/// Evaluates a generic expression for whichever game an [`AnyBoard`] holds.
macro_rules! each_game {
    ($any:expr, |$board:pat_param| $body:expr) => {
        $crate::bindings::games::by_kind!($any, |$board| $body, |$board| $body)
    };
}

pub(super) use each_game;
