//! Many boards stepped together.

mod episodes;

pub use episodes::PyEpisodes;

use std::any::Any;

use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::board::PyBoard;
use super::games::{Exposed, each_game};
use super::recycling::Recycler;
use super::shutdown::Running;
use super::{convert, rules};
use crate::game::Encoding;
use crate::play::env::{Rows, VecEnv};
use crate::support::error::Result;

type Observed<'py> = (Bound<'py, PyArrayDyn<f32>>, Bound<'py, PyArrayDyn<bool>>);
type Stepped<'py> = (Observed<'py>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

/// Where the observations and the masks of each step come from.
struct Arrays {
    observations: Recycler<f32>,
    masks: Recycler<bool>,
}

impl Arrays {
    fn new(like: &impl Encoding, count: usize) -> Self {
        let masks = Recycler::new(vec![count, like.num_actions()]);
        Self { observations: Recycler::new(like.batch_shape(count)), masks }
    }

    /// A pair of arrays that `work` has filled, with its result.
    fn filled<'py, T>(
        &mut self,
        py: Python<'py>,
        work: impl FnOnce(Rows) -> PyResult<T>,
    ) -> PyResult<(Observed<'py>, T)> {
        let (mut observations, mut masks) = (self.observations.buffer()?, self.masks.buffer()?);
        let result = work(Rows { observations: observations.elements(), masks: masks.elements() })?;
        Ok(((self.observations.array(py, observations)?, self.masks.array(py, masks)?), result))
    }
}

/// A [`VecEnv`] of any game.
trait AnyEnv: Any + Send + Sync {
    fn reset(&mut self, py: Python, seed: u64, rows: Rows) -> Result<()>;
    fn step(&mut self, py: Python, actions: &[i64], rows: Rows) -> Result<(Vec<f32>, Vec<bool>)>;
    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>>;
    fn turns(&self) -> Vec<i8>;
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

/// Changes the boards, or on an error leaves them all as they were.
fn changed<P: Exposed, T: Send>(
    py: Python,
    env: &mut VecEnv<P>,
    change: impl FnOnce(&mut VecEnv<P>) -> Result<T> + Send,
) -> Result<T> {
    // A user's rules can fail on any board, after the earlier ones have moved.
    let before = P::CALLS_PYTHON.then(|| env.clone());
    let result = without_gil::<P, _>(py, || change(env));
    if let (Err(_), Some(before)) = (&result, before) {
        *env = before;
    }
    result
}

fn board_of<'py, P: Exposed>(
    py: Python<'py>,
    env: &VecEnv<P>,
    index: usize,
) -> PyResult<Bound<'py, PyAny>> {
    P::to_python(py, env.board(index).ok_or_else(|| PyIndexError::new_err(index))??)
}

fn traverse(env: &VecEnv<rules::Position>, visit: &PyVisit) -> Result<(), PyTraverseError> {
    env.positions().chain([env.start().position()]).try_for_each(|held| held.traverse(visit))
}

impl<P: Exposed> AnyEnv for VecEnv<P> {
    fn reset(&mut self, py: Python, seed: u64, rows: Rows) -> Result<()> {
        changed(py, self, |env| env.reset(seed).and_then(|()| env.observe(rows)))
    }

    fn step(&mut self, py: Python, actions: &[i64], rows: Rows) -> Result<(Vec<f32>, Vec<bool>)> {
        changed(py, self, |env| env.step(actions, rows))
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        board_of(py, self, index)
    }

    fn turns(&self) -> Vec<i8> {
        self.positions().map(|position| position.turn().sign()).collect()
    }
}

#[pyclass(name = "VecEnv", module = "plyground._core")]
pub struct PyVecEnv {
    env: Box<dyn AnyEnv>,
    arrays: Arrays,
}

#[pymethods]
impl PyVecEnv {
    #[new]
    fn new(board: &Bound<PyBoard>, count: usize, seed: u64) -> PyResult<Self> {
        each_game!(PyBoard::copied(board)?, |board| {
            board.position().require_encoding()?;
            let arrays = Arrays::new(board.position(), count);
            Ok(Self { env: Box::new(VecEnv::new(*board, count, seed)?), arrays })
        })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Observed<'py>> {
        Ok(self.arrays.filled(py, |rows| Ok(self.env.reset(py, seed, rows)?))?.0)
    }

    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Stepped<'py>> {
        let (py, actions) = (actions.py(), convert::elements(&actions));
        let (seen, (rewards, done)) =
            self.arrays.filled(py, |rows| Ok(self.env.step(py, &actions, rows)?))?;
        Ok((seen, PyArray1::from_vec(py, rewards), PyArray1::from_vec(py, done)))
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        self.env.board(py, index)
    }

    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.env.turns())
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        let env: Option<&VecEnv<rules::Position>> = (self.env.as_ref() as &dyn Any).downcast_ref();
        env.map_or(Ok(()), |env| traverse(env, &visit))
    }
}
