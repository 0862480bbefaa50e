"""Othello's hand-made evaluators."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._core import OthelloBoard as Board
from plyground.evaluators import LinearEvaluator
from plyground.othello._game import PASS

#: Untuned square weights of the kind that textbooks print, as a read-only 8 by 8 array.
TEXTBOOK_SQUARES: Final[NDArray[np.float64]] = np.reshape(_core.OTHELLO_TEXTBOOK_SQUARES, (8, 8))
TEXTBOOK_SQUARES.flags.writeable = False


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


class FeatureEvaluator(LinearEvaluator, kind="othello.features"):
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
