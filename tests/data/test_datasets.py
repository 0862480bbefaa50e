import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.data import _dataset, _passes, _shard
from support.datasets import check_by_replay, joined, same_rows
from support.platforms import reader
from support.positions import STARTS, finished, played

FIXTURES = Path(__file__).parents[1] / "fixtures"


def row_numbers(rows, batch):
    """Where each row of a batch stands in `rows`."""
    return np.searchsorted(rows["game"], batch["game"]) + batch["ply"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Several shards, each of several row groups, with games that straddle them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_shard, "ROW_GROUP_ROWS", 250)
        out = tmp_path_factory.mktemp("stored")
        return pg.selfplay(othello.Board(), pg.MCTS(10), games=60, out=out, shard_games=20)


def test_games_are_rebuilt_across_row_groups(stored):
    assert [game.board for game in stored.games()] == check_by_replay(
        stored, lambda _: stored.start
    )
    with pytest.raises(IndexError):
        stored.board(len(stored))
    with pytest.raises(IndexError):
        stored.game(60)


@pytest.mark.parametrize("pool_bytes", [1 << 30, 100_000, 1])
def test_a_pass_gives_every_row_once(stored, pool_bytes, monkeypatch):
    monkeypatch.setattr(_dataset, "_SHUFFLE_BYTES", pool_bytes)
    batches, rows = list(stored.batches(300, augment=False, seed=1)), stored.arrays()
    assert {len(batch["value"]) for batch in batches[:-1]} == {300}
    seen = joined(batches)
    numbers = row_numbers(rows, seen)
    assert sorted(numbers) == list(range(len(stored)))
    assert all(np.array_equal(seen[key], rows[key][numbers], equal_nan=True) for key in rows)


def test_batches_mix_the_shards_as_the_seed_says(stored):
    def first(seed):
        return next(stored.batches(64, seed=seed))["game"].tolist()

    assert first(0) == first(0) != first(1)
    assert {game // 20 for game in first(0)} == {0, 1, 2}


@pytest.mark.parametrize("start", ["othello", "renju", "lines-98"])
def test_augmenting_turns_every_array_together(start):
    data = pg.selfplay(STARTS[start](), pg.MCTS(10), games=3)
    rows, seen, used = data.arrays(), joined(data.batches(50)), set()
    for index, row in enumerate(row_numbers(rows, seen)):
        fitting = set()
        for k in range(8):
            planes = rows["observation"][row]
            turned = np.rot90(planes[..., ::-1] if k >= 4 else planes, k % 4, axes=(1, 2))
            moves = data.start.action_map(k)
            if (
                np.array_equal(seen["observation"][index], turned)
                and seen["action"][index] == moves[rows["action"][row]]
                and np.array_equal(seen["policy"][index][moves], rows["policy"][row])
                and np.array_equal(seen["legal"][index][moves], rows["legal"][row])
            ):
                fitting.add(k)
        assert fitting
        assert seen["value"][index] == rows["value"][row]
        used |= fitting if len(fitting) == 1 else set()
    assert used == set(range(8))


def test_a_split_shares_no_game(stored):
    training, validation = stored.split(0.25, seed=3)
    assert (training.num_games, validation.num_games) == (45, 15)
    assert len(training) + len(validation) == len(stored)
    held = set(validation.arrays()["game"])
    assert held.isdisjoint(joined(training.batches(100))["game"])
    assert held != set(stored.split(0.25, seed=4)[1].arrays()["game"])
    check_by_replay(validation, lambda _: othello.Board())
    assert np.array_equal(
        validation.board(70).observation(), validation.arrays()["observation"][70]
    )
    assert {game.board.key() for game in validation.games()} == {
        stored.game(n).board.key() for n in held
    }


def test_an_empty_split_gives_empty_arrays(stored):
    nothing = stored.split(0)[1]
    assert nothing.arrays()["observation"].shape == (0, 2, 8, 8)
    assert list(nothing.batches(8)) == []


def test_keys_choose_the_arrays(stored):
    assert list(stored.arrays(["value", "position"])) == ["value", "position"]
    with pytest.raises(ValueError, match="unknown key 'values'"):
        stored.batches(8, keys=["values"])


def test_arrays_past_the_limit_are_refused(stored, monkeypatch):
    monkeypatch.setattr(_dataset, "_MAX_ARRAY_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="batches"):
        stored.arrays()
    assert len(next(stored.batches(8))["value"]) == 8


def test_other_tools_read_the_shards(stored):
    rows, pattern = stored.arrays(), str(stored.path / "*.parquet")
    frame = pd.read_parquet(stored.path)
    assert np.array_equal(frame["action"], rows["action"])
    assert np.array_equal(reader("polars").read_parquet(pattern)["value"], rows["value"])
    query = "select count(*), sum(margin) from read_parquet(?)"
    assert reader("duckdb").execute(query, [pattern]).fetchone() == (
        len(stored),
        rows["margin"].sum(),
    )
    row = frame.iloc[30]
    assert np.array_equal(rows["policy"][30][row.policy_moves], row.policy_shares)
    assert tuple(np.frombuffer(row.position, "<u8", 2)) == stored.board(30).bitboards()


@pytest.mark.parametrize("start", STARTS)
def test_a_list_of_games_becomes_a_dataset(start, tmp_path):
    boards = [finished(STARTS[start](), seed) for seed in range(3)] + [played(STARTS[start](), 3)]
    games = [pg.Game.from_board(board) for board in boards]
    data = pg.Dataset.from_games(games, out=tmp_path / "data", shard_games=3)
    assert check_by_replay(data, lambda number: boards[number].rewound()) == boards
    assert [(g.moves, g.result) for g in data.games()] == [(g.moves, g.result) for g in games]
    assert same_rows(data, pg.Dataset.from_games(boards))
    with pytest.raises(ValueError, match="other settings"):
        pg.Dataset.from_games(games[::-1], out=tmp_path / "data", shard_games=3)


def test_a_recorded_result_counts_and_a_game_without_moves_has_no_rows(tmp_path):
    resigned = gomoku.Game(board=gomoku.Board.from_moves("h8i9j10"))
    resigned.resign()
    with pytest.warns(UserWarning, match=r"games\[0\] has no moves"):
        data = pg.Dataset.from_games([gomoku.Game(), resigned], out=tmp_path, shard_games=1)
    rows = data.arrays()
    assert (rows["value"].tolist(), rows["game"].tolist()) == ([1, -1, 1], [1, 1, 1])
    assert (data.game(1).result, rows["truncated"].any()) == (1, False)


def test_games_under_different_rules_are_refused():
    with pytest.raises(ValueError, match=r"games\[1\]"):
        pg.Dataset.from_games([gomoku.Board(), gomoku.Board(rule="renju")])
    with pytest.raises(ValueError, match="no games"):
        pg.Dataset.from_games([])


@pytest.mark.parametrize(
    ("board", "rows"),
    [(othello.Board(), 120), (gomoku.Board(7, "renju"), 65), (lines.Board(show_cells=True), 52)],
    ids=["othello", "gomoku", "lines"],
)
def test_format_version_1_still_opens(board, rows):
    data = pg.Dataset.open(FIXTURES / f"dataset-1-{board.game}")
    assert (len(data), data.num_games, data.start.rules) == (rows, 2, board.rules)
    dealt = board.game == "lines"
    ends = check_by_replay(data, lambda n: data.game(n).board.rewound() if dealt else board)
    assert all(end.is_over() for end in ends)


@pytest.mark.parametrize("count", [0, 1, 2, 255, 256, 257, 10_000])
@pytest.mark.parametrize("unused_bits", [0, 48])
def test_a_shuffle_puts_its_draws_in_order(count, unused_bits):
    """Small draws are alike in all but their low bits, which the quick sort does not see."""
    draws = np.random.PCG64(count).random_raw(count) >> np.uint64(unused_bits)
    stream = types.SimpleNamespace(random_raw=lambda count: draws.copy())
    assert np.array_equal(_passes.permutation(count, stream), np.argsort(draws))
