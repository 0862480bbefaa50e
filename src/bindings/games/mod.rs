//! The list of games, and the step from Python's dynamic types to Rust's generic code.

mod gomoku;
mod lines;
mod othello;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::board::PyBoard;
use super::moves;
use crate::bindings::borrows::Ref;
use crate::game::board::Board;
use crate::game::{Color, Game, Grid, Move};
use crate::games;

/// Adds each game's classes and functions to the module.
pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add(
        "GAMES",
        [othello::register(module)?, gomoku::register(module)?, lines::register(module)?],
    )
}

/// What a game written in Rust tells the bindings.
pub trait BuiltIn: Game + Grid + Listed {
    /// Wraps a board in this game's own Python class.
    fn instance(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>>;

    /// Adds the constructor's arguments that make a board under the same rules.
    fn describe_rules(&self, _rules: &Bound<PyDict>) -> PyResult<()> {
        Ok(())
    }

    fn move_from_pair(&self, first: &Bound<PyAny>, second: &Bound<PyAny>) -> PyResult<i64> {
        moves::cell_at(self, first, second)
    }
}

/// A game that Python can play: a built-in one, or one written in Python.
pub trait Exposed: Game + Listed {
    /// Whether its rules need the GIL, and its moves are the user's own values.
    const CALLS_PYTHON: bool = false;

    fn name(&self) -> &str {
        Self::NAME
    }

    /// The number of columns, if the game has a grid.
    fn board_size(&self) -> Option<usize> {
        None
    }

    fn to_python(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>>;

    /// The number of a move as a user gave it. It may be illegal, or out of range.
    fn read_move(&self, given: &Bound<PyAny>) -> PyResult<i64>;

    /// A move as users are given it.
    fn move_value<'py>(&self, py: Python<'py>, action: Move) -> PyResult<Bound<'py, PyAny>> {
        Ok(action.into_pyobject(py)?.into_any())
    }

    /// Who moves, as users are told; `None` for chance.
    fn shown_turn(&self, _py: Python) -> PyResult<Option<Color>> {
        Ok(Some(self.turn()))
    }
}

impl<P: BuiltIn> Exposed for P {
    fn board_size(&self) -> Option<usize> {
        Some(self.size())
    }

    fn to_python(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>> {
        Self::instance(py, board)
    }

    #[inline]
    fn read_move(&self, given: &Bound<PyAny>) -> PyResult<i64> {
        moves::action(self, given)
    }
}

/// A game that [`AnyBoard`] can hold.
pub trait Listed: Game {
    fn wrap(board: Board<Self>) -> AnyBoard;

    fn find(board: &AnyBoard) -> Option<&Board<Self>>;

    fn find_mut(board: &mut AnyBoard) -> Option<&mut Board<Self>>;

    /// The board, or a `TypeError` if it is of another game.
    fn board(board: &PyBoard) -> PyResult<&Board<Self>> {
        Self::find(board.any()).ok_or_else(|| wrong_game("this", Self::NAME, board.game()))
    }

    /// A copy of the board, for work that releases the GIL.
    fn copied(board: &Bound<PyBoard>) -> PyResult<Board<Self>> {
        Ok(Self::board(&*Ref::try_from(board)?)?.clone())
    }
}

pub fn wrong_game(what: &str, expected: &str, found: &str) -> PyErr {
    PyTypeError::new_err(format!("{what} is for {expected}, not for {found}"))
}

/// Defines all that depends on which types of position there are. `$d` is a dollar sign, for the
/// inner macro.
macro_rules! list_games {
    ($d:tt $($game:ident: $position:ty,)+) => {
        list_games!(@every $($game: $position,)+ Python: super::rules::Position,);

        /// Matches an [`AnyBoard`], with one expression for the built-in games and one for a game
        /// written in Python.
        macro_rules! by_kind {
            ($d any:expr, |$d ours:pat_param| $d for_ours:expr, |$d theirs:pat_param| $d for_theirs:expr) => {
                match $d any {
                    $($d crate::bindings::games::AnyBoard::$game($d ours) => $d for_ours,)+
                    $d crate::bindings::games::AnyBoard::Python($d theirs) => $d for_theirs,
                }
            };
        }

        pub(super) use by_kind;
    };
    (@every $($game:ident: $position:ty,)+) => {
        #[derive(Clone)]
        pub enum AnyBoard {
            $($game(Box<Board<$position>>)),+
        }

        $(impl Listed for $position {
            fn wrap(board: Board<Self>) -> AnyBoard {
                AnyBoard::$game(Box::new(board))
            }

            #[inline]
            fn find(board: &AnyBoard) -> Option<&Board<Self>> {
                if let AnyBoard::$game(board) = board { Some(board) } else { None }
            }

            #[inline]
            fn find_mut(board: &mut AnyBoard) -> Option<&mut Board<Self>> {
                if let AnyBoard::$game(board) = board { Some(board) } else { None }
            }
        })+
    };
}

list_games! { $
    Othello: games::othello::Position,
    OthelloVariant: games::othello::VariantPosition,
    Gomoku: games::gomoku::Position,
    Lines: games::lines::Position,
}

/// Evaluates a generic expression for whichever game an [`AnyBoard`] holds.
macro_rules! each_game {
    ($any:expr, |$board:pat_param| $body:expr) => {
        $crate::bindings::games::by_kind!($any, |$board| $body, |$board| $body)
    };
}

pub(super) use each_game;
