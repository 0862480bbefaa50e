"""Writers are killed at random moments, and nothing that they finished is lost."""

import itertools
import json
import random
import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from support.datasets import shard_files
from support.fresh_python import PREAMBLE, environment
from support.processes import needs_signals

pytestmark = [pytest.mark.slow, needs_signals, pytest.mark.timeout(1800)]

KILLS = 50
#: A life lasts up to this share of an unbroken run, so most runs are killed several times.
LONGEST_LIFE = 0.5
STARTED = "print('started', flush=True)\n"

# The agent is quick and the shards are tiny, so most kills land inside a write.
WRITE_DATASET = f"""
import sys, pyarrow.parquet, plyground.data
{STARTED}
pg.selfplay(othello.Board(), pg.MCTS(2), 400, out=sys.argv[1], shard_games=2, threads=2)
"""

# It prints a line as it begins each round: proof, apart from the file, that the last one ended.
TUNE = f"""
import json, sys, cmaes, plyground.tune._optimizers as optimizers
method = optimizers.METHODS[sys.argv[2]]
def announced(self, number, *arguments, play=method.play):
    print(number, flush=True)
    return play(self, number, *arguments)
method.play = announced
{STARTED}
tuned = pg.tune.by_play(
    othello.SquareEvaluator([1] * 64), othello.Board(),
    depth=1, games=1000, test_games=20, method=sys.argv[2], checkpoint=sys.argv[1],
)
print(json.dumps(tuned.to_dict() | {{"match": tuned.match.points}}))
"""

# It prints the number of each game as it is stored: proof, apart from the file, that it ended.
PLAY = f"""
import hashlib, sys, plyground.arena._checkpoint as stored
def announced(self, record, add=stored.Checkpoint.add, numbers=[]):
    add(self, record)
    print(len(self.records) + len(numbers), flush=True)
    numbers.append(None)
stored.Checkpoint.add = announced
a, b, board = pg.MCTS(30), pg.MCTS(25), othello.Board(size=6)
options = {{"checkpoint": sys.argv[1], "threads": int(sys.argv[3])}}
{STARTED}
if sys.argv[2] == "round_robin":
    result = pg.round_robin([a, b, pg.Random()], board, 400, **options).ratings
elif sys.argv[2] == "evaluate":
    result = pg.evaluate(pg.MCTS(4), lines.Board(), 400, **options).to_dict()["games"]
else:
    result = getattr(pg, sys.argv[2])(a, b, board, games=1000, **options)
    result = result.to_dict() | {{"seconds_per_move": None}}
print("result", hashlib.sha256(repr(result).encode()).hexdigest())
"""


class Life:
    """One process, from the start of its work until it ends or is killed."""

    def __init__(self, script, *arguments):
        command = [sys.executable, "-c", PREAMBLE + script, *arguments]
        self._process = subprocess.Popen(
            command, env=environment(), stdout=subprocess.PIPE, bufsize=0
        )
        assert self._process.stdout.readline() == b"started\n"
        self._started = time.monotonic()

    def end(self, *, kill):
        if kill:
            self._process.kill()
        self.lines = self._process.communicate()[0].decode().splitlines()
        self.seconds = time.monotonic() - self._started
        assert self._process.returncode in (0, -signal.SIGKILL)
        self.was_killed = self._process.returncode != 0
        return self


def shards_in(folder):
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in shard_files(folder)}


def check_partial_dataset(folder, whole):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*unfinished")
        rows = pg.Dataset.open(folder).arrays()
    kept = whole["game"] < 2 * len(shard_files(folder))
    for key, column in whole.items():
        np.testing.assert_array_equal(rows[key], column[kept])


def test_killing_a_dataset_writer_loses_no_shard(tmp_path):
    unbroken = Life(WRITE_DATASET, tmp_path / "whole").end(kill=False)
    whole = pg.selfplay(othello.Board(), pg.MCTS(2), 400).arrays()
    moments, kills, torn_writes = random.Random(0), 0, set()
    for run in itertools.count():
        folder, finished = tmp_path / f"run-{run}", {}
        while True:
            life = Life(WRITE_DATASET, folder)
            time.sleep(moments.uniform(0, LONGEST_LIFE * unbroken.seconds))
            finished = shards_in(folder) | finished
            life.end(kill=kills < KILLS)
            assert finished.items() <= shards_in(folder).items()
            if shard_files(folder):
                check_partial_dataset(folder, whole)
            if not life.was_killed:
                break
            kills += 1
            torn_writes.update(folder.glob(".*.partial"))
        assert pg.Dataset.open(folder).complete
        assert not list(folder.glob(".*.partial"))
        if kills == KILLS:
            break
    print(f"{kills} kills over {run + 1} runs, {len(torn_writes)} of them inside a write")
    assert torn_writes


def test_killing_a_tuning_run_loses_no_round(tmp_path):
    methods = ("spsa", "cmaes")
    unbroken = {name: Life(TUNE, tmp_path / name, name).end(kill=False) for name in methods}
    moments, kills = random.Random(0), 0
    for run, method in enumerate(itertools.cycle(methods)):
        checkpoint, finished = tmp_path / f"run-{run}.json", 0
        while True:
            life = Life(TUNE, checkpoint, method)
            time.sleep(moments.uniform(0, LONGEST_LIFE * unbroken[method].seconds))
            life.end(kill=kills < KILLS)
            begun = [int(line) for line in life.lines if line.isdigit()]
            assert min(begun, default=finished) >= finished, "a finished round was played again"
            finished = max(begun, default=finished)
            if finished:
                assert len(json.loads(checkpoint.read_text())["rounds"]) >= finished
            if not life.was_killed:
                break
            kills += 1
        assert life.lines[-1] == unbroken[method].lines[-1]
        assert checkpoint.read_bytes() == (tmp_path / method).read_bytes()
        if kills == KILLS:
            break
    print(f"{kills} kills over {run + 1} runs")


def test_killing_a_match_loses_no_game(tmp_path):
    kinds = ("match", "sprt", "round_robin", "evaluate")
    unbroken = {name: Life(PLAY, tmp_path / name, name, "2").end(kill=False) for name in kinds}
    moments, kills = random.Random(0), 0
    for run, kind in enumerate(itertools.cycle(kinds)):
        checkpoint, finished = tmp_path / f"run-{run}.jsonl", -1
        while True:
            life = Life(PLAY, checkpoint, kind, moments.choice("123"))
            time.sleep(moments.uniform(0, LONGEST_LIFE * unbroken[kind].seconds))
            life.end(kill=kills < KILLS)
            # A kill may cut the last number short.
            ended = [int(line) for line in life.lines[:-1] if line.isdigit()]
            assert all(game > finished for game in ended), "a finished game was played again"
            finished = max(ended, default=finished)
            if not life.was_killed:
                break
            kills += 1
        assert life.lines[-1] == unbroken[kind].lines[-1]
        if kills == KILLS:
            break
    print(f"{kills} kills over {run + 1} runs")
    assert run >= len(kinds), "every kind of run should have been killed"
