//! The library's exceptions, and the mapping between them and Rust's errors.

use pyo3::exceptions::{PyException, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyType};
use pyo3::{PyTypeInfo, create_exception};

use crate::support::error::Error;

create_exception!(plyground, IllegalMoveError, PyValueError, "A move that the rules do not allow.");
create_exception!(plyground, ParseError, PyValueError, "Text or a file that cannot be read.");
create_exception!(
    plyground,
    Forfeit,
    PyException,
    "Raised by an agent to give up its game, with the reason. The match goes on."
);

/// A bad move written as text is caught by either of its bases.
fn move_text_error(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let class = CLASS.get_or_try_init(py, || {
        let bases = (IllegalMoveError::type_object(py), ParseError::type_object(py));
        let members = PyDict::new(py);
        members.set_item("__module__", "plyground._core")?;
        let class = PyType::type_object(py).call1(("MoveTextError", bases, members))?;
        PyResult::Ok(class.cast_into::<PyType>()?.unbind())
    })?;
    Ok(class.bind(py))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::IllegalMove(message) => IllegalMoveError::new_err(message),
            Error::MoveText(message) => Python::attach(|py| match move_text_error(py) {
                Ok(class) => Self::from_type(class.clone(), message),
                Err(failure) => failure,
            }),
            Error::Parse(message) => ParseError::new_err(message),
            Error::Value(message) => PyValueError::new_err(message),
            Error::Forfeit(reason) => Forfeit::new_err(reason),
            Error::Cancelled => PyRuntimeError::new_err("the work was cancelled"),
            Error::Callback(raised) => match raised.downcast::<Self>() {
                Ok(exception) => *exception,
                Err(other) => PyRuntimeError::new_err(other.to_string()),
            },
        }
    }
}

impl From<PyErr> for Error {
    fn from(exception: PyErr) -> Self {
        Self::Callback(Box::new(exception))
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("IllegalMoveError", IllegalMoveError::type_object(py))?;
    module.add("ParseError", ParseError::type_object(py))?;
    module.add("Forfeit", Forfeit::type_object(py))?;
    module.add("MoveTextError", move_text_error(py)?)
}
