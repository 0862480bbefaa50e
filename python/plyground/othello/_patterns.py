"""The pattern evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np

from plyground import _core
from plyground._support.progress import Progress
from plyground.evaluators._binary import BinaryEvaluator
from plyground.othello._game import require_standard_size

if TYPE_CHECKING:
    from plyground.data import Dataset

_MAX_MARGIN = 64
#: Rows are handed over in chunks, between which Ctrl-C is heard.
_CHUNK_ROWS = 1 << 18


class PatternEvaluator(BinaryEvaluator, kind="othello.patterns"):
    """The engine's evaluation: the mover's expected final margin, in discs.

    It adds up a weight for the contents of each of 46 edges, corners, rows and diagonals, and for
    each side's number of moves, from the table for the phase of the game. Without `weights` it has
    the trained ones. Weights are rounded to an eighth of a disc, and held within 16 discs.
    They hold one phase after another. The margins for ProbCut are saved with them, and are kept by
    `with_weights`. It is for 8 by 8 only.
    """

    _MAGIC = b"PLYGPATT"
    _MODEL = _core.OthelloPatterns

    @classmethod
    def untrained(cls) -> Self:
        """An evaluator whose weights are all zero, to train from nothing."""
        return cls._of(_core.OthelloPatterns.untrained())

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
        require_standard_size(train.start, "this evaluator")
        examples = _examples(train, target), _examples(validation, target)
        with Progress(100, "%", enabled=progress) as bar:
            patterns, losses = self._model.fit(*examples, regularization or 0.0, seed, bar)
        return self._with_model(patterns), losses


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
