//! Arrays whose memory is used again once Python has let go of them and of all their views.
//!
//! New memory has to be zeroed, and often faulted in, which can cost more than filling it.

use std::any::Any;
use std::sync::{Arc, Mutex, Weak};

use numpy::ndarray::ArrayViewD;
use numpy::{Element, PyArrayDyn};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::support::memory::{Pages, Zeroable};

/// A loop holds one step's array while it asks for the next, so two serve it for ever.
const MAX_SPARE: usize = 2;

type Spare<T> = Mutex<Vec<Pages<T>>>;

/// Makes arrays of one shape.
pub struct Recycler<T> {
    shape: Vec<usize>,
    spare: Arc<Spare<T>>,
    made: usize,
}

/// Memory for one array. Its elements are stale, and must all be written before any is read.
pub struct Buffer<T> {
    pages: Option<Pages<T>>,
    home: Weak<Spare<T>>,
}

/// Keeps an array's memory from being used again.
#[pyclass(frozen, module = "plyground._core")]
struct Owner(#[expect(dead_code, reason = "it is only dropped")] Box<dyn Any + Send + Sync>);

impl<T: Zeroable + Element + 'static> Recycler<T> {
    pub fn new(shape: Vec<usize>) -> Self {
        Self { shape, spare: Arc::default(), made: 0 }
    }

    pub fn buffer(&mut self) -> PyResult<Buffer<T>> {
        let spare = self.spare.try_lock().ok().and_then(|mut spare| spare.pop());
        let pages = spare.or_else(|| {
            // A caller who needs more than the first few is keeping them, so those waste no room.
            self.made += 1;
            let make = if self.made <= MAX_SPARE { Pages::try_zeroed } else { Pages::try_compact };
            make(self.shape.iter().product())
        });
        let pages =
            pages.ok_or_else(|| PyMemoryError::new_err("there is no memory for an array"))?;
        Ok(Buffer { pages: Some(pages), home: Arc::downgrade(&self.spare) })
    }

    /// Hands a buffer that has been filled to Python.
    pub fn array<'py>(
        &self,
        py: Python<'py>,
        buffer: Buffer<T>,
    ) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
        let mut buffer = Box::new(buffer);
        assert_eq!(buffer.elements().len(), self.shape.iter().product::<usize>());
        let first = buffer.elements().as_mut_ptr();
        let owner = Bound::new(py, Owner(buffer))?.into_any();
        // SAFETY: there are as many elements as `shape` holds. They never move, the array and its
        // views keep their owner alive, and Rust does not touch them until the owner is dropped.
        Ok(unsafe {
            PyArrayDyn::borrow_from_array(&ArrayViewD::from_shape_ptr(&*self.shape, first), owner)
        })
    }
}

impl<T> Buffer<T> {
    pub fn elements(&mut self) -> &mut [T] {
        self.pages.as_deref_mut().unwrap_or_default()
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // Never waiting for the lock keeps a forked child safe.
        if let Some(home) = self.home.upgrade()
            && let Ok(mut spare) = home.try_lock()
            && spare.len() < MAX_SPARE
        {
            spare.extend(self.pages.take());
        }
    }
}
