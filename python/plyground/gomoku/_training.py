"""Train the Gomoku engine's network by self-play.

Each generation plays games under all four rules with the network so far, fits it to the latest
games, and saves it. Use it with `engine:evaluator=FILE`, or go on from it with --start.
"""

from __future__ import annotations

import argparse
import collections
import random
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from plyground import _core
from plyground._support import checks, files
from plyground.gomoku._engine import Engine
from plyground.gomoku._network import NetworkEvaluator

if TYPE_CHECKING:
    from plyground.data import Dataset

#: The games' sizes and rules, and how common each is.
_VARIANTS = {
    (15, "freestyle"): 55,
    (20, "freestyle"): 6,
    (9, "freestyle"): 1,
    (15, "standard"): 8,
    (15, "renju"): 27,
    (15, "caro"): 3,
}
_MAX_OPENING_STONES = 9
#: An opening's stones fall this near to one point.
_OPENING_SPREADS = (2, 3, 3, 5)
#: The most balanced of this many openings is played.
_OPENINGS_DRAWN = 6
#: This share of the moves is random, so that the network meets bad positions too.
_EXPLORE = 0.02
#: Longer games are mostly dead draws.
_MAX_TURNS = 100
#: A generation's fit draws this many positions for each new one.
_DRAWS = 6
#: From nothing, the network changes fast, so generations start small and grow by this many games.
_GAMES_STEP = 200
#: Its early games are then soon outdated, so by default it learns from this share, the latest.
_WINDOW_SHARE = 0.5
_MAX_GAMES = 1_000_000
#: More games than memory holds, in a number that a browser's 32 bits do.
_MAX_WINDOW = 1_000_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--generations", type=int, default=40, help="how many to train (default 40)")
    add("--games", type=int, default=2000, help="in a generation; at first fewer (default 2000)")
    add("--nodes", type=int, default=1000, help="for a move (default 1000)")
    add("--window", type=int, help="the latest games to learn from; by default all, or half")
    add("--epochs", type=float, default=2.0, help="passes over those in the last fit (default 2)")
    add("--rate", type=float, default=1.0, help="a factor on the learning rate (default 1)")
    add("--data", metavar="FOLDER", help="keep the games here, and learn from those it holds too")
    add("--threads", type=int, help="by default, all cores")


def _opening(start: _core.GomokuBoard, judge: NetworkEvaluator, rng: random.Random) -> _core.Board:
    size, spread = start.size, rng.choice(_OPENING_SPREADS)
    # The mean of two draws favours the middle, and still reaches the edges.
    centre = [(rng.randrange(size) + rng.randrange(size)) // 2 for _ in range(2)]
    rows, columns = (range(max(0, at - spread), min(size, at + spread + 1)) for at in centre)
    stones = rng.randint(1, _MAX_OPENING_STONES)
    boards = [start.copy() for _ in range(_OPENINGS_DRAWN)]
    for board in boards:
        for _ in range(stones):
            if board.is_legal(move := rng.choice(rows) * size + rng.choice(columns)):
                board.push(move)
    return min(boards, key=lambda board: abs(judge(board)))


def _play(
    network: NetworkEvaluator, games: int, nodes: int, threads: int, rng: random.Random
) -> Iterator[Dataset]:
    """A generation's games: a dataset for each variant."""
    from plyground.data import selfplay

    drawn = collections.Counter(rng.choices(list(_VARIANTS), list(_VARIANTS.values()), k=games))
    for (size, rule), count in drawn.items():
        start = _core.GomokuBoard(size, rule)
        openings = [_opening(start, network, rng) for _ in range(count)]
        yield selfplay(
            start,
            Engine(evaluator=network, nodes=nodes),
            count,
            seed=rng.randint(0, checks.MAX_SEED),
            threads=threads,
            openings=[board if not board.is_over() else start for board in openings],
            explore=_EXPLORE,
            max_turns=_MAX_TURNS,
        )


def _add(learner: _core.GomokuLearner, data: Dataset, window: int) -> int:
    start = data.start
    if not isinstance(start, _core.GomokuBoard) or start != type(start)(start.size, start.rule):
        raise ValueError(f"{data.path} does not hold games of Gomoku from the empty board")
    rows = data.arrays(["ply", "action", "score", "opening"])
    scores = np.where(rows["opening"], np.nan, rows["score"]).astype(np.float32)
    plies, actions = rows["ply"].astype(np.uint32), rows["action"].astype(np.uint16)
    return learner.add(start, plies, actions, scores, window)


def run(arguments: argparse.Namespace) -> None:
    from plyground.data import Dataset

    generations = checks.integer("--generations", arguments.generations, 1)
    max_games = checks.integer("--games", arguments.games, 1, _MAX_GAMES)
    nodes = checks.integer("--nodes", arguments.nodes, 1)
    window = checks.optional_integer("--window", arguments.window, 1, _MAX_WINDOW)
    epochs = checks.number("--epochs", arguments.epochs, 0, _MAX_GAMES)
    rate = checks.rate_factor("--rate", arguments.rate)
    threads, seed = checks.threads(arguments.threads), checks.seed(arguments.seed)
    start = None if arguments.start is None else NetworkEvaluator.load(arguments.start)
    learner = _core.GomokuLearner(start._model if start else None, seed)
    network = start or NetworkEvaluator._of(learner.network())

    folder = None if arguments.data is None else Path(files.local(arguments.data))
    if folder is not None and folder.exists() and not folder.is_dir():
        raise ValueError(f"--data: {folder} is not a folder")
    kept = [] if folder is None else sorted(folder.glob("games-" + "[0-9]" * 6))
    for path in kept:
        _add(learner, Dataset.open(path), window or _MAX_WINDOW)
    number = int(kept[-1].name.removeprefix("games-")) if kept else 0
    rng, played = random.Random(f"{seed} {number}"), 0
    is_new = start is None and not kept
    for generation in range(1, generations + 1):
        games = min(max_games, generation * _GAMES_STEP) if is_new else max_games
        played, positions = played + games, 0
        usual_window = max(games, int(played * _WINDOW_SHARE)) if is_new else _MAX_WINDOW
        for data in _play(network, games, nodes, threads, rng):
            if folder is not None:
                data.save(folder / f"games-{(number := number + 1):06}")
            positions += _add(learner, data, window or usual_window)
        draws = _DRAWS * positions
        if generation == generations:
            draws = max(draws, int(epochs * learner.positions()))
        value_loss, policy_loss = learner.fit(draws, rate)
        network = NetworkEvaluator._of(learner.network())
        network.save(arguments.out)
        print(
            f"generation {generation}: {positions:,} positions from {games:,} games, "
            f"cross-entropy {value_loss:.4f} in value and {policy_loss:.3f} in policy",
            flush=True,
        )
