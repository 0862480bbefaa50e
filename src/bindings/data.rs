//! Self-play, and the columns of datasets.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::agents::Player;
use super::board::PyBoard;
use super::convert::{self, elements};
use super::games::{Exposed, by_kind, each_game};
use super::moves;
use super::play::seeded_agent;
use super::watch::{self, Watch};
use crate::game::board::Board;
use crate::game::{Encoding, Move, Symmetric};
use crate::play::expand::{Compact, Wanted, expand};
use crate::play::rows::{Rows, rows_of_game};
use crate::play::selfplay::SelfPlay;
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
    Ok(columns)
}

/// Checks that the rows of both boards fit in one dataset.
fn same_encoding<P: Exposed>(like: &Board<P>, board: &Board<P>) -> PyResult<()> {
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
}

impl PySelfPlay<'_> {
    fn for_game<P: Exposed>(self, like: &Board<P>) -> PyResult<SelfPlay<P>> {
        let Self { player, starts, seed, opening_plies, explore, max_turns, batch } = self;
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
            batch: batch.max(1),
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
                shard.append(rows);
                games += 1;
                if ends.binary_search(&games).is_ok() {
                    let full = std::mem::take(&mut shard);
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
            rows.append(rows_of_game(&board, *number, *result)?);
        }
        Ok(rows)
    }
    each_game!(PyBoard::copied(like)?, |board| {
        columns(like.py(), rows(&board, &games)?, board.position().packed()?.len())
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PyCompact<'py> {
    position: PyReadonlyArray2<'py, u8>,
    action: PyReadonlyArray1<'py, Move>,
    policy_lengths: PyReadonlyArray1<'py, i32>,
    policy_moves: PyReadonlyArray1<'py, Move>,
    policy_shares: PyReadonlyArray1<'py, f32>,
}

/// The `action` of each row under its symmetry, and those of the large arrays that `keys` names.
#[pyfunction]
fn expand_rows<'py>(
    like: &Bound<'py, PyBoard>,
    rows: PyCompact,
    symmetries: PyReadonlyArray1<u8>,
    keys: Vec<String>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, like) = (like.py(), PyBoard::copied(like)?);
    let rows = Compact {
        position: elements(&rows.position),
        action: elements(&rows.action),
        policy_lengths: elements(&rows.policy_lengths),
        policy_moves: elements(&rows.policy_moves),
        policy_shares: elements(&rows.policy_shares),
        symmetries: elements(&symmetries),
    };
    let [observation, legal, policy, position] =
        ["observation", "legal", "policy", "position"].map(|key| keys.iter().any(|k| k == key));
    let wanted = Wanted { observation, legal, policy, position };
    by_kind!(like, |like| arrays(py, like.position(), &rows, wanted), |like| {
        like.position().require_encoding()?;
        arrays(py, &like.position().observed()?, &rows, wanted)
    })
}

fn arrays<'py, P: Encoding + Symmetric + Sync>(
    py: Python<'py>,
    like: &P,
    rows: &Compact,
    wanted: Wanted,
) -> PyResult<Bound<'py, PyDict>> {
    let (arrays, count) = (PyDict::new(py), rows.action.len());
    let (full, by_action) =
        (py.detach(|| expand(like, rows, wanted))?, [count, like.num_actions()]);
    if wanted.observation {
        let shape = like.batch_shape(count);
        arrays.set_item("observation", convert::array(py, full.observation, &shape)?)?;
    }
    if wanted.legal {
        arrays.set_item("legal", convert::array(py, full.legal, &by_action)?)?;
    }
    if wanted.policy {
        arrays.set_item("policy", convert::array(py, full.policy, &by_action)?)?;
    }
    if wanted.position {
        let shape = [count, like.packed()?.len()];
        arrays.set_item("position", convert::array(py, full.position, &shape)?)?;
    }
    arrays.set_item("action", PyArray1::from_vec(py, full.action))?;
    Ok(arrays)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(selfplay, module)?)?;
    module.add_function(wrap_pyfunction!(rows_of_games, module)?)?;
    module.add_function(wrap_pyfunction!(expand_rows, module)?)
}
