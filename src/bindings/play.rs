//! Openings, and many games or searches in one call.

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::agents::Player;
use super::board::PyBoard;
use super::data::same_encoding;
use super::games::{Exposed, Listed, each_game};
use super::moves;
use super::report::PyReport;
use super::watch::{self, Watch};
use crate::game::board::Board;
use crate::play::analysis::Analysis;
use crate::play::driver::{self, Batching};
use crate::play::{self, MatchGame, OpeningFilter, Pairing, Record, SeededAgent};
use crate::support::random::Rng;

#[pyfunction]
fn balanced_openings<'py>(
    board: &Bound<'py, PyBoard>,
    count: usize,
    seed: u64,
    filter: (Vec<Bound<Player>>, usize, Option<usize>),
    threads: usize,
    watch: Watch,
) -> PyResult<Vec<Bound<'py, PyList>>> {
    let (py, (judges, drawn_per_kept, plies)) = (board.py(), filter);
    each_game!(PyBoard::copied(board)?, |board| {
        let judges = judges.iter().map(|judge| judge.get().fresh()).collect::<PyResult<_>>()?;
        let (filter, start) = (OpeningFilter { judges, drawn_per_kept, plies }, board.position());
        let lines = watch::playing(py, start, threads, watch.as_ref(), |workers| {
            play::balanced_openings(start, count, seed, &filter, workers)
        })?;
        lines.iter().map(|line| moves::values(py, &board, line)).collect()
    })
}

/// A game to play: its board, the opening moves, Black's and White's players, and its number.
#[derive(FromPyObject)]
struct PyPairing<'py>(Bound<'py, PyBoard>, Bound<'py, PyAny>, usize, usize, u64);

/// The moves, their seconds, each side's nodes, the utility, whether it ended, any forfeit, and each
/// side's moves and seconds.
type PyRecord<'py> =
    (Bound<'py, PyList>, Vec<f32>, [u64; 2], f64, bool, Option<(i8, String)>, [(u64, f64); 2]);

fn to_python<'py, P: Exposed>(
    py: Python<'py>,
    start: &Board<P>,
    record: Record,
) -> PyResult<PyRecord<'py>> {
    let Record { moves, utility, finished, seconds, effort, forfeit } = record;
    let forfeit = forfeit.map(|(loser, reason)| (loser.sign(), reason));
    let (nodes, clocks) =
        (effort.map(|side| side.nodes), effort.map(|side| (side.moves, side.seconds)));
    Ok((moves::values(py, start, &moves)?, seconds, nodes, utility, finished, forfeit, clocks))
}

pub fn seeded_agent<P: Listed>(player: &Bound<Player>, seed: u64) -> PyResult<SeededAgent<P>> {
    Ok(SeededAgent { agent: player.get().fresh()?, seed })
}

/// Calls `sink` with each game's record, in order. With a `batch` of 1, each game is played alone.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
fn play_games(
    py: Python,
    players: Vec<(Bound<Player>, u64)>,
    pairings: Vec<PyPairing>,
    seed: u64,
    max_moves: Option<usize>,
    batch: usize,
    threads: usize,
    sink: Py<PyAny>,
    watch: Watch,
) -> PyResult<()> {
    fn agents<P: Exposed>(
        _: &Board<P>,
        players: &[(Bound<Player>, u64)],
    ) -> PyResult<Vec<SeededAgent<P>>> {
        players.iter().map(|(player, seed)| seeded_agent(player, *seed)).collect()
    }
    let Some(first) = pairings.first() else { return Ok(()) };
    each_game!(PyBoard::copied(&first.0)?, |like| {
        let agents = agents(&like, &players)?;
        let side = |index: usize| agents.get(index).ok_or_else(|| PyIndexError::new_err(index));
        let convert = |PyPairing(board, opening, black, white, number): &PyPairing| {
            let mut start = Listed::copied(board)?.dealt(seed, *number)?;
            moves::numbers(&start, opening)?
                .into_iter()
                .try_for_each(|action| start.push(action.into()))?;
            let sides = [side(*black)?, side(*white)?];
            Ok(Pairing { start, sides, run_seed: seed, number: *number, max_moves })
        };
        let pairings = pairings.iter().map(convert).collect::<PyResult<Vec<_>>>()?;
        let batching = match batch {
            ..=1 => Batching::Alone,
            _ => Batching::of_networks(batch, agents.iter().map(|side| side.agent.as_ref())),
        };
        watch::playing(py, like.position(), threads, watch.as_ref(), |workers| {
            let (begin, mut coming) = (|at: usize| Ok(MatchGame::new(&pairings[at])), 0);
            driver::run(pairings.len(), &begin, batching, workers, &mut |record| {
                let start = &pairings[coming].start;
                coming += 1;
                Ok(Python::attach(|py| sink.call1(py, (to_python(py, start, record)?,)).map(drop))?)
            })
        })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PyAnalysis {
    /// With a board's number, it names the stream of that board's searches.
    seed: u64,
    trace: bool,
    all_moves: bool,
    batch: usize,
}

/// A report on each board, which comes with its number. All must be under the same rules.
#[pyfunction]
fn search_many(
    player: &Bound<Player>,
    boards: Vec<(Bound<PyBoard>, u64)>,
    settings: PyAnalysis,
    threads: usize,
    watch: Watch,
) -> PyResult<Vec<PyReport>> {
    let (py, PyAnalysis { seed, trace, all_moves, batch }) = (player.py(), settings);
    let Some((first, _)) = boards.first() else { return Ok(Vec::new()) };
    each_game!(PyBoard::copied(first)?, |like| {
        let agent = player.get().fresh()?;
        let batching = Batching::of_one(batch, agent.as_ref());
        let own = |(board, number): &(Bound<PyBoard>, u64)| {
            let board = Listed::copied(board)?;
            if matches!(batching, Batching::Networks { .. }) {
                same_encoding(&like, &board)?;
            }
            Ok((board, *number))
        };
        let boards = boards.iter().map(own).collect::<PyResult<Vec<_>>>()?;
        let begin = |at: usize| {
            let (board, number) = &boards[at];
            Analysis::new(agent.as_ref(), board, Rng::new(&[seed, *number]), trace, all_moves)
        };
        let mut found = Vec::with_capacity(boards.len());
        watch::playing(py, like.position(), threads, watch.as_ref(), |workers| {
            driver::run(boards.len(), &begin, batching, workers, &mut |findings| {
                found.push(findings);
                Ok(())
            })
        })?;
        let reports = boards.iter().zip(found);
        reports.map(|((board, _), findings)| PyReport::new(py, board, findings)).collect()
    })
}

#[pyfunction]
fn run_was_stopped() -> bool {
    crate::support::parallel::run_was_stopped()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("GROUPS_PER_THREAD", driver::GROUPS_PER_THREAD)?;
    module.add_function(wrap_pyfunction!(balanced_openings, module)?)?;
    module.add_function(wrap_pyfunction!(run_was_stopped, module)?)?;
    module.add_function(wrap_pyfunction!(search_many, module)?)?;
    module.add_function(wrap_pyfunction!(play_games, module)?)
}
