//! Self-play, and the columns of datasets.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::agents::Player;
use super::board::PyBoard;
use super::convert;
use super::games::{Exposed, each_game};
use super::moves;
use super::play::seeded_agent;
use super::watch::{self, Watch};
use crate::game::Encoding;
use crate::game::board::Board;
use crate::play::rows::{Rows, rows_of_game};
use crate::play::selfplay::{FastMoves, Resignation, SelfPlay};
use crate::require;

fn columns(py: Python<'_>, rows: Rows, packed_len: usize) -> PyResult<Bound<'_, PyDict>> {
    let (columns, shape) = (PyDict::new(py), [rows.game.len(), packed_len]);
    columns.set_item("position", convert::array(py, rows.position, &shape)?)?;
    macro_rules! vectors {
        ($($name:ident),+) => {
            $(columns.set_item(stringify!($name), PyArray1::from_vec(py, rows.$name))?;)+
        };
    }
    vectors!(game, ply, seed, action, opening, value, margin, score, truncated);
    vectors!(policy_lengths, policy_moves, policy_shares);
    if !rows.fast.is_empty() {
        vectors!(fast);
    }
    if !rows.resigned.is_empty() {
        vectors!(resigned, would_resign);
    }
    Ok(columns)
}

/// Checks that the rows of both boards fit in one dataset.
pub fn same_encoding<P: Exposed>(like: &Board<P>, board: &Board<P>) -> PyResult<()> {
    let (like, position) = (like.position(), board.position());
    like.require_encoding()?;
    position.require_encoding()?;
    require!(
        like.num_actions() == position.num_actions()
            && like.observation_shape().as_ref() == position.observation_shape().as_ref(),
        "the boards differ in their actions or in the shape of their observations"
    );
    Ok(())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PySelfPlay<'py> {
    player: (Bound<'py, Player>, u64),
    starts: Vec<(Bound<'py, PyBoard>, Bound<'py, PyAny>)>,
    seed: u64,
    opening_plies: usize,
    explore: f64,
    max_turns: Option<usize>,
    batch: usize,
    fast: Option<(u32, f64)>,
    resignation: Option<(f64, f64)>,
}

impl PySelfPlay<'_> {
    fn for_game<P: Exposed>(self, like: &Board<P>) -> PyResult<SelfPlay<P>> {
        let Self {
            player,
            starts,
            seed,
            opening_plies,
            explore,
            max_turns,
            batch,
            fast,
            resignation,
        } = self;
        let own = |(board, line): (Bound<PyBoard>, _)| {
            let board = P::copied(&board)?;
            same_encoding(like, &board)?;
            let line = moves::numbers(&board, &line)?;
            Ok((board, line))
        };
        let starts = starts.into_iter().map(own).collect::<PyResult<_>>()?;
        let player = seeded_agent(&player.0, player.1)?;
        Ok(SelfPlay {
            player,
            starts,
            seed,
            opening_plies,
            explore,
            max_turns,
            batch,
            fast: fast.map(|(simulations, share)| FastMoves { simulations, share }),
            resignation: resignation
                .map(|(threshold, playthrough)| Resignation { threshold, playthrough }),
        })
    }
}

/// Plays the games of each shard, given as its first game and how many it has, and calls `sink`
/// with each shard's columns as soon as they are complete.
#[pyfunction]
fn selfplay(
    settings: PySelfPlay,
    shards: Vec<(u64, usize)>,
    threads: usize,
    sink: Py<PyAny>,
    watch: Watch,
    py: Python,
) -> PyResult<()> {
    require!(!settings.starts.is_empty(), "self-play needs a start");
    let like = PyBoard::copied(&settings.starts[0].0)?;
    let mut ends = vec![0];
    shards.iter().for_each(|&(_, games)| ends.push(ends[ends.len() - 1] + games));
    let number = |index: usize| {
        let shard = ends.partition_point(|&end| end <= index) - 1;
        shards[shard].0 + (index - ends[shard]) as u64
    };
    each_game!(like, |like| {
        let (selfplay, packed_len) = (settings.for_game(&like)?, like.position().packed()?.len());
        watch::playing(py, like.position(), threads, watch.as_ref(), |workers| {
            let (mut shard, mut games) = (Rows::default(), 0);
            selfplay.run(ends[shards.len()], &number, workers, &mut |rows| {
                shard.append(&rows);
                games += 1;
                if ends.binary_search(&games).is_ok() {
                    let full = shard.take();
                    Python::attach(|py| {
                        sink.call1(py, (columns(py, full, packed_len)?,)).map(drop)
                    })?;
                }
                Ok(())
            })
        })
    })
}

/// The columns of games already played: each a board, its number and any recorded result.
#[pyfunction]
fn rows_of_games<'py>(
    like: &Bound<'py, PyBoard>,
    games: Vec<(Bound<PyBoard>, u64, Option<f64>)>,
) -> PyResult<Bound<'py, PyDict>> {
    fn rows<P: Exposed>(
        like: &Board<P>,
        games: &[(Bound<PyBoard>, u64, Option<f64>)],
    ) -> PyResult<Rows> {
        let mut rows = Rows::default();
        for (board, number, result) in games {
            let board = P::copied(board)?;
            same_encoding(like, &board)?;
            rows.append(&rows_of_game(&board, *number, *result)?);
        }
        Ok(rows)
    }
    each_game!(PyBoard::copied(like)?, |board| {
        columns(like.py(), rows(&board, &games)?, board.position().packed()?.len())
    })
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(selfplay, module)?)?;
    module.add_function(wrap_pyfunction!(rows_of_games, module)?)
}
