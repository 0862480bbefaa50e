//! Native evaluators, as Python holds them.

use std::any::Any;
use std::sync::Arc;

use numpy::{PyArrayDyn, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::board::PyBoard;
use super::borrows::Ref;
use super::callbacks::Function;
use super::games::{Exposed, each_game, wrong_game};
use super::{callbacks, convert, watch};
use crate::game::Game;
use crate::play::expand::unpack_all;
use crate::require;
use crate::search::{Evaluator, Features, Heuristic, WIN, Weighted};

#[pyclass(frozen, name = "Heuristic", module = "plyground._core")]
pub struct PyHeuristic {
    /// An `Arc<dyn Heuristic<P>>` for each type of position that it takes.
    heuristics: Vec<Box<dyn Any + Send + Sync>>,
    /// The only size of board that it takes, if it cannot take all.
    size: Option<usize>,
    #[pyo3(get)]
    game: &'static str,
    #[pyo3(get)]
    names: Vec<String>,
}

impl PyHeuristic {
    pub fn new<P: Game>(heuristic: impl Heuristic<P> + 'static, names: Vec<String>) -> Self {
        Self::shared(Arc::new(heuristic), names)
    }

    pub fn shared<P: Game>(heuristic: Arc<dyn Heuristic<P>>, names: Vec<String>) -> Self {
        Self { heuristics: vec![Box::new(heuristic)], size: None, game: P::NAME, names }
    }

    pub fn only_for_size(self, size: usize) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Adds the same evaluation for another of the game's types of position.
    pub fn or(mut self, other: Self) -> Self {
        self.heuristics.extend(other.heuristics);
        self
    }

    /// With no weights it is zero everywhere, and serves to tell the features' names.
    pub fn weighted<P: Game, F: Features<P, N>, const N: usize>(
        _: F,
        weights: Option<Vec<f64>>,
    ) -> PyResult<Self> {
        Ok(Self::new(Weighted::<F, N>::new(&weights.unwrap_or(vec![0.0; N]))?, F::names()))
    }

    pub fn get<P: Exposed>(&self, position: &P) -> PyResult<&Arc<dyn Heuristic<P>>> {
        if let Some((own, given)) = self.size.zip(position.board_size()) {
            require!(
                own == given || self.game != P::NAME,
                "this evaluator is for {own}x{own} only, not {given}x{given}"
            );
        }
        let found = self.heuristics.iter().find_map(|heuristic| heuristic.downcast_ref());
        found.ok_or_else(|| wrong_game("the evaluator", self.game, P::NAME))
    }
}

#[pymethods]
impl PyHeuristic {
    fn value(&self, board: Ref<PyBoard>) -> PyResult<f64> {
        each_game!(board.any(), |board| Ok(self.get(board.position())?.value(board.position())))
    }

    fn features(&self, board: Ref<PyBoard>) -> PyResult<Option<Vec<f64>>> {
        each_game!(board.any(), |board| Ok(self.get(board.position())?.features(board.position())))
    }

    /// The features of packed positions under the rules of `like`, a row each.
    fn feature_rows<'py>(
        &self,
        like: &Bound<'py, PyBoard>,
        positions: PyReadonlyArray2<u8>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let (py, like) = (like.py(), PyBoard::copied(like)?);
        let (packed, shape) =
            (convert::elements(&positions), [positions.shape()[0], self.names.len()]);
        let features = each_game!(like, |like| {
            let heuristic = self.get(like.position())?;
            watch::detached(py, None, |poll| {
                let mut rows = Vec::new();
                for position in unpack_all(like.position(), &packed)? {
                    poll()?;
                    rows.extend(heuristic.features(&position?).unwrap_or_default());
                }
                Ok(rows)
            })
        })?;
        convert::array(py, features, &shape)
    }
}

/// What a game with no evaluator of its own says of every position.
struct Zero;

impl<P> Heuristic<P> for Zero {
    fn value(&self, _: &P) -> f64 {
        0.0
    }
}

/// A `Heuristic`, any Python function of a board, or `None` for zero.
pub fn evaluator<P: Exposed>(py: Python, given: &Function, position: &P) -> PyResult<Evaluator<P>> {
    match given.bind(py).cast::<PyHeuristic>() {
        Ok(native) => Ok(Evaluator::Native(native.get().get(position)?.clone())),
        Err(_) if given.is_none(py) => Ok(Evaluator::native(Zero)),
        Err(_) => Ok(callbacks::evaluator(given.clone())),
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("WIN", WIN as i64)?;
    module.add_class::<PyHeuristic>()
}
