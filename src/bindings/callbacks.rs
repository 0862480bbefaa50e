//! Users' own Python functions, as agents and evaluators.

use std::sync::Arc;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;

use super::convert::type_error;
use super::errors::{Forfeit, IllegalMoveError};
use super::games::Exposed;
use crate::game::Move;
use crate::game::board::Board;
use crate::search::{Agent, Evaluator, Report, Request};
use crate::support::error::{Error, Result};

pub fn evaluator<P: Exposed>(function: Py<PyAny>) -> Evaluator<P> {
    Evaluator::Callback(Arc::new(move |board| {
        Python::attach(|py| {
            let score = function.bind(py).call1((P::to_python(py, board)?,))?;
            match score.extract::<f64>() {
                Err(error) if error.is_instance_of::<PyOverflowError>(py) => Ok(f64::INFINITY),
                Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                    Err(type_error("a number from the evaluator", &score).into())
                }
                extracted => Ok(extracted?),
            }
        })
    }))
}

#[derive(Clone)]
pub struct PythonAgent {
    pub function: Arc<Py<PyAny>>,
    pub name: Arc<str>,
}

impl PythonAgent {
    /// The move in the agent's answer, or an error that names the agent and the position.
    fn legal_move<P: Exposed>(&self, board: &Board<P>, answer: &Bound<PyAny>) -> PyResult<Move> {
        let py = answer.py();
        let checked = board.position().read_move(answer).and_then(|at| Ok(board.check(at)?));
        checked.map_err(|error| {
            let (name, ply, position) = (&self.name, board.ply(), board.position());
            let message = format!("agent {name}, at ply {ply}: {}\n{position}", error.value(py));
            if error.is_instance_of::<IllegalMoveError>(py) {
                IllegalMoveError::new_err(message)
            } else if error.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(message)
            } else {
                error
            }
        })
    }
}

impl<P: Exposed> Agent<P> for PythonAgent {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let shown = board.reseeded(request.rng.next_u64());
        Python::attach(|py| match self.function.bind(py).call1((P::to_python(py, shown)?,)) {
            Ok(answer) => Ok(Report::of(self.legal_move(board, &answer)?)),
            Err(error) if error.is_instance_of::<Forfeit>(py) => {
                Err(Error::Forfeit(error.value(py).to_string()))
            }
            Err(error) => Err(error.into()),
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}
