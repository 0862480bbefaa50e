//! The memory behind `board.cells`.
//!
//! NumPy's read-only flag can be bypassed, so the rules never read this mirror: Rust only writes it,
//! through atomics that no exclusive reference covers.

use std::sync::atomic::AtomicI8;
use std::sync::atomic::Ordering::Relaxed;

use numpy::ndarray::ArrayView2;
use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::game::Grid;

/// Owned by the board and by each array, so that an array may outlive the board.
#[pyclass(frozen, module = "plyground._core")]
pub struct Mirror {
    shape: [usize; 2],
    cells: Box<[AtomicI8]>,
}

impl Mirror {
    pub fn new(position: &impl Grid) -> Self {
        let shape = position.shape();
        let cells = (0..shape[0] * shape[1]).map(|at| AtomicI8::new(position.cell(at))).collect();
        Self { shape, cells }
    }

    pub fn update(&self, position: &impl Grid) {
        for (at, cell) in self.cells.iter().enumerate() {
            cell.store(position.cell(at), Relaxed);
        }
    }

    pub fn array<'py>(mirror: &Bound<'py, Self>) -> Bound<'py, PyArray2<i8>> {
        let Self { shape, cells } = mirror.get();
        // SAFETY: `AtomicI8` has the layout of `i8`, and there are as many as `shape` holds. They
        // never move, and the array keeps their owner alive.
        let array = unsafe {
            let view = ArrayView2::from_shape_ptr(*shape, cells.as_ptr().cast::<i8>());
            PyArray2::borrow_from_array(&view, mirror.clone().into_any())
        };
        // SAFETY: nobody else has the new array. The safe way would borrow all the cells, and so
        // clash with another thread that does the same.
        unsafe { (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).flags &= !NPY_ARRAY_WRITEABLE };
        array
    }
}

/// Whether nobody else can see the object, so that it may be used again.
pub fn is_only_reference(object: &Bound<PyAny>) -> bool {
    // Without a GIL the count has two parts, which cannot be read at one moment.
    #[cfg(not(Py_GIL_DISABLED))]
    use pyo3::ffi::Py_REFCNT as count;
    #[cfg(Py_GIL_DISABLED)]
    use pyo3::ffi::PyUnstable_Object_IsUniquelyReferenced as count;
    // SAFETY: `object` keeps the pointer valid.
    unsafe { count(object.as_ptr()) == 1 }
}
