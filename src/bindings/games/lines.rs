//! Color Lines' board and evaluator.

mod engine;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::bindings::board::PyBoard;
use crate::bindings::borrows::Ref;
use crate::bindings::convert::{self, integer, square_cells};
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::{BuiltIn, Exposed, Listed};
use crate::bindings::moves;
use crate::game::board::Board;
use crate::game::{Game, Grid};
use crate::games::lines::{COLORS, Options, Position, SCORINGS, Windows};
use crate::require;
use crate::support::error::{Result, choose};

/// A new game of Color Lines, dealt from `seed`.
///
/// `scoring` is "balls", "klines" or "quadratic". With `show_cells`, the preview also tells where
/// its balls will land. A move is `source * 81 + target`, "a1-e5", or a pair of cells.
#[pyclass(extends = PyBoard, name = "Board", module = "plyground.lines")]
pub struct LinesBoard;

impl BuiltIn for Position {
    fn instance(py: Python<'_>, mut board: Board<Self>) -> PyResult<Bound<'_, PyAny>> {
        *board.position_mut() = board.position().without_landing();
        Ok(Bound::new(py, PyBoard::initializer(board, LinesBoard))?.into_any())
    }

    fn describe_rules(&self, rules: &Bound<PyDict>) -> PyResult<()> {
        rules.set_item("scoring", self.options().scoring.name())?;
        rules.set_item("show_cells", self.options().show_cells)
    }

    fn move_from_pair(&self, source: &Bound<PyAny>, target: &Bound<PyAny>) -> PyResult<i64> {
        Ok(moves::cell(self, source)? * self.num_cells() as i64 + moves::cell(self, target)?)
    }
}

type Three<T> = (T, T, T);

fn board<'a>(this: &'a Ref<LinesBoard>) -> PyResult<&'a Board<Position>> {
    Position::board(this.as_super())
}

fn options(scoring: &str, show_cells: bool) -> Result<Options> {
    Ok(Options { scoring: choose("scoring", scoring, &SCORINGS)?, show_cells })
}

fn dealt_board(seed: u64, scoring: &str, show_cells: bool) -> Result<Board<Position>> {
    Ok(Board::seeded(Position::deal(options(scoring, show_cells)?, seed), seed))
}

fn three<T>(
    items: &Bound<PyAny>,
    convert: impl Fn(&Bound<PyAny>) -> PyResult<T>,
) -> PyResult<[T; 3]> {
    let items = items.try_iter()?.take(4).map(|item| convert(&item?));
    let items: Vec<T> = items.collect::<PyResult<_>>()?;
    items.try_into().map_err(|_| PyValueError::new_err("a preview has three balls"))
}

fn preview_colors(colors: &Bound<PyAny>) -> PyResult<[i64; 3]> {
    three(colors, integer)
}

#[pymethods]
impl LinesBoard {
    #[new]
    #[pyo3(signature = (seed = 0, *, scoring = "balls", show_cells = false))]
    fn new(
        #[pyo3(from_py_with = convert::seed)] seed: u64,
        scoring: &str,
        show_cells: bool,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyBoard::initializer(dealt_board(seed, scoring, show_cells)?, Self))
    }

    /// The game dealt from `seed`, after a list such as "a1-e5 b2-c3" or an iterable of moves.
    #[staticmethod]
    #[pyo3(signature = (moves, seed = 0, *, scoring = "balls", show_cells = false))]
    fn from_moves<'py>(
        moves: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = convert::seed)] seed: u64,
        scoring: &str,
        show_cells: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let board = moves::extended(dealt_board(seed, scoring, show_cells)?, moves)?;
        Position::to_python(moves.py(), board)
    }

    /// A set-up position from a 9 by 9 array of 0 (empty) and 1 to 7, with at least one ball.
    ///
    /// With `show_cells`, the landing cells are `preview_cells`, or else are drawn from `seed`.
    #[staticmethod]
    #[pyo3(signature = (
        cells, preview = [1, 2, 3], seed = 0, *,
        scoring = "balls", show_cells = false, preview_cells = None, score = 0,
    ), text_signature = "(cells, preview=(1, 2, 3), seed=0, *, scoring='balls', show_cells=False, \
        preview_cells=None, score=0)")]
    fn from_array<'py>(
        cells: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = preview_colors)] preview: [i64; 3],
        #[pyo3(from_py_with = convert::seed)] seed: u64,
        scoring: &str,
        show_cells: bool,
        preview_cells: Option<&Bound<PyAny>>,
        #[pyo3(from_py_with = integer)] score: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        require!((0..=i32::MAX.into()).contains(&score), "score is 0 to 2**31 - 1, not {score}");
        let options = options(scoring, show_cells)?;
        let any_position = Position::deal(options, 0);
        let landing_cell = |cell: &Bound<PyAny>| match cell.is_none() {
            true => Ok(None),
            false => Ok(Some(moves::cell(&any_position, cell)? as u8)),
        };
        let landing = preview_cells.map(|cells| three(cells, landing_cell)).transpose()?;
        let values = square_cells(cells, 0..=COLORS as i8)?.1;
        let position =
            Position::from_cells(options, &values, preview, landing, score as u32, seed)?;
        require!(position.has_balls(), "a Color Lines board needs at least one ball");
        Position::to_python(cells.py(), Board::seeded(position, seed))
    }

    /// The points scored so far.
    #[getter]
    fn score(this: Ref<Self>) -> PyResult<u32> {
        Ok(board(&this)?.position().score())
    }

    /// The colours of the next three balls.
    #[getter]
    fn preview(this: Ref<Self>) -> PyResult<Three<u8>> {
        Ok(board(&this)?.position().preview().into())
    }

    /// Where the next three balls will land, or None without `show_cells`.
    ///
    /// A ball for which the board has no room has None for its cell.
    #[getter]
    fn preview_cells(this: Ref<Self>) -> PyResult<Option<Three<Option<u8>>>> {
        let position = board(&this)?.position();
        Ok(position.options().show_cells.then(|| position.landing().into()))
    }

    /// The seed of the board's random stream. With the moves, it replays the game.
    #[getter]
    fn seed(this: Ref<Self>) -> PyResult<u64> {
        Ok(board(&this)?.seed())
    }

    /// The cells of a shortest route for a legal move, from its source to its target inclusive.
    fn path(this: Ref<Self>, r#move: &Bound<PyAny>) -> PyResult<Vec<usize>> {
        let board = board(&this)?;
        Ok(board.position().path(board.check(moves::action(board.position(), r#move)?)?))
    }

    /// A copy with a legal move made and its runs removed, before new balls land. It has no history.
    fn afterstate<'py>(this: Ref<'py, Self>, r#move: &Bound<PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let board = board(&this)?;
        let action = board.check(moves::action(board.position(), r#move)?)?;
        let mut after = *board.position();
        after.move_ball(action);
        Position::to_python(this.py(), Board::seeded(after, board.seed()))
    }

    /// A copy with a new random stream and no history.
    fn reseeded(
        this: Ref<'_, Self>,
        #[pyo3(from_py_with = convert::seed)] seed: u64,
    ) -> PyResult<Bound<'_, PyAny>> {
        Position::to_python(this.py(), Board::seeded(*board(&this)?.position(), seed))
    }
}

#[pyfunction]
fn lines_windows(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    PyHeuristic::weighted(Windows, weights)
}

/// Returns the game's name.
pub fn register(module: &Bound<PyModule>) -> PyResult<&'static str> {
    engine::register(module)?;
    module.add("LinesBoard", module.py().get_type::<LinesBoard>())?;
    module.add("LINES_SCORINGS", SCORINGS.map(|(name, _)| name))?;
    module.add_function(wrap_pyfunction!(lines_windows, module)?)?;
    Ok(Position::NAME)
}
