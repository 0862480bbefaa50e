"""Native evaluators: the weights that searches judge positions by, and their files."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _checks, _core, _files, _games
from plyground._core import ParseError
from plyground._text import quoted

__all__ = ["Evaluator", "EvaluatorLike", "LinearEvaluator", "default_evaluator"]

#: A native evaluator, or any function from a board to its worth for the mover.
EvaluatorLike: TypeAlias = Callable[[Any], float]

_FORMAT, _VERSION = "plyground-weights", 1
_MAX_WEIGHTS = 1 << 24
_MAX_FILE_BYTES = 64 << 20
_SHIPPED_WEIGHTS = os.path.join(os.path.dirname(__file__), "weights")


class Evaluator:
    """The base of the native evaluators. Called on a board, one gives its worth to the mover."""

    _KIND: ClassVar[str]
    _IS_DEFAULT: ClassVar[bool]
    #: The letters that a file of this kind begins with, if it is not JSON.
    _MAGIC: ClassVar[bytes | None] = None
    _heuristic: _core.Heuristic

    def __init_subclass__(cls, *, kind: str | None = None, default: bool = False) -> None:
        """`kind` is "game.name", which files carry. Searches of that game use the `default` one."""
        if kind is not None:
            cls._KIND, cls._IS_DEFAULT = kind, default

    def __new__(cls, *_: Any, **__: Any) -> Self:
        if not hasattr(cls, "_KIND"):
            raise TypeError(
                f"{cls.__name__} is only a base class: your own evaluator can be any function"
            )
        return super().__new__(cls)

    def __call__(self, board: _core.Board) -> float:
        return self._heuristic.value(_checks.board(board))

    @property
    def game(self) -> str:
        """The name of the game that it judges."""
        return self._heuristic.game

    @property
    def weights(self) -> NDArray[np.float64]:
        """A copy of the weights, as a vector."""
        raise NotImplementedError

    def with_weights(self, weights: ArrayLike) -> Self:
        """An evaluator of the same kind with other weights."""
        raise NotImplementedError

    def save(self, path: _files.StrPath) -> None:
        """Writes the weights to a file, whole or not at all."""
        raise NotImplementedError

    @classmethod
    def load(cls, path: _files.StrPath) -> Self:
        """Reads what `save` wrote. `Evaluator.load` reads a file of any kind."""
        content = _files.read_bytes(path, _MAX_FILE_BYTES)
        kinds = (k for game in _games.NAMES if content[:1].isalpha() for k in _kinds(game).values())
        binary = (kind for kind in kinds if kind._MAGIC and content.startswith(kind._MAGIC))
        evaluator = next(binary, LinearEvaluator)._from_bytes(content, path)
        if not isinstance(evaluator, cls):
            raise ParseError(f"{path}: these are weights for {evaluator._KIND}, not {cls.__name__}")
        return evaluator

    @classmethod
    def _from_bytes(cls, content: bytes, place: _files.StrPath) -> Evaluator:
        raise NotImplementedError


class LinearEvaluator(Evaluator):
    """A weighted sum of named features.

    `weights` is a vector in the order of `names`, or a mapping in which a missing name counts 0.
    Without it, the evaluator has the weights shipped with the package.
    """

    _build: ClassVar[staticmethod[[list[float] | None], _core.Heuristic]]

    def __init__(self, weights: ArrayLike | Mapping[str, float] | None = None) -> None:
        if weights is None:
            weights = _shipped_weights(self._KIND)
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
            _checks.choice("feature", name, names)
        return [_checks.number(f"weight {n}", weights.get(n, 0), -math.inf) for n in names]

    @classmethod
    def _vector(cls, weights: ArrayLike) -> NDArray[np.float64]:
        array, count = _checks.array("weights", weights, _MAX_WEIGHTS), len(cls._names())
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
        return np.array(self._heuristic.features(_checks.board(board)))

    def with_weights(self, weights: ArrayLike | Mapping[str, float]) -> Self:
        """An evaluator of the same kind with other weights."""
        if weights is None:
            raise TypeError("weights must be numbers, not None")
        return type(self)(weights)

    def save(self, path: _files.StrPath) -> None:
        """Writes the weights by name to a JSON file, whole or not at all."""
        fields = {"evaluator": self._KIND, "weights": self._named_weights()}
        _files.write_document(path, _FORMAT, _VERSION, fields)

    def _named_weights(self) -> dict[str, float]:
        return dict(zip(self.names, self._weights.tolist(), strict=True))

    @classmethod
    def _from_bytes(cls, content: bytes, place: _files.StrPath) -> LinearEvaluator:
        document = _files.parse_document(content, place, _FORMAT, _VERSION)
        name, weights = str(document.get("evaluator")), document.get("weights")
        game = name.partition(".")[0]
        kind = _kinds(game).get(name) if game in _games.NAMES else None
        if kind is None or not issubclass(kind, LinearEvaluator):
            raise ParseError(f"{place}: unknown evaluator {quoted(name)}")
        if not isinstance(weights, dict):
            raise ParseError(f'{place}: "weights" must give a number for each feature by name')
        try:
            evaluator = kind(weights)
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


def _weight_vector(weights: ArrayLike) -> NDArray[np.float64]:
    """A new vector of a user's weights."""
    array = _checks.array("weights", weights, _MAX_WEIGHTS)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"weights must be a vector, not an array of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError("weights must be finite")
    return np.array(array, dtype=np.float64, order="C")


def _kinds(game: str) -> dict[str, type[Evaluator]]:
    """A game's evaluators, by the names that their files carry."""
    classes = (value for value in vars(_games.module(game)).values() if isinstance(value, type))
    return {c._KIND: c for c in classes if issubclass(c, Evaluator) and "_KIND" in vars(c)}


@functools.cache
def _shipped_weights(kind: str) -> list[float]:
    path = os.path.join(_SHIPPED_WEIGHTS, f"{kind}.json")
    content = _files.read_bytes(path, _MAX_FILE_BYTES)
    weights: list[float] = LinearEvaluator._from_bytes(content, path).weights.tolist()
    return weights


def default_evaluator(game: str) -> Evaluator:
    """What a search of the game with this name, such as "othello", uses if given no evaluator."""
    return _default(_checks.choice("game", game, _games.NAMES))


@functools.cache
def _default(game: str) -> Evaluator:
    return next(kind for kind in _kinds(game).values() if kind._IS_DEFAULT)()


def _is_native(evaluator: object) -> bool:
    """Whether it runs without Python. A subclass with its own `__call__` does not."""
    return isinstance(evaluator, Evaluator) and type(evaluator).__call__ is Evaluator.__call__


def _for_core(
    evaluator: EvaluatorLike | None, board: _core.Board
) -> _core.Heuristic | EvaluatorLike:
    chosen: Any = default_evaluator(board.game) if evaluator is None else evaluator
    native: _core.Heuristic | EvaluatorLike = chosen._heuristic if _is_native(chosen) else chosen
    return native


def __dir__() -> list[str]:
    return sorted(__all__)
