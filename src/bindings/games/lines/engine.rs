//! The Color Lines engine. Python has already checked its settings.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bindings::agents::{Player, PyLimits, limits};
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::watch::{self, Watch};
use crate::games::lines::engine::{Engine, MAX_DEPTH, Model};
use crate::games::lines::train::{Statistics, Trainer};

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
        let weights = weights.as_slice()?.iter().map(|&weight| weight as f32);
        Ok(Self(Arc::new(Model::from_weights(weights)?)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(py, self.0.weights().map(f64::from))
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
    fn new(start: PyRef<PyModel>, turns: u64, pace: f32, seed: u64) -> Self {
        Self(Trainer::new(Model::clone(&start.0), turns, pace, seed))
    }

    /// The run's turns, lost games and balls so far.
    fn train_until(&mut self, py: Python, turns: u64, watch: Watch) -> PyResult<(u64, u64, u64)> {
        let Statistics { turns, losses, balls } =
            watch::in_parallel(py, 1, watch.as_ref(), |workers| {
                self.0.train_until(turns, workers.watch)
            })?;
        Ok((turns, losses, balls))
    }

    /// The weights so far, checked as a file's are.
    fn model(&self) -> PyResult<PyModel> {
        PyModel::from_bytes(&self.0.model().to_bytes())
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("LINES_MAX_DEPTH", MAX_DEPTH)?;
    module.add_class::<PyModel>()?;
    module.add_class::<PyTrainer>()
}
