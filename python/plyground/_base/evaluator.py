"""The base of the native evaluators, and how any evaluator is handed to the extension."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import board_checks, registry
from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.text import quoted

#: A native evaluator, or any function from a board to its worth for the mover.
EvaluatorLike: TypeAlias = Callable[[Any], float]
FORMAT, VERSION = "plyground-weights", 1
MAX_WEIGHTS = 1 << 24
_MAX_FILE_BYTES = 64 << 20


class Evaluator:
    """The base of the native evaluators. Called on a board, one gives its worth to the mover."""

    __module__ = "plyground"

    _KIND: ClassVar[str]
    #: The letters that a file of this kind begins with, if it is not JSON.
    _MAGIC: ClassVar[bytes | None] = None
    _heuristic: _core.Heuristic

    def __init_subclass__(cls, *, kind: str | None = None) -> None:
        """`kind` is "game.name", which files carry."""
        if kind is not None:
            cls._KIND = kind

    def __new__(cls, *_: Any, **__: Any) -> Self:
        if not hasattr(cls, "_KIND"):
            raise TypeError(
                f"{cls.__name__} is only a base class: your own evaluator can be any function"
            )
        return super().__new__(cls)

    def __call__(self, board: _core.Board) -> float:
        return self._heuristic.value(board_checks.board(board))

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

    def save(self, path: files.StrPath) -> None:
        """Writes the weights to a file, whole or not at all."""
        raise NotImplementedError

    @classmethod
    def load(cls, path: files.StrPath) -> Self:
        """Reads what `save` wrote. `Evaluator.load` reads a file of any kind."""
        content = files.read_bytes(path, _MAX_FILE_BYTES)
        evaluator = _kind_of_file(content, path)._from_bytes(content, path)
        if not isinstance(evaluator, cls):
            wanted = cls.__name__ + (f" ({cls._KIND})" if hasattr(cls, "_KIND") else "")
            raise ParseError(f"{path}: these are weights for {evaluator._KIND}, not {wanted}")
        return evaluator

    def _carried_to(self, board: _core.Board) -> Evaluator:
        """The nearest evaluator that serves the board's rules."""
        return self

    @classmethod
    def _weights_file(cls, *, untuned: bool = False) -> str:
        """Where its game's package keeps the shipped weights, or those they were tuned from."""
        game, _, name = cls._KIND.partition(".")
        folder = os.path.join(registry.folder(game), "weights", "untuned" if untuned else "")
        return os.path.join(folder, f"{name}.json")

    @classmethod
    def _from_bytes(cls, content: bytes, place: files.StrPath) -> Evaluator:
        raise NotImplementedError


def is_native(evaluator: object) -> bool:
    """Whether it runs without Python. A subclass with its own `__call__` does not."""
    return isinstance(evaluator, Evaluator) and type(evaluator).__call__ is Evaluator.__call__


def weight_vector(weights: ArrayLike) -> NDArray[np.float64]:
    """A new vector of a user's weights."""
    array = checks.array("weights", weights, MAX_WEIGHTS)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"weights must be a vector, not an array of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError("weights must be finite")
    return np.array(array, dtype=np.float64, order="C")


def _kind_of_file(content: bytes, place: files.StrPath) -> type[Evaluator]:
    """A binary file tells its kind by its first letters, and a JSON file by name."""
    if content[:1].isalpha():
        for kind in (kind for game in registry.games() for kind in game.evaluators):
            if kind._MAGIC and content.startswith(kind._MAGIC):
                return kind
    name = str(files.parse_document(content, place, FORMAT, VERSION).get("evaluator"))
    game = name.partition(".")[0]
    for kind in registry.named(game).evaluators if game in registry.NAMES else ():
        if name == kind._KIND and not kind._MAGIC:
            return kind
    raise ParseError(f"{place}: unknown evaluator {quoted(name)}")


def for_core(
    evaluator: EvaluatorLike | None, board: _core.Board
) -> _core.Heuristic | EvaluatorLike | None:
    """An evaluator as the extension takes it. None stands for the board's default."""
    chosen: Any = evaluator
    if chosen is None:
        chosen = registry.describe(board).default_evaluator(board)
    native: _core.Heuristic | EvaluatorLike = chosen._heuristic if is_native(chosen) else chosen
    return native
