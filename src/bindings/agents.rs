//! Native agents, as Python holds them. Python has already checked their settings.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::callbacks::PythonAgent;
use super::evaluators::evaluator;
use super::games::{Exposed, by_kind, each_game, wrong_game};
use super::report::{PyReport, PyTrace};
use super::watch::{self, Watch};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Duel, Position};
use crate::search::{
    Agent, AlphaBeta, Expectimax, Limits, MAX_DEPTH, Minimax, Random, Refinements, Request,
    Settings,
};
use crate::support::random::Rng;

/// Holds a `Box<dyn Agent<P>>` for some game.
type AnyAgent = Box<dyn Any + Send + Sync>;

/// Depth, seconds and nodes.
pub type PyLimits = (Option<u32>, Option<f64>, Option<u64>);

pub fn table_bytes(megabytes: usize) -> usize {
    megabytes.saturating_mul(1 << 20)
}

pub fn limits((depth, seconds, nodes): PyLimits) -> Limits {
    Limits { depth: depth.map(|depth| depth.clamp(1, MAX_DEPTH)), seconds, nodes }
}

#[pyclass(frozen, module = "plyground._core")]
pub struct Player {
    #[pyo3(get)]
    game: &'static str,
    /// Never searches: experiments make their fresh copies from it.
    prototype: AnyAgent,
    /// The copy that serves direct calls. A search takes it out, so a second thread gets a new one.
    idle: Mutex<Option<AnyAgent>>,
}

impl Player {
    pub fn new<P: Position>(agent: impl Agent<P> + 'static) -> Self {
        let agent: Box<dyn Agent<P>> = Box::new(agent);
        Self { game: P::NAME, prototype: Box::new(agent), idle: Mutex::new(None) }
    }

    /// As `new`, for an agent that suits any game: the board says which.
    pub fn for_board<P: Position>(_: &Board<P>, agent: impl Agent<P> + 'static) -> Self {
        Self::new(agent)
    }

    pub fn fresh<P: Position>(&self) -> PyResult<Box<dyn Agent<P>>> {
        let agent: Option<&Box<dyn Agent<P>>> = self.prototype.downcast_ref();
        Ok(agent.ok_or_else(|| wrong_game("the agent", self.game, P::NAME))?.fresh())
    }

    fn exchange_idle(&self, agent: Option<AnyAgent>) -> Option<AnyAgent> {
        std::mem::replace(&mut self.idle.lock().unwrap_or_else(PoisonError::into_inner), agent)
    }

    fn search_board<P: Position>(
        &self,
        py: Python,
        board: &Board<P>,
        mut rng: Rng,
        trace: bool,
        watch: Option<&Py<PyAny>>,
    ) -> PyResult<PyReport> {
        let idle = self.exchange_idle(None).and_then(|agent| agent.downcast().ok());
        let mut agent: Box<Box<dyn Agent<P>>> =
            idle.map_or_else(|| self.fresh().map(Box::new), Ok)?;
        let outcome = watch::detached(py, watch, |poll| {
            require_unfinished(board.position())?;
            let started = Instant::now();
            let report = agent.search(board, &mut Request { rng: &mut rng, poll, trace })?;
            Ok((report, started.elapsed().as_secs_f64()))
        });
        self.exchange_idle(Some(agent));
        let (report, seconds) = outcome?;
        PyReport::new(py, report, seconds, board.position().num_actions())
    }
}

#[pymethods]
impl Player {
    /// Searches with the random stream that `stream` names.
    fn search(
        &self,
        board: &Bound<PyBoard>,
        stream: Vec<u64>,
        trace: bool,
        watch: Watch,
    ) -> PyResult<PyReport> {
        // Another thread may move on the user's board while this one searches.
        let (py, board) = (board.py(), board.try_borrow()?.any().clone());
        let rng = Rng::new(&stream);
        each_game!(board, |board| self.search_board(py, &board, rng, trace, watch.as_ref()))
    }
}

fn needs_duel(name: &str) -> PyErr {
    PyTypeError::new_err(format!("{name} is for two-player games: use Expectimax or MCTS"))
}

fn settings<P: Duel + Exposed>(
    _: &Board<P>,
    given_limits: PyLimits,
    given_evaluator: &Bound<PyAny>,
    width: Option<usize>,
) -> PyResult<Settings<P>> {
    let width = width.map(|width| width.max(1));
    Ok(Settings { width, ..Settings::new(limits(given_limits), evaluator(given_evaluator)?) })
}

#[pyfunction]
fn random_player(board: PyRef<PyBoard>) -> Player {
    each_game!(board.any(), |board| Player::for_board(board, Random))
}

#[pyfunction]
fn python_player(board: PyRef<PyBoard>, function: Py<PyAny>, name: &str) -> Player {
    let agent = PythonAgent { function: Arc::new(function), name: name.into() };
    each_game!(board.any(), |board| Player::for_board(board, agent))
}

#[pyfunction]
fn minimax(
    board: PyRef<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
) -> PyResult<Player> {
    by_kind!(
        board.any(),
        |board| Ok(Player::new(Minimax(settings(board, limits, evaluator, width)?))),
        |_| Err(needs_duel("Minimax"))
    )
}

#[pyfunction]
fn alpha_beta(
    board: PyRef<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
    refinements: [bool; 6],
) -> PyResult<Player> {
    let [ordering, table, iterative, pvs, history, killers] = refinements;
    let refinements = Refinements { ordering, table, iterative, pvs, history, killers };
    by_kind!(
        board.any(),
        |board| {
            let settings = settings(board, limits, evaluator, width)?;
            Ok(Player::new(AlphaBeta { settings, refinements }))
        },
        |_| Err(needs_duel("AlphaBeta"))
    )
}

#[pyfunction]
fn expectimax(
    board: PyRef<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
    samples: u32,
) -> PyResult<Player> {
    by_kind!(
        board.any(),
        |_| Err(PyTypeError::new_err("Expectimax is for Color Lines: use AlphaBeta or MCTS")),
        |board| {
            let (limits, evaluator) = (self::limits(limits), self::evaluator(evaluator)?);
            let width = width.map(|width| width.max(1));
            Ok(Player::for_board(board, Expectimax { limits, evaluator, samples, width }))
        }
    )
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MAX_DEPTH", MAX_DEPTH)?;
    module.add_class::<Player>()?;
    module.add_class::<PyReport>()?;
    module.add_class::<PyTrace>()?;
    module.add_function(wrap_pyfunction!(random_player, module)?)?;
    module.add_function(wrap_pyfunction!(python_player, module)?)?;
    module.add_function(wrap_pyfunction!(minimax, module)?)?;
    module.add_function(wrap_pyfunction!(alpha_beta, module)?)?;
    module.add_function(wrap_pyfunction!(expectimax, module)?)
}
