//! Openings and batches of games.

use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;

use super::agents::Player;
use super::board::PyBoard;
use super::games::{AnyBoard, Exposed, Listed, by_kind, each_game};
use super::watch::{self, Watch};
use crate::game::Move;
use crate::game::board::Board;
use crate::play::{self, Entrant, Fixture, Jury, Record};

#[pyfunction]
fn balanced_openings(
    board: &Bound<PyBoard>,
    count: usize,
    seed: u64,
    jury: (Vec<Bound<Player>>, usize, Option<usize>),
    threads: usize,
    watch: Watch,
) -> PyResult<Vec<Vec<Move>>> {
    let (py, board) = (board.py(), board.try_borrow()?.any().clone());
    by_kind!(
        board,
        |board| {
            let (judges, drawn_per_kept, plies) = jury;
            let judges = judges.iter().map(|judge| judge.get().fresh()).collect::<PyResult<_>>()?;
            let jury = Jury { judges, drawn_per_kept, plies };
            watch::in_parallel(py, threads, watch.as_ref(), |workers| {
                play::balanced_openings(board.position(), count, seed, &jury, workers)
            })
        },
        |_| Err(PyTypeError::new_err("Color Lines has deals, not openings"))
    )
}

/// A game to play: its board, the opening moves, Black's and White's players, and its number.
#[derive(FromPyObject)]
struct PyFixture<'py>(Bound<'py, PyBoard>, Vec<Move>, usize, usize, u64);

/// The moves, their seconds, each side's nodes, the payoff, whether it ended, and any forfeit.
type PyRecord = (Vec<Move>, Vec<f32>, [u64; 2], f64, bool, Option<(i8, String)>);

fn to_python(record: Record) -> PyRecord {
    let forfeit = record.forfeit.map(|(loser, reason)| (loser.sign(), reason));
    (record.moves, record.seconds, record.nodes, record.payoff, record.finished, forfeit)
}

pub fn entrant<P: Listed>(player: &Bound<Player>, seed: u64) -> PyResult<Entrant<P>> {
    Ok(Entrant { agent: player.get().fresh()?, seed })
}

#[pyfunction]
fn play_games(
    py: Python,
    players: Vec<(Bound<Player>, u64)>,
    fixtures: Vec<PyFixture>,
    seed: u64,
    max_moves: Option<usize>,
    threads: usize,
    watch: Watch,
) -> PyResult<Vec<PyRecord>> {
    fn entrants<P: Exposed>(
        _: &Board<P>,
        players: &[(Bound<Player>, u64)],
    ) -> PyResult<Vec<Entrant<P>>> {
        players.iter().map(|(player, seed)| entrant(player, *seed)).collect()
    }
    let Some(first) = fixtures.first() else { return Ok(Vec::new()) };
    let first: AnyBoard = first.0.try_borrow()?.any().clone();
    let records = each_game!(first, |board| {
        let entrants = entrants(&board, &players)?;
        let side = |index: usize| entrants.get(index).ok_or_else(|| PyIndexError::new_err(index));
        let convert = |PyFixture(board, opening, black, white, number): &PyFixture| {
            let mut start = Listed::board(&*board.try_borrow()?)?.dealt(seed, *number);
            opening.iter().try_for_each(|&action| start.push(action.into()))?;
            let sides = [side(*black)?, side(*white)?];
            Ok(Fixture { start, sides, run_seed: seed, number: *number, max_moves })
        };
        let fixtures = fixtures.iter().map(convert).collect::<PyResult<Vec<_>>>()?;
        watch::in_parallel(py, threads, watch.as_ref(), |workers| {
            workers.map(fixtures.len(), |index, poll| play::play_game(&fixtures[index], poll))
        })
    })?;
    Ok(records.into_iter().map(to_python).collect())
}

#[pyfunction]
fn run_was_stopped() -> bool {
    crate::support::parallel::run_was_stopped()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(balanced_openings, module)?)?;
    module.add_function(wrap_pyfunction!(run_was_stopped, module)?)?;
    module.add_function(wrap_pyfunction!(play_games, module)?)
}
