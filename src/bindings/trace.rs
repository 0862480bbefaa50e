//! A search's trace, for Python to present.

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use pyo3::{PyTraverseError, PyVisit};

use super::games::Exposed;
use crate::game::{Chance, Move};
use crate::search::{Cutoff, TraceNode};
use crate::support::random::Rng;
use crate::support::simd::Scalar;

/// The nodes stay in Rust, and Python reads those that it is asked about.
#[pyclass(frozen, name = "Trace", module = "plyground._core")]
pub struct PyTrace {
    nodes: Vec<TraceNode>,
    /// For each node, the index just past its last descendant.
    ends: Vec<usize>,
    /// For each node, where chance is sampled: its position, which its moves do not tell.
    packed: Vec<Vec<u8>>,
    /// For each node of a game written in Python: its move and its pruned moves, as the user's values.
    values: Vec<(Py<PyAny>, Vec<Py<PyAny>>)>,
}

#[derive(IntoPyObject)]
struct NodeFields<'py> {
    parent: Option<usize>,
    end: usize,
    /// Tells a user's move of `None` from no move.
    has_action: bool,
    action: Bound<'py, PyAny>,
    depth: u32,
    window: Option<(f64, f64)>,
    score: Option<f64>,
    cutoff: Option<&'static str>,
    pruned: Bound<'py, PyList>,
    visits: Option<u32>,
    prior: Option<f32>,
    probability: Option<f64>,
    packed: Bound<'py, PyBytes>,
}

impl PyTrace {
    pub fn new<P: Exposed>(py: Python, root: &P, nodes: Vec<TraceNode>) -> PyResult<Self> {
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                ends[parent] = ends[parent].max(ends[index]);
            }
        }
        let mut trace = Self { nodes, ends, packed: Vec::new(), values: Vec::new() };
        if P::CALLS_PYTHON || P::CHANCE == Chance::Sampled {
            trace.replay(py, root)?;
        }
        Ok(trace)
    }

    /// Plays through the nodes, to keep what only their positions can tell.
    fn replay<P: Exposed>(&mut self, py: Python, root: &P) -> PyResult<()> {
        let mut path: Vec<(usize, P)> = Vec::new();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            while path.pop_if(|(above, _)| Some(*above) != node.parent).is_some() {}
            let before = path.last().map_or(root, |(_, position)| position);
            let mut position = before.clone();
            if let Some(action) = node.action {
                position.play(Scalar, action)?;
            } else if let Some(seed) = node.sample {
                position.sample_chance(&mut Rng::from_seed(seed))?;
            }
            if P::CALLS_PYTHON {
                let value = |from: &P, action: Move| from.move_value(py, action).map(Bound::unbind);
                let action = node.action.map_or(Ok(py.None()), |action| value(before, action))?;
                let pruned = node.pruned.iter().map(|&action| value(&position, action));
                self.values.push((action, pruned.collect::<PyResult<_>>()?));
                // The search did not ask whose turn it is in a finished game.
                if position.shown_turn(py)?.is_some_and(|side| side != position.turn()) {
                    node.score = node.score.map(|score| -score);
                    node.window = node.window.map(|(alpha, beta)| (-beta, -alpha));
                }
            } else {
                self.packed.push(position.packed()?);
            }
            path.push((index, position));
        }
        Ok(())
    }
}

#[pymethods]
impl PyTrace {
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        let mut held =
            self.values.iter().flat_map(|(action, pruned)| pruned.iter().chain([action]));
        held.try_for_each(|value| visit.call(value))
    }

    fn __len__(&self) -> usize {
        self.nodes.len()
    }

    fn node<'py>(&self, py: Python<'py>, index: usize) -> PyResult<NodeFields<'py>> {
        let node = self.nodes.get(index).ok_or_else(|| PyIndexError::new_err(index))?;
        let TraceNode { parent, depth, visits, prior, probability, .. } = *node;
        let (action, pruned) = match self.values.get(index) {
            Some((action, pruned)) => (action.bind(py).clone(), PyList::new(py, pruned)?),
            None => (node.action.into_pyobject(py)?, PyList::new(py, &node.pruned)?),
        };
        Ok(NodeFields {
            parent,
            end: self.ends[index],
            has_action: node.action.is_some(),
            action,
            depth,
            // Adding zero turns a negated zero into a plain one.
            window: node.window.map(|(alpha, beta)| (alpha + 0.0, beta + 0.0)),
            score: node.score.map(|score| score + 0.0),
            cutoff: node.cutoff.map(|cutoff| match cutoff {
                Cutoff::Beta => "beta",
                Cutoff::Table => "table",
                Cutoff::Width => "width",
            }),
            pruned,
            visits,
            prior,
            probability,
            packed: PyBytes::new(py, self.packed.get(index).map_or(&[], Vec::as_slice)),
        })
    }
}
