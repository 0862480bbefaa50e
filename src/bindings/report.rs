//! A search's findings, for Python to present.

use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyList;
use pyo3::{PyTraverseError, PyVisit};

use super::games::Exposed;
use super::moves;
use super::trace::PyTrace;
use crate::game::Move;
use crate::game::board::Board;
use crate::play::analysis::Findings;
use crate::search::Report;

/// An engine's score for a move, its line, its depth, and whether the score is exact.
pub type PyScoredMove = (f64, Vec<Move>, u32, bool);

#[pyclass(frozen, get_all, name = "Report", module = "plyground._core")]
pub struct PyReport {
    action: Py<PyAny>,
    score: Option<f64>,
    pv: Py<PyList>,
    depth: u32,
    nodes: u64,
    seconds: f64,
    visits: Option<Py<PyArray1<i64>>>,
    policy: Option<Py<PyArray1<f32>>>,
    trace: Option<Py<PyTrace>>,
    move_scores: Option<Py<PyArray1<f64>>>,
}

/// An element for every action, or nothing if no action has one.
fn dense<T: Element + Copy>(
    py: Python,
    sparse: Vec<(Move, impl Into<T>)>,
    absent: T,
    num_actions: usize,
) -> Option<Py<PyArray1<T>>> {
    (!sparse.is_empty()).then(|| {
        let mut values = vec![absent; num_actions];
        sparse.into_iter().for_each(|(action, value)| values[usize::from(action)] = value.into());
        PyArray1::from_vec(py, values).unbind()
    })
}

#[pymethods]
impl PyReport {
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.action)?;
        visit.call(&self.pv)?;
        visit.call(&self.trace)
    }
}

impl PyReport {
    pub fn new<P: Exposed>(
        py: Python,
        board: &Board<P>,
        Findings { report, seconds, move_scores }: Findings,
    ) -> PyResult<Self> {
        let Report { action, score, pv, depth, nodes, visits, policy, trace } = report;
        let (root, num_actions) = (board.position(), board.position().num_actions());
        let (action, pv) =
            (root.move_value(py, action)?.unbind(), moves::values(py, board, &pv)?.unbind());
        let (visits, policy) =
            (dense(py, visits, 0, num_actions), dense(py, policy, 0.0, num_actions));
        let move_scores = dense(py, move_scores, f64::NAN, num_actions);
        let trace =
            (!trace.is_empty()).then(|| Py::new(py, PyTrace::new(py, root, trace)?)).transpose()?;
        Ok(Self { action, score, pv, depth, nodes, seconds, visits, policy, trace, move_scores })
    }
}
