"""The pattern evaluation."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core, _files
from plyground._core import ParseError
from plyground._progress import Progress
from plyground.evaluators import Evaluator, _weight_vector

if TYPE_CHECKING:
    from plyground.data import Dataset

_MAX_MARGIN = 64
#: Rows are handed over in chunks, between which Ctrl-C is heard.
_CHUNK_ROWS = 1 << 18


class PatternEvaluator(Evaluator, kind="othello.patterns"):
    """The engine's evaluation: the mover's expected final margin, in discs.

    It adds up a weight for the contents of each of 46 edges, corners, rows and diagonals, and for
    each side's number of moves, from the table for the phase of the game. Without `weights` it has
    the trained ones. Weights are rounded to an eighth of a disc, and held within 16 discs.
    """

    _MAGIC = b"PLYGPATT"

    def __init__(self, weights: ArrayLike | None = None) -> None:
        trained = _core.OthelloPatterns.trained()
        self._adopt(trained if weights is None else trained.with_weights(_weight_vector(weights)))

    def _adopt(self, patterns: _core.OthelloPatterns) -> None:
        self._patterns, self._heuristic = patterns, patterns.heuristic()

    @classmethod
    def _of(cls, patterns: _core.OthelloPatterns) -> Self:
        evaluator = cls.__new__(cls)
        evaluator._adopt(patterns)
        return evaluator

    @classmethod
    def untrained(cls) -> Self:
        """An evaluator whose weights are all zero, to train from nothing."""
        return cls._of(_core.OthelloPatterns.untrained())

    @property
    def weights(self) -> NDArray[np.float64]:
        """A copy of the weights in discs, as a vector that holds one phase after another."""
        return self._patterns.weights()

    def with_weights(self, weights: ArrayLike) -> Self:
        """An evaluator with other weights, and the same margins for ProbCut."""
        return self._of(self._patterns.with_weights(_weight_vector(weights)))

    def save(self, path: _files.StrPath) -> None:
        """Writes the weights and ProbCut's margins to a binary file, whole or not at all."""
        with _files.replacing(path) as file:
            file.write(self._patterns.to_bytes())

    @classmethod
    def _from_bytes(cls, content: bytes, place: _files.StrPath) -> Self:
        try:
            return cls._of(_core.OthelloPatterns.from_bytes(content))
        except ParseError as error:
            raise ParseError(f"{place}: {error}") from None

    def _fit(
        self,
        train: Dataset,
        validation: Dataset,
        *,
        target: str,
        regularization: float | None,
        seed: int,
        progress: bool = True,
    ) -> tuple[Self, list[tuple[float, float]]]:
        """Serves `tune.fit`. The losses are mean squared errors, in discs."""
        examples = _examples(train, target), _examples(validation, target)
        with Progress(100, "%", enabled=progress) as bar:
            patterns, losses = self._patterns.fit(*examples, regularization or 0.0, seed, bar)
        return self._of(patterns), losses

    @functools.cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self._patterns.to_bytes()).hexdigest()

    def __reduce__(self) -> tuple[Callable[[bytes, str], Self], tuple[bytes, str]]:
        return type(self)._from_bytes, (self._patterns.to_bytes(), "a pickle")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PatternEvaluator) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        return f"<PatternEvaluator {self._digest[:16]}>"


def _examples(data: Dataset, target: str) -> _core.OthelloExamples:
    """A dataset's positions, with searches' scores or else with the games' final margins."""
    examples = _core.OthelloExamples()
    rows = data.arrays(["position", "game", "score", "margin", "opening", "truncated"])
    if target == "score":
        scores = np.where(rows["opening"], np.nan, rows["score"])
        if np.any(np.abs(scores) > _MAX_MARGIN):
            raise ValueError(
                "the scores are not in discs: play with othello.Engine, or fit margins"
            )
    else:
        scores = np.where(rows["truncated"], np.nan, rows["margin"])
    for first in range(0, len(scores), _CHUNK_ROWS):
        chunk = slice(first, first + _CHUNK_ROWS)
        games = rows["game"][chunk].astype(np.int64)
        examples.add(rows["position"][chunk].tobytes(), scores[chunk].astype(np.float32), games)
    return examples
