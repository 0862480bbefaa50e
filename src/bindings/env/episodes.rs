//! A learner's episodes on many boards, behind Gymnasium's vector environment.

use std::any::Any;

use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::{Arrays, Observed, board_of, traverse, without_gil};
use crate::bindings::agents::Player;
use crate::bindings::board::PyBoard;
use crate::bindings::games::{Exposed, each_game};
use crate::bindings::play::seeded_agent;
use crate::bindings::{convert, rules, watch};
use crate::game::{Color, Encoding};
use crate::play::env::{Autoreset, Episodes, Events, Opponent, Pcg64, Settings, Step};
use crate::support::error::choose;
use crate::with_cpu;

const AUTORESETS: [(&str, Autoreset); 3] = [
    ("NextStep", Autoreset::NextStep),
    ("SameStep", Autoreset::SameStep),
    ("Disabled", Autoreset::Disabled),
];

/// The illegal moves, the forfeits and the skipped games.
type PyEvents = (Vec<(usize, String)>, Vec<(usize, String)>, Vec<(usize, u64)>);
type Flags<'py> = Bound<'py, PyArray1<bool>>;
/// The rows, the rewards, `terminated`, `truncated`, the events and the final rows.
type Stepped<'py> =
    (Observed<'py>, Bound<'py, PyArray1<f64>>, Flags<'py>, Flags<'py>, PyEvents, Observed<'py>);

fn listed(events: Events) -> PyEvents {
    (events.illegal_moves, events.forfeits, events.skipped_games)
}

/// [`Episodes`] of any game.
trait AnyEpisodes: Any + Send + Sync {
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        chosen: &[bool],
        seeds: &[(usize, Pcg64)],
    ) -> PyResult<(Observed<'py>, PyEvents)>;
    fn step<'py>(&mut self, py: Python<'py>, actions: &[i64]) -> PyResult<Stepped<'py>>;
    fn masks<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>>;
    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>>;
    fn colors(&self) -> Vec<i8>;
    fn is_ready(&self) -> bool;
    fn first_waiting(&self) -> Option<usize>;
}

struct Held<P: Exposed> {
    episodes: Episodes<P>,
    arrays: Arrays,
    threads: usize,
}

impl<P: Exposed> AnyEpisodes for Held<P> {
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        chosen: &[bool],
        seeds: &[(usize, Pcg64)],
    ) -> PyResult<(Observed<'py>, PyEvents)> {
        let Self { episodes, arrays, threads } = self;
        let like = episodes.env().start().position().clone();
        arrays.filled(py, |rows| {
            watch::playing(py, &like, *threads, None, |workers| {
                let events = episodes.reset(chosen, seeds, workers)?;
                episodes.observe(rows).map(|()| listed(events))
            })
        })
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: &[i64]) -> PyResult<Stepped<'py>> {
        let Self { episodes, arrays, threads } = self;
        let like = episodes.env().start().position().clone();
        let (seen, step) = arrays.filled(py, |rows| {
            watch::playing(py, &like, *threads, None, |workers| {
                let step = episodes.step(actions, workers)?;
                episodes.observe(rows).map(|()| step)
            })
        })?;
        let Step { rewards, terminated, truncated, events, final_observations, final_masks } = step;
        let ended = final_masks.len() / like.num_actions();
        let last = (
            convert::array(py, final_observations, &like.batch_shape(ended))?,
            convert::array(py, final_masks, &[ended, like.num_actions()])?,
        );
        let [terminated, truncated] = [terminated, truncated].map(|f| PyArray1::from_vec(py, f));
        Ok((seen, PyArray1::from_vec(py, rewards), terminated, truncated, listed(events), last))
    }

    fn masks<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        let (env, mut masks) = (self.episodes.env(), self.arrays.masks.buffer()?);
        let rows = masks.elements().chunks_exact_mut(env.start().position().num_actions());
        without_gil::<P, _>(py, || {
            with_cpu!(|cpu| {
                for (position, mask) in env.positions().zip(rows) {
                    position.write_legal_mask_with(cpu, mask)?;
                }
                Ok(())
            })
        })?;
        self.arrays.masks.array(py, masks)
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        board_of(py, self.episodes.env(), index)
    }

    fn colors(&self) -> Vec<i8> {
        self.episodes.colors().map(Color::sign).collect()
    }

    fn is_ready(&self) -> bool {
        self.episodes.is_ready()
    }

    fn first_waiting(&self) -> Option<usize> {
        self.episodes.first_waiting()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PySettings {
    color: Option<i64>,
    raises: bool,
    win: f64,
    max_steps: Option<u64>,
    autoreset: String,
    /// The player, its seed, and the most boards in a call of its network.
    opponent: Option<(Py<Player>, u64, usize)>,
    threads: usize,
}

#[pyclass(name = "Episodes", module = "plyground._core")]
pub struct PyEpisodes {
    held: Box<dyn AnyEpisodes>,
    /// It reports the user's code in the opponent to the garbage collector.
    player: Option<Py<Player>>,
}

#[pymethods]
impl PyEpisodes {
    #[new]
    fn new(board: &Bound<PyBoard>, count: usize, seed: u64, given: PySettings) -> PyResult<Self> {
        let PySettings { color, raises, win, max_steps, autoreset, opponent, threads } = given;
        let (py, color) = (board.py(), color.map(Color::from_sign).transpose()?);
        let autoreset = choose("autoreset_mode", &autoreset, &AUTORESETS)?;
        let settings = Settings { color, raises, win, max_steps, autoreset };
        let held: Box<dyn AnyEpisodes> = each_game!(PyBoard::copied(board)?, |board| {
            board.position().require_encoding()?;
            let opponent = opponent.as_ref().map(|&(ref player, seed, batch)| {
                seeded_agent(player.bind(py), seed).map(|player| Opponent { player, batch })
            });
            let arrays = Arrays::new(board.position(), count);
            let episodes = Episodes::new(*board, count, seed, settings, opponent.transpose()?)?;
            Box::new(Held { episodes, arrays, threads })
        });
        Ok(Self { held, player: opponent.map(|(player, ..)| player) })
    }

    /// A seed is a board's index, with the state and the increment of its generator.
    fn reset<'py>(
        &mut self,
        chosen: PyReadonlyArray1<'py, bool>,
        seeds: Vec<(usize, u128, u128)>,
    ) -> PyResult<(Observed<'py>, PyEvents)> {
        let seeds =
            seeds.into_iter().map(|(at, state, increment)| (at, Pcg64 { state, increment }));
        self.held.reset(chosen.py(), &convert::elements(&chosen), &seeds.collect::<Vec<_>>())
    }

    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Stepped<'py>> {
        self.held.step(actions.py(), &convert::elements(&actions))
    }

    fn masks<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        self.held.masks(py)
    }

    fn board<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        self.held.board(py, index)
    }

    fn colors<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.held.colors())
    }

    #[getter]
    fn is_ready(&self) -> bool {
        self.held.is_ready()
    }

    #[getter]
    fn first_waiting(&self) -> Option<usize> {
        self.held.first_waiting()
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(self.player.as_ref())?;
        let held: Option<&Held<rules::Position>> = (self.held.as_ref() as &dyn Any).downcast_ref();
        let Some(Held { episodes, .. }) = held else { return Ok(()) };
        episodes.kept_positions().try_for_each(|position| position.traverse(&visit))?;
        traverse(episodes.env(), &visit)
    }
}
