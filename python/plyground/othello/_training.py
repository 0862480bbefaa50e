"""Train the Othello engine's network or pattern weights by self-play.

Each generation plays games with the weights so far, fits the weights to them, and saves the result.
Use it with `engine:evaluator=FILE`, or go on from it with --start.
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Literal

from plyground import _core
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.evaluators import Evaluator
from plyground.othello._engine import Engine
from plyground.othello._fitted import examples
from plyground.othello._network import NetworkEvaluator
from plyground.othello._patterns import PatternEvaluator

if TYPE_CHECKING:
    from plyground.data import Dataset

_MODELS = {"patterns": PatternEvaluator, "network": NetworkEvaluator}
#: Few random moves at the start, so that openings are learnt too, and some later, for variety.
_OPENING_PLIES = 4
_EXPLORE = 0.06
#: Random moves have no score to learn, so some of the game must be left.
_MAX_OPENING_PLIES = 50
#: By default games are played perfectly from this many empty squares more than their depth.
_SOLVING_REACH = 6
#: From zero, scores mean nothing at first, so these generations learn from final margins.
_MARGIN_GENERATIONS = 2
_VALIDATION = 0.02

_Target = Literal["score", "margin"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", choices=list(_MODELS), help="by default that of --start, or else patterns")
    add("--generations", type=int, default=8, help="how many to train (default 8)")
    add("--games", type=int, default=100_000, help="in each generation (default 100000)")
    add(
        "--depth", type=int, default=6, help="of the games; from zero, it rises to this (default 6)"
    )
    add("--endgame", type=int, help="empty squares to solve from (default: 6 more than the depth)")
    add("--opening-plies", type=int, default=_OPENING_PLIES, help="random first moves (default 4)")
    add("--explore", type=float, default=_EXPLORE, help="the share of random moves (default 0.06)")
    add("--rate", type=float, help="a factor on the network's learning rates (default 1)")
    add("--threads", type=int, help="by default, all cores")


class _PatternTrainer:
    """Fits each generation in several epochs, and plays the result against the last."""

    def __init__(self, start: PatternEvaluator, threads: int | None) -> None:
        self.evaluator, self._threads = start, threads

    def learn(self, data: Dataset, target: _Target, seed: int) -> str:
        from plyground.tune import fit

        result = fit(
            self.evaluator,
            data,
            target=target,
            validation=_VALIDATION,
            seed=seed,
            threads=self._threads,
        )
        assert isinstance(result.evaluator, PatternEvaluator)
        self.evaluator = result.evaluator
        error = result.history[-1].validation_loss ** 0.5
        return f"error {error:.2f} discs, {result.gain:+.0f} Elo over the last"


class _NetworkTrainer:
    """Learns each position once, at a rate that falls from one generation to the next."""

    def __init__(self, start: NetworkEvaluator, generations: int, rate: float) -> None:
        self.evaluator, self._trainer = start, _core.OthelloTrainer(start._model)
        self._remaining, self._rate_step = generations, rate / generations

    def learn(self, data: Dataset, target: _Target, seed: int) -> str:
        rate, is_last = self._remaining * self._rate_step, self._remaining == 1
        with Progress(100, "%") as bar:
            model, loss = self._trainer.learn(examples(data, target), rate, is_last, seed, bar)
        self.evaluator, self._remaining = NetworkEvaluator._of(model), self._remaining - 1
        return f"error {loss**0.5:.2f} discs"


def _trainer(arguments: argparse.Namespace, generations: int) -> _PatternTrainer | _NetworkTrainer:
    start: Evaluator
    if arguments.start is None:
        start = _MODELS[arguments.model or "patterns"].untrained()
    else:
        start = _MODELS.get(arguments.model, Evaluator).load(arguments.start)
    if isinstance(start, NetworkEvaluator):
        rate = 1 if arguments.rate is None else checks.rate_factor("--rate", arguments.rate)
        return _NetworkTrainer(start, generations, rate)
    if not isinstance(start, PatternEvaluator):
        raise _core.ParseError(f"{arguments.start}: these are not the Othello engine's weights")
    if arguments.rate is not None:
        raise ValueError("--rate is for --model network")
    return _PatternTrainer(start, arguments.threads)


def run(arguments: argparse.Namespace) -> None:
    from plyground.data import selfplay

    generations = checks.integer("--generations", arguments.generations, 1)
    games = checks.integer("--games", arguments.games, 2)
    max_depth = checks.integer("--depth", arguments.depth, 1, 64 - _SOLVING_REACH)
    endgame = checks.optional_integer("--endgame", arguments.endgame, 1, 64)
    opening_plies = checks.integer(
        "--opening-plies", arguments.opening_plies, 0, _MAX_OPENING_PLIES
    )
    explore = checks.number("--explore", arguments.explore, 0, 1)
    first_seed = checks.seed(arguments.seed)
    from_zero = arguments.start is None
    trainer = _trainer(arguments, generations)

    for generation in range(1, generations + 1):
        depth = min(generation, max_depth) if from_zero else max_depth
        seed = (first_seed * generations + generation) % (checks.MAX_SEED + 1)
        data = selfplay(
            _core.OthelloBoard(),
            Engine(depth, trainer.evaluator, endgame=endgame or depth + _SOLVING_REACH),
            games,
            seed=seed,
            threads=arguments.threads,
            opening_plies=opening_plies,
            explore=explore,
        )
        has_scores = not from_zero or generation > _MARGIN_GENERATIONS
        report = trainer.learn(data, "score" if has_scores else "margin", seed)
        trainer.evaluator.save(arguments.out)
        print(f"generation {generation}: {games:,} games at depth {depth}, {report}", flush=True)
