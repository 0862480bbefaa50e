//! Othello's engine and solver. Python has already checked their settings.

use numpy::PyArray1;
use pyo3::prelude::*;

use super::each_size;
use super::models::Model;
use crate::bindings::agents::{Player, PyLimits, limits, table_bytes};
use crate::bindings::board::PyBoard;
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::Exposed;
use crate::bindings::games::Listed;
use crate::bindings::report::PyScoredMove;
use crate::bindings::watch::{self, Watch};
use crate::game::{Encoding, Move};
use crate::games::othello::Position;
use crate::games::othello::engine::labels::{self, Label};
use crate::games::othello::engine::{DEFAULT_TABLE_BYTES, Engine, ScoredMove, Settings, Solver};
use crate::search::Agent;
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;

/// Scores, moves (-1 for none), whether each is exact, and nodes.
type PyLabels<'py> = (
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<i64>>,
);

fn to_tuple(ScoredMove { score, line, depth, exact }: ScoredMove) -> PyScoredMove {
    (score, line, depth, exact)
}

/// Positions of the same size as `start`.
pub(super) fn unpacked<P: Encoding>(start: &P, packed: &[u8], poll: Poll) -> Result<Vec<P>> {
    let unpack = |(row, bytes)| {
        poll()?;
        start.unpacked(bytes).map_err(|cause| Error::Value(format!("position {row}: {cause}")))
    };
    packed.chunks(start.packed()?.len()).enumerate().map(unpack).collect()
}

#[pyclass(frozen, name = "OthelloEngine", module = "plyground._core")]
struct EngineSettings(Settings);

#[pymethods]
impl EngineSettings {
    #[new]
    fn new(
        model: Model,
        given_limits: PyLimits,
        game_seconds: Option<f64>,
        endgame: Option<u32>,
        selective: bool,
        threads: usize,
        table_mb: usize,
    ) -> Self {
        let defaults = Settings::new(model.evaluator(), limits(given_limits));
        let table_bytes = table_bytes(table_mb);
        Self(Settings { game_seconds, endgame, selective, threads, table_bytes, ..defaults })
    }

    fn table_bytes(&self) -> usize {
        self.0.useful_table_bytes()
    }

    fn player(&self) -> Player {
        Player::new(Engine::new(self.0.clone()))
    }

    fn rank(
        &self,
        board: &Bound<PyBoard>,
        count: usize,
        watch: Watch,
    ) -> PyResult<Vec<PyScoredMove>> {
        let position = *Position::copied(board)?.position();
        let (scored_moves, _) = watch::detached(board.py(), watch.as_ref(), |poll| {
            Engine::new(self.0.clone()).rank(&position, count, poll)
        })?;
        Ok(scored_moves.into_iter().map(to_tuple).collect())
    }

    /// The move played and the best one, at each ply that led to the board.
    fn review(
        &self,
        board: &Bound<PyBoard>,
        threads: usize,
        watch: Watch,
    ) -> PyResult<Vec<(PyScoredMove, PyScoredMove)>> {
        let game = Position::copied(board)?;
        let reviews = watch::in_parallel(board.py(), threads, watch.as_ref(), |workers| {
            labels::review_game(&self.0, &game, workers)
        })?;
        Ok(reviews
            .into_iter()
            .map(|review| (to_tuple(review.played), to_tuple(review.best)))
            .collect())
    }
}

#[pyclass(frozen, name = "OthelloSolver", module = "plyground._core")]
struct SolverSettings(Solver);

#[pymethods]
impl SolverSettings {
    #[new]
    fn new(outcome_only: bool, table_mb: usize) -> Self {
        Self(Solver { outcome_only, table_bytes: table_bytes(table_mb), ..Solver::default() })
    }

    fn player(&self, board: &Bound<PyBoard>) -> PyResult<Player> {
        fn for_size<P: Exposed>(_: &P, solver: impl Agent<P>) -> Player {
            Player::new(solver)
        }
        Ok(each_size!(super::position(board)?, |position| for_size(&position, self.0)))
    }

    /// The score, the line and the nodes.
    fn solve(
        &self,
        board: &Bound<PyBoard>,
        threads: usize,
        watch: Watch,
    ) -> PyResult<(i32, Vec<Move>, u64)> {
        let solver = Solver { threads, ..self.0 };
        let found = each_size!(super::position(board)?, |position| {
            watch::detached(board.py(), watch.as_ref(), |poll| solver.solve(&position, poll))
        })?;
        Ok((found.score, found.line, found.nodes))
    }
}

/// Labels packed positions of the same size as `like`, on many threads.
fn labelled<P: Exposed>(
    py: Python,
    (like, packed): (&P, &[u8]),
    threads: usize,
    watch: Watch,
    label: impl Fn(&P, Poll) -> Result<Label> + Sync,
) -> PyResult<Vec<Label>> {
    watch::in_parallel(py, threads, watch.as_ref(), |workers| {
        let positions = unpacked(like, packed, &|| (workers.watch)(0))?;
        workers.map(positions.len(), |index, poll| label(&positions[index], poll))
    })
}

#[pyfunction]
fn othello_label<'py>(
    labeler: &Bound<'py, PyAny>,
    like: &Bound<'py, PyBoard>,
    packed: &[u8],
    threads: usize,
    watch: Watch,
) -> PyResult<PyLabels<'py>> {
    let py = labeler.py();
    let found = if let Ok(engine) = labeler.cast::<EngineSettings>() {
        let (settings, like) = (&engine.get().0, *Position::copied(like)?.position());
        labelled(py, (&like, packed), threads, watch, |at, poll| {
            Label::searched(settings, at, poll)
        })
    } else if let Ok(solver) = labeler.cast::<SolverSettings>() {
        let solver = solver.get().0;
        each_size!(super::position(like)?, |like| {
            labelled(py, (&like, packed), threads, watch, |at, poll| {
                Label::solved(solver, at, poll)
            })
        })
    } else {
        each_size!(super::position(like)?, |like| {
            let evaluator = &**labeler.cast::<PyHeuristic>()?.get().get(&like)?;
            labelled(py, (&like, packed), threads, watch, |at, _| {
                Ok(Label::evaluated(evaluator, at))
            })
        })
    }?;
    Ok((
        PyArray1::from_iter(py, found.iter().map(|label| label.score)),
        PyArray1::from_iter(py, found.iter().map(|label| label.action.map_or(-1, i64::from))),
        PyArray1::from_iter(py, found.iter().map(|label| label.exact)),
        PyArray1::from_iter(py, found.iter().map(|label| label.nodes as i64)),
    ))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("OTHELLO_TABLE_MB", DEFAULT_TABLE_BYTES >> 20)?;
    module.add_class::<EngineSettings>()?;
    module.add_class::<SolverSettings>()?;
    module.add_function(wrap_pyfunction!(othello_label, module)?)
}
