//! Users' own Python functions, as agents and evaluators.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert::type_error;
use super::errors::{Forfeit, IllegalMoveError};
use super::games::Exposed;
use crate::game::Move;
use crate::game::board::Board;
use crate::search::{Agent, Evaluator, Report, Request};
use crate::support::error::{Error, Result};
use crate::support::random::Rng;

/// A search that keeps the GIL offers it to other threads this often, and reads the clock once in
/// this many polls. A function written in Python makes such offers too, but a built-in one does not.
const GIL_INTERVAL: Duration = Duration::from_millis(20);
const POLLS_BETWEEN_CLOCKS: u32 = 8;

/// One reference to a user's function, which an agent and all its copies share. The `Player`
/// reports it to the garbage collector.
pub type Function = Arc<Py<PyAny>>;

pub fn evaluator<P: Exposed>(function: Function) -> Evaluator<P> {
    // The board that the function was shown last serves again, unless the function has kept it.
    let spare = Mutex::new(None::<Py<PyBoard>>);
    Evaluator::Callback(Arc::new(move |board| {
        Python::attach(|py| {
            // A board of a game written in Python would hide its rules from the garbage collector.
            let mut spare = spare.try_lock().ok().filter(|_| !P::CALLS_PYTHON);
            let kept =
                spare.as_mut().and_then(|spare| spare.take()).map(|kept| kept.into_bound(py));
            let shown = match kept.filter(|kept| PyBoard::refill(kept, &board)) {
                Some(kept) => kept,
                None => P::to_python(py, board.into_owned())?.cast_into().map_err(PyErr::from)?,
            };
            let score = function.bind(py).call1((&shown,))?;
            if let Some(spare) = &mut spare {
                **spare = Some(shown.unbind());
            }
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

/// A search that calls Python at every leaf. It keeps the GIL, as taking it costs more than a call.
pub struct Attached<P: Exposed>(pub Box<dyn Agent<P>>);

impl<P: Exposed> Agent<P> for Attached<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        Python::attach(|py| {
            let (polls, offered, outer) =
                (Cell::new(0u32), Cell::new(Instant::now()), request.poll);
            let poll = &|| {
                polls.set(polls.get().wrapping_add(1));
                if polls.get().is_multiple_of(POLLS_BETWEEN_CLOCKS)
                    && offered.get().elapsed() > GIL_INTERVAL
                {
                    py.detach(|| ());
                    offered.set(Instant::now());
                }
                outer()
            };
            self.0.search(board, &mut Request { rng: request.rng, poll, ..*request })
        })
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(Self(self.0.fresh()))
    }

    fn kept_positions(&self) -> Vec<&P> {
        self.0.kept_positions()
    }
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
