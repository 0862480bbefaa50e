//! What the boards of all games share.

use std::sync::OnceLock;

use numpy::{PyArray1, PyArray2, PyArrayDyn};
use pyo3::exceptions::{PyAttributeError, PyIndexError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::borrows::{Ref, RefMut};
use super::convert::{self, integer};
use super::errors::IllegalMoveError;
use super::games::{AnyBoard, BuiltIn, Exposed, Listed, by_kind, each_game};
use super::moves;
use super::view::{Mirror, is_only_reference};
use crate::game::board::{Board, in_range};
use crate::game::symmetry::Symmetry;
use crate::game::{Color, Encoding, Game, Grid, Move, Notation, Rules, Symmetric};
use crate::require;

/// A position with its history: the base class of every game's `Board`.
///
/// Wherever a move is taken, an integer, a name or a `(row, column)` pair serves. Boards are equal
/// when their positions and rules are, whatever moves led there.
#[pyclass(subclass, name = "Board", module = "plyground")]
pub struct PyBoard {
    board: AnyBoard,
    /// Made when `cells` is first read, so that other boards pay nothing for it.
    mirror: OnceLock<Py<Mirror>>,
}

/// As `each_game!`, for what needs a grid or numbered moves. A game written in Python has neither,
/// and its class has its own form of all that it can offer.
macro_rules! built_in {
    ($any:expr, |$board:pat_param| $body:expr) => {
        by_kind!($any, |$board| $body, |board| return Err(no_grid(board.position().name())))
    };
}

impl PyBoard {
    /// A new instance of a game's own `class`.
    pub fn initializer<P: Listed, S: pyo3::PyClass<BaseType = Self>>(
        board: Board<P>,
        class: S,
    ) -> PyClassInitializer<S> {
        PyClassInitializer::from(Self { board: P::wrap(board), mirror: OnceLock::new() })
            .add_subclass(class)
    }

    #[inline]
    pub fn any(&self) -> &AnyBoard {
        &self.board
    }

    pub fn game(&self) -> &str {
        each_game!(&self.board, |board| board.position().name())
    }

    fn moves_played(&self) -> usize {
        each_game!(&self.board, |board| board.ply())
    }

    fn described_rules<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let rules = PyDict::new(py);
        built_in!(&self.board, |board| board.position().describe_rules(&rules))?;
        Ok(rules)
    }

    fn text(&self) -> String {
        each_game!(&self.board, |board| board.position().to_string())
    }

    /// A copy of the board, for work during which other code may use this one.
    pub fn copied(this: &Bound<Self>) -> PyResult<AnyBoard> {
        Ok(Ref::try_from(this)?.board.clone())
    }

    /// Puts another board of the same game in its place, and returns the old one.
    pub fn replace(&mut self, board: AnyBoard) -> AnyBoard {
        let old = std::mem::replace(&mut self.board, board);
        self.changed();
        old
    }

    /// Makes it a copy of `board`, unless anybody else holds it or its cells, and says whether.
    pub fn refill<P: Listed>(this: &Bound<Self>, board: &Board<P>) -> bool {
        // A borrow is one more reference, so the count comes first.
        let is_private = is_only_reference(this.as_any());
        let Ok(mut own) = this.try_borrow_mut() else { return false };
        let is_private = is_private
            && own.mirror.get().is_none_or(|mirror| is_only_reference(mirror.bind(this.py())));
        let Some(target) = P::find_mut(&mut own.board).filter(|_| is_private) else { return false };
        target.copy_from(board);
        own.changed();
        true
    }

    fn symmetry(&self, k: i64) -> PyResult<Symmetry> {
        Ok(Symmetry::among(each_game!(&self.board, |board| symmetries_of(board)), k)?)
    }

    #[inline]
    fn changed(&self) {
        if let Some(mirror) = self.mirror.get() {
            by_kind!(&self.board, |board| mirror.get().update(board.position()), |_| ());
        }
    }
}

#[cold]
fn no_grid(game: &str) -> PyErr {
    PyAttributeError::new_err(format!("a board of {game} has no grid of cells: read its state"))
}

fn symmetries_of<P: Game>(_: &Board<P>) -> &'static [Symmetry] {
    P::SYMMETRIES
}

#[pymethods]
impl PyBoard {
    /// The game's name: that of its module, such as "othello".
    #[getter(game)]
    fn game_name(this: Ref<Self>) -> Bound<PyString> {
        PyString::new(this.py(), this.game())
    }

    /// The arguments that make a new board under the same rules.
    #[getter]
    fn rules<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        this.described_rules(py)
    }

    /// The number of columns, and on a square board of rows.
    #[getter]
    fn size(this: Ref<Self>) -> PyResult<usize> {
        Ok(built_in!(&this.board, |board| board.position().size()))
    }

    /// A read-only int8 view, indexed [row, column], that follows later moves.
    ///
    /// Copy it to keep a position.
    #[getter]
    fn cells<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let (py, board) = (this.py(), Ref::try_from(this)?);
        let mirror = match board.mirror.get() {
            Some(mirror) => mirror.clone_ref(py),
            None => Py::new(py, built_in!(&board.board, |board| Mirror::new(board.position())))?,
        };
        let mirror = board.mirror.get_or_init(|| mirror).clone_ref(py);
        drop(board);
        Ok(Mirror::array(mirror.bind(py)))
    }

    /// The side to move. The lone player of Color Lines counts as Black.
    #[getter]
    fn turn<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::color_member(py, each_game!(&this.board, |board| board.position().turn()))
    }

    /// How many moves the game has, legal or not.
    #[getter]
    fn num_actions(this: Ref<Self>) -> PyResult<usize> {
        Ok(built_in!(&this.board, |board| board.position().num_actions()))
    }

    /// The moves played so far, as a new list.
    #[getter]
    fn moves(this: Ref<Self>) -> Vec<Move> {
        each_game!(&this.board, |board| board.moves().collect())
    }

    /// How many moves have been played.
    #[getter]
    fn ply(this: Ref<Self>) -> usize {
        this.moves_played()
    }

    /// The legal moves, ascending; none once the game is over.
    fn legal_moves(this: Ref<Self>) -> PyResult<Vec<Move>> {
        Ok(built_in!(&this.board, |board| board.position().all_legal_moves())?)
    }

    /// A bool array of `num_actions` elements, true at the legal moves.
    fn legal_mask<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        built_in!(&this.board, |board| {
            let position = board.position();
            convert::written(py, &[position.num_actions()], |mask| position.write_legal_mask(mask))
        })
    }

    /// Whether `push` would accept the move.
    fn is_legal(this: Ref<Self>, r#move: &Bound<PyAny>) -> PyResult<bool> {
        built_in!(&this.board, |board| match moves::action(board.position(), r#move) {
            Ok(action) => Ok(board.check(action).is_ok()),
            Err(error) if error.is_instance_of::<IllegalMoveError>(r#move.py()) => Ok(false),
            Err(error) => Err(error),
        })
    }

    /// Plays a move. An illegal one raises `IllegalMoveError` and changes nothing.
    fn push(mut this: RefMut<Self>, r#move: &Bound<PyAny>) -> PyResult<()> {
        built_in!(&mut this.board, |board| board.push(moves::action(board.position(), r#move)?))?;
        this.changed();
        Ok(())
    }

    /// Plays a written move list, or an iterable of moves: all of them, or none if one is bad.
    ///
    /// A forced pass is inserted wherever the next move needs one.
    fn push_moves(this: &Bound<Self>, moves: &Bound<PyAny>) -> PyResult<()> {
        // The iterable may be Python code that looks at this board, so nothing stays borrowed.
        let board =
            each_game!(Self::copied(this)?, |board| Listed::wrap(moves::extended(*board, moves)?));
        let _old = RefMut::try_from(this)?.replace(board);
        Ok(())
    }

    /// Undoes the last move and returns it. With none to undo it raises `IndexError`.
    fn pop(mut this: RefMut<Self>) -> PyResult<Move> {
        let action = each_game!(&mut this.board, |board| board.pop());
        this.changed();
        action.ok_or_else(|| PyIndexError::new_err("there is no move to undo"))
    }

    /// Whether the game has ended.
    fn is_over(this: Ref<Self>) -> bool {
        each_game!(&this.board, |board| board.position().is_over())
    }

    /// An independent board with the same position and history.
    fn copy<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        each_game!(&this.board, |board| Exposed::to_python(py, Board::clone(board)))
    }

    /// A copy as the board stood after its first `ply` moves: by default, before any of them.
    #[pyo3(signature = (ply = 0))]
    fn rewound<'py>(
        this: Ref<Self>,
        py: Python<'py>,
        #[pyo3(from_py_with = integer)] ply: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let last = this.moves_played();
        require!((0..=last as i64).contains(&ply), "ply is 0 to {last}, not {ply}");
        each_game!(&this.board, |board| Exposed::to_python(py, board.rewound(ply as usize)))
    }

    /// A 64-bit hash of the position, the same on every machine.
    fn key(this: Ref<Self>) -> u64 {
        each_game!(&this.board, |board| board.position().key())
    }

    /// As `key`, but the same for the position under all its symmetries.
    fn canonical_key(this: Ref<Self>) -> u64 {
        each_game!(&this.board, |board| board.position().canonical_key())
    }

    /// The position as float32 planes, channels first, from the mover's side.
    ///
    /// They are written into `out` if it is given.
    #[pyo3(signature = (out = None))]
    fn observation<'py>(
        this: Ref<'py, Self>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        built_in!(&this.board, |board| {
            // Writing into a strided array lets other threads run, and they may move.
            let (py, position) = (this.py(), board.position().to_owned());
            drop(this);
            convert::observation(py, &position, out)
        })
    }

    /// A copy under symmetry `k`: mirrored left to right if `k` is 4 to 7, then turned `k % 4`
    /// quarters anticlockwise. Move `m` becomes `action_map(k)[m]`.
    fn transformed<'py>(
        this: Ref<Self>,
        py: Python<'py>,
        #[pyo3(from_py_with = integer)] k: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let symmetry = this.symmetry(k)?;
        each_game!(&this.board, |board| Exposed::to_python(py, board.transformed(symmetry)?))
    }

    /// For each move, the move that it becomes in `transformed(k)`.
    fn action_map<'py>(
        this: Ref<Self>,
        py: Python<'py>,
        #[pyo3(from_py_with = integer)] k: i64,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let symmetry = this.symmetry(k)?;
        Ok(built_in!(&this.board, |board| {
            let actions = 0..board.position().num_actions() as Move;
            let turned = |action| board.position().transformed_move(action, symmetry).into();
            PyArray1::from_iter(py, actions.map(turned))
        }))
    }

    /// The number of a named move, legal or not.
    fn parse_move(this: Ref<Self>, text: &Bound<PyString>) -> PyResult<Move> {
        Ok(built_in!(&this.board, |board| board.position().parse_move(&text.to_string_lossy()))?)
    }

    /// The name of a move, legal or not.
    fn move_name(this: Ref<Self>, r#move: &Bound<PyAny>) -> PyResult<String> {
        built_in!(&this.board, |board| {
            let position = board.position();
            Ok(position.move_name(in_range(position, moves::action(position, r#move)?)?))
        })
    }

    /// The start of game `number` of a run.
    fn _dealt<'py>(this: &Bound<'py, Self>, seed: u64, number: u64) -> PyResult<Bound<'py, PyAny>> {
        each_game!(Self::copied(this)?, |board| Exposed::to_python(
            this.py(),
            board.dealt(seed, number)?
        ))
    }

    /// The observation from one side, whoever is to move.
    fn _observation_for<'py>(
        this: &Bound<'py, Self>,
        side: i64,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let (side, board) = (Color::from_sign(side)?, Ref::try_from(this)?);
        each_game!(&board.board, |held| {
            // The rules may be Python code, so nothing stays borrowed.
            let position = held.position().to_owned();
            drop(board);
            position.require_encoding()?;
            convert::written(this.py(), position.observation_shape().as_ref(), |planes| {
                position.write_observation(planes)?;
                if side != position.turn() {
                    position.swap_sides(planes);
                }
                Ok(())
            })
        })
    }

    /// The rows and the columns.
    #[getter]
    fn _shape(this: Ref<Self>) -> PyResult<(usize, usize)> {
        Ok(built_in!(&this.board, |board| board.position().shape().into()))
    }

    /// The numbers that `transformed` takes.
    #[getter]
    fn _symmetries(this: Ref<Self>) -> Vec<usize> {
        let symmetries = each_game!(&this.board, |board| symmetries_of(board));
        symmetries.iter().map(|symmetry| symmetry.index()).collect()
    }

    /// How many random plies make an opening.
    #[getter]
    fn _opening_plies(this: Ref<Self>) -> usize {
        each_game!(&this.board, |board| board.position().opening_plies())
    }

    /// What Black has earned so far: the utility of a finished game, or a running score.
    #[getter]
    fn _payoff(this: Ref<Self>) -> f64 {
        each_game!(&this.board, |board| board.position().utility())
    }

    fn _packed<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &each_game!(&this.board, |board| board.position().packed())?))
    }

    /// A board under the same rules, at a packed position.
    fn _unpacked<'py>(
        this: Ref<Self>,
        py: Python<'py>,
        packed: &[u8],
    ) -> PyResult<Bound<'py, PyAny>> {
        each_game!(&this.board, |board| {
            Exposed::to_python(py, Board::new(board.position().unpacked(packed)?))
        })
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        by_kind!(&self.board, |_| Ok(()), |board| board.position().traverse(&visit))
    }

    fn __eq__(this: Ref<Self>, other: Ref<Self>) -> bool {
        fn same<P: Listed>(board: &Board<P>, other: &AnyBoard) -> bool {
            P::find(other).is_some_and(|other| other.position() == board.position())
        }
        each_game!(&this.board, |board| same(board, &other.board))
    }

    fn __str__(this: Ref<Self>) -> String {
        this.text()
    }

    fn __repr__(this: Ref<Self>) -> String {
        let text = this.text();
        let status = text.lines().last().unwrap_or_default();
        format!("<{}.Board at ply {}: {status}>", this.game(), this.moves_played())
    }

    fn __copy__<'py>(this: Ref<Self>, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Self::copy(this, py)
    }

    #[pyo3(signature = (memo, /))]
    fn __deepcopy__<'py>(this: Ref<Self>, memo: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        Self::copy(this, memo.py())
    }

    /// Pickles as the rules, the first position, the seed and the moves.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let construct = this.py().import("copyreg")?.getattr("__newobj_ex__")?;
        let (py, board) = (this.py(), Ref::try_from(this)?);
        let state = built_in!(&board.board, |board| {
            let start = PyBytes::new(py, &board.rewound(0).position().packed()?);
            (start, board.seed(), board.moves().collect::<Vec<_>>())
        });
        Ok((construct, (this.get_type(), PyTuple::empty(py), board.described_rules(py)?), state))
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(
        mut this: RefMut<Self>,
        state: (Bound<PyBytes>, Bound<PyAny>, Bound<PyList>),
    ) -> PyResult<()> {
        let (start, seed, moves) = state;
        this.board = built_in!(&this.board, |board| {
            let start = board.position().unpacked(start.as_bytes())?;
            Listed::wrap(moves::extended(Board::seeded(start, convert::seed(&seed)?), &moves)?)
        });
        this.changed();
        Ok(())
    }
}
