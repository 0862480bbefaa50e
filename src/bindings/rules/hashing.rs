//! A hash of a user's state, made from its contents.
//!
//! Python's own would not serve. It differs between runs for text, and `hash(-1) == hash(-2)`,
//! which would make a transposition table mistake one state for another.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyString, PyTuple};
use pyo3::{PyTypeInfo, intern};

use crate::support::random::mix;

/// A larger state, or one that holds itself, is given up on.
const MAX_ITEMS: u32 = 10_000;
const MAX_NESTING: u32 = 32;

/// Keeps values of different kinds apart.
#[derive(Clone, Copy)]
enum Kind {
    None = 1,
    Integer,
    LargeInteger,
    Float,
    Text,
    Bytes,
    Sequence,
    Set,
    Mapping,
    Object,
}

/// `None` if part of the state is known only by its identity, or keeps its contents hidden.
pub fn stable_hash(state: &Bound<PyAny>) -> Option<u64> {
    Hasher { items: 0 }.hash(state, 0)
}

fn tagged(kind: Kind, hash: u64) -> u64 {
    mix(mix(kind as u64) ^ hash)
}

fn of_bytes(kind: Kind, bytes: &[u8]) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks(8).fold(tagged(kind, bytes.len() as u64), |hash, chunk| mix(hash ^ word(chunk)))
}

struct Hasher {
    items: u32,
}

impl Hasher {
    fn hash(&mut self, value: &Bound<PyAny>, nesting: u32) -> Option<u64> {
        self.items += 1;
        if self.items > MAX_ITEMS || nesting > MAX_NESTING {
            return None;
        }
        if value.is_instance_of::<PyInt>() {
            Self::integer(value)
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.in_order(Kind::Sequence, tuple.iter(), nesting)
        } else if let Ok(text) = value.cast::<PyString>() {
            Some(of_bytes(Kind::Text, text.to_str().ok()?.as_bytes()))
        } else if value.is_none() {
            Some(tagged(Kind::None, 0))
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Some(tagged(Kind::Float, (number.value() + 0.0).to_bits()))
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            Some(of_bytes(Kind::Bytes, bytes.as_bytes()))
        } else if let Ok(set) = value.cast::<PyFrozenSet>() {
            self.in_any_order(Kind::Set, set.iter(), nesting)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.in_order(Kind::Sequence, list.iter(), nesting)
        } else if let Ok(mapping) = value.cast::<PyDict>() {
            self.in_any_order(Kind::Mapping, mapping.items().iter(), nesting)
        } else {
            Self::integer(value).or_else(|| self.object(value, nesting))
        }
    }

    /// Also takes NumPy's integers.
    fn integer(value: &Bound<PyAny>) -> Option<u64> {
        if let Ok(small) = value.extract::<i64>() {
            return Some(tagged(Kind::Integer, small as u64));
        }
        let hex = value
            .py()
            .import("builtins")
            .and_then(|builtins| builtins.call_method1("hex", (value,)));
        Some(of_bytes(Kind::LargeInteger, hex.ok()?.extract::<&str>().ok()?.as_bytes()))
    }

    fn in_order<'py>(
        &mut self,
        kind: Kind,
        mut items: impl Iterator<Item = Bound<'py, PyAny>>,
        nesting: u32,
    ) -> Option<u64> {
        items.try_fold(tagged(kind, 0), |hash, item| {
            Some(mix(hash ^ self.hash(&item, nesting + 1)?))
        })
    }

    fn in_any_order<'py>(
        &mut self,
        kind: Kind,
        mut items: impl Iterator<Item = Bound<'py, PyAny>>,
        nesting: u32,
    ) -> Option<u64> {
        let sum = items
            .try_fold(0u64, |sum, item| Some(sum.wrapping_add(self.hash(&item, nesting + 1)?)));
        Some(tagged(kind, sum?))
    }

    /// An enum by its name, or an object that compares by value, such as a dataclass, by its attributes.
    fn object(&mut self, value: &Bound<PyAny>, nesting: u32) -> Option<u64> {
        let (py, class) = (value.py(), value.get_type());
        let (object, equals) = (PyAny::type_object(py), intern!(py, "__eq__"));
        let contents = if class.hasattr(intern!(py, "__members__")).ok()? {
            value.getattr(intern!(py, "_name_")).ok()?
        } else if class.getattr(equals).ok()?.is(&object.getattr(equals).ok()?) {
            return None;
        } else {
            object.call_method1(intern!(py, "__getstate__"), (value,)).ok()?
        };
        if contents.is_none() {
            return None;
        }
        self.in_order(
            Kind::Object,
            [class.qualname().ok()?.into_any(), contents].into_iter(),
            nesting,
        )
    }
}
