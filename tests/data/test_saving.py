"""`save` loses nothing, touches nothing else, and writes what other tools read."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import plyground as pg
from plyground import othello
from plyground.data import _columns, _saving, _shard
from support.datasets import contents, same_rows, shard_files
from support.fresh_python import environment
from support.platforms import reader
from support.positions import finished

FIXTURE = Path(__file__).parents[1] / "fixtures" / "dataset-3-othello"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(_saving, "_SHARD_BYTES", 1)
    return pg.selfplay(othello.Board(), pg.Random(), 8, shard_games=2, out=tmp_path / "played")


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM"])
def test_a_stopped_save_opens_with_a_warning_and_resumes(how, data, tmp_path):
    out = tmp_path / "saved"
    code = f"""if True:
        import os, signal, plyground as pg
        from plyground.data import _saving
        _saving._SHARD_BYTES, replace = 1, os.replace
        def stopping(old, new):
            if "shard-000002" in new:
                signal.raise_signal(signal.{how})
            replace(old, new)
        os.replace = stopping
        pg.Dataset.open({str(data.path)!r}).unique().save({str(out)!r})
    """
    ended = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True)
    on_windows = {"SIGINT": 0xC000013A, "SIGTERM": 3}
    assert ended.returncode == (on_windows[how] if os.name == "nt" else -getattr(signal, how))
    with pytest.warns(UserWarning, match="unfinished, and lacks 2 of its 4 shards"):
        assert pg.Dataset.open(out).game(3).moves == data.game(3).moves
    kept = {path: path.stat().st_mtime_ns for path in shard_files(out)}
    with pytest.raises(ValueError, match="another dataset"):
        data.save(out)
    assert same_rows(data.unique().save(out), data.unique())
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert contents(out) == contents(data.unique().save(tmp_path / "unbroken").path)


def test_a_folder_takes_only_the_rows_that_it_has(data, tmp_path):
    out, zeros = tmp_path / "saved", np.zeros(len(data))
    before = contents(data.with_columns(x=zeros).save(out).path)
    assert data.with_columns(x=zeros).save(out).complete
    zeros[-1] = 1
    with pytest.raises(ValueError, match="holds another dataset"):
        data.with_columns(x=zeros).save(out)
    with pytest.raises(ValueError, match="holds another dataset"):
        pg.selfplay(othello.Board(), pg.Random(), 8, out=out)
    assert contents(out) == before
    with pytest.raises(ValueError, match="no part of a dataset"):
        data.save(tmp_path)


def test_a_folder_that_it_reads_from_is_refused(data, tmp_path, monkeypatch):
    before = contents(data.path)
    monkeypatch.chdir(tmp_path)
    both = pg.Dataset.concat([data.save("copy"), pg.Dataset.open("played")])
    monkeypatch.chdir("played")
    for path in (".", "inner", "../copy"):
        with pytest.raises(ValueError, match="reads from"):
            both.save(path)
    assert contents(data.path) == before


def test_a_saved_dataset_needs_its_sources_no_more(data, tmp_path):
    last = data.board(-1)
    saved = data.filter(np.arange(len(data)) == len(data) - 1).save(tmp_path / "saved")
    data.path.rename(tmp_path / "gone")
    assert saved.board(0).moves == last.moves


def test_wide_columns_are_read_a_little_at_a_time(data, tmp_path, monkeypatch):
    monkeypatch.setattr(_shard, "_ROW_GROUP_BYTES", 10_000)
    wide = data.with_columns(x=np.arange(len(data) * 100).reshape(-1, 100))
    saved = wide.save(tmp_path / "saved")
    for each in (wide, saved):
        assert max(rows.columns["x"].nbytes for rows in each._view.blocks(["x"])) <= 10_000
    assert same_rows(saved, wide)


def test_every_type_comes_back_and_other_tools_read_it(data, tmp_path):
    data = data.unique()
    numbers = np.arange(len(data)) % 100
    columns = {f"one_{dtype}": numbers.astype(dtype) for dtype in _columns.DTYPES}
    columns |= {f"two_{name}": np.stack([x, x[::-1]], axis=1) for name, x in columns.items()}
    columns["gaps"] = np.where(numbers < 50, np.nan, 2)
    saved = data.with_columns(**columns).save(tmp_path / "saved")
    rows, pattern = pg.Dataset.open(saved.path).arrays(), str(saved.path / "*.parquet")
    frames = pd.read_parquet(saved.path), reader("polars").read_parquet(pattern)
    for name, expected in columns.items():
        np.testing.assert_array_equal(rows[name], expected, strict=True)
        for frame in frames:
            np.testing.assert_equal(np.stack(frame[name].to_numpy()), expected)
    query = "select count(*), avg(gaps), sum(two_one_int8[2]), count(history) from read_parquet(?)"
    assert reader("duckdb").execute(query, [pattern]).fetchone() == (len(data), 2, numbers.sum(), 8)


def test_format_version_3_still_opens():
    boards = [finished(othello.Board(size=6), seed) for seed in range(2)]
    data = pg.Dataset.open(FIXTURE)
    rows = data.arrays()
    assert [game.moves for game in data.games()] == [board.moves for board in boards]
    assert set(rows["ply"] % 3) == {1}
    for row, (game, ply) in enumerate(zip(rows["game"], rows["ply"].tolist(), strict=True)):
        assert np.array_equal(rows["observation"][row], boards[game].rewound(ply).observation())
    [batch] = data.batches(100)
    assert np.array_equal(batch["best_move"], batch["action"])
    assert np.array_equal(~np.isnan(batch["move_scores"]), batch["legal"])
    assert np.array_equal(batch["fast"], batch["ply"] > 9)
    # Its stored keys are those that the games get today.
    mirrored = pg.Dataset.from_games(board.transformed(4) for board in boards)
    assert np.array_equal(data._view.game_keys(), mirrored._view.game_keys())
