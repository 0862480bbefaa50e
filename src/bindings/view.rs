//! The memory behind `board.cells`.
//!
//! NumPy's read-only flag can be bypassed, so the rules never read this mirror: Rust only writes it,
//! with the GIL held, through atomics that no exclusive reference covers.

use std::sync::atomic::AtomicI8;
use std::sync::atomic::Ordering::Relaxed;

use numpy::ndarray::ArrayView2;
use numpy::{PyArray2, PyArrayMethods};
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
        array.readwrite().make_nonwriteable();
        array
    }
}

/// Whether nobody else can see the object, so that it may be used again.
pub fn is_only_reference(object: &Bound<PyAny>) -> bool {
    // SAFETY: `object` keeps the pointer valid.
    unsafe { pyo3::ffi::Py_REFCNT(object.as_ptr()) == 1 }
}
