//! Each action's place in `all_actions`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::methods::MAX_ACTIONS;
use crate::bindings::convert::shown;
use crate::game::Move;
use crate::support::random::mix;

pub struct Numbering {
    by_value: Py<PyDict>,
    /// Sorted. Most actions are small integers, names or tuples of them. Python keeps one object
    /// for each of those, so their addresses find them sooner than `hash` and `==` would.
    by_address: Vec<(u64, Move)>,
}

/// A hash of the addresses of a tuple's items, or else of the action's own.
#[inline]
fn address(action: Borrowed<PyAny>) -> u64 {
    match action.cast_exact::<PyTuple>() {
        Ok(tuple) => tuple.iter_borrowed().fold(1, |hash, item| mix(hash ^ item.as_ptr() as u64)),
        Err(_) => action.as_ptr() as u64,
    }
}

impl Numbering {
    /// Reads the `all_actions` of the class `name`. The tuple keeps the addresses in use.
    pub fn read(name: &str, given: Bound<PyAny>) -> PyResult<(Py<PyTuple>, Self)> {
        let given =
            if given.is_callable() && given.try_iter().is_err() { given.call0()? } else { given };
        let broken = |cause: String| format!("{name}.all_actions {cause}");
        let items = given.try_iter().map_err(|_| {
            PyTypeError::new_err(broken(format!("must be a sequence, not {}", shown(&given))))
        })?;
        let all = items.take(MAX_ACTIONS + 1).collect::<PyResult<Vec<_>>>()?;
        if !(1..=MAX_ACTIONS).contains(&all.len()) {
            let cause = format!("must hold 1 to {MAX_ACTIONS} actions");
            return Err(PyValueError::new_err(broken(cause)));
        }
        let (by_value, mut by_address) = (PyDict::new(given.py()), Vec::new());
        for (number, action) in all.iter().enumerate() {
            if action.hash().is_err() {
                let cause = format!("holds {}, which is not hashable", shown(action));
                return Err(PyTypeError::new_err(broken(cause)));
            }
            by_value.set_item(action, number)?;
            if by_value.len() == number {
                let cause = format!("holds {} twice", shown(action));
                return Err(PyValueError::new_err(broken(cause)));
            }
            by_address.push((address(action.as_borrowed()), number as Move));
        }
        by_address.sort_unstable();
        let numbering = Self { by_value: by_value.unbind(), by_address };
        Ok((PyTuple::new(given.py(), all)?.unbind(), numbering))
    }

    #[inline]
    pub fn number(&self, action: Borrowed<PyAny>) -> PyResult<Option<Move>> {
        match self.by_address.binary_search_by_key(&address(action), |&(address, _)| address) {
            Ok(place) => Ok(Some(self.by_address[place].1)),
            Err(_) => {
                let found = self.by_value.bind(action.py()).get_item(action)?;
                found.map(|number| number.extract()).transpose()
            }
        }
    }

    pub fn traverse(&self, visit: &PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.by_value)
    }
}
