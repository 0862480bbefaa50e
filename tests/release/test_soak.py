"""Self-play runs for a long time in flat memory."""

import contextlib
import subprocess
import sys
import time

import psutil
import pytest

import plyground as pg
from support.datasets import shard_files
from support.fresh_python import PREAMBLE, environment
from support.processes import interruptible, needs_limits, stop

pytestmark = [pytest.mark.slow, needs_limits]

#: Allocators wander by about this much.
DRIFT_MB = 4
ENDLESS_RUN = """
import sys
from support.datasets import uniform_network
from support.positions import first_move
board = {board}
pg.selfplay(board, {agent}, 10**7, out=sys.argv[1], tag="soak", shard_games=100, threads=1)
"""
RUNS = {
    "playouts": (20, "othello.Board()", "pg.MCTS(simulations=100)"),
    "network": (2, "gomoku.Board(size=9)", "pg.MCTS(8, uniform_network(board), gumbel=True)"),
    "python-agent": (2, "lines.Board()", "first_move"),
}


@contextlib.contextmanager
def running(script, folder):
    command = [sys.executable, "-c", PREAMBLE + script, folder]
    with interruptible(command, env=environment(), stderr=subprocess.PIPE, text=True) as writer:
        try:
            yield psutil.Process(writer.pid)
            stop(writer, "ctrl-c")
            assert "KeyboardInterrupt" in writer.communicate(timeout=60)[1]
        finally:
            writer.kill()


def peak_megabytes(process, seconds):
    peak = 0
    for _ in range(10 * seconds):
        time.sleep(0.1)
        peak = max(peak, process.memory_info().rss)
    return round(peak / 1e6, 1)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize(("minutes", "board", "agent"), RUNS.values(), ids=RUNS)
def test_memory_stays_flat(minutes, board, agent, tmp_path):
    peaks, shards = [], []
    with running(ENDLESS_RUN.format(board=board, agent=agent), tmp_path) as writer:
        for _ in range(4):
            peaks.append(peak_megabytes(writer, minutes * 60 // 4))
            shards.append(len(shard_files(tmp_path)))
        files = writer.num_fds()
    with pytest.warns(UserWarning, match="unfinished"):
        data = pg.Dataset.open(tmp_path)
    print(f"{data.num_games:,} games, {len(data):,} rows; peak MB in each quarter: {peaks}")
    assert 0 < shards[0] < shards[1] < shards[2] < shards[3]
    assert peaks[3] <= peaks[1] + DRIFT_MB
    assert files < 20
