"""Evaluators that are a weighted sum of named features, and their JSON files."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import board_checks
from plyground._base.evaluator import FORMAT, MAX_WEIGHTS, VERSION, Evaluator
from plyground._core import ParseError
from plyground._support import checks, files
from plyground.evaluators._subclasses import (
    differences,
    have_same_attributes,
    own_attributes,
    pickled_state,
    set_attributes,
)


class LinearEvaluator(Evaluator):
    """A weighted sum of named features.

    `weights` is a vector in the order of `names`, or a mapping in which a missing name counts 0.
    Without it, the evaluator has the weights shipped with the package.
    """

    _build: ClassVar[staticmethod[[list[float] | None], _core.Heuristic]]

    def __init__(self, weights: ArrayLike | Mapping[str, float] | None = None) -> None:
        self._adopt(_shipped_weights(self._weights_file()) if weights is None else weights)

    def __init_subclass__(cls, *, kind: str | None = None) -> None:
        super().__init_subclass__(kind=kind)
        if "features" in vars(cls) and cls.__call__ is Evaluator.__call__:
            checks.warn(f"{cls.__name__}.features does not change its scores: override __call__")

    @classmethod
    def _of(cls, weights: ArrayLike | Mapping[str, float]) -> Self:
        """One with these weights, whatever arguments a subclass's constructor takes."""
        evaluator = cls.__new__(cls)
        evaluator._adopt(weights)
        return evaluator

    def _adopt(self, weights: ArrayLike | Mapping[str, float]) -> None:
        if isinstance(weights, Mapping):
            weights = self._in_order(weights, self._names())
        self._weights = self._vector(weights)
        self._heuristic = type(self)._build(self._weights.tolist())

    @classmethod
    def _names(cls) -> list[str]:
        return cls._build(None).names

    @classmethod
    def _in_order(cls, weights: Mapping[str, float], names: list[str]) -> list[float]:
        for name in weights:
            checks.choice("feature", name, names)
        return [checks.number(f"weight {n}", weights.get(n, 0), -math.inf) for n in names]

    @classmethod
    def _vector(cls, weights: ArrayLike) -> NDArray[np.float64]:
        array, count = checks.array("weights", weights, MAX_WEIGHTS), len(cls._names())
        if array.shape != (count,):
            raise ValueError(f"expected {count} weights, not an array of shape {array.shape}")
        return array.astype(np.float64)

    @classmethod
    def _from_named(cls, weights: Mapping[str, float]) -> Self:
        """From a file's weights, among which none should be missing."""
        return cls(weights)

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
        """An evaluator of the same kind with other weights. A subclass keeps its attributes."""
        if weights is None:
            raise TypeError("weights must be numbers, not None")
        build, kept = self._rebuilding()
        made = build(weights)
        if np.array_equal(made._weights, self._weights):
            made._adopt(weights)  # The constructor's argument was for something else.
        if kept and build is type(self):
            for name in kept.keys() & differences(made, build(self.weights)):
                if isinstance(kept[name], np.ndarray | list | tuple):
                    checks.warn(
                        f"{type(self).__name__}.{name} is kept, although it seems to follow from "
                        "the weights: override with_weights to renew it"
                    )
        set_attributes(made, kept)
        return made

    def _rebuilding(self) -> tuple[Callable[[Any], Self], dict[str, Any]]:
        """What makes its like from weights, and the attributes that must be added afterwards.

        A subclass's constructor runs again if it can, since it may derive things from the weights.
        """
        if type(self).__init__.__module__.startswith("plyground."):
            return type(self), own_attributes(self)
        with contextlib.suppress(TypeError, ValueError):
            if np.array_equal((plain := type(self)(self.weights))._weights, self._weights):
                return type(self), differences(self, plain)
        return self._of, own_attributes(self)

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
            evaluator = cls._from_named(weights)
        except (TypeError, ValueError) as error:
            raise ParseError(f"{place}: {error}") from None
        if missing := [name for name in evaluator.names if name not in weights]:
            raise ParseError(f"{place}: no weight for {', '.join(missing)}")
        return evaluator

    def __reduce__(self) -> tuple[Any, ...]:
        build, kept = self._rebuilding()
        return build, (self._weights.tolist(),), pickled_state(self, kept)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, LinearEvaluator)
            and type(self) is type(other)
            and np.array_equal(self._weights, other._weights)
            and have_same_attributes(self, other)
        )

    def __hash__(self) -> int:
        return hash((type(self), *self._weights.tolist()))

    def __repr__(self) -> str:
        weights = ", ".join(f"{name}={w:.4g}" for name, w in self._named_weights().items())
        return f"{type(self).__name__}({weights})"


@functools.cache
def _shipped_weights(path: str) -> NDArray[np.float64]:
    return Evaluator.load(path).weights
