//! Native agents, as Python holds them. Python has already checked their settings.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::board::PyBoard;
use super::borrows::Ref;
use super::callbacks::{Attached, Function, PythonAgent, Stream, SubclassAgent};
use super::evaluators::evaluator;
use super::games::{Exposed, each_game, wrong_game};
use super::report::PyReport;
use super::rules;
use super::shutdown::Running;
use super::trace::PyTrace;
use super::watch::{self, Watch};
use crate::game::board::{Board, require_unfinished};
use crate::game::{Chance, Game};
use crate::play::analysis::Findings;
use crate::search::{
    Agent, AlphaBeta, Evaluator, Expectimax, Limits, MAX_DEPTH, Minimax, Opponent, Random,
    Refinements, Request, Settings,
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
    game: String,
    /// Never searches: experiments make their fresh copies from it.
    prototype: AnyAgent,
    /// The copy that serves direct calls. A search takes it out, so a second thread gets a new one.
    idle: Mutex<Option<AnyAgent>>,
    /// The user's code that the agent calls.
    function: Option<Function>,
}

/// Where a search draws its random numbers.
#[derive(FromPyObject)]
enum Randomness<'py> {
    Named(Vec<u64>),
    Lent(Bound<'py, Stream>),
}

impl Player {
    pub fn new<P: Game>(agent: impl Agent<P> + 'static) -> Self {
        let agent: Box<dyn Agent<P>> = Box::new(agent);
        Self {
            game: P::NAME.into(),
            prototype: Box::new(agent),
            idle: Mutex::new(None),
            function: None,
        }
    }

    pub fn holding(self, function: Function) -> Self {
        Self { function: Some(function), ..self }
    }

    /// As `new`, for an agent that suits any game: the board says which.
    pub fn for_board<P: Exposed>(board: &Board<P>, agent: impl Agent<P> + 'static) -> Self {
        Self { game: board.position().name().into(), ..Self::new(agent) }
    }

    /// As `for_board`, for a search with an evaluator, which may be one that `calls_back`.
    pub fn evaluating<P: Exposed>(
        board: &Board<P>,
        agent: impl Agent<P>,
        calls_back: bool,
    ) -> Self {
        match calls_back && !P::CALLS_PYTHON {
            true => Self::for_board(board, Attached(Box::new(agent))),
            false => Self::for_board(board, agent),
        }
    }

    pub fn fresh<P: Game>(&self) -> PyResult<Box<dyn Agent<P>>> {
        let agent: Option<&Box<dyn Agent<P>>> = self.prototype.downcast_ref();
        Ok(agent.ok_or_else(|| wrong_game("the agent", &self.game, P::NAME))?.fresh())
    }

    fn exchange_idle(&self, agent: Option<AnyAgent>) -> Option<AnyAgent> {
        std::mem::replace(&mut self.idle.lock().unwrap_or_else(PoisonError::into_inner), agent)
    }

    fn search_board<P: Exposed>(
        &self,
        py: Python,
        board: &Board<P>,
        rng: &mut Rng,
        trace: bool,
        seconds: Option<f64>,
        watch: Option<&Py<PyAny>>,
    ) -> PyResult<PyReport> {
        let idle = self.exchange_idle(None).and_then(|agent| agent.downcast().ok());
        let mut agent: Box<Box<dyn Agent<P>>> =
            idle.map_or_else(|| self.fresh().map(Box::new), Ok)?;
        let outcome = watch::playing(py, board.position(), 1, watch, |workers| {
            let poll = &|| (workers.watch)(0);
            require_unfinished(board.position())?;
            let started = Instant::now();
            let report =
                agent.search(board, &mut Request { trace, seconds, ..Request::new(rng, poll) })?;
            Ok((report, started.elapsed().as_secs_f64()))
        });
        self.exchange_idle(Some(agent));
        let (report, seconds) = outcome?;
        PyReport::new(py, board, Findings { report, seconds, ..Findings::default() })
    }
}

#[pymethods]
impl Player {
    #[pyo3(signature = (board, stream, trace, watch, seconds = None))]
    fn search(
        &self,
        board: &Bound<PyBoard>,
        stream: Randomness,
        trace: bool,
        watch: Watch,
        seconds: Option<f64>,
    ) -> PyResult<PyReport> {
        // Another thread may move on the user's board while this one searches.
        let (py, board) = (board.py(), PyBoard::copied(board)?);
        let _running = Running::start()?;
        let mut rng = match &stream {
            Randomness::Named(parts) => Rng::new(parts),
            Randomness::Lent(lent) => lent.get().rng().clone(),
        };
        let report = each_game!(board, |board| self.search_board(
            py,
            &board,
            &mut rng,
            trace,
            seconds,
            watch.as_ref()
        ));
        if let Randomness::Lent(lent) = stream {
            *lent.get().rng() = rng;
        }
        report
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(self.function.as_deref())?;
        let Ok(idle) = self.idle.try_lock() else { return Ok(()) };
        let agent =
            idle.as_ref().and_then(|agent| agent.downcast_ref::<Box<dyn Agent<rules::Position>>>());
        let mut kept = agent.into_iter().flat_map(|agent| agent.kept_positions());
        kept.try_for_each(|position| position.traverse(&visit))
    }
}

/// The player of a depth-first search, which `agent` makes from its settings.
fn depth_first<P: Exposed, A: Agent<P>>(
    board: &Board<P>,
    given_limits: PyLimits,
    given_evaluator: &Bound<PyAny>,
    width: Option<usize>,
    agent: impl FnOnce(Settings<P>) -> A,
) -> PyResult<Player> {
    let (py, function) = (given_evaluator.py(), Arc::new(given_evaluator.clone().unbind()));
    let width = width.map(|width| width.max(1));
    let evaluator = evaluator(py, &function, board.position())?;
    let calls_back = matches!(evaluator, Evaluator::Callback(_));
    let settings = Settings { width, ..Settings::new(limits(given_limits), evaluator) };
    Ok(Player::evaluating(board, agent(settings), calls_back).holding(function))
}

/// A player of a search that has no way to sample chance. The test is of a constant, so that search
/// is not compiled for a game that needs one.
fn without_sampling<P: Exposed>(
    name: &str,
    _: &Board<P>,
    player: impl FnOnce() -> PyResult<Player>,
) -> PyResult<Player> {
    if const { matches!(P::CHANCE, Chance::Sampled) } {
        return Err(PyTypeError::new_err(format!(
            "{name} is for two-player games: use Expectimax or MCTS"
        )));
    }
    player()
}

#[pyfunction]
fn random_player(board: Ref<PyBoard>) -> Player {
    each_game!(board.any(), |board| Player::for_board(board, Random))
}

#[pyfunction]
fn python_player(board: Ref<PyBoard>, function: Py<PyAny>, name: &str) -> Player {
    let function = Arc::new(function);
    let agent = PythonAgent { function: function.clone(), name: name.into() };
    each_game!(board.any(), |board| Player::for_board(board, agent)).holding(function)
}

#[pyfunction]
fn subclass_player(board: Ref<PyBoard>, for_game: Py<PyAny>, name: &str) -> Player {
    let function = Arc::new(for_game);
    let agent = PythonAgent { function: function.clone(), name: name.into() };
    let agent = SubclassAgent { agent, chooser: None };
    each_game!(board.any(), |board| Player::for_board(board, agent)).holding(function)
}

#[pyfunction]
fn minimax(
    board: Ref<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
) -> PyResult<Player> {
    each_game!(board.any(), |board| {
        without_sampling("Minimax", board, || depth_first(board, limits, evaluator, width, Minimax))
    })
}

#[pyfunction]
fn alpha_beta(
    board: Ref<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
    refinements: [bool; 6],
) -> PyResult<Player> {
    let [ordering, table, iterative, pvs, history, killers] = refinements;
    let refinements = Refinements { ordering, table, iterative, pvs, history, killers };
    each_game!(board.any(), |board| {
        without_sampling("AlphaBeta", board, || {
            depth_first(board, limits, evaluator, width, |settings| AlphaBeta {
                settings,
                refinements,
            })
        })
    })
}

#[pyfunction]
fn expectimax(
    board: Ref<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
    samples: u32,
) -> PyResult<Player> {
    let (opponent, beam_width) = (Opponent::Random, width.map(|width| width.max(1)));
    each_game!(board.any(), |board| {
        depth_first(board, limits, evaluator, None, |settings| Expectimax {
            settings,
            opponent,
            samples,
            beam_width,
        })
    })
}

#[pyfunction]
fn expectiminimax(
    board: Ref<PyBoard>,
    limits: PyLimits,
    evaluator: &Bound<PyAny>,
    width: Option<usize>,
) -> PyResult<Player> {
    each_game!(board.any(), |board| {
        without_sampling("Expectiminimax", board, || {
            depth_first(board, limits, evaluator, width, |settings| Expectimax {
                settings,
                opponent: Opponent::Best,
                samples: 1,
                beam_width: None,
            })
        })
    })
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MAX_DEPTH", MAX_DEPTH)?;
    module.add_class::<Player>()?;
    module.add_class::<Stream>()?;
    module.add_class::<PyReport>()?;
    module.add_class::<PyTrace>()?;
    module.add_function(wrap_pyfunction!(random_player, module)?)?;
    module.add_function(wrap_pyfunction!(python_player, module)?)?;
    module.add_function(wrap_pyfunction!(subclass_player, module)?)?;
    module.add_function(wrap_pyfunction!(minimax, module)?)?;
    module.add_function(wrap_pyfunction!(alpha_beta, module)?)?;
    module.add_function(wrap_pyfunction!(expectimax, module)?)?;
    module.add_function(wrap_pyfunction!(expectiminimax, module)?)
}
