//! Borrowing an object that threads may share.
//!
//! With a GIL, threads take turns, so borrows clash only when Python code re-enters the object.
//! Without one, another thread may be in the middle of a method, so a borrow waits for it.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::False;
use pyo3::{PyClass, PyClassGuard, PyClassGuardMut};

/// No method holds a borrow for this long, so by then the holder must be this thread itself.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// A shared borrow. As a method's receiver or argument it stands for `&self` or `PyRef`.
pub struct Ref<'a, T: PyClass>(PyClassGuard<'a, T>, Python<'a>);

/// Likewise an exclusive one.
pub struct RefMut<'a, T: PyClass<Frozen = False>>(PyClassGuardMut<'a, T>);

#[inline]
fn when_free<G, E: Into<PyErr>>(py: Python, borrow: impl Fn() -> Result<G, E>) -> PyResult<G> {
    let mut first_clash = None;
    loop {
        match borrow() {
            Ok(guard) => return Ok(guard),
            Err(_)
                if cfg!(Py_GIL_DISABLED)
                    && first_clash.get_or_insert_with(Instant::now).elapsed() < MAX_WAIT =>
            {
                // Detached, as the holder may be waiting for a garbage collection to begin.
                py.detach(std::thread::yield_now);
            }
            Err(clash) => return Err(clash.into()),
        }
    }
}

impl<'a, T: PyClass> Ref<'a, T> {
    #[inline]
    pub fn py(&self) -> Python<'a> {
        self.1
    }

    #[inline]
    pub fn as_super(&self) -> &T::BaseType
    where
        T::BaseType: PyClass,
    {
        self.0.as_super()
    }
}

impl<'a, T: PyClass> TryFrom<&'a Bound<'_, T>> for Ref<'a, T> {
    type Error = PyErr;

    #[inline]
    fn try_from(object: &'a Bound<T>) -> PyResult<Self> {
        Ok(Self(when_free(object.py(), || PyClassGuard::try_from(object))?, object.py()))
    }
}

impl<'a, 'py: 'a, T: PyClass> FromPyObject<'a, 'py> for Ref<'a, T> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        object.cast::<T>()?;
        Ok(Self(when_free(object.py(), || object.extract::<PyClassGuard<T>>())?, object.py()))
    }
}

impl<'a, T: PyClass<Frozen = False>> TryFrom<&'a Bound<'_, T>> for RefMut<'a, T> {
    type Error = PyErr;

    #[inline]
    fn try_from(object: &'a Bound<T>) -> PyResult<Self> {
        when_free(object.py(), || PyClassGuardMut::try_from(object)).map(Self)
    }
}

impl<T: PyClass> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: PyClass<Frozen = False>> Deref for RefMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: PyClass<Frozen = False>> DerefMut for RefMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
