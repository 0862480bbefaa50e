//! Many boards stepped together.

use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert;
use super::games::{Exposed, each_game};
use crate::play::env::VecEnv;

type Observed<'py> = (Bound<'py, PyArrayDyn<f32>>, Bound<'py, PyArrayDyn<bool>>);
type Stepped<'py> = (Observed<'py>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

/// A [`VecEnv`] of any game.
trait AnyEnv: Send + Sync {
    fn observed<'py>(&self, py: Python<'py>) -> PyResult<Observed<'py>>;
    fn stepped<'py>(&mut self, py: Python<'py>, actions: &[i64]) -> PyResult<Stepped<'py>>;
    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>>;
    fn turns(&self) -> Vec<i8>;
}

fn shaped<'py, P: Exposed>(
    py: Python<'py>,
    env: &VecEnv<P>,
    (observations, masks): (Vec<f32>, Vec<bool>),
) -> PyResult<Observed<'py>> {
    let (like, count) = (env.start().position(), env.positions().len());
    let [planes, height, width] = like.observation_shape();
    let observations = convert::array(py, observations, &[count, planes, height, width])?;
    Ok((observations, convert::array(py, masks, &[count, like.num_actions()])?))
}

impl<P: Exposed> AnyEnv for VecEnv<P> {
    fn observed<'py>(&self, py: Python<'py>) -> PyResult<Observed<'py>> {
        shaped(py, self, py.detach(|| self.observe()))
    }

    fn stepped<'py>(&mut self, py: Python<'py>, actions: &[i64]) -> PyResult<Stepped<'py>> {
        let ((rewards, done), seen) =
            py.detach(|| self.step(actions).map(|outcome| (outcome, self.observe())))?;
        Ok((shaped(py, self, seen)?, PyArray1::from_vec(py, rewards), PyArray1::from_vec(py, done)))
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        let board = VecEnv::board(self, index).ok_or_else(|| PyIndexError::new_err(index))?;
        P::to_python(py, board)
    }

    fn turns(&self) -> Vec<i8> {
        self.positions().map(|position| position.turn().sign()).collect()
    }
}

#[pyclass(name = "VecEnv", module = "plyground._core")]
pub struct PyVecEnv(Box<dyn AnyEnv>);

#[pymethods]
impl PyVecEnv {
    #[new]
    fn new(board: PyRef<PyBoard>, count: usize, seed: u64) -> PyResult<Self> {
        Ok(Self(each_game!(board.any().clone(), |board| Box::new(VecEnv::new(
            *board, count, seed
        )?))))
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Observed<'py>> {
        self.0.observed(py)
    }

    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Stepped<'py>> {
        self.0.stepped(actions.py(), &convert::elements(&actions))
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        self.0.board(py, index)
    }

    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.0.turns())
    }
}
