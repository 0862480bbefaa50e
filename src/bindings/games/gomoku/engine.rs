//! Gomoku's engine, network and solver. Python has already checked their settings.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bindings::agents::{Player, PyLimits, limits, table_bytes};
use crate::bindings::board::PyBoard;
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::Listed;
use crate::bindings::report::PyScoredMove;
use crate::bindings::watch::{self, Watch};
use crate::game::Move;
use crate::games::gomoku::Position;
use crate::games::gomoku::engine::{
    DEFAULT_TABLE_BYTES, Engine, Network, Parameters, ScoredMove, Settings, solve,
};
use crate::games::gomoku::train::{Trainer, games_of_rows};
use crate::support::simd;

#[pyclass(frozen, name = "GomokuNetwork", module = "plyground._core")]
struct PyNetwork(Arc<Network>);

#[pymethods]
impl PyNetwork {
    #[staticmethod]
    fn trained() -> Self {
        Self(Network::trained())
    }

    #[staticmethod]
    fn from_bytes(content: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Network::from_bytes(content)?)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.bytes())
    }

    fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_vec(py, self.0.weights())
    }

    fn with_weights(&self, weights: PyReadonlyArray1<f64>) -> PyResult<Self> {
        Ok(Self(Arc::new(self.0.with_weights(weights.as_slice()?)?)))
    }

    fn heuristic(&self) -> PyHeuristic {
        PyHeuristic::shared(self.0.clone(), Vec::new())
    }
}

#[pyclass(frozen, name = "GomokuEngine", module = "plyground._core")]
struct EngineSettings(Settings);

#[pymethods]
impl EngineSettings {
    #[new]
    fn new(
        network: PyRef<PyNetwork>,
        given_limits: PyLimits,
        game_seconds: Option<f64>,
        threads: usize,
        table_mb: usize,
    ) -> Self {
        let defaults = Settings::new(network.0.clone(), limits(given_limits));
        Self(Settings { game_seconds, threads, table_bytes: table_bytes(table_mb), ..defaults })
    }

    /// The names and tuned values of the search's margins and reductions.
    #[staticmethod]
    fn parameters() -> Vec<(&'static str, i16)> {
        Parameters::TUNED.to_vec()
    }

    fn with_parameters(&self, values: [i16; Parameters::TUNED.len()]) -> Self {
        Self(Settings { parameters: Parameters::from_values(values), ..self.0.clone() })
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
        let position = Position::copied(board)?.position().clone();
        let (best_moves, _) = watch::detached(board.py(), watch.as_ref(), |poll| {
            Engine::new(self.0.clone()).rank(&position, count, poll)
        })?;
        let convert = |ScoredMove { score, pv, depth }| (score, pv, depth, false);
        Ok(best_moves.into_iter().map(convert).collect())
    }
}

#[pyclass(name = "GomokuLearner", module = "plyground._core")]
struct PyTrainer(Trainer);

#[pymethods]
impl PyTrainer {
    #[new]
    fn new(start: Option<PyRef<PyNetwork>>, seed: u64) -> PyResult<Self> {
        Ok(Self(Trainer::new(start.as_ref().map(|start| &*start.0), seed)?))
    }

    fn network(&self) -> PyResult<PyNetwork> {
        Ok(PyNetwork(Arc::new(self.0.network()?)))
    }

    /// Takes a dataset's rows, and says how many positions they have to learn from.
    fn add(
        &mut self,
        start: &Bound<PyBoard>,
        plies: PyReadonlyArray1<u32>,
        actions: PyReadonlyArray1<Move>,
        scores: PyReadonlyArray1<f32>,
        window: usize,
    ) -> PyResult<usize> {
        let columns = plies.as_slice()?.iter().zip(actions.as_slice()?).zip(scores.as_slice()?);
        let rows: Vec<_> = columns.map(|((&ply, &action), &score)| (ply, action, score)).collect();
        let games = games_of_rows(Position::copied(start)?.position().rules(), &rows)?;
        let positions = games.iter().map(|game| game.examples.len()).sum();
        self.0.add_games(games, window);
        Ok(positions)
    }

    fn positions(&self) -> usize {
        self.0.examples()
    }

    fn fit(&mut self, py: Python, positions: usize, rate: f32) -> PyResult<(f64, f64)> {
        Ok(watch::detached(py, None, |poll| self.0.fit(positions, rate, poll))?.into())
    }
}

/// The principal variation and the nodes, if a win is proved.
#[pyfunction]
fn gomoku_solve(
    board: &Bound<PyBoard>,
    threes: bool,
    given_limits: PyLimits,
    watch: Watch,
) -> PyResult<Option<(Vec<Move>, u64)>> {
    let position = Position::copied(board)?.position().clone();
    let proof = watch::detached(board.py(), watch.as_ref(), |poll| {
        solve(&Network::trained(), &position, threes, limits(given_limits), simd::chosen(), poll)
    })?;
    Ok(proof.map(|proof| (proof.pv, proof.nodes)))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("GOMOKU_TABLE_MB", DEFAULT_TABLE_BYTES >> 20)?;
    module.add_class::<PyNetwork>()?;
    module.add_class::<EngineSettings>()?;
    module.add_class::<PyTrainer>()?;
    module.add_function(wrap_pyfunction!(gomoku_solve, module)?)
}
