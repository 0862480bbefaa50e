//! The Othello engine's two evaluations, and their training.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::engine::unpacked;
use crate::bindings::evaluators::PyHeuristic;
use crate::bindings::watch::{self, Watch};
use crate::games::othello::Position;
use crate::games::othello::engine::{AnyEvaluator, NetworkEvaluator, PatternEvaluator};
use crate::games::othello::train::{
    Example, Learner, Losses, NetworkLearner, PatternLearner, add_examples, calibrated, fit,
    run_epoch,
};
use crate::require;
use crate::support::poll::UNINTERRUPTED;
use crate::support::random::Rng;

/// Defines the class of an evaluation, given its learner.
macro_rules! model {
    ($class:ident($evaluator:ty), $name:literal, $learner:ty) => {
        #[pyclass(frozen, name = $name, module = "plyground._core")]
        pub struct $class(Arc<$evaluator>);

        #[pymethods]
        impl $class {
            #[staticmethod]
            fn trained() -> Self {
                Self(<$evaluator>::trained())
            }

            #[staticmethod]
            fn untrained() -> Self {
                Self(Arc::new(<$evaluator>::untrained()))
            }

            #[staticmethod]
            fn from_bytes(content: &[u8]) -> PyResult<Self> {
                Ok(Self(Arc::new(<$evaluator>::from_bytes(content)?)))
            }

            fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
                PyBytes::new(py, &self.0.to_bytes())
            }

            fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
                PyArray1::from_vec(py, self.0.weights())
            }

            fn with_weights(&self, weights: PyReadonlyArray1<f64>) -> PyResult<Self> {
                Ok(Self(Arc::new(self.0.with_weights(weights.as_slice()?)?)))
            }

            fn heuristic(&self) -> PyHeuristic {
                PyHeuristic::shared(self.0.clone(), Vec::new()).only_for_size(8)
            }

            fn fit(
                &self,
                py: Python,
                mut training: PyRefMut<Examples>,
                validation: PyRef<Examples>,
                regularization: f32,
                seed: u64,
                watch: Watch,
            ) -> PyResult<(Self, Vec<Losses>)> {
                let (training, validation) = (&mut training.0, &validation.0);
                let (fitted, history) = watch::in_parallel(py, 1, watch.as_ref(), |workers| {
                    let learner = <$learner>::new(&self.0, regularization);
                    fit(learner, training, validation, &mut Rng::new(&[seed]), workers.watch)
                })?;
                Ok((Self(Arc::new(fitted)), history))
            }
        }
    };
}

model!(Patterns(PatternEvaluator), "OthelloPatterns", PatternLearner);
model!(Network(NetworkEvaluator), "OthelloNetwork", NetworkLearner);

/// A network that learns from one generation of games after another. It keeps its weights
/// unrounded between them, since most steps are smaller than a stored weight can show.
#[pyclass(name = "OthelloTrainer", module = "plyground._core")]
struct Trainer(NetworkLearner);

#[pymethods]
impl Trainer {
    #[new]
    fn new(start: &Network) -> Self {
        Self(NetworkLearner::new(&start.0, 0.0))
    }

    /// One epoch, in which the learning rate falls from `rate` to zero. Gives the network, with
    /// ProbCut fitted again if asked, and the mean squared error.
    fn learn(
        &mut self,
        py: Python,
        mut examples: PyRefMut<Examples>,
        rate: f32,
        calibrate: bool,
        seed: u64,
        watch: Watch,
    ) -> PyResult<(Network, f64)> {
        let (learner, examples) = (&mut self.0, &mut examples.0);
        watch::in_parallel(py, 1, watch.as_ref(), |workers| {
            let (rng, poll) = (&mut Rng::new(&[seed]), &|| (workers.watch)(100));
            let loss = run_epoch(learner, examples, 0..1, rate, rng, workers.watch)?;
            let network = learner.evaluator(poll)?;
            let network = if calibrate { calibrated(network, examples, poll)? } else { network };
            Ok((Network(Arc::new(network)), loss))
        })
    }
}

#[derive(FromPyObject)]
pub enum Model<'py> {
    Patterns(PyRef<'py, Patterns>),
    Network(PyRef<'py, Network>),
}

impl Model<'_> {
    pub fn evaluator(&self) -> AnyEvaluator {
        match self {
            Self::Patterns(patterns) => AnyEvaluator::Patterns(patterns.0.clone()),
            Self::Network(network) => AnyEvaluator::Network(network.0.clone()),
        }
    }
}

/// Positions to fit an evaluation to.
#[pyclass(name = "OthelloExamples", module = "plyground._core")]
struct Examples(Vec<Example>);

#[pymethods]
impl Examples {
    #[new]
    fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds packed positions, each with a score or NaN. A run of them with the same number in
    /// `games` is a game's moves in order, whose scores are blended.
    fn add(
        &mut self,
        packed: &[u8],
        scores: PyReadonlyArray1<f32>,
        games: PyReadonlyArray1<i64>,
    ) -> PyResult<()> {
        let (positions, scores, games) = (
            unpacked(&Position::default(), packed, UNINTERRUPTED)?,
            scores.as_slice()?,
            games.as_slice()?,
        );
        require!(
            [scores.len(), games.len()] == [positions.len(); 2],
            "the columns differ in length"
        );
        let known = scores.iter().map(|&score| Some(score).filter(|score| !score.is_nan()));
        let mut steps = positions.into_iter().zip(known);
        for game in games.chunk_by(i64::eq) {
            add_examples(&steps.by_ref().take(game.len()).collect::<Vec<_>>(), &mut self.0);
        }
        Ok(())
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Patterns>()?;
    module.add_class::<Network>()?;
    module.add_class::<Trainer>()?;
    module.add_class::<Examples>()
}
