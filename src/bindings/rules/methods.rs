//! The methods of a user's `Rules`, with their answers checked. Their exceptions pass unchanged.

use std::sync::OnceLock;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyMapping, PyRange, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::numbering::Numbering;
use crate::bindings::convert::{self, shown};
use crate::game::{Color, Move};

pub const MAX_ACTIONS: usize = Move::MAX as usize;
const MAX_OBSERVATION_LEN: usize = 1 << 20;
const MAX_OBSERVATION_AXES: usize = 8;
/// Probabilities may miss a sum of 1 by this much, as they do in single precision.
const PROBABILITY_TOLERANCE: f64 = 1e-6;

type Value<'py> = Bound<'py, PyAny>;

/// What can be played from a state: its actions, or its outcomes with their probabilities.
pub struct Choices {
    pub actions: Py<PyTuple>,
    pub probabilities: Vec<f64>,
}

impl Choices {
    pub fn of_actions(actions: Bound<PyTuple>) -> Self {
        Self { actions: actions.unbind(), probabilities: Vec::new() }
    }
}

/// Where a game stands.
#[derive(Clone, Copy)]
pub enum Status {
    ToMove(Color),
    Chance,
    Over { utility: f64 },
}

/// Looked up once for a board and all its copies.
#[pyclass(frozen, module = "plyground._core")]
pub struct Methods {
    pub rules: Py<PyAny>,
    /// The name of its class.
    pub name: String,
    /// The state that the board was made from, before any turn of chance.
    pub start: Py<PyAny>,
    to_move: Py<PyAny>,
    actions: Py<PyAny>,
    /// What `Rules._stepper` made of the other three.
    step: Py<PyAny>,
    outcomes: Option<Py<PyAny>>,
    render: Option<Py<PyAny>>,
    observation: Option<Py<PyAny>>,
    /// `all_actions`, and each one's place in it.
    pub all_actions: Option<(Py<PyTuple>, Numbering)>,
    pub max_utility: Option<f64>,
    /// That of the first observation asked for, which all others must have.
    pub shape: OnceLock<Vec<usize>>,
}

#[pymethods]
impl Methods {
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        let Self { rules, start, to_move, actions, step, .. } = self;
        let optional = [&self.outcomes, &self.render, &self.observation].into_iter().flatten();
        let required = [rules, start, to_move, actions, step];
        required.into_iter().chain(optional).try_for_each(|object| visit.call(object))?;
        self.all_actions.iter().try_for_each(|(all, numbers)| {
            visit.call(all)?;
            numbers.traverse(&visit)
        })
    }
}

/// Any real number as a float. One too large for that is infinite.
fn real(value: &Value) -> PyResult<Option<f64>> {
    match value.extract::<f64>() {
        Err(error) if error.is_instance_of::<PyTypeError>(value.py()) => Ok(None),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
            Ok(Some(f64::INFINITY))
        }
        number => number.map(Some),
    }
}

impl Methods {
    pub fn new(rules: &Value, start: &Value) -> PyResult<Self> {
        let name = rules.get_type().name()?.to_string();
        let required = |method: &str| rules.getattr(method).map(Bound::unbind);
        let optional = |member: &str| {
            PyResult::Ok(rules.getattr_opt(member)?.filter(|found| !found.is_none()))
        };
        let max_utility = optional("max_utility")?.map(|given| {
            real(&given)?.filter(|&max| 0.0 < max && max.is_finite()).ok_or_else(|| {
                PyValueError::new_err(format!(
                    "{name}.max_utility must be a positive number, not {}",
                    shown(&given)
                ))
            })
        });
        let methods = Self {
            rules: rules.clone().unbind(),
            start: start.clone().unbind(),
            to_move: required("to_move")?,
            actions: required("actions")?,
            step: rules.call_method0("_stepper")?.unbind(),
            outcomes: optional("outcomes")?.map(Bound::unbind),
            render: optional("render")?.map(Bound::unbind),
            observation: optional("observation")?.map(Bound::unbind),
            all_actions: optional("all_actions")?
                .map(|given| Numbering::read(&name, given))
                .transpose()?,
            max_utility: max_utility.transpose()?,
            shape: OnceLock::new(),
            name,
        };
        methods.check_hashable(start)?;
        Ok(methods)
    }

    /// Says which rule a method has broken, and where.
    #[cold]
    pub fn broken(&self, method: &str, state: &Value, cause: &str) -> String {
        format!("{}.{method} {cause}, for the state {}", self.name, shown(state))
    }

    /// A state that can change in place would corrupt every position that shares it.
    pub fn check_hashable(&self, state: &Value) -> PyResult<()> {
        state.hash().map(drop).map_err(|error| {
            match error.is_instance_of::<PyTypeError>(state.py()) {
                true => PyTypeError::new_err(format!(
                    "a state of {} must be hashable, as tuples are and lists are not, but it is {}",
                    self.name,
                    shown(state)
                )),
                false => error,
            }
        })
    }

    /// Where the game stands at its start.
    pub fn first_status(&self, py: Python) -> PyResult<Status> {
        let (rules, state) = (self.rules.bind(py), self.start.bind(py));
        let is_over = rules.call_method1("is_terminal", (state,))?.is_truthy()?;
        let answer = rules.call_method1(if is_over { "utility" } else { "to_move" }, (state,))?;
        self.status(state, is_over, &answer)
    }

    /// The state after an action, and where the game then stands.
    #[inline]
    pub fn step<'py>(
        &self,
        state: &Value<'py>,
        action: &Value<'py>,
    ) -> PyResult<(Value<'py>, Status)> {
        let answers =
            self.step.bind(state.py()).call1((state, action))?.cast_into_exact::<PyTuple>()?;
        let (state, answer) = (answers.get_item(0)?, answers.get_borrowed_item(2)?);
        let is_over = answers.get_borrowed_item(1)?.is(PyBool::new(state.py(), true));
        self.status(&state, is_over, &answer).map(|status| (state, status))
    }

    /// `answer` is that of `utility` if the game is over, and otherwise that of `to_move`.
    #[inline]
    fn status(&self, state: &Value, is_over: bool, answer: &Value) -> PyResult<Status> {
        Ok(match is_over {
            true => Status::Over { utility: self.checked_utility(state, answer)? },
            false => self.checked_mover(state, answer)?.map_or(Status::Chance, Status::ToMove),
        })
    }

    #[inline]
    fn checked_utility(&self, state: &Value, given: &Value) -> PyResult<f64> {
        let broken =
            |rule: &str| self.broken("utility", state, &format!("gave {}, {rule}", shown(given)));
        match (real(given)?, self.max_utility) {
            (None, _) => Err(PyTypeError::new_err(broken("which is not a number"))),
            (Some(utility), _) if !utility.is_finite() => {
                Err(PyValueError::new_err(broken("which is not finite")))
            }
            (Some(utility), Some(max)) if utility.abs() > max => {
                Err(PyValueError::new_err(broken(&format!("but max_utility is {max}"))))
            }
            (Some(utility), _) => Ok(utility),
        }
    }

    /// The side to move, or `None` for chance.
    pub fn to_move(&self, state: &Value) -> PyResult<Option<Color>> {
        self.checked_mover(state, &self.to_move.bind(state.py()).call1((state,))?)
    }

    #[inline]
    fn checked_mover(&self, state: &Value, given: &Value) -> PyResult<Option<Color>> {
        let number =
            if given.is_exact_instance_of::<PyBool>() { None } else { given.extract::<i64>().ok() };
        let cause = match number {
            Some(1) => return Ok(Some(Color::Black)),
            Some(-1) => return Ok(Some(Color::White)),
            Some(0) if self.outcomes.is_some() => return Ok(None),
            Some(0) => {
                "gave pg.CHANCE, which is 0, but the class has no outcomes method; the players \
                        are pg.BLACK and pg.WHITE"
                    .into()
            }
            _ => format!("gave {}, not pg.BLACK, pg.WHITE or pg.CHANCE", shown(given)),
        };
        Err(PyValueError::new_err(self.broken("to_move", state, &cause)))
    }

    /// The items of a method's answer, of which there must be at least one.
    fn items<'py>(
        &self,
        method: &str,
        state: &Value,
        given: &Value<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let not_iterable = |error: PyErr| match error.is_instance_of::<PyTypeError>(state.py()) {
            true => PyTypeError::new_err(self.broken(
                method,
                state,
                &format!("gave {}, not a list", shown(given)),
            )),
            false => error,
        };
        let items = if let Ok(list) = given.cast_exact::<PyList>() {
            list.to_tuple()
        } else if let Ok(tuple) = given.cast_exact::<PyTuple>() {
            tuple.clone()
        } else if given.is_exact_instance_of::<PyRange>()
            && given.len().is_ok_and(|n| n <= MAX_ACTIONS)
        {
            given.py().get_type::<PyTuple>().call1((given,))?.cast_into()?
        } else {
            let items = given.try_iter().map_err(not_iterable)?.take(MAX_ACTIONS + 1);
            PyTuple::new(given.py(), items.collect::<PyResult<Vec<_>>>()?)?
        };
        let cause = match items.len() {
            1..=MAX_ACTIONS => return Ok(items),
            0 => format!("gave no {method} although is_terminal is false"),
            _ => format!("gave more than {MAX_ACTIONS} {method}"),
        };
        Err(PyValueError::new_err(self.broken(method, state, &cause)))
    }

    pub fn actions(&self, state: &Value) -> PyResult<Choices> {
        let given = self.actions.bind(state.py()).call1((state,))?;
        self.items("actions", state, &given).map(Choices::of_actions)
    }

    /// Leaves out the outcomes that cannot happen.
    pub fn outcomes(&self, state: &Value) -> PyResult<Choices> {
        let (py, mut actions, mut probabilities) = (state.py(), Vec::new(), Vec::new());
        let outcomes = self.outcomes.as_ref().ok_or_else(|| self.lacks("outcomes"))?;
        let mut given = outcomes.bind(py).call1((state,))?;
        if let Ok(mapping) = given.cast::<PyMapping>() {
            given = mapping.items()?.into_any();
        }
        for item in self.items("outcomes", state, &given)? {
            let broken = |rule: &str| {
                self.broken("outcomes", state, &format!("gave {}, {rule}", shown(&item)))
            };
            let [action, probability] = item.extract::<[Value; 2]>().ok().ok_or_else(|| {
                PyTypeError::new_err(broken("which is not a pair of an action and its probability"))
            })?;
            let probability = real(&probability)?.filter(|&share| share >= 0.0);
            let probability = probability.ok_or_else(|| {
                PyValueError::new_err(broken("but a probability is a number from 0 to 1"))
            })?;
            if probability > 0.0 {
                actions.push(action);
                probabilities.push(probability);
            }
        }
        let sum: f64 = probabilities.iter().sum();
        if (sum - 1.0).abs() > PROBABILITY_TOLERANCE {
            let cause = format!("gave probabilities that sum to {}, not to 1", sum + 0.0);
            return Err(PyValueError::new_err(self.broken("outcomes", state, &cause)));
        }
        Ok(Choices { actions: PyTuple::new(py, actions)?.unbind(), probabilities })
    }

    /// The state as text: from `render`, or else its `repr`.
    pub fn render(&self, state: &Value) -> PyResult<String> {
        let Some(render) = &self.render else { return Ok(state.repr()?.to_string()) };
        let given = render.bind(state.py()).call1((state,))?;
        given.extract().map_err(|_| {
            PyTypeError::new_err(self.broken(
                "render",
                state,
                &format!("gave {}, not text", shown(&given)),
            ))
        })
    }

    /// The error for a class that lacks a member that networks, datasets and environments need.
    pub fn lacks(&self, member: &str) -> PyErr {
        PyTypeError::new_err(format!(
            "{} has no {member}: networks, datasets and environments need all_actions and \
             observation(state)",
            self.name
        ))
    }

    fn observe<'py>(&self, state: &Value<'py>) -> PyResult<Value<'py>> {
        let observation = self.observation.as_ref().ok_or_else(|| self.lacks("observation"))?;
        observation.bind(state.py()).call1((state,))
    }

    pub fn observation_shape(&self, state: &Value) -> PyResult<Vec<usize>> {
        let given = self.observe(state)?;
        let shape = convert::array_shape(&given, "an observation", MAX_OBSERVATION_LEN)?;
        let length = shape.iter().fold(1usize, |length, &side| length.saturating_mul(side));
        if (1..=MAX_OBSERVATION_AXES).contains(&shape.len())
            && (1..=MAX_OBSERVATION_LEN).contains(&length)
        {
            return Ok(shape);
        }
        let cause =
            format!("gave {}, not an array of 1 to {MAX_OBSERVATION_LEN} numbers", shown(&given));
        Err(PyValueError::new_err(self.broken("observation", state, &cause)))
    }

    pub fn write_observation(
        &self,
        state: &Value,
        shape: &[usize],
        into: &mut [f32],
    ) -> PyResult<()> {
        let name = format_args!("the observations of {}", self.name);
        convert::read_floats(&self.observe(state)?, name, &[shape], into)?;
        if into.iter().all(|value| value.is_finite()) {
            return Ok(());
        }
        Err(PyValueError::new_err(self.broken(
            "observation",
            state,
            "gave a number that is not finite",
        )))
    }
}
