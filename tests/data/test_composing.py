"""Composed datasets, held to a plain model: a dict of arrays, and each row's board and game."""

import gc
import itertools
import pickle
import weakref
from typing import NamedTuple

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.data import _dataset, _duplicates, _saving, _shard, _snapshot
from plyground.examples import Nim, Pig
from support.datasets import joined, same_rows
from support.encoded_games import Coins, Dice
from support.positions import finished

BOARDS = {
    "othello": lambda: othello.Board(size=4),
    "opened": lambda: othello.Board.from_moves("f5d6"),
    "gomoku": lambda: gomoku.Board(5, connect=4),
    "lines": lines.Board,
    "coins": lambda: Coins().board(),
    "dice": lambda: Dice().board(),
    "pig": lambda: Pig(8).board(),
}


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(_shard, "ROW_GROUP_ROWS", 7)
    monkeypatch.setattr(_saving, "_SHARD_BYTES", 2000)
    monkeypatch.setattr(_snapshot, "_MAX_BYTES_IN_MEMORY", 500)
    monkeypatch.setattr(_duplicates, "_BUCKET_KEYS", 10)
    monkeypatch.setattr(_dataset, "_SHUFFLE_BYTES", 3000)


def play(board=None, games=6, **options):
    return pg.selfplay(board or othello.Board(size=6), pg.Random(), games, **options)


class Model(NamedTuple):
    arrays: dict
    #: For each row, its board and its whole game.
    rows: list

    @staticmethod
    def of(data):
        arrays = data.arrays()
        games = [data.game(number) for number in arrays["game"]]
        plies = (arrays["ply"] + data.start.ply).tolist()
        return Model(arrays, [(g.board.rewound(p), g) for g, p in zip(games, plies, strict=True)])

    def where(self, mask):
        arrays = {key: array[mask] for key, array in self.arrays.items()}
        return Model(arrays, list(itertools.compress(self.rows, mask)))

    def then(self, other):
        first, second = (np.unique(m.arrays["game"], return_inverse=True)[1] for m in (self, other))
        numbers = np.concatenate([first, second + len(set(first))], dtype=np.int64)
        return Model(
            joined([self.arrays, other.arrays]) | {"game": numbers}, self.rows + other.rows
        )

    def check(self, data):
        arrays, numbers = data.arrays(), self.arrays["game"].tolist()
        assert (len(data), data.num_games) == (len(self.rows), len(set(numbers)))
        np.testing.assert_equal(arrays, self.arrays)
        assert all(arrays[key].dtype == self.arrays[key].dtype for key in arrays)
        assert list(data._boards()) == [board for board, _ in self.rows]
        for row, (board, _) in enumerate(self.rows):
            assert (data.board(row), data.board(row).moves) == (board, board.moves)
        games = dict(zip(numbers, (game for _, game in self.rows), strict=True)).values()
        assert [(g.moves, g.result) for g in data.games()] == [(g.moves, g.result) for g in games]
        if self.rows:
            np.testing.assert_equal(joined(data.batches(5, shuffle=False, augment=False)), arrays)
            seen = joined(data.batches(5, augment=False))
            order = np.lexsort((seen["ply"], seen["game"]))
            np.testing.assert_equal({key: array[order] for key, array in seen.items()}, arrays)


@pytest.mark.filterwarnings("ignore:.*cannot be split")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", BOARDS)
def test_operations_compose_in_any_order(name, seed, tmp_path):
    board, rng = BOARDS[name](), np.random.default_rng([seed, len(name)])
    out = tmp_path / "played" if seed else None
    turns = 3 if name == "lines" else 12
    data = play(board, 5, seed=seed, max_turns=turns, shard_games=3, out=out)
    model = Model.of(data)
    steps = ["concat", "filter", "unique", "columns", "save", "split", "pickle", "concat", "save"]
    for number, step in enumerate(rng.permutation(steps)):
        mask = rng.random(len(data)) < 0.7
        if step == "concat":
            data, model = (
                pg.Dataset.concat([data.filter(mask), data]),
                model.where(mask).then(model),
            )
        elif step == "filter":
            data, model = data.filter(mask), model.where(mask)
        elif step == "unique":
            keys = [board.canonical_key() for board, _ in model.rows]
            is_first = np.array([keys.index(key) == row for row, key in enumerate(keys)], bool)
            data, model = data.unique(), model.where(is_first)
        elif step == "columns":
            policy = model.arrays["legal"] * rng.random(model.arrays["legal"].shape, np.float32)
            new = {
                "policy": policy / policy.sum(axis=1, keepdims=True),
                "value": rng.random(len(data), np.float32),
                "wide": rng.integers(100, size=(len(data), 2, 3)),
                "flag": mask,
            }
            data, model = data.with_columns(**new), Model(model.arrays | new, model.rows)
        elif step == "save":
            path = data.save(tmp_path / str(number)).path
            data = pg.Dataset.open(
                path, rules=board.rules if name in ("coins", "dice", "pig") else None
            )
        elif step == "split":
            data, held = data.split(0.3, seed=seed)
            model = model.where(~np.isin(model.arrays["game"], held.arrays()["game"]))
        else:
            data = pickle.loads(pickle.dumps(data))
        model.check(data)


@pytest.mark.parametrize("name", ["othello", "pig"])
def test_an_empty_dataset_does_all_that_the_others_do(name, tmp_path):
    data = play(BOARDS[name]())
    nothing = data.filter(np.zeros(len(data), bool)).with_columns(weight=np.zeros((0, 2)))
    for each in (nothing.unique(), pg.Dataset.concat([nothing] * 2), nothing.save(tmp_path)):
        for part in (each, *each.split(), each.filter([])):
            assert (len(part), part.num_games, part.start) == (0, 0, data.start)
            assert part[:]["weight"].shape == (0, 2)
            assert [*part.batches(4), *part.batches(4, part=(1, 2)), *part.games()] == []
    assert len(pg.Dataset.open(tmp_path)) == 0


@pytest.mark.parametrize("name", BOARDS)
def test_more_keys_tell_what_the_board_does(name):
    data = play(BOARDS[name](), 3, max_turns=20)
    boards, rows = list(map(data.board, range(len(data)))), data.arrays(["turn", "canonical_key"])
    assert rows["turn"].tolist() == [board.turn for board in boards]
    assert rows["canonical_key"].tolist() == [board.canonical_key() for board in boards]
    assert (rows["turn"].dtype, rows["canonical_key"].dtype) == (np.int8, np.uint64)
    if not hasattr(boards[0], "cells"):
        with pytest.raises(ValueError, match="no grid of cells"):
            data.arrays(["cells"])
        return
    expected = np.stack([board.cells for board in boards])
    np.testing.assert_array_equal(data.arrays("cells")["cells"], expected, strict=True)
    [batch] = data.batches(1000, shuffle=False, keys=["cells", "position", *rows])
    shown = [data.start._unpacked(bytes(position)).cells for position in batch["position"]]
    assert np.array_equal(batch["cells"], shown)
    assert not np.array_equal(batch["cells"], expected)
    assert all(np.array_equal(batch[key], rows[key]) for key in rows)


def test_rows_are_indexed_as_an_arrays_are():
    data = play().with_columns(weight=play().arrays()["ply"] / 2)
    rows, count = data.arrays(), len(data)
    spans = slice(None), slice(5, 30), slice(None, None, -3), slice(9, 2), slice(-5, 10**9)
    arrays = [40, 3, -1, 3], [], np.arange(9, dtype=np.uint8), rows["ply"] == 2
    for index in (0, -1, -count, np.uint8(9), np.array(8), *spans, *arrays):
        np.testing.assert_equal(data[index], {key: array[index] for key, array in rows.items()})
    data[0]["observation"][:] = 7
    data[:]["weight"][:] = 7
    np.testing.assert_equal(data.arrays(), rows)
    for index in (count, -count - 1, [0, count], np.array([2**64 - 1], np.uint64)):
        with pytest.raises((IndexError, ValueError), match="row"):
            data[index]
    assert len(list(data)) == count
    for index in ("value", 1.0, None, True, [0.5], [[0]]):
        with pytest.raises(TypeError):
            data[index]


def test_a_mask_is_one_bool_for_each_row_and_is_not_kept():
    data = play()
    mask = np.arange(len(data)) < 9
    some = data.filter(mask)
    mask[:] = True
    assert len(some.arrays()["ply"]) == 9
    with pytest.raises(ValueError, match=f"mask has 3 rows, but the dataset has {len(data)}"):
        data.filter([True] * 3)
    for wrong in (np.arange(len(data)), data.arrays()["legal"], len):
        with pytest.raises(TypeError, match="mask must"):
            data.filter(wrong)


def test_a_recorded_result_outlasts_the_rows_and_a_new_value(tmp_path):
    resigned = gomoku.Game(board=gomoku.Board.from_moves("h8i9j10"))
    resigned.resign()
    data = pg.Dataset.from_games([resigned]).filter([False, True, False])
    game = data.with_columns(value=[0.5]).save(tmp_path).game(0)
    assert (game.moves, game.result) == (resigned.moves, 1)


def test_parts_keep_their_own_starts(tmp_path):
    for boards in (
        [othello.Board.from_moves("f5"), othello.Board(), othello.Board.from_moves("d3c5")],
        [Nim().board(), Nim().board(((1, 4, 5), pg.WHITE))],
    ):
        parts = [play(board, 1) for board in boards]
        saved = pg.Dataset.concat(parts).save(tmp_path / boards[0].game)
        assert [game.moves for game in saved.games()] == [part.game(0).moves for part in parts]
        assert saved.start == boards[0]


def test_other_games_and_rules_do_not_join():
    def edited():
        return type("Coins", (Coins,), {"utility": lambda self, state: 1})()

    for first, second, words in [
        (othello.Board(), gomoku.Board(), "its game is 'gomoku', not 'othello'"),
        (othello.Board(), othello.Board(size=6), "its rules is .*6"),
        (gomoku.Board(7), gomoku.Board(7, "renju"), "renju"),
        (Pig(8).board(), Pig(9).board(), "its rules is .*9"),
        (Coins().board(), edited().board(), "the code of Coins"),
    ]:
        with pytest.raises(ValueError, match=rf"datasets\[1\] cannot join datasets\[0\].*{words}"):
            pg.Dataset.concat([play(first, 1), play(second, 1)])
    with pytest.raises(ValueError, match="no datasets"):
        pg.Dataset.concat([])
    with pytest.raises(TypeError, match=r"datasets\[0\] must be a Dataset, not str"):
        pg.Dataset.concat(["games"])


def test_joined_settings_are_those_that_the_parts_share(tmp_path):
    data = pg.Dataset.concat([play(seed=1), play(seed=2, out=tmp_path)])
    settings = data.settings
    assert (settings["games"], settings["seed"], settings["explore"]) == (12, None, 0)
    assert data.path is None
    assert repr(data).endswith(f"in {str(tmp_path)!r} and memory>")


def test_a_column_that_some_parts_lack_is_filled_or_refused():
    plain = play(games=1)
    count = len(plain)

    def after(**columns):
        return pg.Dataset.concat([plain, plain.with_columns(**columns)]).arrays()

    assert after(fast=np.ones(count, bool))["fast"].tolist() == [False] * count + [True] * count
    with pytest.warns(UserWarning, match=r"datasets\[0\] has no column weight, so it is NaN"):
        weights = after(weight=np.ones((count, 2)))["weight"]
    np.testing.assert_equal(weights, [[np.nan] * 2] * count + [[1, 1]] * count)
    for dtype in (int, bool):
        with pytest.raises(ValueError, match="has no missing value"):
            after(label=np.ones(count, dtype))


def test_columns_join_only_in_a_type_that_holds_both():
    plain = play(games=1)

    def both(*arrays):
        return pg.Dataset.concat(plain.with_columns(x=x) for x in arrays).arrays()["x"]

    ones = np.ones(len(plain), np.int8)
    assert both(ones, ones * np.full(len(plain), 1000))[-1] == 1000
    for other in (ones * 0.5, ones.astype(np.uint64), ones[:, None]):
        with pytest.raises(ValueError, match=r"x is .* in datasets\[1\], but int8"):
            both(ones, other)


def test_a_dropped_column_does_not_come_back(tmp_path):
    plain = play(games=1)
    saved = plain.with_columns(fast=np.ones(len(plain), bool)).save(tmp_path)
    assert same_rows(saved.with_columns(fast=None), plain)
    assert pg.Dataset.concat([saved.with_columns(fast=None), saved]).arrays()["fast"].mean() == 0.5


def test_a_replay_window_lets_old_games_go():
    new = play(games=1)
    window, first = new, weakref.ref(new._view.origin)
    for _ in range(300):
        new = pg.Dataset.from_games([finished(othello.Board(size=6))])
        window = pg.Dataset.concat([window, new])
        window = window.filter(np.arange(len(window)) >= len(window) - 2 * len(new))
    gc.collect()
    assert first() is None
    assert same_rows(pg.Dataset.concat([window]), pg.Dataset.concat([new, new]))


def images(board):
    return {tuple(board.transformed(k).moves) for k in range(8)}


@pytest.mark.parametrize("start", [othello.Board(size=6), gomoku.Board(7)], ids=lambda b: b.game)
def test_a_split_keeps_the_images_of_a_game_together(start, tmp_path):
    boards = [finished(start.copy(), seed) for seed in range(10)]
    parts = [pg.Dataset.from_games(board.transformed(k) for board in boards) for k in (0, 0, 3, 6)]
    rng = np.random.default_rng(0)
    thinned = [part.filter(rng.random(len(part)) < 0.5) for part in parts]
    saved = [part.save(tmp_path / str(number)) for number, part in enumerate(thinned[:2])]
    mixed = pg.Dataset.concat(saved + thinned[2:])
    for data in (pg.Dataset.concat(parts), mixed, mixed.save(tmp_path / "all")):
        held = set()
        for seed in range(4):
            training, validation = data.split(0.3, seed=seed)
            assert (training.num_games, validation.num_games) == (28, 12)
            moves = {image for game in validation.games() for image in images(game.board)}
            assert moves.isdisjoint(tuple(game.moves) for game in training.games())
            held.add(frozenset(moves))
        assert len(held) > 1


@pytest.mark.parametrize("name", ["lines", "pig", "dice"])
def test_with_chance_games_are_alike_only_if_their_positions_are(name):
    data = play(BOARDS[name](), 30, max_turns=4)
    rows, twice = data.arrays(["game", "position", "action"]), pg.Dataset.concat([data, data])
    games = [
        (rows["position"][mask].tobytes(), rows["action"][mask].tobytes())
        for mask in (rows["game"] == number for number in np.unique(rows["game"]))
    ] * 2
    keys = twice._view.game_keys().tolist()
    assert list(map(keys.index, keys)) == list(map(games.index, games))


@pytest.mark.parametrize("seed", range(5))
def test_a_game_with_many_copies_does_not_swell_the_validation_set(seed):
    boards = [finished(othello.Board(size=6), number) for number in range(21)]
    data = pg.Dataset.from_games(boards[:20] + boards[20:] * 20)
    assert data.split(0.2, seed=seed)[1].num_games == 8


def test_copies_of_one_game_cannot_be_split():
    data = pg.Dataset.concat([play(games=1)] * 3)
    with pytest.warns(UserWarning, match="3 copies of one game cannot be split"):
        assert [part.num_games for part in data.split()] == [3, 0]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("block_rows", [7, 1000])
@pytest.mark.parametrize(("count", "parts"), [(65, 2), (100, 3), (150, 7), (2, 3)])
def test_parts_share_out_a_pass(count, parts, block_rows, shuffle, monkeypatch):
    monkeypatch.setattr(_shard, "ROW_GROUP_ROWS", block_rows)
    data = play()
    data = data.filter(np.arange(len(data)) < count).with_columns(row=np.arange(count))

    def shares(seed):
        passes = (
            data.batches(16, seed=seed, shuffle=shuffle, part=(i, parts)) for i in range(parts)
        )
        return [[batch["row"].tolist() for batch in batches] for batches in passes]

    rows = [list(itertools.chain(*share)) for share in shares(0)]
    every = list(itertools.chain(*rows))
    assert (sorted(every) if shuffle else every) == list(range(count))
    assert np.ptp(list(map(len, rows))) <= 1
    if count > parts:
        assert len(set(map(len, shares(0)))) == 1
        assert all(0 < len(batch) <= 16 for share in shares(0) for batch in share)
        assert ({*itertools.chain(*shares(1)[0])} != {*rows[0]}) == shuffle


def test_a_part_reads_only_its_own_blocks(tmp_path, monkeypatch):
    read, rows = [], _shard.Shard.rows
    monkeypatch.setattr(_shard.Shard, "rows", lambda *given: read.append(1) or rows(*given))
    data = play(out=tmp_path)
    list(data.batches(8, part=(1, 4)))
    assert 0 < len(read) <= len(data) / 7 / 4 + 3
    for part in [(2, 2), (-1, 2), (0, 0)]:
        with pytest.raises(ValueError, match="part"):
            data.batches(8, part=part)
