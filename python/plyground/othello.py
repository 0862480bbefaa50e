"""Othello: its board, game, evaluators and players."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _checks, _core
from plyground._core import OthelloBoard as Board
from plyground._core import perft
from plyground._engines import ScoredMove
from plyground._game import DuelGame
from plyground._othello_engine.analysis import Analysis, MoveReview, analyze
from plyground._othello_engine.engine import Engine
from plyground._othello_engine.labels import Labels, label
from plyground._othello_engine.patterns import PatternEvaluator
from plyground._othello_engine.solver import Solution, solve
from plyground.agents._base import Agent, settings
from plyground.agents._teaching import AlphaBeta
from plyground.evaluators import LinearEvaluator

__all__ = [
    "OPENINGS",
    "PASS",
    "TEXTBOOK_SQUARES",
    "Analysis",
    "Board",
    "Engine",
    "FeatureEvaluator",
    "Game",
    "HistoryPlayer",
    "Labels",
    "MoveReview",
    "PatternEvaluator",
    "ScoredMove",
    "Solution",
    "SquareEvaluator",
    "StabilityEvaluator",
    "StabilityPlayer",
    "analyze",
    "label",
    "perft",
    "solve",
]

#: The move of a side that has no square to play.
PASS: Final = 64

#: The names that `Board(opening=...)` takes.
OPENINGS: Final[tuple[str, ...]] = tuple(_core.OTHELLO_OPENINGS)

#: Untuned square weights of the kind that textbooks print, as a read-only 8 by 8 array.
TEXTBOOK_SQUARES: Final[NDArray[np.float64]] = np.reshape(_core.OTHELLO_TEXTBOOK_SQUARES, (8, 8))
TEXTBOOK_SQUARES.flags.writeable = False


class Game(DuelGame[Board]):
    """A game of Othello between two agents. A player of None is a person."""

    _BOARD = Board


class SquareEvaluator(LinearEvaluator, kind="othello.squares"):
    """The weights of the mover's squares minus those of the opponent's.

    `matrix` is 8 by 8, or its 64 weights row by row, or a mapping from squares' names.
    """

    _build = staticmethod(_core.othello_squares)

    def __init__(self, matrix: ArrayLike | Mapping[str, float] | None = None) -> None:
        super().__init__(matrix)

    @classmethod
    def _shapes(cls) -> list[tuple[int, ...]]:
        return [(64,), (8, 8)]

    def _ties(self) -> NDArray[np.intp]:
        lowest_image = np.min([Board().action_map(k)[:PASS] for k in range(8)], axis=0)
        return np.unique(lowest_image, return_inverse=True)[1]

    @property
    def matrix(self) -> NDArray[np.float64]:
        """A copy of the weights, indexed [row, column]."""
        return self.weights.reshape(8, 8)

    def __repr__(self) -> str:
        rows = np.array2string(self.matrix, precision=1, separator=", ", suppress_small=True)
        return f"SquareEvaluator(\n{rows})"


class FeatureEvaluator(LinearEvaluator, kind="othello.features", default=True):
    """The ideas of human players, each counted for the mover minus the opponent.

    The features are `mobility` (legal squares), `frontier` (discs beside an empty square),
    `stability` (discs that can no longer flip), `parity` (1 if the mover is due to play last, else
    -1), `corners`, `x_squares` and `c_squares` (discs beside an empty corner, diagonally and along
    the edge), and `discs`.
    """

    _build = staticmethod(_core.othello_strategy)


class StabilityEvaluator(LinearEvaluator, kind="othello.stability"):
    """The evaluation of `StabilityPlayer`: the mover's stability points minus the opponent's.

    A disc earns a point for each of the eight directions in which every square beyond it, if any,
    holds its own colour.
    """

    _build = staticmethod(_core.othello_stability)


@settings
class StabilityPlayer(Agent):
    """A course program's player: alpha-beta to depth `level` with `StabilityEvaluator`."""

    level: int = 4

    def __post_init__(self) -> None:
        self._set(level=_checks.integer("level", self.level, 1, _core.MAX_DEPTH))

    def _player(self, board: _core.Board) -> _core.Player:
        return AlphaBeta(self.level, StabilityEvaluator([1]))._player(board)


@settings
class HistoryPlayer(Agent):
    """A course program's player: alpha-beta ordered by a history table, to `depth` plies.

    It judges by square weights and mobility. With `endgame` empty squares or fewer it searches to
    the end, and its score is the exact final margin.
    """

    depth: int = 7
    endgame: int = 11

    def __post_init__(self) -> None:
        self._set(
            depth=_checks.integer("depth", self.depth, 1, _core.MAX_DEPTH),
            endgame=_checks.integer("endgame", self.endgame, 0, 64),
        )

    def _player(self, board: _core.Board) -> _core.Player:
        return _core.history_player(self.depth, self.endgame)


def __dir__() -> list[str]:
    return sorted(__all__)
