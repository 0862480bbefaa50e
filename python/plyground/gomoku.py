"""Gomoku and Renju: their board, game, evaluator and players."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from plyground import _checks, _core
from plyground._core import GomokuBoard as Board
from plyground._engines import ScoredMove
from plyground._game import DuelGame
from plyground._gomoku_engine.engine import Engine
from plyground._gomoku_engine.network import NetworkEvaluator
from plyground._gomoku_engine.solver import Solution, solve
from plyground.agents._base import Agent, settings
from plyground.evaluators import LinearEvaluator

__all__ = [
    "RULES",
    "Board",
    "ClassicScorer",
    "Engine",
    "Game",
    "NetworkEvaluator",
    "PatternEvaluator",
    "ScoredMove",
    "Solution",
    "solve",
]

#: The names that `Board(rule=...)` takes.
RULES: Final[tuple[str, ...]] = tuple(_core.GOMOKU_RULES)

#: Enough for the engine to tell a level opening, and little beside the games that follow.
_OPENING_NODES = 200
#: After an even number of stones Black is to move, and is nearly always well ahead.
_OPENING_PLIES = 5


def _level_openings(board: Board) -> tuple[Engine, int] | None:
    """The judge of a match's openings and their length, where the engine can play."""
    return (Engine(nodes=_OPENING_NODES), _OPENING_PLIES) if board.connect == 5 else None


class Game(DuelGame[Board]):
    """A game of Gomoku between two agents. A player of None is a person."""

    _BOARD = Board


class PatternEvaluator(LinearEvaluator, kind="gomoku.patterns", default=True):
    """Line patterns: the mover's count for it, and the opponent's against it.

    A `four` is a stretch of five points with four stones of one colour and an empty point; a
    `three`, `two` and `one` likewise. An `open_four`, `open_three`, `open_two` or `open_one` is a
    stretch of four such points with an empty point at each end. Stretches overlap, so a shape with
    room to grow counts several times. Each has an `own_` and an `opponent_` weight. The counts
    are the same under every rule: they know nothing of overlines, fouls or blocked ends.
    """

    _build = staticmethod(_core.gomoku_patterns)


@settings
class ClassicScorer(Agent):
    """A student's original player: it marks every empty point and plays the highest.

    It looks no further ahead. `as_printed` reproduces a slip in the published listing, which reads
    the mover's line along the rising diagonal on all four axes.
    """

    as_printed: bool = False

    def __post_init__(self) -> None:
        self._set(as_printed=_checks.flag("as_printed", self.as_printed))

    def marks(self, board: Board) -> NDArray[np.int64]:
        """The mark of every point, indexed [row, column], with 0 on occupied points."""
        return _core.classic_marks(_checks.board(board), self.as_printed)

    def _player(self, board: _core.Board) -> _core.Player:
        return _core.classic_scorer(self.as_printed)


def __dir__() -> list[str]:
    return sorted(__all__)
