//! Othello's board, evaluators and classic player.

mod engine;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::bindings::agents::Player;
use crate::bindings::board::PyBoard;
use crate::bindings::convert::{integer, square_cells};
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::{BuiltIn, Exposed, Listed};
use crate::bindings::{moves, watch};
use crate::game::board::{Board, in_range};
use crate::game::{Color, Game, Rules};
use crate::games::othello::{self, HistoryPlayer, Position, Squares, Stability, Strategy};
use crate::require;
use crate::search::MAX_DEPTH;
use crate::support::bits::Bits;
use crate::support::simd;

/// An Othello board, at one of the named `OPENINGS`, with `first` to move.
///
/// Squares are named a1 at the top left to h8. A side with no move must play `PASS`.
#[pyclass(extends = PyBoard, name = "Board", module = "plyground.othello")]
pub struct OthelloBoard;

impl BuiltIn for Position {
    fn instance(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>> {
        Ok(Bound::new(py, PyBoard::initializer(board, OthelloBoard))?.into_any())
    }
}

fn position(this: &PyRef<OthelloBoard>) -> PyResult<Position> {
    Ok(*Position::board(this.as_super())?.position())
}

fn opening_board(opening: &str, first: i64) -> PyResult<Board<Position>> {
    Ok(Board::new(Position::opening(opening, Color::from_sign(first)?)?))
}

#[pymethods]
impl OthelloBoard {
    #[new]
    #[pyo3(signature = (opening = "standard", first = 1))]
    fn new(
        opening: &str,
        #[pyo3(from_py_with = integer)] first: i64,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyBoard::initializer(opening_board(opening, first)?, Self))
    }

    /// The board after a transcript such as "f5d6c3", or an iterable of moves.
    ///
    /// Forced passes may be left out. None is added after the last move.
    #[staticmethod]
    #[pyo3(signature = (moves, *, opening = "standard", first = 1))]
    fn from_moves<'py>(
        moves: &Bound<'py, PyAny>,
        opening: &str,
        #[pyo3(from_py_with = integer)] first: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        Position::to_python(moves.py(), moves::extended(opening_board(opening, first)?, moves)?)
    }

    /// A set-up position from 64 cells (X, O or -), row by row, and then the side to move.
    #[staticmethod]
    fn from_string<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
        Position::to_python(text.py(), Board::new(Position::from_string(&text.to_string_lossy())?))
    }

    /// A set-up position from an 8 by 8 array of 1 (Black), -1 (White) and 0.
    #[staticmethod]
    #[pyo3(signature = (cells, turn = 1))]
    fn from_array<'py>(
        cells: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = integer)] turn: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let position =
            Position::from_cells(&square_cells(cells, -1..=1)?.1, Color::from_sign(turn)?)?;
        Position::to_python(cells.py(), Board::new(position))
    }

    /// The position as `from_string` reads it.
    #[pyo3(name = "to_string")]
    fn board_string(this: PyRef<Self>) -> PyResult<String> {
        Ok(position(&this)?.board_string())
    }

    /// None during play, then 1, 0 or -1 from Black's side.
    fn result(this: PyRef<Self>) -> PyResult<Option<i8>> {
        Ok(position(&this)?.result())
    }

    /// The squares that a move would flip, ascending; none for a pass or an illegal square.
    fn flips(this: PyRef<Self>, r#move: &Bound<PyAny>) -> PyResult<Vec<usize>> {
        let position = position(&this)?;
        let action = in_range(&position, moves::action(&position, r#move)?)?;
        Ok(Bits(position.flips(action)).collect())
    }

    /// The number of Black's discs and of White's.
    fn counts(this: PyRef<Self>) -> PyResult<(u32, u32)> {
        let (black, white) = position(&this)?.bitboards();
        Ok((black.count_ones(), white.count_ones()))
    }

    /// Black's discs minus White's. Once the game is over, the winner also gets the empty squares.
    fn margin(this: PyRef<Self>) -> PyResult<i32> {
        Ok(position(&this)?.disc_margin())
    }

    /// Black's discs and White's, as integers in which bit `m` is square `m`.
    fn bitboards(this: PyRef<Self>) -> PyResult<(u64, u64)> {
        Ok(position(&this)?.bitboards())
    }
}

/// The number of leaves `depth` plies below an Othello board.
///
/// A pass uses a ply, and a finished game is one leaf at every later depth.
#[pyfunction]
fn perft(board: &Bound<PyBoard>, #[pyo3(from_py_with = integer)] depth: i64) -> PyResult<u64> {
    require!((0..=MAX_DEPTH.into()).contains(&depth), "depth is 0 to {MAX_DEPTH}, not {depth}");
    let position = *Position::board(&*board.try_borrow()?)?.position();
    watch::detached(board.py(), None, |poll| {
        othello::perft(simd::chosen(), &position, depth as u32, poll)
    })
}

#[pyfunction]
fn othello_squares(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    let squares = Squares::new(&weights.unwrap_or(vec![0.0; 64]))?;
    Ok(PyHeuristic::new(squares, Squares::names()))
}

#[pyfunction]
fn othello_strategy(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    PyHeuristic::weighted(Strategy, weights)
}

#[pyfunction]
fn othello_stability(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    PyHeuristic::weighted(Stability, weights)
}

#[pyfunction]
fn history_player(depth: u32, endgame: u32) -> PyResult<Player> {
    Ok(Player::new(HistoryPlayer::new(depth, endgame)?))
}

/// Returns the game's name.
pub fn register(module: &Bound<PyModule>) -> PyResult<&'static str> {
    engine::register(module)?;
    module.add("OthelloBoard", module.py().get_type::<OthelloBoard>())?;
    module.add("OTHELLO_OPENINGS", othello::OPENINGS.map(|(name, _)| name))?;
    module.add("OTHELLO_TEXTBOOK_SQUARES", othello::textbook_squares())?;
    module.add_function(wrap_pyfunction!(perft, module)?)?;
    module.add_function(wrap_pyfunction!(othello_squares, module)?)?;
    module.add_function(wrap_pyfunction!(othello_strategy, module)?)?;
    module.add_function(wrap_pyfunction!(othello_stability, module)?)?;
    module.add_function(wrap_pyfunction!(history_player, module)?)?;
    Ok(Position::NAME)
}
