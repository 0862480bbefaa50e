"""Our side of each benchmark, in pieces short enough to take turns with another release.

A workload sets up, and returns the function to time, whose answer both releases must give. Where a
benchmark plays against the clock, its workload does the same searches to a fixed size. This module
runs under both interpreters, so it uses only what release 0.1.0 has.

`python -m benchmarks._workloads` runs the workload named on each line of its input.
"""

import functools
import hashlib
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import plyground as pg
from benchmarks import core, environments, learning, othello_engine, training
from benchmarks.harness import Unavailable, run_python, samples, timed
from plyground import gomoku, lines, othello


class Workload(NamedTuple):
    #: The benchmarks that it stands for.
    benchmarks: str
    set_up: Callable[[], Callable[[], Any]]
    threads: int
    #: Set where the function measures itself, and returns its cost in this unit with its answer.
    unit: str | None
    #: Whether the cost hardly varies, so that it is measured once.
    is_steady: bool
    #: The target: how many times as fast as release 0.1.0. Other work must be no slower.
    gain: float | None


WORKLOADS: dict[str, Workload] = {}


def workload(benchmarks, work, *arguments, threads=1, unit=None, is_steady=False, gain=None):
    def register(set_up):
        bound = functools.partial(set_up, *arguments)
        WORKLOADS[work] = Workload(benchmarks, bound, threads, unit, is_steady, gain)
        return set_up

    return register


def midgame():
    return othello.Board.from_moves(core.MIDGAME)


def gomoku_midgame():
    return gomoku.Board.from_moves("h8 i9 i7 g9 h9 h7 j8 g6")


def searching(make_agent, board):
    def search():
        result = make_agent().search(board)
        return result.move, result.score, result.nodes

    return search


@workload("core.random_othello", "Random Othello games from a Python loop", othello.Board, 300)
@workload(
    "core.random_gomoku environments.gomoku_loop",
    "Random Gomoku games from a Python loop",
    gomoku.Board,
    100,
    gain=1.3,
)
def random_games(new_board, games):
    return lambda: core.random_games(new_board, games)


@workload("core.perft", "Othello perft 10, vector path")
def perft():
    return lambda: othello.perft(othello.Board(), 10)


@workload("core.perft", "Othello perft 9, portable path", unit="s")
def portable_perft():
    code = (
        "from time import perf_counter as now; from plyground import othello\n"
        "def run(): t = now(); n = othello.perft(othello.Board(), 9); return now() - t, n\n"
        "print(*min(run() for _ in range(3)))"
    )
    return lambda: run_python(code, PLYGROUND_SIMD="scalar").split()


@workload("core.alpha_beta", "Othello alpha-beta, square weights, 9 plies")
def alpha_beta():
    evaluator = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES.astype(int))
    return searching(lambda: pg.AlphaBeta(9, evaluator), midgame())


@workload("core.match_threads ladders.othello", "An Othello match on one thread", 1)
@workload("core.match_threads", "An Othello match on two threads", 2, threads=2)
def match(threads):
    start = othello.Board()
    openings = pg.arena.openings(start, 5 * threads**2)
    agents = pg.AlphaBeta(4), othello.StabilityPlayer(3)
    return lambda: pg.match(*agents, start, openings=openings, threads=threads).points


@workload("core.against_classic_scorer ladders.gomoku", "Gomoku alpha-beta, 5 plies")
def gomoku_alpha_beta():
    return searching(lambda: pg.AlphaBeta(5), gomoku_midgame())


@workload("core.import_time", "Import, beyond NumPy's", unit="s")
def import_time():
    cache = tempfile.TemporaryDirectory()
    return lambda: (core.import_seconds("plyground", cache.name), None)


@workload("formats.wthor", "Loading WTHOR games")
def wthor():
    paths = sorted(samples().glob("wthor/*.wtb"))
    return lambda: [len(pg.load(path)) for path in paths]


@workload("learning.othello_mcts", "Othello MCTS, random playouts")
def othello_mcts():
    return searching(lambda: pg.MCTS(15_000), midgame())


@workload("learning.gomoku_mcts", "Gomoku MCTS, random playouts")
def gomoku_mcts():
    return searching(lambda: learning.textbook_mcts(5000), gomoku.Board())


@workload("learning.vec_env", "Othello `VecEnv`, batch 1024, with observations")
def vec_env():
    run, _ = learning.stepping_vec_env()
    return run


@workload("environments.steps", "Color Lines `VecEnv.step`, batch 1024", "Color Lines", gain=3)
@workload("environments.steps", "Gomoku `VecEnv.step`, batch 1024", "Gomoku", gain=2)
@workload("environments.steps", "Othello `VecEnv.step`, batch 1024", "Othello", gain=1.7)
def vec_env_steps(title):
    return environments.stepping(title)[0]


@workload("learning.batched_puct", "Batched PUCT, constant network, batch 256")
def batched_puct():
    return learning.batched_policies


@workload("learning.selfplay", "Othello self-play on one thread", 1)
@workload("learning.selfplay", "Othello self-play on two threads", 2, threads=2)
def selfplay(threads):
    return lambda: learning.selfplay_positions(6 * threads**2, threads)


@workload("training.playout_selfplay", "Othello self-play, `MCTS(100)` with playouts", gain=2.5)
def playout_selfplay():
    return lambda: training.played(pg.MCTS(training.PLAYOUT_SIMULATIONS), 32)


@workload("training.constant_network_selfplay", "Othello self-play, constant network", gain=1.5)
def network_selfplay():
    return lambda: training.network_selfplay(1)


@workload("training.random_selfplay", "Self-play of random Othello games", gain=3)
def random_selfplay():
    return lambda: training.played(pg.Random(), 5000)


@workload("training.batches", "`batches(1024)` from a folder", True, gain=3)
@workload("training.batches", "`batches(1024)` from memory", False, gain=3)
def batches(on_disk):
    data = training.stored(on_disk)[0]
    return lambda: training.read_batches(data)


@workload("training.games", "`Dataset.games()` from a folder", True, gain=5)
@workload("training.games", "`Dataset.games()` from memory", False, gain=5)
def stored_games(on_disk):
    data = training.stored(on_disk)[0]
    return lambda: [game.board.ply for game in data.games()]


@workload("training.python_evaluator", "`AlphaBeta` with an evaluator in Python", gain=1.5)
def python_evaluator():
    return lambda: training.evaluator_search(training.mobility)


@workload(
    "learning.dataset_memory",
    "Peak memory writing and reading 300,000 positions",
    unit="MB",
    is_steady=True,
)
def dataset_memory():
    return lambda: (max(learning.dataset_peaks(300_000)), None)


@workload("learning.dataset_size", "Othello on disk, a position", unit="bytes", is_steady=True)
def dataset_size():
    return lambda: (learning.bytes_a_position(pg.MCTS(100)), None)


@workload("othello_engine.ffo", "Solve FFO 40", 1)
@workload("othello_engine.ffo", "Solve FFO 40 on two threads", 2, threads=2)
def ffo(threads):
    board = othello_engine.ffo_positions()[0][0]
    return lambda: othello.solve(board, threads).score


@workload("othello_engine.ffo", "Solve FFO 40-49", is_steady=True, gain=1.4)
def whole_ffo():
    boards, _ = othello_engine.ffo_positions()
    return lambda: [othello.solve(board).score for board in boards]


@workload("othello_engine.labelling", "Label positions with 14 empty squares")
def labelling():
    boards = othello_engine.endgames(40)
    return lambda: othello.label(boards, threads=1).scores


@workload(
    "othello_engine.against_zebra othello_engine.against_rhino "
    "othello_engine.against_history_player",
    "Othello's engine with the patterns, 14 plies",
)
def engine_at_othello():
    return searching(lambda: othello.Engine(14, othello.PatternEvaluator(), table_mb=16), midgame())


@workload("othello_engine.cold_start", "The first move of Othello's engine", unit="s")
def cold_start():
    code = (
        "import time; from plyground import othello; started = time.perf_counter();"
        "move = othello.Engine(depth=1)(othello.Board());"
        "print(time.perf_counter() - started, move)"
    )
    return lambda: run_python(code).split()


@workload("ladders.lines", "Color Lines by `Expectimax`")
def expectimax():
    agent, board = pg.Expectimax(), lines.Board()
    return lambda: pg.evaluate(agent, board, 2, max_turns=50, threads=1).scores


@workload("tuning.othello_squares", "Tuning Othello's squares", othello, 100)
@workload("tuning.gomoku_patterns", "Tuning Gomoku's patterns", gomoku, 8)
def tuning(game, games):
    start = (
        game.SquareEvaluator(np.ones((8, 8)))
        if game is othello
        else game.PatternEvaluator([1] * 16)
    )
    options = {"depth": 2, "games": games, "test_games": 0, "threads": 1}
    return lambda: pg.tune.by_play(start, game.Board(), **options).evaluator.weights


def digest(answer):
    """The same for equal numbers, whatever lists or arrays hold them."""
    if isinstance(answer, pg.Dataset):
        answer = tuple(answer.arrays(["action", "value"]).values())
    parts = answer if isinstance(answer, tuple) else (answer,)
    return hashlib.sha256(b"".join(np.asarray(part, float).tobytes() for part in parts)).hexdigest()


def serve():
    print(json.dumps([pg.__version__, str(Path(pg.__file__).parent)]), flush=True)
    ready = functools.lru_cache(1)(lambda work: WORKLOADS[work].set_up())
    for work in map(str.strip, sys.stdin):
        try:
            cost, answer = timed(ready(work))
        except Unavailable as reason:
            print(json.dumps([None, str(reason)]), flush=True)
            continue
        if WORKLOADS[work].unit:
            cost, answer = answer
        print(json.dumps([float(cost), digest(answer)]), flush=True)


if __name__ == "__main__":
    serve()
