//! Othello's board, evaluators and classic player.

mod engine;
mod models;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::bindings::agents::Player;
use crate::bindings::board::PyBoard;
use crate::bindings::borrows::Ref;
use crate::bindings::convert::{integer, square_cells};
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::{BuiltIn, Exposed, Listed};
use crate::bindings::{moves, watch};
use crate::game::board::{Board, in_range};
use crate::game::{Color, Game, Grid, Move, Rules};
use crate::games::othello::bitboard::Bitboard;
use crate::games::othello::geometry::{Geometry, SIZES, Variant, standard_square};
use crate::games::othello::{
    self, AnyPosition, GenericPosition, HistoryPlayer, Position, Squares, Stability, Strategy,
    VariantPosition,
};
use crate::require;
use crate::search::MAX_DEPTH;
use crate::support::simd;

/// Evaluates a generic expression for whichever size an [`AnyPosition`] has.
macro_rules! each_size {
    ($any:expr, |$position:pat_param| $body:expr) => {
        match $any {
            $crate::games::othello::AnyPosition::Standard($position) => $body,
            $crate::games::othello::AnyPosition::Variant($position) => $body,
        }
    };
}

use each_size;

/// An Othello board, at one of the named `OPENINGS`, with `first` to move.
///
/// `size` is 4, 6, 8 or 10. Squares are named from a1 at the top left. A side with no move must
/// play `pass_move`.
#[pyclass(extends = PyBoard, name = "Board", module = "plyground.othello")]
pub struct OthelloBoard;

impl<G: Geometry> BuiltIn for GenericPosition<G>
where
    Self: Listed,
{
    fn instance(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>> {
        Ok(Bound::new(py, PyBoard::initializer(board, OthelloBoard))?.into_any())
    }

    /// The standard size goes without saying, as it does in stored datasets.
    fn describe_rules(&self, rules: &Bound<PyDict>) -> PyResult<()> {
        if self.size() == 8 { Ok(()) } else { rules.set_item("size", self.size()) }
    }
}

#[inline]
fn position_of(board: &PyBoard) -> PyResult<AnyPosition> {
    match VariantPosition::find(board.any()) {
        Some(board) => Ok(AnyPosition::Variant(*board.position())),
        None => Ok(AnyPosition::Standard(*Position::board(board)?.position())),
    }
}

fn position(board: &Bound<PyBoard>) -> PyResult<AnyPosition> {
    position_of(&*Ref::try_from(board)?)
}

fn new_board(py: Python<'_>, position: AnyPosition) -> PyResult<Bound<'_, PyAny>> {
    each_size!(position, |position| Exposed::to_python(py, Board::new(position)))
}

#[pymethods]
impl OthelloBoard {
    #[new]
    #[pyo3(signature = (opening = "standard", first = 1, *, size = 8))]
    fn new(
        opening: &str,
        #[pyo3(from_py_with = integer)] first: i64,
        #[pyo3(from_py_with = integer)] size: i64,
    ) -> PyResult<PyClassInitializer<Self>> {
        let start = AnyPosition::opening(size, opening, Color::from_sign(first)?)?;
        Ok(each_size!(start, |start| PyBoard::initializer(Board::new(start), Self)))
    }

    /// The board after a transcript such as "f5d6c3", or an iterable of moves.
    ///
    /// Forced passes may be left out. None is added after the last move.
    #[staticmethod]
    #[pyo3(signature = (moves, *, opening = "standard", first = 1, size = 8))]
    fn from_moves<'py>(
        moves: &Bound<'py, PyAny>,
        opening: &str,
        #[pyo3(from_py_with = integer)] first: i64,
        #[pyo3(from_py_with = integer)] size: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        each_size!(AnyPosition::opening(size, opening, Color::from_sign(first)?)?, |start| {
            Exposed::to_python(moves.py(), moves::extended(Board::new(start), moves)?)
        })
    }

    /// A set-up position from its cells (X, O or -), row by row, and then the side to move.
    ///
    /// The number of cells tells the size.
    #[staticmethod]
    fn from_string<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
        new_board(text.py(), AnyPosition::from_string(&text.to_string_lossy())?)
    }

    /// A set-up position from a square array of 1 (Black), -1 (White) and 0, which tells the size.
    #[staticmethod]
    #[pyo3(signature = (cells, turn = 1))]
    fn from_array<'py>(
        cells: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = integer)] turn: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let discs = square_cells(cells, -1..=1)?.1;
        new_board(cells.py(), AnyPosition::from_cells(&discs, Color::from_sign(turn)?)?)
    }

    /// The move of a side that has no square to play: `size * size`.
    #[getter]
    fn pass_move(this: Ref<Self>) -> PyResult<Move> {
        Ok(each_size!(position_of(this.as_super())?, |position| position.pass_move()))
    }

    /// The position as `from_string` reads it.
    #[pyo3(name = "to_string")]
    fn board_string(this: Ref<Self>) -> PyResult<String> {
        Ok(each_size!(position_of(this.as_super())?, |position| position.board_string()))
    }

    /// None during play, then 1, 0 or -1 from Black's side.
    fn result(this: Ref<Self>) -> PyResult<Option<i8>> {
        Ok(each_size!(position_of(this.as_super())?, |position| position.result()))
    }

    /// The squares that a move would flip, ascending; none for a pass or an illegal square.
    fn flips(this: Ref<Self>, r#move: &Bound<PyAny>) -> PyResult<Vec<usize>> {
        each_size!(position_of(this.as_super())?, |position| {
            let action = in_range(&position, moves::action(&position, r#move)?)?;
            Ok(position.flips(action).squares().collect())
        })
    }

    /// The number of Black's discs and of White's.
    fn counts(this: Ref<Self>) -> PyResult<(u32, u32)> {
        each_size!(position_of(this.as_super())?, |position| {
            let (black, white) = position.bitboards();
            Ok((black.count_ones(), white.count_ones()))
        })
    }

    /// Black's discs minus White's. Once the game is over, the winner also gets the empty squares.
    fn margin(this: Ref<Self>) -> PyResult<i32> {
        Ok(each_size!(position_of(this.as_super())?, |position| position.disc_margin()))
    }

    /// Black's discs and White's, as integers in which bit `m` is square `m`.
    fn bitboards<'py>(this: Ref<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        each_size!(position_of(this.as_super())?, |position| position
            .bitboards()
            .into_pyobject(this.py()))
    }
}

/// The number of leaves `depth` plies below an Othello board.
///
/// A pass uses a ply, and a finished game is one leaf at every later depth.
#[pyfunction]
fn perft(board: &Bound<PyBoard>, #[pyo3(from_py_with = integer)] depth: i64) -> PyResult<u64> {
    require!((0..=MAX_DEPTH.into()).contains(&depth), "depth is 0 to {MAX_DEPTH}, not {depth}");
    each_size!(position(board)?, |position| {
        watch::detached(board.py(), None, |poll| {
            othello::perft(simd::chosen(), &position, depth as u32, poll)
        })
    })
}

/// With no weights it is zero everywhere.
#[pyfunction]
fn othello_squares(weights: Option<Vec<f64>>, size: usize) -> PyResult<PyHeuristic> {
    let variant = Variant::of_size(size as i64)?;
    let squares = Squares::new(size, &weights.unwrap_or(vec![0.0; size * size]))?;
    let heuristic = match variant {
        None => PyHeuristic::new::<Position>(squares, Squares::names(size)),
        Some(_) => PyHeuristic::new::<VariantPosition>(squares, Squares::names(size)),
    };
    Ok(heuristic.only_for_size(size))
}

/// For each square of a board, the 8×8 square that lies as far from the edges.
#[pyfunction]
fn othello_standard_squares(size: usize) -> PyResult<Vec<usize>> {
    Variant::of_size(size as i64)?;
    Ok((0..size * size).map(|square| standard_square(square, size)).collect())
}

#[pyfunction]
fn othello_strategy(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    let standard = PyHeuristic::weighted::<Position, _, _>(Strategy, weights.clone())?;
    Ok(standard.or(PyHeuristic::weighted::<VariantPosition, _, _>(Strategy, weights)?))
}

#[pyfunction]
fn othello_stability(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    let standard = PyHeuristic::weighted::<Position, _, _>(Stability, weights.clone())?;
    Ok(standard.or(PyHeuristic::weighted::<VariantPosition, _, _>(Stability, weights)?))
}

#[pyfunction]
fn history_player(board: &Bound<PyBoard>, depth: u32, endgame: u32) -> PyResult<Player> {
    each_size!(position(board)?, |position| {
        Ok(Player::new(HistoryPlayer::new(position.geometry(), depth, endgame)?))
    })
}

/// Returns the game's name.
pub fn register(module: &Bound<PyModule>) -> PyResult<&'static str> {
    engine::register(module)?;
    models::register(module)?;
    module.add("OthelloBoard", module.py().get_type::<OthelloBoard>())?;
    module.add("OTHELLO_OPENINGS", othello::OPENINGS.map(|(name, _)| name))?;
    module.add("OTHELLO_SIZES", SIZES)?;
    module.add_function(wrap_pyfunction!(othello_standard_squares, module)?)?;
    module.add("OTHELLO_TEXTBOOK_SQUARES", othello::textbook_squares())?;
    module.add_function(wrap_pyfunction!(perft, module)?)?;
    module.add_function(wrap_pyfunction!(othello_squares, module)?)?;
    module.add_function(wrap_pyfunction!(othello_strategy, module)?)?;
    module.add_function(wrap_pyfunction!(othello_stability, module)?)?;
    module.add_function(wrap_pyfunction!(history_player, module)?)?;
    Ok(Position::NAME)
}
