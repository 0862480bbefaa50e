//! A user's state as a position that the searches can play.
//!
//! A move's number is its place in `all_actions` if the class has that, and otherwise its place in
//! the list that `actions` gave. Each method of the user's is called only when its answer is needed.

use std::fmt;
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use super::hashing::stable_hash;
use super::methods::{Choices, Methods, Status};
use crate::bindings::convert::shown;
use crate::game::symmetry::Symmetry;
use crate::game::{Chance, Color, Encoding, Game, Move, Notation, Rules, Symmetric};
use crate::play::observed::Observed;
use crate::require;
use crate::support::error::{Error, Result, quoted};
use crate::support::random::{Rng, mix};
use crate::support::simd::Cpu;

/// A game that lasts longer is taken never to end.
const MAX_STEPS: u32 = 1_000_000;
/// Names the stream of the chance before the first move, apart from those of the plies.
const DEAL_STREAM: u64 = u64::MAX;

/// A state, linked to those before it. Copies of a board share these, so a copy is cheap.
struct Node {
    state: Py<PyAny>,
    status: Status,
    /// The node before, and the action that led from it.
    previous: Option<(Arc<Node>, Py<PyAny>)>,
    choices: OnceLock<Choices>,
    /// How many actions led here, and a hash of their numbers.
    steps: u32,
    path_hash: u64,
}

impl Drop for Node {
    /// Unlinks in a loop, as recursion would overflow the stack on a long game.
    fn drop(&mut self) {
        let mut previous = self.previous.take();
        while let Some(mut node) = previous.and_then(|(node, _)| Arc::into_inner(node)) {
            previous = node.previous.take();
        }
    }
}

pub struct Position {
    methods: Py<Methods>,
    node: Arc<Node>,
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { methods: Python::attach(|py| self.methods.clone_ref(py)), node: self.node.clone() }
    }
}

impl Position {
    /// The state that `methods` starts from, which may be a chance node.
    pub fn start(methods: &Bound<Methods>) -> PyResult<Self> {
        let state = methods.get().start.bind(methods.py());
        let status = methods.get().first_status(methods.py())?;
        let (state, choices) = (state.clone().unbind(), OnceLock::new());
        let node = Node { state, status, previous: None, choices, steps: 0, path_hash: 0 };
        Ok(Self { methods: methods.clone().unbind(), node: Arc::new(node) })
    }

    /// The state that the board was made from.
    pub fn before_deal(&self) -> Self {
        let mut position = self.clone();
        while let Some((previous, _)) = &position.node.previous {
            position.node = previous.clone();
        }
        position
    }

    pub fn methods(&self) -> &Methods {
        self.methods.get()
    }

    pub fn state<'py>(&self, py: Python<'py>) -> &Bound<'py, PyAny> {
        self.node.state.bind(py)
    }

    pub fn traverse(&self, visit: &PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.methods)?;
        // A node that others share must not be counted once for each of them.
        let mut next = Some(&self.node);
        while let Some(node) = next.filter(|node| Arc::strong_count(node) == 1) {
            visit.call(&node.state)?;
            visit.call(node.choices.get().map(|choices| &choices.actions))?;
            visit.call(node.previous.as_ref().map(|(_, action)| action))?;
            next = node.previous.as_ref().map(|(previous, _)| previous);
        }
        Ok(())
    }

    /// The actions that led here, in order: the players' moves, and chance's outcomes if asked.
    pub fn history<'py>(&self, py: Python<'py>, with_outcomes: bool) -> Vec<&Bound<'py, PyAny>> {
        let steps =
            std::iter::successors(self.node.previous.as_ref(), |(node, _)| node.previous.as_ref());
        let wanted =
            steps.filter(|(node, _)| with_outcomes || !matches!(node.status, Status::Chance));
        let mut actions: Vec<_> = wanted.map(|(_, action)| action.bind(py)).collect();
        actions.reverse();
        actions
    }

    /// The player to move, unless chance is or the game is over.
    #[inline]
    pub fn mover(&self) -> Option<Color> {
        if let Status::ToMove(color) = self.node.status { Some(color) } else { None }
    }

    /// Who moves, as users are told; `None` for chance. Searches never ask about a finished game,
    /// so `to_move` need not have an answer for one.
    pub fn to_move(&self, py: Python) -> PyResult<Option<Color>> {
        match self.node.status {
            Status::ToMove(color) => Ok(Some(color)),
            Status::Chance => Ok(None),
            Status::Over { .. } => match self.methods().to_move(self.state(py)) {
                Err(error) if !error.is_instance_of::<PyException>(py) => Err(error),
                answer => Ok(answer.ok().flatten().or(Some(Color::Black))),
            },
        }
    }

    #[inline]
    pub fn choices(&self) -> PyResult<&Choices> {
        self.node.choices.get().map_or_else(|| self.list_choices(), Ok)
    }

    fn list_choices(&self) -> PyResult<&Choices> {
        // The user's code may let another thread in, so it does not run inside the lock.
        let choices = Python::attach(|py| match self.node.status {
            Status::ToMove(_) => self.methods().actions(self.state(py)),
            Status::Chance => self.methods().outcomes(self.state(py)),
            Status::Over { .. } => Ok(Choices::of_actions(PyTuple::empty(py))),
        })?;
        Ok(self.node.choices.get_or_init(|| choices))
    }

    /// The user's values for the legal moves, or for the outcomes of chance.
    #[inline]
    pub fn actions<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyTuple>> {
        Ok(self.choices()?.actions.bind(py))
    }

    /// The number of the choice at this place.
    #[inline]
    pub fn number(&self, py: Python, place: usize) -> PyResult<Move> {
        let Some((_, numbers)) = self.methods().all_actions.as_ref().filter(|_| !self.is_chance())
        else {
            return Ok(place as Move);
        };
        let action = self.actions(py)?.get_borrowed_item(place)?;
        numbers.number(action)?.ok_or_else(|| {
            let cause = format!("gave {}, which is not in all_actions", shown(&action));
            PyValueError::new_err(self.methods().broken("actions", self.state(py), &cause))
        })
    }

    /// The user's own value for a number.
    #[inline]
    pub fn action<'py>(&self, py: Python<'py>, number: Move) -> PyResult<Bound<'py, PyAny>> {
        if let Some((all, _)) = self.methods().all_actions.as_ref().filter(|_| !self.is_chance()) {
            return all.bind(py).get_item(number.into());
        }
        self.actions(py)?.get_item(number.into()).map_err(|_| {
            let cause = "gave fewer actions than before, but it must depend on the state alone";
            PyValueError::new_err(self.methods().broken("actions", self.state(py), cause))
        })
    }

    /// The place of the choice that has this name, which is its `str`. Spaces do not count.
    pub fn place_named(&self, py: Python, name: &str) -> PyResult<Option<usize>> {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        for (place, action) in self.actions(py)?.iter().enumerate() {
            if letters(&action.str()?.to_string_lossy()) == letters(name) {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// Lists what can be played, for the error about something that cannot.
    pub fn choices_text(&self, py: Python) -> PyResult<String> {
        const SHOWN: usize = 12;
        let actions = self.actions(py)?;
        if actions.is_empty() {
            return Ok("the game is over".into());
        }
        let names: Vec<_> = actions.iter().take(SHOWN).map(|action| shown(&action)).collect();
        let more = if actions.len() > SHOWN { ", ..." } else { "" };
        Ok(format!("the legal moves are {}{more}", names.join(", ")))
    }

    /// What numbers its moves for networks, datasets and environments.
    pub fn all_actions(&self) -> PyResult<&Py<PyTuple>> {
        require!(
            !self.is_chance(),
            "a chance node has outcomes, which all_actions does not number"
        );
        let all = self.methods().all_actions.as_ref().map(|(all, _)| all);
        all.ok_or_else(|| self.methods().lacks("all_actions"))
    }

    /// What datasets store of it.
    pub fn observed(&self) -> Result<Observed<'_>> {
        Observed::new(self, self.checked_observation_shape()?)
    }

    pub fn checked_observation_shape(&self) -> PyResult<&[usize]> {
        let known = &self.methods().shape;
        if let Some(shape) = known.get() {
            return Ok(shape);
        }
        let shape = Python::attach(|py| self.methods().observation_shape(self.state(py)))?;
        Ok(known.get_or_init(|| shape))
    }

    pub fn equals(&self, py: Python, other: &Self) -> PyResult<bool> {
        let (rules, other_rules) = (self.methods().rules.bind(py), &other.methods().rules);
        Ok(self.state(py).eq(&other.node.state)?
            && (rules.is(other_rules) || rules.eq(other_rules)?))
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        Python::attach(|py| self.equals(py, other)).unwrap_or(false)
    }
}

impl fmt::Display for Position {
    /// For the text of errors, which a failing `render` must not hide.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Python::attach(|py| {
            let state = self.state(py);
            out.write_str(&self.methods().render(state).unwrap_or_else(|_| shown(state)))
        })
    }
}

impl Rules for Position {
    const CHANCE: Chance = Chance::Listed;
    const EXTRA_TURNS: bool = true;
    const MATE_SCORES: bool = false;
    const SLOW: bool = true;
    type Undo = ();

    #[inline]
    fn turn(&self) -> Color {
        self.mover().unwrap_or(Color::Black)
    }

    #[inline]
    fn is_over(&self) -> bool {
        matches!(self.node.status, Status::Over { .. })
    }

    #[inline]
    fn utility(&self) -> f64 {
        if let Status::Over { utility } = self.node.status { utility } else { 0.0 }
    }

    fn legal_moves(&self, moves: &mut Vec<Move>) -> Result<()> {
        Python::attach(|py| {
            let (actions, first) = (self.actions(py)?, moves.len());
            if self.methods().all_actions.is_none() {
                moves.extend(0..actions.len() as Move);
                return Ok(());
            }
            for place in 0..actions.len() {
                let number = self.number(py, place)?;
                if moves[first..].contains(&number) {
                    let cause = format!("gave {} twice", shown(&actions.get_item(place)?));
                    return Err(Error::Value(self.methods().broken(
                        "actions",
                        self.state(py),
                        &cause,
                    )));
                }
                moves.push(number);
            }
            Ok(())
        })
    }

    fn play(&mut self, _: impl Cpu, number: Move) -> Result<()> {
        Python::attach(|py| {
            let (methods, before) = (self.methods(), &self.node);
            if before.steps == MAX_STEPS {
                let cause = format!("is still false after {MAX_STEPS} actions");
                return Err(Error::Value(methods.broken("is_terminal", self.state(py), &cause)));
            }
            let action = self.action(py, number)?;
            let (state, status) = methods.step(self.state(py), &action)?;
            self.node = Arc::new(Node {
                status,
                state: state.unbind(),
                previous: Some((before.clone(), action.unbind())),
                choices: OnceLock::new(),
                steps: before.steps + 1,
                path_hash: mix(before.path_hash ^ u64::from(number)),
            });
            Ok(())
        })
    }

    fn undo(&mut self, (): ()) {
        while let Some((previous, _)) = &self.node.previous {
            self.node = previous.clone();
            if !self.is_chance() {
                break;
            }
        }
    }

    /// A state with no stable hash is known by the actions that led to it, and so never transposes.
    fn key(&self) -> u64 {
        Python::attach(|py| stable_hash(self.state(py))).unwrap_or(self.node.path_hash)
    }

    fn max_utility(&self) -> Option<f64> {
        self.methods().max_utility
    }

    #[inline]
    fn is_chance(&self) -> bool {
        matches!(self.node.status, Status::Chance)
    }

    fn probabilities(&self) -> Result<&[f64]> {
        Ok(&self.choices()?.probabilities)
    }

    fn random_move(&self, _: impl Cpu, rng: &mut Rng) -> Result<Move> {
        Ok(Python::attach(|py| self.number(py, rng.below(self.actions(py)?.len())))?)
    }
}

impl Notation for Position {
    fn move_name(&self, number: Move) -> String {
        Python::attach(|py| {
            self.action(py, number).map_or(number.to_string(), |action| shown(&action))
        })
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        Python::attach(|py| match self.place_named(py, text)? {
            Some(place) => Ok(self.number(py, place)?),
            None => Err(Error::MoveText(format!(
                "{} is illegal: {}",
                quoted(text),
                self.choices_text(py)?
            ))),
        })
    }

    fn illegal_reason(&self, number: Move) -> Result<Option<&'static str>> {
        Ok((!self.all_legal_moves()?.contains(&number))
            .then_some("it is not among the state's actions"))
    }

    /// A user's actions are named in any letters, so none is changed.
    fn normalized(text: &str) -> std::borrow::Cow<'_, str> {
        text.into()
    }

    /// Splits at spaces and commas, but not inside the brackets of a name such as `(0, 2)`.
    fn split_moves(text: &str) -> impl Iterator<Item = impl AsRef<str>> {
        let mut depth = 0;
        let is_separator = move |letter: char| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            depth <= 0 && (letter.is_whitespace() || letter == ',')
        };
        text.split(is_separator).filter(|name| !name.is_empty())
    }
}

impl Encoding for Position {
    fn require_encoding(&self) -> Result<()> {
        self.all_actions()?;
        Ok(self.checked_observation_shape().map(drop)?)
    }

    fn num_actions(&self) -> usize {
        match self.methods().all_actions.as_ref().filter(|_| !self.is_chance()) {
            Some((all, _)) => Python::attach(|py| all.bind(py).len()),
            None => Python::attach(|py| self.actions(py).map_or(0, |actions| actions.len())),
        }
    }

    fn observation_shape(&self) -> impl AsRef<[usize]> {
        self.methods().shape.get().map_or(&[0][..], Vec::as_slice)
    }

    fn write_observation(&self, observation: &mut [f32]) -> Result<()> {
        let shape = self.checked_observation_shape()?;
        Ok(Python::attach(|py| {
            self.methods().write_observation(self.state(py), shape, observation)
        })?)
    }

    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        mask.fill(false);
        for number in self.all_legal_moves()? {
            mask[usize::from(number)] = true;
        }
        Ok(())
    }

    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        self.observed()?.pack(bytes)
    }

    fn unpacked(&self, _: &[u8]) -> Result<Self> {
        Err(Error::Value(format!(
            "a state of {} cannot be made from its observation",
            self.methods().name
        )))
    }
}

impl Symmetric for Position {
    const SYMMETRIES: &'static [Symmetry] = &[Symmetry::IDENTITY];

    fn transformed(&self, _: Symmetry) -> Self {
        self.clone()
    }

    fn transformed_move(&self, action: Move, _: Symmetry) -> Move {
        action
    }
}

impl Game for Position {
    const NAME: &'static str = "a game written in Python";

    /// Draws again the chance that comes before the first move.
    fn dealt(&self, seed: u64) -> Result<Self> {
        let mut position = self.before_deal();
        position.sample_chance(&mut Rng::new(&[seed, DEAL_STREAM]))?;
        Ok(position)
    }
}
