//! The stored rows of a dataset, as arrays for learning.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::board::PyBoard;
use super::convert::{self, elements};
use super::games::by_kind;
use crate::game::{Encoding, Grid, Move, Rules, Symmetric};
use crate::play::expand::{Compact, Facts, Wanted, expand};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PyCompact<'py> {
    position: PyReadonlyArray2<'py, u8>,
    action: PyReadonlyArray1<'py, Move>,
    policy_lengths: PyReadonlyArray1<'py, i32>,
    policy_starts: PyReadonlyArray1<'py, i64>,
    policy_moves: PyReadonlyArray1<'py, Move>,
    policy_shares: PyReadonlyArray1<'py, f32>,
}

/// The `action` of each row under its symmetry, and those of the other arrays that `keys` names.
#[pyfunction]
fn expand_rows<'py>(
    like: &Bound<'py, PyBoard>,
    rows: PyCompact,
    symmetries: PyReadonlyArray1<u8>,
    keys: Vec<String>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, like) = (like.py(), PyBoard::copied(like)?);
    let rows = Compact {
        position: elements(&rows.position),
        action: elements(&rows.action),
        policy_lengths: elements(&rows.policy_lengths),
        policy_starts: elements(&rows.policy_starts),
        policy_moves: rows.policy_moves.as_slice()?,
        policy_shares: rows.policy_shares.as_slice()?,
        symmetries: elements(&symmetries),
    };
    let is_wanted = |key: &str| keys.iter().any(|each| each == key);
    let [observation, legal, policy, position] =
        ["observation", "legal", "policy", "position"].map(is_wanted);
    let wanted = Wanted { observation, legal, policy, position };
    let facts = Facts {
        cells: is_wanted("cells").then(Vec::new),
        turn: is_wanted("turn").then(Vec::new),
        canonical_key: is_wanted("canonical_key").then(Vec::new),
    };
    by_kind!(like, |like| with_facts(py, like.position(), &rows, wanted, facts), |like| {
        like.position().require_encoding()?;
        arrays(py, &like.position().observed()?, &rows, wanted, |_| ())
    })
}

fn with_facts<'py, P: Encoding + Rules + Grid + Symmetric + Sync>(
    py: Python<'py>,
    like: &P,
    rows: &Compact,
    wanted: Wanted,
    mut facts: Facts,
) -> PyResult<Bound<'py, PyDict>> {
    let arrays = arrays(py, like, rows, wanted, |position| facts.push(position))?;
    if let Some(cells) = facts.cells {
        let [height, width] = like.shape();
        arrays
            .set_item("cells", convert::array(py, cells, &[rows.action.len(), height, width])?)?;
    }
    if let Some(turns) = facts.turn {
        arrays.set_item("turn", PyArray1::from_vec(py, turns))?;
    }
    if let Some(keys) = facts.canonical_key {
        arrays.set_item("canonical_key", PyArray1::from_vec(py, keys))?;
    }
    Ok(arrays)
}

fn arrays<'py, P: Encoding + Symmetric + Sync>(
    py: Python<'py>,
    like: &P,
    rows: &Compact,
    wanted: Wanted,
    visit: impl FnMut(&P) + Send,
) -> PyResult<Bound<'py, PyDict>> {
    let (arrays, count) = (PyDict::new(py), rows.action.len());
    let (full, by_action) =
        (py.detach(|| expand(like, rows, wanted, visit))?, [count, like.num_actions()]);
    if wanted.observation {
        let shape = like.batch_shape(count);
        arrays.set_item("observation", convert::array(py, full.observation, &shape)?)?;
    }
    if wanted.legal {
        arrays.set_item("legal", convert::array(py, full.legal, &by_action)?)?;
    }
    if wanted.policy {
        arrays.set_item("policy", convert::array(py, full.policy, &by_action)?)?;
    }
    if wanted.position {
        let shape = [count, like.packed()?.len()];
        arrays.set_item("position", convert::array(py, full.position, &shape)?)?;
    }
    arrays.set_item("action", PyArray1::from_vec(py, full.action))?;
    Ok(arrays)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(expand_rows, module)?)
}
