"""Datasets that compose, and the PyTorch loader."""

import tempfile

import numpy as np

import plyground as pg
from benchmarks.harness import Row, benchmark, best_times, faster, peer_module
from benchmarks.learning import peak_megabytes

ROWS = 10**7
#: A game of Othello has a few more rows than this.
GAME_ROWS = 59
LOADER_ROWS, LOADER_BATCH = 2 * 10**6, 256
COMPOSE = """
import numpy as np
half = pg.Dataset.open({folder!r} + "/half")
data = pg.Dataset.concat([half, half])
data = data.with_columns(weight=np.ones(len(data)), policy=np.load({folder!r} + "/policy.npy", "r"))
data = data.filter(data.arrays("ply")["ply"] > 0)
assert len(data.save({folder!r} + "/saved")) == 2 * (len(half) - half.num_games)
"""


def played(rows, out):
    data = pg.selfplay(pg.othello.Board(), pg.MCTS(8), rows // GAME_ROWS, out=out)
    assert len(data) >= rows
    return data


def write_policies(data, path):
    """Those of the dataset twice over, in a file that is much larger than the target."""
    shape = 2 * len(data), data.start.num_actions
    policies, done = np.lib.format.open_memmap(path, "w+", np.float16, shape), 0
    for batch in pg.Dataset.concat([data, data]).batches(
        1 << 16, shuffle=False, augment=False, keys=["policy"]
    ):
        policies[done : done + len(batch["policy"])] = batch["policy"]
        done += len(batch["policy"])


@benchmark
def composing_memory():
    with tempfile.TemporaryDirectory() as folder:
        write_policies(played(ROWS // 2, f"{folder}/half"), f"{folder}/policy.npy")
        peak = peak_megabytes(COMPOSE.format(folder=folder))
        work = "Peak memory of concat, with_columns, filter and save, 10 million rows"
        yield Row(work, f"{peak:.0f} MB", "", "", "under 500 MB", peak < 500)
        rows = len(pg.Dataset.open(f"{folder}/saved"))
        opened = f"data = pg.Dataset.open({folder!r} + '/saved'); data[0]"
        unique = f"{opened}; assert 0.4 < len(data.unique()) / len(data) < 0.5"
        more = (peak_megabytes(unique) - peak_megabytes(opened)) * 1e6 / rows
        work = "More memory for unique, 10 million rows"
        yield Row(work, f"{more:.1f} bytes a row", "", "", "at most 32", more <= 32)


@benchmark
def torch_loader():
    peer_module("torch")
    with tempfile.TemporaryDirectory() as folder:
        data = played(LOADER_ROWS, folder)
        loader = pg.torch.loader(data, LOADER_BATCH, num_workers=2)

        def read(batches):
            assert sum(len(batch["value"]) for batch in batches) == len(data)

        ours, theirs = best_times(lambda: read(loader), lambda: read(data.batches(LOADER_BATCH)))
    rates = len(data) / ours, "batches in one process", len(data) / theirs
    yield faster("The PyTorch loader with two workers", *rates, 1, "rows/s")
