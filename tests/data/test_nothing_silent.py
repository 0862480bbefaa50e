"""What self-play and datasets are given is used, reported or refused."""

import concurrent.futures
import copy
import json
import random
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import _core, gomoku, lines, othello
from plyground.examples import Nim
from support.datasets import contents, same_rows, shard_files, uniform_network
from support.platforms import reader
from support.positions import finished, played

pytestmark = pytest.mark.filterwarnings("error")
FIXTURES = Path(__file__).parents[1] / "fixtures"
NETWORK = uniform_network(othello.Board())


def run(out=None, agent=None, board=None, games=6, **options):
    return pg.selfplay(board or othello.Board(), agent or pg.Random(), games, out=out, **options)


def test_each_game_in_a_batch_gets_its_time():
    rows = []

    def network(observations):
        rows.append(len(observations))
        time.sleep(0.001 * len(observations))
        return NETWORK(observations)

    # On one shared clock, the first call would use up every game's time. A busy machine can only
    # lower the count, and a clock that charged nothing for the network would raise it.
    run(agent=pg.MCTS(network=network, time=0.02), games=32, opening_plies=4, max_turns=5)
    assert 5 * 32 < sum(rows) <= 2 * 21 * 32
    assert max(rows) == 32


def test_a_subclass_of_mcts_gives_its_searchs_policies_and_scores():
    class Logged(pg.MCTS):
        def search(self, board, trace=False, *, stop=None):
            return super().search(board, trace, stop=stop)

    data = run(agent=Logged(20), games=2)
    assert (np.count_nonzero(data.arrays()["policy"], axis=1) > 1).mean() > 0.5
    assert same_rows(data, run(agent=pg.MCTS(20), games=2))


class OwnStream:
    def __init__(self):
        self.stream = random.Random(0)

    def __call__(self, board):
        return self.stream.choice(board.legal_moves())


class CopyingPool(concurrent.futures.ThreadPoolExecutor):
    """Gives each task its own agent, as a pool of processes does."""

    def submit(self, function, *task):
        return super().submit(copy.deepcopy(function), *task)


def test_a_run_that_repeats_its_games_says_so(tmp_path):
    options = {"games": 128, "shard_games": 16, "opening_plies": 0, "max_turns": 12, "tag": "1"}
    with pytest.warns(UserWarning, match="only 1 distinct games among 128"):
        run(agent=pg.AlphaBeta(1), **options)
    with CopyingPool(1) as pool, pytest.warns(UserWarning, match="only 16 distinct .* 128"):
        run(agent=OwnStream(), executor=pool, **options)
    run(tmp_path, OwnStream(), part=(0, 2), **options)
    with pytest.warns(UserWarning, match="only 64 distinct games among 128"):
        run(tmp_path, OwnStream(), part=(1, 2), **options)
    run(agent=OwnStream(), **options)


def test_a_long_run_says_so_early(tmp_path):
    with pytest.raises(UserWarning, match="only 4 distinct games among 200"):
        run(tmp_path, pg.AlphaBeta(1), games=10**5, shard_games=100, opening_plies=1, max_turns=2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_turns": 10}, "the agent chose no move"),
        ({"opening_plies": 200}, "the agent chose no move"),
        ({"explore": 1}, "the agent chose no move"),
        ({"batch": 8}, "batch has no effect"),
        ({"fast_share": 0.5}, "fast_share has no effect"),
        ({"resign_playthrough": 0.5}, "resign_playthrough has no effect"),
        pytest.param(
            {"board": Nim().board(), "threads": 2},
            "threads=2 is not used",
            marks=pytest.mark.not_under("Pyodide", reason="a browser gives every game one thread"),
        ),
        ({"agent": pg.MCTS(10**5, NETWORK, time=1e-9), "batch": 99}, "batch is cut to"),
        ({"openings": [played(othello.Board(), n) for n in range(7)]}, "only the first 6"),
        ({"board": played(othello.Board(), 2), "openings": [othello.Board()]}, "moves on board"),
        ({"board": lines.Board(seed=1)}, "position and the seed of board are not used"),
        ({"board": played(lines.Board(), 1)}, "position and the seed of board are not used"),
    ],
)
def test_what_has_no_effect_is_reported(options, words):
    with pytest.warns(UserWarning, match=words) as caught:
        run(**options)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_part_with_nothing_to_write_says_so(tmp_path):
    with pytest.warns(UserWarning, match="there are 1 for 3 parts"):
        run(tmp_path, part=(2, 3))


def test_one_game_cannot_be_split():
    with pytest.warns(UserWarning, match="one game"):
        run(games=1).split()


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_generator_may_reuse_its_board(wrap, on_disk, tmp_path):
    boards = [finished(gomoku.Board(7), seed) for seed in range(3)]

    def reusing():
        game = gomoku.Game(board=gomoku.Board(7))
        for board in boards:
            while game.moves:
                game.undo()
            game.board.push_moves(board.moves)
            yield game if wrap else game.board

    data = pg.Dataset.from_games(reusing(), out=tmp_path if on_disk else None)
    assert [game.moves for game in data.games()] == [board.moves for board in boards]


def test_games_without_moves_are_reported():
    with pytest.warns(UserWarning, match=r"games\[1\] and 1 more have no moves"):
        pg.Dataset.from_games([played(othello.Board(), plies) for plies in (3, 0, 0)])


def test_a_missing_value_is_null_in_parquet_and_nan_in_arrays(tmp_path):
    data = run(tmp_path, pg.MCTS(5), gomoku.Board(7), games=12, max_turns=26)
    rows, frame = data.arrays(), reader("polars").read_parquet(tmp_path / "*.parquet")
    assert same_rows(data, run(None, pg.MCTS(5), gomoku.Board(7), games=12, max_turns=26))
    for key in "score", "margin":
        assert 0 < frame[key].null_count() == np.isnan(rows[key]).sum() < len(data)
        assert frame[key].mean() == pytest.approx(np.nanmean(rows[key]), abs=1e-6)
    assert json.loads((tmp_path / "_manifest.json").read_text())["version"] == 2


def test_a_folder_of_version_1_resumes_as_version_1(tmp_path):
    kept = pg.Dataset.open(FIXTURES / "dataset-1-othello")
    shutil.copy(kept.path / "_manifest.json", tmp_path)
    assert same_rows(run(tmp_path, pg.MCTS(6), games=2), kept)
    assert reader("polars").read_parquet(tmp_path / "*.parquet")["score"].is_nan().sum() == 20
    assert contents(tmp_path)["_manifest.json"] == contents(kept.path)["_manifest.json"]


def test_a_folder_of_version_1_resumes_with_the_textbooks_mcts(tmp_path):
    kept = pg.Dataset.open(Path(__file__).parents[1] / "fixtures" / "dataset-1-gomoku")
    board = gomoku.Board(7, "renju")

    def moves(agent, out=None):
        return [game.moves for game in pg.selfplay(board, agent, 2, out=out).games()]

    expected = [game.moves for game in kept.games()]
    assert moves(pg.MCTS(6)) != expected
    for number, agent in enumerate([pg.MCTS(6), pg.MCTS(6, decisive_moves=False)]):
        (out := tmp_path / str(number)).mkdir()
        shutil.copy(kept.path / "_manifest.json", out)
        assert moves(agent, out) == expected
    with pytest.raises(ValueError, match="other settings"):
        moves(pg.MCTS(6, decisive_moves=True), out)


def test_an_engine_that_goes_on_with_a_run_of_version_1_says_that_it_has_changed(tmp_path):
    manifest = json.loads((FIXTURES / "dataset-1-othello" / "_manifest.json").read_text())
    manifest |= {"agent": {"class": "Engine", "depth": 1}, "complete": False}
    (tmp_path / "_manifest.json").write_text(json.dumps(manifest))
    with pytest.warns(UserWarning, match="0.1.0, and its remaining games have a stronger engine"):
        assert run(tmp_path, othello.Engine(depth=1), games=2).complete


def test_a_run_resumes_with_another_batch(tmp_path):
    options = {"agent": pg.MCTS(2, NETWORK), "games": 40, "max_turns": 11, "tag": "1"}
    run(tmp_path, batch=20, part=(0, 2), **options)
    assert same_rows(run(tmp_path, batch=2, **options), run(**options))


@pytest.mark.parametrize("url", ["s3://bucket/run", Path("gs://bucket/run")])
def test_a_url_is_refused(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for call in run, pg.Dataset.open, lambda out: pg.Dataset.from_games([othello.Board()], out=out):
        with pytest.raises(ValueError, match="is a URL"):
            call(url)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("part", [None, (0, 1)])
def test_a_file_system_without_locks_serves_with_a_warning(part, tmp_path, monkeypatch):
    class NoLocks:
        def acquire(path, shared):
            raise OSError("Function not implemented")

    monkeypatch.setattr(_core, "FileLock", NoLocks)
    with pytest.warns(UserWarning, match="cannot be locked") as caught:
        assert same_rows(run(tmp_path, part=part), run())
    assert len(caught) == 1


def test_the_systems_litter_is_ignored_and_left(tmp_path):
    shard = shard_files(run(tmp_path / "whole", shard_games=3).path)[0].name
    litter = [
        "._" + shard,
        ".__manifest.json",
        ".DS_Store",
        ".nfs0000a1",
        "Thumbs.db",
        "Desktop.ini",
    ]
    out = tmp_path / "littered"
    (out / "lost+found").mkdir(parents=True)
    for name in litter:
        (out / name).write_text("theirs")
    run(out, shard_games=3, part=(0, 2))
    run(out, shard_games=3)
    assert same_rows(pg.Dataset.open(out), run())
    assert all((out / name).read_text() == "theirs" for name in litter)
