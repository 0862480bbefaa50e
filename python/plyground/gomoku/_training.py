"""Train the Gomoku engine's network by self-play.

Each generation plays games under all four rules with the network so far, fits it to the latest
games, and saves it. Use it with `engine:evaluator=FILE`, or go on from it with --start.
"""

import argparse

from plyground import _core
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.gomoku._network import NetworkEvaluator

#: A generation's fit draws this many positions for each new one, and the last fit draws more.
_DRAWS, _LAST_DRAWS = 5, 40
#: From nothing, the network changes fast, so generations start small and grow by this many games.
_GAMES_STEP = 200
#: Its early games are then soon outdated, so it learns only from this share, the latest.
_REMEMBERED_SHARE = 0.5
_MAX_GAMES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--generations", type=int, default=40, help="how many to train (default 40)")
    add("--games", type=int, default=2000, help="in a generation; at first fewer (default 2000)")
    add("--nodes", type=int, default=1000, help="for a move (default 1000)")
    add("--threads", type=int, help="by default, all cores")


def run(arguments: argparse.Namespace) -> None:
    generations = checks.integer("--generations", arguments.generations, 1)
    max_games = checks.integer("--games", arguments.games, 1, _MAX_GAMES)
    nodes = checks.integer("--nodes", arguments.nodes, 1)
    threads = checks.threads(arguments.threads)
    start = None if arguments.start is None else NetworkEvaluator.load(arguments.start)
    learner = _core.GomokuLearner(start._model if start else None, checks.seed(arguments.seed))

    played = 0
    for generation in range(1, generations + 1):
        games = max_games if start else min(max_games, generation * _GAMES_STEP)
        played += games
        remembered = played if start else max(games, int(played * _REMEMBERED_SHARE))
        with Progress(games, "games") as progress:
            positions = learner.play(games, nodes, remembered, threads, progress)
        draws = _LAST_DRAWS if generation == generations else _DRAWS
        value_loss, policy_loss = learner.fit(draws * positions)
        NetworkEvaluator._of(learner.network()).save(arguments.out)
        print(
            f"generation {generation}: {positions:,} positions from {games:,} games, "
            f"cross-entropy {value_loss:.4f} in value and {policy_loss:.3f} in policy",
            flush=True,
        )
