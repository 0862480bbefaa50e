//! The ways in which Python may write a move, and is given one.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

use super::convert::{integer, type_error};
use super::errors::IllegalMoveError;
use super::games::{BuiltIn, Exposed};
use crate::game::board::Board;
use crate::game::{Grid, Move};
use crate::support::error::Error;

/// The number of a move given as an integer, a name or a pair. It may be out of range.
#[inline]
pub fn action<P: BuiltIn>(position: &P, spelled: &Bound<PyAny>) -> PyResult<i64> {
    if spelled.is_exact_instance_of::<PyInt>() {
        number(spelled, "a move")
    } else if let Ok(name) = spelled.cast::<PyString>() {
        Ok(position.parse_move(&name.to_string_lossy())?.into())
    } else if let Some([first, second]) = pair(spelled)? {
        position.move_from_pair(&first, &second)
    } else {
        number(spelled, "a move: an integer, a name or a (row, column) pair")
    }
}

/// A cell given as an integer, a name or a `(row, column)` pair.
pub fn cell(position: &impl Grid, spelled: &Bound<PyAny>) -> PyResult<i64> {
    if let Ok(name) = spelled.cast::<PyString>() {
        return Ok(position.naming().parse(&name.to_string_lossy())? as i64);
    }
    if let Some([row, column]) = pair(spelled)? {
        return cell_at(position, &row, &column);
    }
    let cell = number(spelled, "a cell: an integer, a name or a (row, column) pair")?;
    if !(0..position.num_cells() as i64).contains(&cell) {
        return Err(Error::IllegalMove(format!("cell {cell} is not on the board")).into());
    }
    Ok(cell)
}

pub fn cell_at(position: &impl Grid, row: &Bound<PyAny>, column: &Bound<PyAny>) -> PyResult<i64> {
    let (row, column) = (number(row, "a row")?, number(column, "a column")?);
    let [rows, columns] = position.shape().map(|count| count as i64);
    if !(0..rows).contains(&row) || !(0..columns).contains(&column) {
        return Err(Error::IllegalMove(format!("({row}, {column}) is not on the board")).into());
    }
    Ok(row * columns + column)
}

#[inline]
fn number(spelled: &Bound<PyAny>, expected: &str) -> PyResult<i64> {
    integer(spelled).map_err(|error| match spelled.py() {
        py if error.is_instance_of::<PyTypeError>(py) => type_error(expected, spelled),
        py if error.is_instance_of::<PyValueError>(py) => {
            IllegalMoveError::new_err(error.value(py).to_string())
        }
        _ => error,
    })
}

fn pair<'py>(spelled: &Bound<'py, PyAny>) -> PyResult<Option<[Bound<'py, PyAny>; 2]>> {
    let is_sequence = spelled.is_instance_of::<PyTuple>()
        || spelled.is_instance_of::<PyList>()
        || spelled.is_instance_of::<numpy::PyUntypedArray>();
    if is_sequence && spelled.len().is_ok_and(|length| length == 2) {
        return Ok(Some([spelled.get_item(0)?, spelled.get_item(1)?]));
    }
    Ok(None)
}

/// `board` after a written move list, or an iterable of moves. Forced passes may be left out.
pub fn extended<P: Exposed>(mut board: Board<P>, moves: &Bound<PyAny>) -> PyResult<Board<P>> {
    if let Ok(text) = moves.cast::<PyString>() {
        board.push_text(&text.to_string_lossy())?;
        return Ok(board);
    }
    // Bytes would be read as numbers, and a set in no particular order.
    if moves.is_instance_of::<PyBytes>()
        || moves.is_instance_of::<PyByteArray>()
        || moves.is_instance_of::<PySet>()
        || moves.is_instance_of::<PyFrozenSet>()
    {
        return Err(type_error("text or a sequence of moves", moves));
    }
    for (index, spelled) in moves.try_iter()?.enumerate() {
        let spelled = spelled?;
        let played = match board.position().read_move(&spelled) {
            Ok(action) => board.push_listed(action).map_err(PyErr::from),
            Err(error) => Err(error),
        };
        played.map_err(|error| match error.is_instance_of::<IllegalMoveError>(moves.py()) {
            true => {
                Error::MoveText(format!("move {}: {}", index + 1, error.value(moves.py()))).into()
            }
            false => error,
        })?;
    }
    Ok(board)
}

/// The numbers of a line of moves from `board`, which the library itself has listed.
pub fn numbers<P: Exposed>(board: &Board<P>, line: &Bound<PyAny>) -> PyResult<Vec<Move>> {
    if !P::CALLS_PYTHON {
        return line.extract();
    }
    Ok(extended(board.clone(), line)?.moves().skip(board.ply()).collect())
}

/// A line of legal moves from `board`, as users are given them.
pub fn values<'py, P: Exposed>(
    py: Python<'py>,
    board: &Board<P>,
    line: &[Move],
) -> PyResult<Bound<'py, PyList>> {
    if !P::CALLS_PYTHON {
        return PyList::new(py, line);
    }
    let (mut board, values) = (board.clone(), PyList::empty(py));
    for (played, &action) in line.iter().enumerate() {
        values.append(board.position().move_value(py, action)?)?;
        if played + 1 < line.len() {
            board.push_legal(action)?;
        }
    }
    Ok(values)
}
