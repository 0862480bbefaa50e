"""Evaluators that are a weighted sum of named features, and their JSON files."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import board_checks
from plyground._base.evaluator import FORMAT, MAX_WEIGHTS, VERSION, Evaluator
from plyground._core import ParseError
from plyground._support import checks, files


class LinearEvaluator(Evaluator):
    """A weighted sum of named features.

    `weights` is a vector in the order of `names`, or a mapping in which a missing name counts 0.
    Without it, the evaluator has the weights shipped with the package.
    """

    _build: ClassVar[staticmethod[[list[float] | None], _core.Heuristic]]

    def __init__(self, weights: ArrayLike | Mapping[str, float] | None = None) -> None:
        if weights is None:
            weights = _shipped_weights(self._weights_file())
        elif isinstance(weights, Mapping):
            weights = self._in_order(weights)
        self._weights = self._vector(weights)
        self._heuristic = type(self)._build(self._weights.tolist())

    @classmethod
    def _names(cls) -> list[str]:
        return cls._build(None).names

    @classmethod
    def _in_order(cls, weights: Mapping[str, float]) -> list[float]:
        names = cls._names()
        for name in weights:
            checks.choice("feature", name, names)
        return [checks.number(f"weight {n}", weights.get(n, 0), -math.inf) for n in names]

    @classmethod
    def _vector(cls, weights: ArrayLike) -> NDArray[np.float64]:
        array, count = checks.array("weights", weights, MAX_WEIGHTS), len(cls._names())
        if array.shape not in cls._shapes():
            raise ValueError(f"expected {count} weights, not an array of shape {array.shape}")
        return array.astype(np.float64).reshape(count)

    @classmethod
    def _shapes(cls) -> list[tuple[int, ...]]:
        return [(len(cls._names()),)]

    def _ties(self) -> NDArray[np.intp]:
        """For each weight, the number of its group: symmetry makes a group's weights equal."""
        return np.arange(len(self._weights))

    @property
    def names(self) -> list[str]:
        """The features' names, in the order of `weights`."""
        return self._heuristic.names

    @property
    def weights(self) -> NDArray[np.float64]:
        """A copy of the weights, as a vector."""
        return self._weights.copy()

    def features(self, board: _core.Board) -> NDArray[np.float64]:
        """The numbers that the weights multiply, from the mover's side."""
        return np.array(self._heuristic.features(board_checks.board(board)))

    def with_weights(self, weights: ArrayLike | Mapping[str, float]) -> Self:
        """An evaluator of the same kind with other weights."""
        if weights is None:
            raise TypeError("weights must be numbers, not None")
        return type(self)(weights)

    def save(self, path: files.StrPath) -> None:
        """Writes the weights by name to a JSON file, whole or not at all."""
        fields = {"evaluator": self._KIND, "weights": self._named_weights()}
        files.write_document(path, FORMAT, VERSION, fields)

    def _named_weights(self) -> dict[str, float]:
        return dict(zip(self.names, self._weights.tolist(), strict=True))

    @classmethod
    def _from_bytes(cls, content: bytes, place: files.StrPath) -> LinearEvaluator:
        document = files.parse_document(content, place, FORMAT, VERSION)
        weights = document.get("weights")
        if not isinstance(weights, dict):
            raise ParseError(f'{place}: "weights" must give a number for each feature by name')
        try:
            evaluator = cls(weights)
        except (TypeError, ValueError) as error:
            raise ParseError(f"{place}: {error}") from None
        if missing := [name for name in evaluator.names if name not in weights]:
            raise ParseError(f"{place}: no weight for {', '.join(missing)}")
        return evaluator

    def __reduce__(self) -> tuple[type[Self], tuple[list[float]]]:
        return type(self), (self._weights.tolist(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LinearEvaluator) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((type(self), *self._weights.tolist()))

    def __repr__(self) -> str:
        weights = ", ".join(f"{name}={w:.4g}" for name, w in self._named_weights().items())
        return f"{type(self).__name__}({weights})"


@functools.cache
def _shipped_weights(path: str) -> NDArray[np.float64]:
    return Evaluator.load(path).weights
