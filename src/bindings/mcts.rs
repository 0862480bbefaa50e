//! Monte Carlo tree search, and Python functions as its networks.

use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyTuple};

use super::agents::Player;
use super::board::PyBoard;
use super::callbacks::Function;
use super::convert::{read_floats, type_error};
use super::evaluators::evaluator;
use super::games::each_game;
use crate::game::Encoding;
use crate::search::Evaluator;
use crate::search::mcts::{CachedNetwork, Estimator, Gumbel, Mcts, Network, NetworkMcts, Settings};
use crate::support::error::Result;

type Floats<'py> = Bound<'py, PyArrayDyn<f32>>;

struct PythonNetwork {
    function: Function,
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
        shape: &[usize],
    ) -> PyResult<Bound<'py, PyAny>> {
        let fits = |input: &Floats| {
            input.ndim() == shape.len()
                && input.shape()[0] >= shape[0]
                && input.shape()[1..] == shape[1..]
        };
        let kept = self.exchange_input(None).map(|input| input.into_bound(py)).filter(fits);
        let input = kept.unwrap_or_else(|| PyArrayDyn::zeros(py, shape, false));
        let rows = input.get_item(PySlice::new(py, 0, shape[0] as isize, 1))?;
        rows.cast::<PyArrayDyn<f32>>()?
            .try_readwrite()?
            .as_slice_mut()?
            .copy_from_slice(observations);
        let answer = self.function.bind(py).call1((rows,));
        self.exchange_input(Some(input.unbind()));
        if let Err(error) = &answer
            && self.function.bind(py).hasattr("named_modules").unwrap_or(false)
        {
            let note =
                "A network is given NumPy arrays: for a PyTorch module, use pg.torch.network";
            _ = error.value(py).call_method1("add_note", (note,));
        }
        answer
    }
}

impl Network for PythonNetwork {
    fn evaluate(
        &self,
        observations: &[f32],
        shape: &[usize],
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
            read_floats(
                &answer.get_item(0)?,
                "the network's policy logits",
                &[&[rows, actions]],
                logits,
            )?;
            read_floats(
                &answer.get_item(1)?,
                "the network's values",
                &[&[rows], &[rows, 1]],
                values,
            )
        })?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PySettings {
    simulations: Option<u32>,
    seconds: Option<f64>,
    network: Option<Py<PyAny>>,
    evaluator: Option<Py<PyAny>>,
    scale: Option<f64>,
    exploration: Option<f32>,
    candidates: bool,
    width: Option<usize>,
    decisive_moves: bool,
    heavy_playouts: bool,
    noise: f32,
    noise_alpha: Option<f64>,
    temperatures: Vec<f64>,
    reuse: bool,
    prove: bool,
    gumbel: Option<(usize, f64)>,
    leaves: usize,
    cache: usize,
}

#[pyfunction]
fn mcts(board: &Bound<PyBoard>, given: PySettings) -> PyResult<Player> {
    let settings = Settings {
        simulations: given.simulations,
        seconds: given.seconds,
        exploration: given.exploration,
        candidates: given.candidates,
        width: given.width,
        decisive_moves: given.decisive_moves,
        noise: given.noise,
        noise_alpha: given.noise_alpha,
        temperatures: given.temperatures,
        reuse: given.reuse,
        prove: given.prove,
        gumbel: given.gumbel.map(|(moves, scale)| Gumbel { moves, scale }),
        leaves: given.leaves.max(1),
    };
    let (py, has_network) = (board.py(), given.network.is_some());
    let function = given.network.or(given.evaluator).map(Arc::new);
    let player = each_game!(PyBoard::copied(board)?, |board| match &function {
        Some(function) if has_network => {
            board.position().require_encoding()?;
            let network = PythonNetwork { function: function.clone(), input: Mutex::new(None) };
            let network = Arc::new(CachedNetwork::new(network, given.cache));
            Player::for_board(&board, NetworkMcts::new(Arc::new(settings), network))
        }
        Some(function) => {
            let (evaluator, scale) = (evaluator(py, function, board.position())?, given.scale);
            let calls_back = matches!(evaluator, Evaluator::Callback(_));
            let agent = Mcts::new(settings, Estimator::Evaluator { evaluator, scale });
            Player::evaluating(&board, agent, calls_back)
        }
        None if given.heavy_playouts =>
            Player::for_board(&board, Mcts::new(settings, Estimator::HeavyPlayout)),
        None => Player::for_board(&board, Mcts::new(settings, Estimator::Playout)),
    });
    Ok(function.into_iter().fold(player, Player::holding))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mcts, module)?)
}
