//! Monte Carlo tree search, and Python functions as its networks.

use std::sync::{Mutex, PoisonError};

use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyTuple};

use super::agents::Player;
use super::board::PyBoard;
use super::convert::{any_array, type_error};
use super::evaluators::evaluator;
use super::games::each_game;
use crate::require;
use crate::search::mcts::{Estimator, Mcts, Network, Settings};
use crate::support::error::Result;

/// Far more than any batch, so that a plain mistake is told by its shape.
const MOST_ROWS: usize = 1 << 24;

type Floats<'py> = Bound<'py, PyArrayDyn<f32>>;

struct PythonNetwork {
    function: Py<PyAny>,
    /// The array that the function is shown. A call takes it out, so a second thread gets a new one.
    input: Mutex<Option<Py<PyArrayDyn<f32>>>>,
}

impl PythonNetwork {
    fn exchange_input(&self, input: Option<Py<PyArrayDyn<f32>>>) -> Option<Py<PyArrayDyn<f32>>> {
        std::mem::replace(&mut self.input.lock().unwrap_or_else(PoisonError::into_inner), input)
    }

    fn call<'py>(
        &self,
        py: Python<'py>,
        observations: &[f32],
        shape: [usize; 4],
    ) -> PyResult<Bound<'py, PyAny>> {
        let fits = |input: &Floats| {
            input.ndim() == 4 && input.shape()[0] >= shape[0] && input.shape()[1..] == shape[1..]
        };
        let kept = self.exchange_input(None).map(|input| input.into_bound(py)).filter(fits);
        let input = kept.unwrap_or_else(|| PyArrayDyn::zeros(py, &shape[..], false));
        let rows = input.get_item(PySlice::new(py, 0, shape[0] as isize, 1))?;
        rows.cast::<PyArrayDyn<f32>>()?
            .try_readwrite()?
            .as_slice_mut()?
            .copy_from_slice(observations);
        let answer = self.function.bind(py).call1((rows,));
        self.exchange_input(Some(input.unbind()));
        answer
    }
}

/// Copies one of the network's outputs, which must have one of the `shapes`.
fn read(output: &Bound<PyAny>, name: &str, shapes: &[&[usize]], into: &mut [f32]) -> PyResult<()> {
    let array = any_array(output, "the network's answer", MOST_ROWS)?;
    let shape = array.shape().to_vec();
    let tuple = |shape: &[usize]| PyTuple::new(output.py(), shape);
    require!(
        shapes.contains(&&shape[..]),
        "the network's {name} have shape {}, but should have shape {}",
        tuple(&shape)?,
        tuple(shapes[0])?
    );
    let ready = |floats: &Floats| floats.is_c_contiguous() && floats.is_aligned();
    let floats = match array.cast::<PyArrayDyn<f32>>().ok().filter(|floats| ready(floats)) {
        Some(floats) => floats.clone(),
        None => {
            let copied = array.call_method1("astype", ("float32", "C", "same_kind"));
            let not_numbers =
                |_| PyTypeError::new_err(format!("the network's {name} must be numbers"));
            copied.map_err(not_numbers)?.cast_into()?
        }
    };
    into.copy_from_slice(floats.try_readonly()?.as_slice()?);
    Ok(())
}

impl Network for PythonNetwork {
    fn evaluate(
        &self,
        observations: &[f32],
        shape: [usize; 4],
        logits: &mut [f32],
        values: &mut [f32],
    ) -> Result<()> {
        let (rows, actions) = (shape[0], logits.len() / shape[0]);
        Ok(Python::attach(|py| {
            let answer = self.call(py, observations, shape)?;
            let is_sequence =
                answer.is_instance_of::<PyTuple>() || answer.is_instance_of::<PyList>();
            if !is_sequence || answer.len()? != 2 {
                return Err(type_error(
                    "a pair of policy logits and values from the network",
                    &answer,
                ));
            }
            read(&answer.get_item(0)?, "policy logits", &[&[rows, actions]], logits)?;
            read(&answer.get_item(1)?, "values", &[&[rows], &[rows, 1]], values)
        })?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PySettings<'py> {
    simulations: Option<u32>,
    seconds: Option<f64>,
    network: Option<Py<PyAny>>,
    evaluator: Option<Bound<'py, PyAny>>,
    scale: f64,
    exploration: Option<f32>,
    candidates: bool,
    noise: f32,
    noise_alpha: Option<f64>,
    temperatures: Vec<f64>,
    reuse: bool,
    prove: bool,
    gumbel: Option<usize>,
}

#[pyfunction]
fn mcts(board: PyRef<PyBoard>, settings: PySettings) -> PyResult<Player> {
    each_game!(board.any(), |board| {
        let estimator = match (settings.network, &settings.evaluator) {
            (Some(function), _) => {
                Estimator::Network(Box::new(PythonNetwork { function, input: Mutex::new(None) }))
            }
            (None, Some(given)) => {
                Estimator::Evaluator { evaluator: evaluator(given)?, scale: settings.scale }
            }
            (None, None) => Estimator::Playout,
        };
        let settings = Settings {
            simulations: settings.simulations,
            seconds: settings.seconds,
            estimator,
            exploration: settings.exploration,
            candidates: settings.candidates,
            noise: settings.noise,
            noise_alpha: settings.noise_alpha,
            temperatures: settings.temperatures,
            reuse: settings.reuse,
            prove: settings.prove,
            gumbel: settings.gumbel,
        };
        Ok(Player::for_board(board, Mcts::new(settings)))
    })
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mcts, module)?)
}
