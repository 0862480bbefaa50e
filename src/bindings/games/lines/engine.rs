//! The Color Lines engine. Python has already checked its settings.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bindings::agents::{Player, PyLimits, limits};
use crate::bindings::board::PyBoard;
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::games::Listed;
use crate::bindings::watch;
use crate::game::{Encoding, Move};
use crate::games::lines::Position;
use crate::games::lines::engine::{Engine, MAX_DEPTH, Model};
use crate::games::lines::train::{Trainer, Turn};
use crate::support::error::Error;

#[pyclass(frozen, name = "LinesModel", module = "plyground._core")]
struct PyModel(Arc<Model>);

#[pymethods]
impl PyModel {
    #[staticmethod]
    fn trained() -> Self {
        Self(Model::trained())
    }

    #[staticmethod]
    fn untrained(seed: u64) -> Self {
        Self(Arc::new(Model::untrained(seed)))
    }

    #[staticmethod]
    fn from_bytes(content: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Model::from_bytes(content)?)))
    }

    fn with_weights(&self, weights: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let weights: Vec<_> = weights.as_slice()?.iter().map(|&weight| weight as f32).collect();
        Ok(Self(Arc::new(self.0.with_weights(&weights)?)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(py, self.0.weights().into_iter().map(f64::from))
    }

    fn heuristic(&self) -> PyHeuristic {
        PyHeuristic::shared(self.0.clone(), Vec::new())
    }

    fn player(&self, given_limits: PyLimits) -> Player {
        Player::new(Engine::new(self.0.clone(), limits(given_limits)))
    }
}

#[pyclass(name = "LinesTrainer", module = "plyground._core")]
struct PyTrainer(Trainer);

#[pymethods]
impl PyTrainer {
    #[new]
    fn new(start: PyRef<PyModel>, seed: u64) -> Self {
        Self(Trainer::new(&start.0, seed))
    }

    /// Learns from a dataset's rows, and says how many balls their boards had in all.
    fn fit(&mut self, start: &Bound<PyBoard>, rows: Rows, rate: f32) -> PyResult<usize> {
        let like = *Position::copied(start)?.position();
        let (actions, rooms, lost) =
            (rows.action.as_slice()?, rows.score.as_slice()?, rows.is_lost.as_slice()?);
        let packed = rows.position.as_slice()?.chunks(rows.position.shape()[1].max(1));
        let mut turns = Vec::new();
        for (((packed, &action), &room), &is_last) in packed.zip(actions).zip(rooms).zip(lost) {
            turns.push(Turn { position: like.unpacked(packed)?, action, room, is_last });
        }
        let mut rest = &turns[..];
        let games: Option<Vec<_>> =
            rows.lengths.iter().map(|&length| rest.split_off(..length)).collect();
        let games =
            games.ok_or(Error::Value("the games have more turns than there are rows".into()))?;
        watch::detached(start.py(), None, |poll| self.0.fit(&games, rate, poll))?;
        Ok(turns.iter().map(|turn| turn.position.balls()).sum())
    }

    /// The weights so far.
    fn model(&self) -> PyModel {
        PyModel(Arc::new(self.0.model().clone()))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Rows<'py> {
    position: PyReadonlyArray2<'py, u8>,
    action: PyReadonlyArray1<'py, Move>,
    score: PyReadonlyArray1<'py, f32>,
    is_lost: PyReadonlyArray1<'py, bool>,
    /// The turns of each game.
    lengths: Vec<usize>,
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("LINES_MAX_DEPTH", MAX_DEPTH)?;
    module.add_class::<PyModel>()?;
    module.add_class::<PyTrainer>()
}
