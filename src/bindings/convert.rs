//! Numbers, colours and arrays, to and from Python.

use std::fmt;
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

use crate::game::{Color, Encoding};
use crate::require;
use crate::support::error::Result;

/// The longest side of an array that could be a board.
const MAX_SIDE: usize = 64;
/// Far more than any batch, so that a plain mistake is told by its shape.
const MAX_ROWS: usize = 1 << 24;

pub fn type_error(expected: &str, found: &Bound<PyAny>) -> PyErr {
    let name = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("expected {expected}, not {name}"))
}

/// A user's value as an error shows it: its `repr`, cut short.
pub fn shown(value: &Bound<PyAny>) -> String {
    const SHOWN: usize = 100;
    let text = value.repr().map_or_else(|_| "a value with no repr".into(), |text| text.to_string());
    text.char_indices().nth(SHOWN).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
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

/// An `IntEnum`, made once.
fn enum_class<'py>(
    py: Python<'py>,
    class: &'static PyOnceLock<Py<PyAny>>,
    [module, name, doc]: [&str; 3],
    members: &[(&str, i8)],
) -> PyResult<&'py Bound<'py, PyAny>> {
    let class = class.get_or_try_init(py, || {
        let options = [("module", module)].into_py_dict(py)?;
        let class = py.import("enum")?.call_method("IntEnum", (name, members), Some(&options))?;
        class.setattr("__doc__", doc)?;
        PyResult::Ok(class.unbind())
    })?;
    Ok(class.bind(py))
}

pub fn color_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let doc = "A side, with the value that its pieces have in `cells`.";
    enum_class(py, &CLASS, ["plyground", "Color", doc], &[("BLACK", 1), ("WHITE", -1)])
}

/// Chance is no colour, so that `Color` still lists the two sides.
pub fn chance_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let doc = "Who moves at a chance node.";
    enum_class(py, &CLASS, ["plyground._core", "Chance", doc], &[("CHANCE", 0)])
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
    name: impl fmt::Display,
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

pub fn array_shape(value: &Bound<PyAny>, name: &str, longest: usize) -> PyResult<Vec<usize>> {
    Ok(any_array(value, name, longest)?.shape().to_vec())
}

/// Copies the numbers that a user's function gave, which must have one of the `shapes`.
pub fn read_floats(
    output: &Bound<PyAny>,
    name: impl fmt::Display,
    shapes: &[&[usize]],
    into: &mut [f32],
) -> PyResult<()> {
    let array = any_array(output, &name, MAX_ROWS)?;
    let shape = array.shape().to_vec();
    let tuple = |shape: &[usize]| PyTuple::new(output.py(), shape);
    require!(
        shapes.contains(&&shape[..]),
        "{name} have shape {}, but should have shape {}",
        tuple(&shape)?,
        tuple(shapes[0])?
    );
    let ready = |floats: &Bound<PyArrayDyn<f32>>| floats.is_c_contiguous() && floats.is_aligned();
    let floats = match array.cast::<PyArrayDyn<f32>>().ok().filter(|floats| ready(floats)) {
        Some(floats) => floats.clone(),
        None => {
            let copied = array.call_method1("astype", ("float32", "C", "same_kind"));
            let not_numbers = |_| PyTypeError::new_err(format!("{name} must be numbers"));
            copied.map_err(not_numbers)?.cast_into()?
        }
    };
    into.copy_from_slice(floats.try_readonly()?.as_slice()?);
    Ok(())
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
    write: impl FnOnce(&mut [T]) -> Result<()>,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let mut values = vec![T::default(); shape.iter().product()];
    write(&mut values)?;
    array(py, values, shape)
}

/// A position's observation, in a new array or in the user's.
pub fn observation<'py>(
    py: Python<'py>,
    position: &impl Encoding,
    out: Option<&Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
    let write = |planes: &mut [f32]| position.write_observation(planes);
    match out {
        Some(out) => written_into(out, position.observation_shape().as_ref(), write),
        None => written(py, position.observation_shape().as_ref(), write),
    }
}

/// The user's `out` array, of any strides, written by `write`.
fn written_into<'py>(
    out: &Bound<'py, PyAny>,
    shape: &[usize],
    write: impl FnOnce(&mut [f32]) -> Result<()>,
) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
    let Ok(out) = out.cast::<PyArrayDyn<f32>>() else {
        return Err(PyTypeError::new_err("out must be a NumPy array of float32"));
    };
    require!(out.shape() == shape, "out must have shape {shape:?}, not {:?}", out.shape());
    if out.is_c_contiguous() && out.is_aligned() {
        let mut writer =
            out.try_readwrite().map_err(|_| PyValueError::new_err("out is read-only or in use"))?;
        write(writer.as_slice_mut()?)?;
    } else {
        out.set_item(PyEllipsis::get(out.py()), written(out.py(), shape, write)?)?;
    }
    Ok(out.clone())
}
