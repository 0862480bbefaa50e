//! A search's findings and its trace, for Python to present.

use numpy::{Element, PyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::game::Move;
use crate::search::{Cutoff, Report, TraceNode};

/// An engine's score for a move, its line, its depth, and whether the score is exact.
pub type PyVerdict = (f64, Vec<Move>, u32, bool);

#[pyclass(frozen, get_all, name = "Report", module = "plyground._core")]
pub struct PyReport {
    action: Move,
    score: Option<f64>,
    pv: Vec<Move>,
    depth: u32,
    nodes: u64,
    seconds: f64,
    visits: Option<Py<PyArray1<i64>>>,
    policy: Option<Py<PyArray1<f32>>>,
    trace: Option<Py<PyTrace>>,
}

/// An element for every action, or nothing if no action has one.
fn dense<T: Element + Copy + Default>(
    py: Python,
    sparse: Vec<(Move, impl Into<T>)>,
    num_actions: usize,
) -> Option<Py<PyArray1<T>>> {
    (!sparse.is_empty()).then(|| {
        let mut values = vec![T::default(); num_actions];
        sparse.into_iter().for_each(|(action, value)| values[usize::from(action)] = value.into());
        PyArray1::from_vec(py, values).unbind()
    })
}

impl PyReport {
    pub fn new(py: Python, report: Report, seconds: f64, num_actions: usize) -> PyResult<Self> {
        let Report { action, score, pv, depth, nodes, visits, policy, trace } = report;
        let (visits, policy) = (dense(py, visits, num_actions), dense(py, policy, num_actions));
        let trace = (!trace.is_empty()).then(|| Py::new(py, PyTrace::new(trace))).transpose()?;
        Ok(Self { action, score, pv, depth, nodes, seconds, visits, policy, trace })
    }
}

/// The nodes stay in Rust, and Python reads those that it is asked about.
#[pyclass(frozen, name = "Trace", module = "plyground._core")]
pub struct PyTrace {
    nodes: Vec<TraceNode>,
    /// For each node, the index just past its last descendant.
    ends: Vec<usize>,
}

#[derive(IntoPyObject)]
struct NodeFields<'py> {
    parent: Option<usize>,
    end: usize,
    action: Option<Move>,
    depth: u32,
    window: Option<(f64, f64)>,
    score: Option<f64>,
    cutoff: Option<&'static str>,
    pruned: Vec<Move>,
    visits: Option<u32>,
    prior: Option<f32>,
    packed: Bound<'py, PyBytes>,
}

impl PyTrace {
    fn new(nodes: Vec<TraceNode>) -> Self {
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                ends[parent] = ends[parent].max(ends[index]);
            }
        }
        Self { nodes, ends }
    }
}

#[pymethods]
impl PyTrace {
    fn __len__(&self) -> usize {
        self.nodes.len()
    }

    fn node<'py>(&self, py: Python<'py>, index: usize) -> PyResult<NodeFields<'py>> {
        let node = self.nodes.get(index).ok_or_else(|| PyIndexError::new_err(index))?;
        let TraceNode { parent, action, depth, visits, prior, .. } = *node;
        // Adding zero turns a negated zero into a plain one.
        let window = node.window.map(|(alpha, beta)| (alpha + 0.0, beta + 0.0));
        let score = node.score.map(|score| score + 0.0);
        let cutoff = node.cutoff.map(|cutoff| match cutoff {
            Cutoff::Beta => "beta",
            Cutoff::Table => "table",
            Cutoff::Width => "width",
        });
        let (end, pruned) = (self.ends[index], node.pruned.clone());
        let packed = PyBytes::new(py, &node.packed);
        Ok(NodeFields {
            parent,
            end,
            action,
            depth,
            window,
            score,
            cutoff,
            pruned,
            visits,
            prior,
            packed,
        })
    }
}
