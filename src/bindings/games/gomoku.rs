//! Gomoku's board, evaluator and classic player.

mod engine;

use std::sync::Mutex;

use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::bindings::agents::Player;
use crate::bindings::board::PyBoard;
use crate::bindings::borrows::Ref;
use crate::bindings::convert::{self, integer, optional_integer, square_cells};
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::{BuiltIn, Exposed, Listed};
use crate::bindings::moves;
use crate::game::board::Board;
use crate::game::{Color, Game, Grid, Move, Rules};
use crate::games::gomoku::{ClassicScorer, LegalRows, Patterns, Position, RULES, Variant};
use crate::search::list_moves;
use crate::support::bits::Bits;
use crate::support::error::{Result, choose};
use crate::{require, with_cpu};

/// With more points gone from the list of legal moves, it is quicker to build it anew.
const MAX_REMOVALS: u32 = 8;

/// An empty Gomoku board of `size` 3 to 26, on which `connect` stones in a row win.
///
/// `rule` is "freestyle", "standard", "renju" or "caro". Points are named by a column letter, with
/// i included, and a row number counted from the bottom.
#[pyclass(extends = PyBoard, name = "Board", module = "plyground.gomoku")]
#[derive(Default)]
pub struct GomokuBoard {
    /// The last legal moves given out, and a private Python list of them.
    listed: Mutex<Option<(LegalRows, Py<PyList>)>>,
}

impl BuiltIn for Position {
    fn instance(py: Python<'_>, board: Board<Self>) -> PyResult<Bound<'_, PyAny>> {
        Ok(Bound::new(py, PyBoard::initializer(board, GomokuBoard::default()))?.into_any())
    }

    fn describe_rules(&self, rules: &Bound<PyDict>) -> PyResult<()> {
        rules.set_item("size", self.size())?;
        rules.set_item("rule", self.rules().rule().name())?;
        rules.set_item("connect", self.rules().connect())
    }
}

fn position<'a>(this: &'a Ref<GomokuBoard>) -> PyResult<&'a Position> {
    Ok(Position::board(this.as_super())?.position())
}

fn rules(size: i64, rule: &str, connect: i64) -> Result<Variant> {
    Variant::new(size, choose("rule", rule, &RULES)?, connect)
}

fn empty_board(size: i64, rule: &str, connect: i64, first: i64) -> Result<Board<Position>> {
    Ok(Board::new(Position::new(rules(size, rule, connect)?, Color::from_sign(first)?)?))
}

fn list_of<'py>(py: Python<'py>, rows: &LegalRows, size: usize) -> PyResult<Bound<'py, PyList>> {
    let mut moves = Vec::with_capacity(size * size);
    for (row, &columns) in rows[..size].iter().enumerate() {
        Bits(u64::from(columns)).append_to(&mut moves, row * size);
    }
    PyList::new(py, moves)
}

/// Turns a list of the `old` moves into one of the `new`, if they are the same but for a few that
/// have gone, and says whether it did.
#[inline(always)]
fn remove_gone(list: &Bound<PyList>, old: &LegalRows, new: &LegalRows) -> bool {
    let (mut added, mut changed_rows) = (0, 0u32);
    for (row, (old, new)) in old.iter().zip(new).enumerate() {
        added |= new & !old;
        changed_rows |= u32::from(old != new) << row;
    }
    let gone = |row: usize| old[row] ^ new[row];
    if added != 0
        || Bits(changed_rows).map(|row| gone(row).count_ones()).sum::<u32>() > MAX_REMOVALS
    {
        return false;
    }
    for row in Bits(changed_rows) {
        // Going over every row leaves no branch to mispredict.
        let count = |(at, moves): (u32, &u32)| if at < row as u32 { moves.count_ones() } else { 0 };
        let above: u32 = (0..new.len() as u32).zip(new).map(count).sum();
        for column in Bits(gone(row)) {
            let index = above + (new[row] & ((1 << column) - 1)).count_ones();
            if list.del_item(index as usize).is_err() {
                return false;
            }
        }
    }
    true
}

#[pymethods]
impl GomokuBoard {
    #[new]
    #[pyo3(signature = (size = 15, rule = "freestyle", connect = 5, first = 1))]
    fn new(
        #[pyo3(from_py_with = integer)] size: i64,
        rule: &str,
        #[pyo3(from_py_with = integer)] connect: i64,
        #[pyo3(from_py_with = integer)] first: i64,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyBoard::initializer(empty_board(size, rule, connect, first)?, Self::default()))
    }

    /// The board after a move list such as "h8i9", or an iterable of moves.
    #[staticmethod]
    #[pyo3(signature = (moves, size = 15, rule = "freestyle", *, connect = 5, first = 1))]
    fn from_moves<'py>(
        moves: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = integer)] size: i64,
        rule: &str,
        #[pyo3(from_py_with = integer)] connect: i64,
        #[pyo3(from_py_with = integer)] first: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let board = moves::extended(empty_board(size, rule, connect, first)?, moves)?;
        Position::to_python(moves.py(), board)
    }

    /// A set-up position from a square array of 1 (Black), -1 (White) and 0.
    ///
    /// The stones need not balance. If one side has a winning line, the game is over.
    #[staticmethod]
    #[pyo3(signature = (cells, turn = 1, rule = "freestyle", *, connect = 5))]
    fn from_array<'py>(
        cells: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = integer)] turn: i64,
        rule: &str,
        #[pyo3(from_py_with = integer)] connect: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (size, values) = square_cells(cells, -1..=1)?;
        let rules = rules(size as i64, rule, connect)?;
        let position = Position::from_cells(rules, &values, Color::from_sign(turn)?)?;
        Position::to_python(cells.py(), Board::new(position))
    }

    /// The legal moves, ascending; none once the game is over.
    fn legal_moves(this: Ref<'_, Self>) -> PyResult<Bound<'_, PyList>> {
        // A move usually takes just one point off the last list, and Python copies a list several
        // times faster than it builds one.
        let (py, position) = (this.py(), position(&this)?);
        with_cpu!(|_cpu| {
            let (rows, size) = (position.legal_rows(), position.size());
            let Ok(mut listed) = this.listed.try_lock() else { return list_of(py, &rows, size) };
            if let Some((old, list)) = &mut *listed
                && remove_gone(list.bind(py), old, &rows)
            {
                *old = rows;
                return Ok(list.bind(py).get_slice(0, size * size));
            }
            *listed = None;
            let list = list_of(py, &rows, size)?;
            *listed = Some((rows, list.clone().unbind()));
            Ok(list.get_slice(0, size * size))
        })
    }

    /// The rule's name.
    #[getter]
    fn rule(this: Ref<Self>) -> PyResult<&'static str> {
        Ok(position(&this)?.rules().rule().name())
    }

    /// How many stones in a row win.
    #[getter]
    fn connect(this: Ref<Self>) -> PyResult<u32> {
        Ok(position(&this)?.rules().connect())
    }

    /// None during play, then 1, 0 or -1 from Black's side.
    fn result(this: Ref<Self>) -> PyResult<Option<i8>> {
        Ok(position(&this)?.result())
    }

    /// The points of the winning run, ascending; empty unless a side has won.
    fn winning_line(this: Ref<Self>) -> PyResult<Vec<Move>> {
        Ok(position(&this)?.winning_line())
    }

    /// The points that Renju forbids to Black, ascending, whichever side is to move.
    fn forbidden(this: Ref<Self>) -> PyResult<Vec<Move>> {
        Ok(position(&this)?.forbidden())
    }

    /// The moves that `Minimax` and `AlphaBeta` try, ascending; never empty during play.
    ///
    /// They are the legal points within two rows and columns of a stone, or the centre of an empty
    /// board, or all legal points up to 7 by 7. `width` keeps only the most promising.
    #[pyo3(signature = (*, width = None))]
    fn candidates(
        this: Ref<Self>,
        #[pyo3(from_py_with = optional_integer)] width: Option<i64>,
    ) -> PyResult<Vec<Move>> {
        require!(width.is_none_or(|width| width > 0), "width must be at least 1");
        let position = position(&this)?;
        let mut moves = Vec::new();
        with_cpu!(|cpu| list_moves(cpu, position, width.map(|width| width as usize), &mut moves))?;
        Ok(moves)
    }
}

#[pyfunction]
fn gomoku_patterns(weights: Option<Vec<f64>>) -> PyResult<PyHeuristic> {
    PyHeuristic::weighted(Patterns, weights)
}

#[pyfunction]
fn classic_scorer(as_printed: bool) -> Player {
    Player::new(ClassicScorer { as_printed })
}

#[pyfunction]
fn classic_marks(
    board: Ref<'_, PyBoard>,
    as_printed: bool,
) -> PyResult<Bound<'_, PyArrayDyn<i64>>> {
    let position = Position::board(&board)?.position();
    let marks = ClassicScorer { as_printed }.marks(position)?;
    convert::array(board.py(), marks, &[position.size(); 2])
}

/// Returns the game's name.
pub fn register(module: &Bound<PyModule>) -> PyResult<&'static str> {
    engine::register(module)?;
    module.add("GomokuBoard", module.py().get_type::<GomokuBoard>())?;
    module.add("GOMOKU_RULES", RULES.map(|(name, _)| name))?;
    module.add_function(wrap_pyfunction!(gomoku_patterns, module)?)?;
    module.add_function(wrap_pyfunction!(classic_scorer, module)?)?;
    module.add_function(wrap_pyfunction!(classic_marks, module)?)?;
    Ok(Position::NAME)
}
