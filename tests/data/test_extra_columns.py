"""The columns that a run declares, and those that a user adds."""

import json

import numpy as np
import pytest

import plyground as pg
from plyground import _core, gomoku, lines, othello
from plyground.data import _dataset, _snapshot, _writing
from plyground.data._columns import MARK, Column
from plyground.data._manifest import VERSION, Manifest
from plyground.examples import ConnectFour
from support.datasets import joined


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_run_keeps_the_columns_that_it_declares(on_disk, tmp_path):
    board = othello.Board.from_moves("f5d6c3")
    extras = {
        "fast": np.array([True, False, True]),
        "grid": np.arange(18, dtype=np.float16).reshape(3, 2, 3),
        "weight": np.array([1, np.nan, 3]),
    }
    columns = {"fast": MARK, "grid": Column("float16", (2, 3)), "weight": Column("float64")}
    manifest = Manifest.of(board.rewound(), 1, 1, VERSION, columns=columns)
    rows = _core.rows_of_games(board.rewound(), [(board, 0, None)]) | extras
    source = _writing.produce(manifest, lambda _, sink: sink(rows), tmp_path if on_disk else None)
    data = pg.Dataset.open(tmp_path) if on_disk else pg.Dataset(source)
    arrays, batch = data.arrays(), next(data.batches(3))
    for name, expected in extras.items():
        np.testing.assert_array_equal(arrays[name], expected, strict=True)
        np.testing.assert_array_equal(batch[name], expected[batch["ply"]], strict=True)


def test_a_run_without_them_keeps_the_older_format(tmp_path):
    pg.selfplay(othello.Board(size=4), pg.Random(), 2, out=tmp_path)
    assert json.loads((tmp_path / "_manifest.json").read_text())["version"] == 2


@pytest.fixture(scope="module")
def data():
    return pg.selfplay(othello.Board(size=6), pg.Random(), 4)


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    "board", [othello.Board(), gomoku.Board(7), lines.Board()], ids=lambda board: board.game
)
def test_columns_turn_with_the_board(board, is_saved, tmp_path):
    data = pg.selfplay(board, pg.MCTS(5), 3, max_turns=20)
    keys = ["observation", "legal", "policy", "action", "cells"]

    def derived(rows):
        cells, action = rows["cells"], rows["action"]
        return {
            "move_scores": np.where(rows["legal"], rows["policy"], np.nan),
            "by_action": np.stack([rows["legal"], rows["policy"] > 0], axis=2),
            "planes": rows["observation"],
            "channels_last": np.moveaxis(rows["observation"], 1, 3),
            "flat": cells.reshape(len(cells), -1),
            "best_move": action,
            "pv": np.stack([action, np.full(len(action), -1)], axis=1),
        }

    rows, fixed = data.arrays(keys), np.tile(np.arange(board.num_actions), (len(data), 1))
    data = data.with_columns(
        turn_as={"pv": "move", "embedding": "fixed"},
        **derived(rows),
        embedding=fixed,
        count=rows["action"],
        policy=rows["policy"],
    )
    data = data.save(tmp_path) if is_saved else data
    seen = joined(data.batches(16, shuffle=False, keys=[*keys, *data.settings["columns"]]))
    assert np.mean(seen["action"] != rows["action"]) > 0.5
    expected = derived(seen) | {"embedding": fixed, "count": rows["action"]}
    np.testing.assert_equal({name: seen[name] for name in expected}, expected)


def test_a_game_without_symmetries_turns_nothing():
    data = pg.selfplay(ConnectFour().board(), pg.Random(), 2)
    rows = data.arrays()
    data = data.with_columns(teacher=rows["policy"], moves=rows["action"])
    [batch] = data.batches(1000, shuffle=False)
    np.testing.assert_equal(batch, rows | {"teacher": rows["policy"], "moves": rows["action"]})


def test_a_narrow_column_of_moves_is_widened_to_hold_their_images():
    data = pg.Dataset.from_games([gomoku.Board.from_moves("a15")] * 30)
    data = data.with_columns(move=data.arrays()["action"].astype(np.int8))
    [batch] = data.batches(30)
    assert np.array_equal(batch["move"], batch["action"])
    assert batch["move"].max() > 127


def test_doubtful_columns_bring_a_warning(data):
    rows = data.arrays()
    with pytest.warns(UserWarning, match='turn_as={"moves": "move"}'):
        data.with_columns(moves=rows["action"])
    with pytest.warns(UserWarning, match="row 0 of policy does not add up to 1"):
        data.with_columns(policy=rows["legal"])


@pytest.mark.parametrize("in_memory", [0, 1 << 20])
@pytest.mark.parametrize("mode", [None, "r+", "c"])
def test_the_callers_array_stays_the_callers(mode, in_memory, data, tmp_path, monkeypatch):
    monkeypatch.setattr(_snapshot, "_MAX_BYTES_IN_MEMORY", in_memory)
    monkeypatch.setattr(_snapshot, "_CHUNK_BYTES", 100)
    np.save(tmp_path / "x.npy", np.zeros((len(data), 3), ">f8"))
    given, expected = np.load(tmp_path / "x.npy", mode), np.arange(len(data) * 3).reshape(-1, 3)
    given[:] = expected
    added = data.with_columns(x=given[::-1])
    assert np.array_equal(given, expected)
    given[:] = 0
    for batch in added.batches(50, shuffle=False):
        batch["x"][:] = 0
    assert np.array_equal(added.arrays()["x"], expected[::-1])


def test_the_keys_do_not_change_the_order(monkeypatch):
    monkeypatch.setattr(_dataset, "_SHUFFLE_BYTES", 10_000)
    data = pg.selfplay(othello.Board(size=6), pg.Random(), 9, shard_games=1)
    data = data.with_columns(wide=np.zeros((len(data), 20)))
    few, every = (joined(data.batches(8, keys=keys))["action"] for keys in (["action"], None))
    assert np.array_equal(few, every)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda n: {"x": np.zeros(n + 1)}, ValueError, "x has .* rows, but the dataset has"),
        (lambda n: {"x": 1.0}, TypeError, "an entry for each row"),
        (lambda n: {"x": None}, TypeError, "not NoneType"),
        (lambda n: {"x": ["a"] * n}, TypeError, "must be numbers"),
        (lambda n: {"x": np.zeros((n, 0))}, ValueError, "a side of x"),
        (lambda n: {"x": np.ma.masked_all(n)}, ValueError, "masked"),
        (lambda n: {"a.b": np.zeros(n)}, ValueError, "letters, digits"),
        (lambda n: {"ply": np.zeros(n)}, ValueError, "ply cannot be replaced"),
        (lambda n: {"Seed": np.zeros(n)}, ValueError, "choose another name"),
        (lambda n: {"value": np.zeros((n, 2))}, ValueError, "value must have the shape"),
        (lambda n: {"value": np.full(n, 1e300)}, ValueError, "row 0 of value is infinite"),
        (lambda n: {"policy": np.zeros((n, 36))}, ValueError, r"37\), not"),
        (lambda n: {"policy": -np.eye(n, 37, -2)}, ValueError, "row 2 of policy is negative"),
        (lambda n: {"move": np.arange(n)}, ValueError, "row 37 of move is not among"),
        (lambda n: {"x": np.zeros(n), "turn_as": {"x": "move"}}, TypeError, "integers"),
        (lambda n: {"x": np.zeros(n), "turn_as": {"x": "board"}}, ValueError, "no axis"),
        (lambda n: {"x": np.zeros(n), "turn_as": {"y": "move"}}, ValueError, "no new column"),
    ],
)
def test_a_bad_column_is_named(make, error, words, data):
    with pytest.raises(error, match=words):
        data.with_columns(**make(len(data)))
