//! The board of a game written in Python, whose moves are the user's own values.
//!
//! The user's code may look at this board, or let in a thread that does. So each method works on a
//! copy, and nothing stays borrowed while that code runs.

use numpy::PyArrayDyn;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use super::Position;
use super::methods::Methods;
use crate::bindings::board::PyBoard;
use crate::bindings::borrows::{Ref, RefMut};
use crate::bindings::convert::{self, shown};
use crate::bindings::errors::IllegalMoveError;
use crate::bindings::games::{Exposed, Listed};
use crate::bindings::shutdown::Running;
use crate::game::board::Board;
use crate::game::{Color, Encoding, Game, Move, Notation, Rules};
use crate::support::simd::Scalar;

type Value<'py> = Bound<'py, PyAny>;

/// The board that `Rules.board` makes.
#[pyclass(extends = PyBoard, module = "plyground._core")]
pub struct RulesBoard;

impl Exposed for Position {
    const CALLS_PYTHON: bool = true;

    fn name(&self) -> &str {
        &self.methods().name
    }

    fn to_python(py: Python<'_>, board: Board<Self>) -> PyResult<Value<'_>> {
        Ok(Bound::new(py, PyBoard::initializer(board, RulesBoard))?.into_any())
    }

    /// Takes a value that equals a legal move, or else text that names one.
    fn read_move(&self, given: &Value) -> PyResult<i64> {
        let py = given.py();
        // The `==` of an array would compare each of its elements.
        let is_array = given.hash().is_err()
            && given.getattr_opt("ndim")?.is_some_and(|axes| axes.is_truthy().unwrap_or(true));
        for (place, action) in self.actions(py)?.iter().enumerate() {
            if given.is(&action) || (!is_array && given.eq(&action)?) {
                return Ok(self.number(py, place)?.into());
            }
        }
        if let Ok(name) = given.cast::<PyString>() {
            return Ok(self.parse_move(&name.to_string_lossy())?.into());
        }
        Err(IllegalMoveError::new_err(format!(
            "{} is illegal: {}",
            shown(given),
            self.choices_text(py)?
        )))
    }

    fn move_value<'py>(&self, py: Python<'py>, action: Move) -> PyResult<Value<'py>> {
        self.action(py, action)
    }

    fn shown_turn(&self, py: Python) -> PyResult<Option<Color>> {
        self.to_move(py)
    }
}

fn copied(this: &Bound<RulesBoard>) -> PyResult<Board<Position>> {
    Position::copied(this.as_super())
}

fn position(this: &Bound<RulesBoard>) -> PyResult<Position> {
    Ok(Position::board(&*Ref::try_from(this.as_super())?)?.position().clone())
}

fn store(this: &Bound<RulesBoard>, board: Board<Position>) -> PyResult<()> {
    let old = RefMut::try_from(this.as_super())?.replace(Position::wrap(board));
    // Freeing a state can run the user's code, so it waits until the borrow has ended.
    drop(old);
    Ok(())
}

/// `board` after moves and outcomes, with nothing left to its seed.
fn followed(mut board: Board<Position>, steps: Vec<Value>) -> PyResult<Board<Position>> {
    for step in steps {
        let number = board.position().read_move(&step)?;
        board.play(Scalar, number as Move)?;
    }
    Ok(board)
}

#[pymethods]
impl RulesBoard {
    #[new]
    fn new(
        rules: &Value,
        state: &Value,
        #[pyo3(from_py_with = convert::seed)] seed: u64,
    ) -> PyResult<PyClassInitializer<Self>> {
        let _running = Running::start()?;
        let start = Position::start(&Bound::new(rules.py(), Methods::new(rules, state)?)?)?;
        Ok(PyBoard::initializer(Board::seeded(start.dealt(seed)?, seed), Self))
    }

    /// The user's own value for the position.
    #[getter]
    fn state<'py>(this: Ref<'py, Self>) -> PyResult<Value<'py>> {
        Ok(Position::board(this.as_super())?.position().state(this.py()).clone())
    }

    /// The `Rules` object that made the board.
    #[getter]
    fn rules(this: Ref<Self>) -> PyResult<Py<PyAny>> {
        Ok(Position::board(this.as_super())?.position().methods().rules.clone_ref(this.py()))
    }

    /// The seed that chance is drawn from.
    #[getter]
    fn seed(this: Ref<Self>) -> PyResult<u64> {
        Ok(Position::board(this.as_super())?.seed())
    }

    /// The side to move. It is `CHANCE` only on the board of a trace's chance node.
    #[getter]
    fn turn<'py>(this: &Bound<'py, Self>) -> PyResult<Value<'py>> {
        // Evaluators ask this at every leaf, and in play the answer needs none of the user's code.
        let known = Position::board(&*Ref::try_from(this.as_super())?)?.position().mover();
        match if known.is_some() { known } else { position(this)?.to_move(this.py())? } {
            Some(color) => convert::color_member(this.py(), color),
            None => convert::chance_class(this.py())?.getattr("CHANCE"),
        }
    }

    /// The length of `all_actions`.
    #[getter]
    fn num_actions(this: &Bound<Self>) -> PyResult<usize> {
        let position = position(this)?;
        position.all_actions()?;
        Ok(position.num_actions())
    }

    /// The players' moves so far, as a new list.
    #[getter]
    fn moves<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(this.py(), position(this)?.history(this.py(), false))
    }

    /// The legal moves, in the order of `actions`; none once the game is over.
    fn legal_moves<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        let _running = Running::start()?;
        Ok(position(this)?.actions(this.py())?.to_list())
    }

    /// A bool for each of `all_actions`, true at the legal moves.
    fn legal_mask<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        let _running = Running::start()?;
        let position = position(this)?;
        position.all_actions()?;
        convert::written(this.py(), &[position.num_actions()], |mask| {
            position.write_legal_mask(mask)
        })
    }

    /// What `observation` gives for the state, as a float32 array, written into `out` if it is given.
    #[pyo3(signature = (out = None))]
    fn observation<'py>(
        this: &Bound<'py, Self>,
        out: Option<&Value<'py>>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let _running = Running::start()?;
        let position = position(this)?;
        position.checked_observation_shape()?;
        convert::observation(this.py(), &position, out)
    }

    /// Whether `push` would accept the move.
    fn is_legal(this: &Bound<Self>, r#move: &Value) -> PyResult<bool> {
        let _running = Running::start()?;
        let position = position(this)?;
        position.choices()?;
        match position.read_move(r#move) {
            Err(error) if error.is_instance_of::<IllegalMoveError>(this.py()) => Ok(false),
            read => read.map(|_| true),
        }
    }

    /// Plays a move, and draws any chance that follows. On an error nothing changes.
    fn push(this: &Bound<Self>, r#move: &Value) -> PyResult<()> {
        let _running = Running::start()?;
        let mut board = copied(this)?;
        board.push_legal(board.position().read_move(r#move)? as Move)?;
        board.position().methods().check_hashable(board.position().state(this.py()))?;
        store(this, board)
    }

    /// Undoes the last move, with the chance that followed it, and returns the move.
    fn pop<'py>(this: &Bound<'py, Self>) -> PyResult<Value<'py>> {
        let mut board = copied(this)?;
        let action =
            board.pop().ok_or_else(|| PyIndexError::new_err("there is no move to undo"))?;
        let value = board.position().action(this.py(), action)?;
        store(this, board).map(|()| value)
    }

    /// None during play, then the sign of the utility: 1, 0 or -1 from Black's side.
    fn result(this: Ref<Self>) -> PyResult<Option<i8>> {
        Ok(Position::board(this.as_super())?.position().result())
    }

    /// A copy whose chance from now on is drawn from another seed.
    fn reseeded<'py>(
        this: &Bound<'py, Self>,
        #[pyo3(from_py_with = convert::seed)] seed: u64,
    ) -> PyResult<Value<'py>> {
        Position::to_python(this.py(), copied(this)?.reseeded(seed))
    }

    /// The legal move that has this name.
    fn parse_move<'py>(this: &Bound<'py, Self>, text: &Bound<PyString>) -> PyResult<Value<'py>> {
        let position = position(this)?;
        position.action(this.py(), position.parse_move(&text.to_string_lossy())?)
    }

    /// The name of a move, which is its `str`.
    fn move_name<'py>(_: &Bound<Self>, r#move: &Value<'py>) -> PyResult<Bound<'py, PyString>> {
        r#move.str()
    }

    /// A copy after moves and outcomes, with nothing left to the seed.
    fn _followed<'py>(this: &Bound<'py, Self>, steps: Vec<Value>) -> PyResult<Value<'py>> {
        Position::to_python(this.py(), followed(copied(this)?, steps)?)
    }

    /// `all_actions`, as it was read.
    #[getter]
    fn _all_actions(this: &Bound<Self>) -> PyResult<Py<PyTuple>> {
        Ok(position(this)?.all_actions()?.clone_ref(this.py()))
    }

    /// The state that the board was made from.
    #[getter]
    fn _start(this: &Bound<Self>) -> PyResult<Py<PyAny>> {
        Ok(position(this)?.methods().start.clone_ref(this.py()))
    }

    /// The moves and outcomes since then.
    #[getter]
    fn _steps<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(this.py(), position(this)?.history(this.py(), true))
    }

    fn __eq__(this: &Bound<Self>, other: &Bound<Self>) -> PyResult<bool> {
        position(this)?.equals(this.py(), &position(other)?)
    }

    fn __str__(this: &Bound<Self>) -> PyResult<String> {
        let _running = Running::start()?;
        let position = position(this)?;
        position.methods().render(position.state(this.py()))
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        let board = copied(this)?;
        let position = board.position();
        let status = if position.is_chance() { "chance to move".into() } else { position.status() };
        let (name, state) = (position.name(), shown(position.state(this.py())));
        Ok(format!("<{name} board at ply {}, {state}: {status}>", board.ply()))
    }

    /// Pickles as the rules, the first state, the seed, and the moves and outcomes since.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let (py, board) = (this.py(), copied(this)?);
        let methods = board.position().methods();
        let arguments = (methods.rules.clone_ref(py), methods.start.clone_ref(py), board.seed());
        let steps = PyTuple::new(py, board.position().history(py, true))?;
        Ok((this.get_type(), arguments, (steps,)))
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(this: &Bound<Self>, state: (Vec<Value>,)) -> PyResult<()> {
        let board = copied(this)?;
        store(this, followed(Board::seeded(board.position().before_deal(), board.seed()), state.0)?)
    }
}
