//! Users' own Python functions, as agents and evaluators.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;

use super::convert::type_error;
use super::errors::{Forfeit, IllegalMoveError};
use super::games::Exposed;
use crate::game::Move;
use crate::game::board::Board;
use crate::search::{Agent, Evaluator, Report, Request};
use crate::support::error::{Error, Result};
use crate::support::random::Rng;

/// One reference to a user's function, which an agent and all its copies share. The `Player`
/// reports it to the garbage collector.
pub type Function = Arc<Py<PyAny>>;

pub fn evaluator<P: Exposed>(function: Function) -> Evaluator<P> {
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
    pub function: Function,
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

fn ask<'py, P: Exposed>(agent: &Bound<'py, PyAny>, board: Board<P>) -> Result<Bound<'py, PyAny>> {
    let py = agent.py();
    agent.call1((P::to_python(py, board)?,)).map_err(|error| {
        match error.is_instance_of::<Forfeit>(py) {
            true => Error::Forfeit(error.value(py).to_string()),
            false => error.into(),
        }
    })
}

impl<P: Exposed> Agent<P> for PythonAgent {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let shown = board.reseeded(request.rng.next_u64());
        Python::attach(|py| {
            Ok(Report::of(self.legal_move(board, &ask(self.function.bind(py), shown)?)?))
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(self.clone())
    }
}

/// A game's random stream, lent to the searches that a user's subclass makes in that game.
#[pyclass(frozen, module = "plyground._core")]
pub struct Stream(Mutex<Rng>);

impl Stream {
    pub fn rng(&self) -> MutexGuard<'_, Rng> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Stream {
    fn next_seed(&self) -> u64 {
        self.rng().next_u64()
    }
}

/// A user's subclass of one of our agents. `_base/subclasses.py` has its other half.
pub struct SubclassAgent {
    /// Its function takes a game's stream, and gives the function that plays that game.
    pub agent: PythonAgent,
    pub chooser: Option<Py<PyAny>>,
}

impl<P: Exposed> Agent<P> for SubclassAgent {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        Python::attach(|py| {
            let chooser = match &self.chooser {
                Some(chooser) => chooser,
                None => {
                    let stream = Stream(Mutex::new(request.rng.clone()));
                    self.chooser.insert(self.agent.function.call1(py, (stream,))?)
                }
            };
            let findings = ask(chooser.bind(py), board.reseeded(request.rng.next_u64()))?;
            let (answer, score, nodes, policy): (Bound<PyAny>, _, _, _) = findings.extract()?;
            Ok(Report {
                score,
                nodes,
                policy,
                ..Report::of(self.agent.legal_move(board, &answer)?)
            })
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(Self { agent: self.agent.clone(), chooser: None })
    }
}
