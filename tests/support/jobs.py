"""The main jobs, at any size. `python -m support.jobs NAME SCALE` measures one, on Linux.

A job takes its size, prepares its inputs in the current folder, and returns the work to measure.
"""

import collections
import json
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import plyground as pg
from plyground import gomoku, lines, othello
from support.datasets import uniform_network
from support.positions import first_move, played


class Job(NamedTuple):
    prepare: object
    usual_size: int
    #: Whether its memory should stay the same at any size.
    streams: bool


JOBS = {}


def job(usual_size, *, streams=False):
    return lambda prepare: JOBS.setdefault(prepare.__name__, Job(prepare, usual_size, streams))


def exhaust(iterable):
    collections.deque(iterable, maxlen=0)


def fresh(name):
    return f"{time.monotonic_ns()}-{name}"


def random_data(games, **options):
    return pg.selfplay(othello.Board(), pg.Random(), games, **options)


def random_games(count, board):
    return list(pg.selfplay(board, pg.Random(), count).games())


@job(200)
def othello_match(games):
    return lambda: str(pg.match(pg.AlphaBeta(3), pg.AlphaBeta(2), othello.Board(), games=games))


@job(200)
def gomoku_match(games):
    agents = pg.AlphaBeta(1), gomoku.ClassicScorer()
    return lambda: pg.match(*agents, gomoku.Board(), games=games).to_dict()


@job(200)
def python_match(games):
    return lambda: pg.match(first_move, pg.Random(), othello.Board(), games=games).games


@job(100)
def round_robin(games):
    field = [pg.Random(seed) for seed in range(8)]
    return lambda: str(pg.round_robin(field, othello.Board(), games=games))


@job(100)
def evaluate(games):
    return lambda: pg.evaluate(pg.Expectimax(), lines.Board(), games=games, max_turns=20).games


@job(1000)
def selfplay_in_memory(games):
    return lambda: pg.selfplay(othello.Board(), pg.MCTS(10), games)


@job(1000, streams=True)
def selfplay_to_disk(games):
    return lambda: pg.selfplay(othello.Board(), pg.MCTS(10), games, out=fresh(""), shard_games=100)


@job(256, streams=True)
def selfplay_with_a_network(games):
    agent, options = pg.MCTS(16, uniform_network(othello.Board())), {"tag": "a", "shard_games": 256}
    return lambda: pg.selfplay(othello.Board(), agent, games, out=fresh(""), **options)


@job(200)
def write_reopen_and_resume_shards(shards):
    folder = fresh("")
    return lambda: [random_data(shards, out=folder, shard_games=1).num_games for _ in range(2)]


@job(10_000, streams=True)
def batches(games):
    folder = random_data(games, out=fresh("")).path
    return lambda: exhaust(pg.Dataset.open(folder).batches(256))


@job(10_000, streams=True)
def compose_and_save(games):
    folder = random_data(games // 2, out=fresh("")).path

    def work():
        data = pg.Dataset.concat([pg.Dataset.open(folder)] * 2)
        data = data.filter(~data.arrays("opening")["opening"])
        data.with_columns(weight=np.ones(len(data), np.float32)).save(fresh(""))

    return work


@job(10_000)
def unique_positions(games):
    return random_data(games, out=fresh("")).unique


@job(200, streams=True)
def replay_window(iterations):
    new = random_data(100)

    def work():
        window = new
        for _ in range(iterations):
            window = pg.Dataset.concat([window, new])
            window = window.filter(np.arange(len(window)) >= len(window) - 5 * len(new))

    return work


@job(1000)
def split_and_arrays(games):
    data = random_data(games, out=fresh(""))
    return lambda: [part.arrays() for part in data.split()]


@job(400)
def batches_of_small_shards(shards):
    data = random_data(shards, shard_games=1)
    return lambda: exhaust(data.batches(256))


@job(10_000)
def boards_of_rows(games):
    data = random_data(games).split()[0]
    return lambda: exhaust(map(data.board, range(0, len(data), 250)))


@job(1000)
def games_to_a_dataset_and_back(count):
    games = random_games(count, othello.Board())
    return lambda: exhaust(pg.Dataset.from_games(games).games())


@job(1024)
def environment_steps(boards):
    def work():
        env = pg.VecEnv(othello.Board(), boards)
        legal = env.reset()[1]
        for _ in range(500):
            legal = env.step(legal.argmax(axis=1))[1]

    return work


@job(20_000, streams=True)
def tune_by_play(games):
    start = othello.SquareEvaluator(np.ones(64))
    return lambda: pg.tune.by_play(
        start, othello.Board(), depth=1, games=games, checkpoint=fresh("run.json")
    )


@job(1000)
def tune_by_fitting(games):
    data = random_data(games)
    return lambda: pg.tune.fit(othello.FeatureEvaluator(), data, test_games=0)


@job(1000)
def save_and_load(count):
    files = dict.fromkeys(["a.json", "a.pgn", "a.ggf", "a.txt", "a.wtb"], othello.Board())
    games = {name: random_games(count, board) for name, board in files.items()}
    games["a.sgf"] = random_games(count // 2, gomoku.Board())

    def work():
        for name, some in games.items():
            pg.save(some, name)
            pg.load(name)

    return work


@job(2500, streams=True)
def read_an_archive(count):
    pg.save(random_data(count).games(), "archive.pgn")
    return lambda: exhaust(pg.formats.iter_games("archive.pgn"))


@job(1000)
def label_endgames(count):
    ends = [game.board for game in random_games(count, othello.Board())]
    boards = [board.rewound(min(50, board.ply)) for board in ends]
    return lambda: othello.label(boards)


@job(2_000_000, streams=True)
def alpha_beta(nodes):
    return lambda: pg.AlphaBeta(nodes=nodes).search(played(othello.Board(), 20))


@job(5_000_000)
def othello_engine(nodes):
    return lambda: othello.Engine(nodes=nodes).search(played(othello.Board(), 16))


@job(100_000)
def gomoku_engine(nodes):
    return lambda: gomoku.Engine(nodes=nodes).search(gomoku.Board.from_moves("h8h9k11"))


@job(100)
def lines_engine(games):
    agent = lines.Engine(nodes=2000)
    return lambda: pg.evaluate(agent, lines.Board(), games=games, max_turns=50)


@job(50_000)
def mcts(simulations):
    return lambda: pg.MCTS(simulations).search(played(othello.Board(), 10))


@job(20_000)
def trace_and_draw(nodes):
    def work():
        result = pg.AlphaBeta(nodes=nodes).search(played(othello.Board(), 20), trace=True)
        exhaust(node for root in result.passes for node in root.walk())
        pg.viz.tree(result).picture()

    return work


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[1]) / 1000


def measure(name, scale):
    """The work's CPU seconds, and how far it raised the memory in use, after a warm-up."""
    prepare, usual_size, _ = JOBS[name]
    prepare(usual_size // 10)()
    work = prepare(usual_size * scale)
    # This resets the high-water mark.
    Path("/proc/self/clear_refs").write_text("5")
    before, started = megabytes("VmRSS"), time.process_time()
    work()
    return time.process_time() - started, megabytes("VmHWM") - before


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]))))
