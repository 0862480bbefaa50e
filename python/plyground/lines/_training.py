"""Train the Color Lines engine's network by self-play.

It plays on one thread without lookahead, learns by temporal differences, and saves the weights
twenty times on the way. Use them with `engine:evaluator=FILE`, or go on from them with --start.
"""

import argparse

from plyground import _core
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.lines._network import NetworkEvaluator

_SAVES = 20
_MAX_TURNS = 10**12
#: Much faster learning than the default diverges.
_MAX_RATE = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--turns", type=int, default=40_000_000, help="how many to play (default 40000000)")
    add("--rate", type=float, default=1.0, help="a factor on the learning rates (default 1)")


def run(arguments: argparse.Namespace) -> None:
    total = checks.integer("--turns", arguments.turns, 1, _MAX_TURNS)
    rate = checks.number("--rate", checks.positive("--rate", arguments.rate), 0, _MAX_RATE)
    seed = checks.seed(arguments.seed)
    if arguments.start is None:
        start = _core.LinesModel.untrained(seed)
    else:
        start = NetworkEvaluator.load(arguments.start)._model

    trainer, before = _core.LinesTrainer(start, total, rate, seed), (0, 0, 0)
    for part in range(1, _SAVES + 1):
        with Progress(total, "turns") as bar:
            tally = trainer.train_until(total * part // _SAVES, bar)
        turns, losses, balls = (now - then for now, then in zip(tally, before, strict=True))
        if turns:
            NetworkEvaluator._of(trainer.model()).save(arguments.out)
            print(
                f"{tally[0]:,} turns: {1000 * losses / turns:.2f} games lost in every 1,000, "
                f"with {balls / turns:.1f} balls on the board",
                flush=True,
            )
        before = tally
