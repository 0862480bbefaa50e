"""Train the Color Lines engine's network by self-play.

It plays without lookahead, learns by temporal differences, and saves the weights twenty times on
the way. Use them with `engine:evaluator=FILE`, or go on from them with --start.
"""

from __future__ import annotations

import argparse
import dataclasses
import random

import numpy as np

from plyground import _core
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.lines._engine import Engine
from plyground.lines._network import NetworkEvaluator

_SAVES = 20
_MAX_TURNS = 10**12
#: The learning rates warm up for this many turns, and fall linearly to zero over the run.
_WARMUP_TURNS = 75_000
#: The network changes fast at first, so a generation is this share of the turns so far, in bounds.
_GENERATION_SHARE = 0.01
_GENERATION_TURNS = (2_000, 40_000)
#: A game is cut short here, as one that lasts has few crowded boards to learn from.
_MAX_GAME_TURNS = 500
#: For planning the first generation: about how long an untrained network lasts.
_FIRST_GAME_TURNS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--turns", type=int, default=40_000_000, help="how many to play (default 40000000)")
    add("--rate", type=float, default=1.0, help="a factor on the learning rates (default 1)")
    add("--nodes", type=int, default=6, help="for a move; over 48 it looks ahead (default 6)")
    add(
        "--explore",
        type=float,
        default=0.06,
        help="the share of random moves, which crowd the board (default 0.06)",
    )
    add("--threads", type=int, help="for the games; by default, all cores")


@dataclasses.dataclass
class _Tally:
    turns: int = 0
    losses: int = 0
    balls: int = 0


def _learn(
    trainer: _core.LinesTrainer, columns: dict[str, np.ndarray], rate: float, tally: _Tally
) -> int:
    """Fits the rows of a generation, and says how many they are."""
    lengths = np.bincount(columns["game"])
    is_lost = np.zeros(len(columns["game"]), bool)
    is_lost[np.cumsum(lengths) - 1] = True
    is_lost &= ~columns["truncated"]
    actions = columns["action"].astype(np.uint16)
    rows = {**columns, "action": actions, "is_lost": is_lost, "lengths": lengths.tolist()}
    tally.balls += trainer.fit(_core.LinesBoard(), rows, rate)
    tally.turns += len(is_lost)
    tally.losses += int(is_lost.sum())
    return len(is_lost)


def run(arguments: argparse.Namespace) -> None:
    from plyground.data import selfplay

    total = checks.integer("--turns", arguments.turns, 1, _MAX_TURNS)
    rate = checks.rate_factor("--rate", arguments.rate)
    nodes = checks.integer("--nodes", arguments.nodes, 1)
    explore = checks.number("--explore", arguments.explore, 0, 1)
    threads, seed = checks.threads(arguments.threads), checks.seed(arguments.seed)
    if arguments.start is None:
        start = _core.LinesModel.untrained(seed)
    else:
        start = NetworkEvaluator.load(arguments.start)._model

    trainer, rng = _core.LinesTrainer(start, seed), random.Random(seed)
    played, game_turns = 0, float(_FIRST_GAME_TURNS)
    for part in range(1, _SAVES + 1):
        tally = _Tally()
        with Progress(total, "turns") as bar:
            while played < total * part // _SAVES:
                bar(played)
                planned = min(
                    np.clip(played * _GENERATION_SHARE, *_GENERATION_TURNS), total - played
                )
                games = max(1, round(planned / game_turns))
                data = selfplay(
                    _core.LinesBoard(seed=0),
                    Engine(evaluator=NetworkEvaluator._of(trainer.model()), nodes=nodes),
                    games,
                    seed=rng.randint(0, checks.MAX_SEED),
                    threads=threads,
                    explore=explore,
                    max_turns=_MAX_GAME_TURNS,
                    progress=False,
                )
                columns = data.arrays(["position", "action", "score", "game", "truncated"])
                schedule = min(1 - played / total, (played + len(data)) / _WARMUP_TURNS)
                played += _learn(trainer, columns, rate * schedule, tally)
                game_turns = len(data) / games
        if tally.turns:
            # Made again from its weights, which checks them as a file's are.
            NetworkEvaluator(trainer.model().weights()).save(arguments.out)
            print(
                f"{played:,} turns: {1000 * tally.losses / tally.turns:.2f} games lost in every "
                f"1,000, with {tally.balls / tally.turns:.1f} balls on the board",
                flush=True,
            )
