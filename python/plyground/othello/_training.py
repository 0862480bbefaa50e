"""Train the Othello engine's pattern weights by self-play.

Each generation plays games with the weights so far, fits the weights and ProbCut's margins to them,
and saves the result. Use it with `engine:evaluator=FILE`, or go on from it with --start.
"""

import argparse

from plyground._core import OthelloBoard
from plyground._support import checks
from plyground.othello._engine import Engine
from plyground.othello._patterns import PatternEvaluator

#: Few random moves at the start, so that openings are learnt too, and some later, for variety.
_OPENING_PLIES = 4
_EXPLORE = 0.06
#: The games are played perfectly from this many empty squares more than their depth.
_SOLVING_REACH = 6
#: From zero, scores mean nothing at first, so these generations learn from final margins.
_MARGIN_GENERATIONS = 2
_VALIDATION = 0.02


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--generations", type=int, default=8, help="how many to train (default 8)")
    add("--games", type=int, default=100_000, help="in each generation (default 100000)")
    add(
        "--depth", type=int, default=6, help="of the games; from zero, it rises to this (default 6)"
    )
    add("--threads", type=int, help="by default, all cores")


def run(arguments: argparse.Namespace) -> None:
    from plyground.data import selfplay
    from plyground.tune import fit

    generations = checks.integer("--generations", arguments.generations, 1)
    games = checks.integer("--games", arguments.games, 2)
    max_depth = checks.integer("--depth", arguments.depth, 1, 64 - _SOLVING_REACH)
    first_seed = checks.seed(arguments.seed)
    from_zero = arguments.start is None
    kind = PatternEvaluator
    evaluator = kind.untrained() if from_zero else kind.load(arguments.start)

    for generation in range(1, generations + 1):
        depth = min(generation, max_depth) if from_zero else max_depth
        seed = (first_seed * generations + generation) % (checks.MAX_SEED + 1)
        data = selfplay(
            OthelloBoard(),
            Engine(depth, evaluator, endgame=depth + _SOLVING_REACH),
            games,
            seed=seed,
            threads=arguments.threads,
            opening_plies=_OPENING_PLIES,
            explore=_EXPLORE,
        )
        result = fit(
            evaluator,
            data,
            target="margin" if from_zero and generation <= _MARGIN_GENERATIONS else "score",
            validation=_VALIDATION,
            seed=seed,
            threads=arguments.threads,
        )
        assert isinstance(result.evaluator, kind)
        evaluator = result.evaluator
        evaluator.save(arguments.out)
        error = result.history[-1].validation_loss ** 0.5
        print(
            f"generation {generation}: {games:,} games at depth {depth}, "
            f"error {error:.2f} discs, {result.gain:+.0f} Elo over the last",
            flush=True,
        )
