//! Numbers, colours and arrays, to and from Python.

use std::ops::RangeInclusive;

use numpy::ndarray::{ArrayD, Dimension};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyReadonlyArray, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyBool, PyEllipsis, PyList, PyTuple};

use crate::game::Color;
use crate::require;

/// The longest side of an array that could be a board.
const MAX_SIDE: usize = 64;

pub fn type_error(expected: &str, found: &Bound<PyAny>) -> PyErr {
    let name = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("expected {expected}, not {name}"))
}

/// Any integer but a bool. One too large for Rust is refused, as no move or size can be.
#[inline]
pub fn integer(value: &Bound<PyAny>) -> PyResult<i64> {
    if value.is_instance_of::<PyBool>() {
        return Err(type_error("an integer", value));
    }
    match value.extract::<i64>() {
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
            Err(PyValueError::new_err("the integer is far out of range"))
        }
        extracted => extracted,
    }
}

pub fn optional_integer(value: &Bound<PyAny>) -> PyResult<Option<i64>> {
    if value.is_none() { Ok(None) } else { integer(value).map(Some) }
}

pub fn seed(value: &Bound<PyAny>) -> PyResult<u64> {
    match integer(value) {
        Err(error) if error.is_instance_of::<PyTypeError>(value.py()) => Err(error),
        _ => value
            .extract()
            .map_err(|_| PyValueError::new_err("a seed is an integer from 0 to 2**64 - 1")),
    }
}

pub fn color_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let class = CLASS.get_or_try_init(py, || {
        let options = [("module", "plyground")].into_py_dict(py)?;
        let members = [("BLACK", 1), ("WHITE", -1)];
        let class =
            py.import("enum")?.call_method("IntEnum", ("Color", members), Some(&options))?;
        class.setattr("__doc__", "A side, with the value that its pieces have in `cells`.")?;
        PyResult::Ok(class.unbind())
    })?;
    Ok(class.bind(py))
}

pub fn color_member(py: Python<'_>, color: Color) -> PyResult<Bound<'_, PyAny>> {
    static MEMBERS: PyOnceLock<[Py<PyAny>; 2]> = PyOnceLock::new();
    let members = MEMBERS.get_or_try_init(py, || {
        let member = |name| PyResult::Ok(color_class(py)?.getattr(name)?.unbind());
        PyResult::Ok([member("BLACK")?, member("WHITE")?])
    })?;
    Ok(members[color as usize].bind(py).clone())
}

/// `numpy.asarray`, which by itself would spell out a `range` of any length.
pub fn any_array<'py>(
    value: &Bound<'py, PyAny>,
    name: &str,
    longest: usize,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let rows = value.len().unwrap_or(0);
    require!(rows <= longest, "{name} cannot have {rows} rows");
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        for row in value.try_iter()? {
            let columns = row?.len().unwrap_or(0);
            require!(columns <= longest, "{name} cannot have {columns} columns");
        }
    }
    Ok(value.py().import("numpy")?.call_method1("asarray", (value,))?.cast_into()?)
}

/// The side and the cells of a square array, read as in [`grid_cells`].
pub fn square_cells(
    cells: &Bound<PyAny>,
    allowed: RangeInclusive<i8>,
) -> PyResult<(usize, Vec<i8>)> {
    let ([rows, columns], values) = grid_cells(cells, allowed)?;
    require!(rows == columns, "cells must be a square array, not {rows} by {columns}");
    Ok((rows, values))
}

/// The shape and the cells, row by row, of an array of whole numbers in any form.
pub fn grid_cells(
    cells: &Bound<PyAny>,
    allowed: RangeInclusive<i8>,
) -> PyResult<([usize; 2], Vec<i8>)> {
    let array = any_array(cells, "cells", MAX_SIDE * MAX_SIDE)?;
    if !b"iubf".contains(&array.dtype().kind()) {
        return Err(PyTypeError::new_err(format!("cells are numbers, not {}", array.dtype())));
    }
    let &[rows @ 0..=MAX_SIDE, columns @ 0..=MAX_SIDE] = array.shape() else {
        return Err(PyValueError::new_err(format!(
            "cells must have a board's rows and columns, not the shape {:?}",
            array.shape()
        )));
    };
    let values: Vec<f64> = array.call_method0("ravel")?.call_method0("tolist")?.extract()?;
    let cell = |(index, value): (usize, f64)| {
        let (row, column) = (index / columns, index % columns);
        require!(
            f64::from(value as i8) == value && allowed.contains(&(value as i8)),
            "cells[{row}, {column}] is {value}, but a cell is a whole number from {} to {}",
            allowed.start(),
            allowed.end()
        );
        Ok(value as i8)
    };
    Ok(([rows, columns], values.into_iter().enumerate().map(cell).collect::<PyResult<_>>()?))
}

/// A copy of an array's elements in row order, which stays valid once the GIL is released.
pub fn elements<T: Element + Copy, D: Dimension>(array: &PyReadonlyArray<T, D>) -> Vec<T> {
    match array.as_slice() {
        Ok(slice) if array.is_c_contiguous() => slice.to_vec(),
        _ => array.as_array().iter().copied().collect(),
    }
}

/// An array that takes over `values`, with no copy.
pub fn array<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let shaped = ArrayD::from_shape_vec(shape, values);
    Ok(PyArrayDyn::from_owned_array(
        py,
        shaped.map_err(|cause| PyValueError::new_err(cause.to_string()))?,
    ))
}

/// A new array of `shape`, written by `write`. Rust allocates it: NumPy would release the GIL to do
/// so, and let another thread find the caller's board borrowed.
pub fn written<'py, T: Element + Copy + Default>(
    py: Python<'py>,
    shape: &[usize],
    write: impl FnOnce(&mut [T]),
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let mut values = vec![T::default(); shape.iter().product()];
    write(&mut values);
    array(py, values, shape)
}

/// The user's `out` array, of any strides, written by `write`.
pub fn written_into<'py>(
    out: &Bound<'py, PyAny>,
    shape: &[usize],
    write: impl FnOnce(&mut [f32]),
) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
    let Ok(out) = out.cast::<PyArrayDyn<f32>>() else {
        return Err(PyTypeError::new_err("out must be a NumPy array of float32"));
    };
    require!(out.shape() == shape, "out must have shape {shape:?}, not {:?}", out.shape());
    if out.is_c_contiguous() && out.is_aligned() {
        let mut writer =
            out.try_readwrite().map_err(|_| PyValueError::new_err("out is read-only or in use"))?;
        write(writer.as_slice_mut()?);
    } else {
        out.set_item(PyEllipsis::get(out.py()), written(out.py(), shape, write)?)?;
    }
    Ok(out.clone())
}
