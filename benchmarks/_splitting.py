"""How often a Color Lines player loses, where losses are too rare to count in whole games.

The method is RESTART splitting. Each time that a board's room falls past a threshold, a copy with
other balls to come is played too, until its room rises past that threshold again. Past n
thresholds there are then 2^n times as many boards, so each turn and each loss there counts 2^-n.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plyground import lines

#: A loss is about twice as likely from each of these rooms as from the one before.
THRESHOLDS = (35, 31, 27, 23, 19, 15)
#: No game is lost so early, so these turns are left out of the rate.
WARM_UP = 40
GAME_TURNS = 400

Player = Callable[[lines.Board], int]


class LossRate(NamedTuple):
    #: The turns for each loss, and their 95% interval.
    turns: float
    interval: tuple[float, float]
    #: What it took, copies included.
    turns_played: int
    losses_seen: int

    def __str__(self) -> str:
        low, high = self.interval
        seen = f"{self.losses_seen:,} losses in {self.turns_played:,} turns"
        return f"one loss in {self.turns:,.0f} turns ({low:,.0f} to {high:,.0f}), from {seen}"


@dataclass
class Game:
    """One game and its copies."""

    player: Player
    thresholds: tuple[float, ...]
    rng: random.Random
    turns: float = 0
    losses: float = 0
    turns_played: int = 0
    losses_seen: int = 0

    def play(self, board: lines.Board, first_level: int = 0, first_turn: int = 0) -> "Game":
        level, room = first_level, lines.NetworkEvaluator()
        for turn in range(first_turn, GAME_TURNS):
            value = room(board)
            before, level = level, sum(value < threshold for threshold in self.thresholds)
            if level < first_level:
                break
            for crossed in range(before + 1, level + 1):
                self.play(board.reseeded(self.rng.getrandbits(63)), crossed, turn)
            weight = 0.5**level if turn >= WARM_UP else 0
            board.push(self.player(board))
            self.turns += weight
            self.turns_played += 1
            if board.is_over():
                self.losses += weight
                self.losses_seen += 1
                break
        return self


def played(player: Player, seed: int, thresholds: tuple[float, ...] = THRESHOLDS) -> Game:
    """Without thresholds it is a plain game."""
    return Game(player, thresholds, random.Random(seed)).play(lines.Board(seed=seed))


def loss_rate(games: list[Game]) -> LossRate:
    """A ratio estimate. The games are independent, so the delta method gives its interval."""
    turns, losses = np.array([(game.turns, game.losses) for game in games]).T
    rate = losses.sum() / turns.sum()
    error = (losses - rate * turns).std(ddof=1) * math.sqrt(len(games)) / losses.sum()
    factor = math.exp(1.96 * error)
    return LossRate(
        1 / rate,
        (1 / rate / factor, factor / rate),
        sum(game.turns_played for game in games),
        sum(game.losses_seen for game in games),
    )
