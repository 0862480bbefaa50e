//! Many boards stepped together.

use std::any::Any;

use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::board::PyBoard;
use super::games::{Exposed, each_game};
use super::shutdown::Running;
use super::{convert, rules};
use crate::game::Encoding;
use crate::play::env::VecEnv;
use crate::support::error::Result;

type Observed<'py> = (Bound<'py, PyArrayDyn<f32>>, Bound<'py, PyArrayDyn<bool>>);
type Stepped<'py> = (Observed<'py>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

/// A [`VecEnv`] of any game.
trait AnyEnv: Any + Send + Sync {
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
    let observations = convert::array(py, observations, &like.batch_shape(count))?;
    Ok((observations, convert::array(py, masks, &[count, like.num_actions()])?))
}

/// Releases the GIL for the work, unless the game needs it.
fn without_gil<P: Exposed, T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if !P::CALLS_PYTHON {
        return py.detach(work);
    }
    let _running = Running::start()?;
    work()
}

impl<P: Exposed> AnyEnv for VecEnv<P> {
    fn observed<'py>(&self, py: Python<'py>) -> PyResult<Observed<'py>> {
        shaped(py, self, without_gil::<P, _>(py, || self.observe())?)
    }

    fn stepped<'py>(&mut self, py: Python<'py>, actions: &[i64]) -> PyResult<Stepped<'py>> {
        // A user's rules can fail on any board, after the earlier ones have moved.
        let before = P::CALLS_PYTHON.then(|| self.clone());
        let stepped = without_gil::<P, _>(py, || Ok((self.step(actions)?, self.observe()?)));
        if let (Err(_), Some(before)) = (&stepped, before) {
            *self = before;
        }
        let ((rewards, done), seen) = stepped?;
        Ok((shaped(py, self, seen)?, PyArray1::from_vec(py, rewards), PyArray1::from_vec(py, done)))
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        let board = VecEnv::board(self, index).ok_or_else(|| PyIndexError::new_err(index))??;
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
    fn new(board: &Bound<PyBoard>, count: usize, seed: u64) -> PyResult<Self> {
        each_game!(PyBoard::copied(board)?, |board| {
            board.position().require_encoding()?;
            Ok(Self(Box::new(VecEnv::new(*board, count, seed)?)))
        })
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

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        let env: Option<&VecEnv<rules::Position>> = (self.0.as_ref() as &dyn Any).downcast_ref();
        let Some(env) = env else { return Ok(()) };
        env.positions().chain([env.start().position()]).try_for_each(|held| held.traverse(&visit))
    }
}
