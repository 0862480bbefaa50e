"""What the engine's evaluators share: fitting to games."""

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


class FittedEvaluator(BinaryEvaluator):
    """An evaluation that the engine takes: the mover's expected final margin, in discs."""

    @classmethod
    def untrained(cls) -> Self:
        """An evaluator that knows nothing yet, to train from the start."""
        return cls._of(cls._MODEL.untrained())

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
        parts = examples(train, target), examples(validation, target)
        with Progress(100, "%", enabled=progress) as bar:
            model, losses = self._model.fit(*parts, regularization or 0.0, seed, bar)
        return self._with_model(model), losses


def examples(data: Dataset, target: str) -> _core.OthelloExamples:
    """A dataset's positions, with searches' scores or else with the games' final margins."""
    made = _core.OthelloExamples()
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
        made.add(rows["position"][chunk].tobytes(), scores[chunk].astype(np.float32), games)
    return made
