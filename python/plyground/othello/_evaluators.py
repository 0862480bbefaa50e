"""Othello's hand-made evaluators."""

from collections.abc import Mapping
from typing import Final, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base.evaluator import MAX_WEIGHTS
from plyground._core import OthelloBoard as Board
from plyground._support import checks
from plyground.evaluators import LinearEvaluator
from plyground.othello._game import SIZES, STANDARD_SIZE

#: Untuned square weights of the kind that textbooks print, as a read-only 8 by 8 array.
TEXTBOOK_SQUARES: Final[NDArray[np.float64]] = np.reshape(_core.OTHELLO_TEXTBOOK_SQUARES, (8, 8))
TEXTBOOK_SQUARES.flags.writeable = False


def _size_for(count: int) -> int:
    """The size that has this many squares, or else the standard one, for the error to name."""
    return next((size for size in SIZES if size * size == count), STANDARD_SIZE)


def _squares(weights: list[float] | None) -> _core.Heuristic:
    return _core.othello_squares(weights, _size_for(len(weights or ())))


class SquareEvaluator(LinearEvaluator, kind="othello.squares"):
    """The weights of the mover's squares minus those of the opponent's.

    `matrix` is a square array, or its weights row by row, or a mapping from squares' names. It
    serves one `size` of board, which an array tells and which is otherwise 8. The shipped weights
    were tuned on 8 by 8. On another size each square has the weight of the one that lies as far
    from the edges there.
    """

    _build = staticmethod(_squares)

    def __init__(
        self, matrix: ArrayLike | Mapping[str, float] | None = None, *, size: int | None = None
    ) -> None:
        if size is not None:
            board = Board(size=size)
            matrix = SquareEvaluator()._carried_to(board).weights if matrix is None else matrix
            matrix = self._vector_for(board.size, matrix)
        super().__init__(matrix)

    @classmethod
    def _vector_for(
        cls, size: int, weights: ArrayLike | Mapping[str, float]
    ) -> NDArray[np.float64]:
        if isinstance(weights, Mapping):
            weights = cls._in_order(weights, _core.othello_squares(None, size).names)
        array = checks.array("weights", weights, MAX_WEIGHTS)
        if array.shape not in ((size * size,), (size, size)):
            raise ValueError(f"expected {size * size} weights, not an array of shape {array.shape}")
        return array.astype(np.float64).reshape(size * size)

    @classmethod
    def _vector(cls, weights: ArrayLike) -> NDArray[np.float64]:
        array = checks.array("weights", weights, MAX_WEIGHTS)
        return cls._vector_for(_size_for(array.size), array)

    @classmethod
    def _from_named(cls, weights: Mapping[str, float]) -> Self:
        return cls(cls._vector_for(_size_for(len(weights)), weights))

    def _carried_to(self, board: _core.Board) -> "SquareEvaluator":
        if not isinstance(board, Board):
            return self
        return SquareEvaluator(self.weights[_core.othello_standard_squares(board.size)])

    def _ties(self) -> NDArray[np.intp]:
        board = Board(size=self._size)
        lowest_image = np.min([board.action_map(k)[: board.pass_move] for k in range(8)], axis=0)
        return np.unique(lowest_image, return_inverse=True)[1]

    def with_weights(self, weights: ArrayLike | Mapping[str, float]) -> Self:
        """An evaluator for the same size with other weights. A subclass keeps its attributes."""
        return super().with_weights(self._vector_for(self._size, weights))

    @property
    def _size(self) -> int:
        return _size_for(len(self._weights))

    @property
    def matrix(self) -> NDArray[np.float64]:
        """A copy of the weights, indexed [row, column]."""
        return self.weights.reshape(self._size, self._size)

    def __repr__(self) -> str:
        rows = np.array2string(self.matrix, precision=1, separator=", ", suppress_small=True)
        return f"SquareEvaluator(\n{rows})"


class FeatureEvaluator(LinearEvaluator, kind="othello.features"):
    """The ideas of human players, each counted for the mover minus the opponent.

    The features are `mobility` (legal squares), `frontier` (discs beside an empty square),
    `stability` (discs that can no longer flip), `parity` (1 if the mover is due to play last, else
    -1), `corners`, `x_squares` and `c_squares` (discs beside an empty corner, diagonally and along
    the edge), and `discs`. It serves every size, with weights that were tuned on 8 by 8.
    """

    _build = staticmethod(_core.othello_strategy)


class StabilityEvaluator(LinearEvaluator, kind="othello.stability"):
    """The evaluation of `StabilityPlayer`: the mover's stability points minus the opponent's.

    A disc earns a point for each of the eight directions in which every square beyond it, if any,
    holds its own colour.
    """

    _build = staticmethod(_core.othello_stability)
