"""A run may declare extra columns, which its shards then carry."""

import json

import numpy as np
import pytest

import plyground as pg
from plyground import _core, othello
from plyground.data import _writing
from plyground.data._columns import MARK, Column
from plyground.data._manifest import VERSION, Manifest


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
