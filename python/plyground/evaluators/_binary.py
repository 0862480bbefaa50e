"""The base of the engines' evaluators, whose many weights are kept in binary files."""

from __future__ import annotations

import functools
import hashlib
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground._base.evaluator import is_native, weight_vector
from plyground._core import ParseError
from plyground._support import files
from plyground.evaluators import Evaluator
from plyground.evaluators._subclasses import (
    have_same_attributes,
    own_attributes,
    pickled_state,
    set_attributes,
)


class BinaryEvaluator(Evaluator):
    """An evaluator around a model of the extension's. Without `weights` it has the trained ones."""

    #: The model's class in the extension.
    _MODEL: ClassVar[Any]
    #: Where errors send a user who has another evaluator.
    _TEACHING_SEARCH: ClassVar[str] = "AlphaBeta"

    def __init__(self, weights: ArrayLike | None = None) -> None:
        trained = self._MODEL.trained()
        self._adopt(trained if weights is None else trained.with_weights(weight_vector(weights)))

    def _adopt(self, model: Any) -> None:
        self._model, self._heuristic = model, model.heuristic()

    @classmethod
    def _of(cls, model: Any) -> Self:
        evaluator = cls.__new__(cls)
        evaluator._adopt(model)
        return evaluator

    @classmethod
    def _check_for_engine(cls, evaluator: object, kinds: str | None = None) -> None:
        if not (evaluator is None or (isinstance(evaluator, cls) and is_native(evaluator))):
            wanted, given = kinds or cls.__name__, type(evaluator).__name__
            if isinstance(evaluator, Evaluator):  # The games' evaluators share their names.
                given += f" ({evaluator._KIND})"
            raise TypeError(
                f"the engine takes only a {wanted} of its own game, not {given}: "
                f"{cls._TEACHING_SEARCH} takes any evaluator that suits the board"
            )

    @property
    def weights(self) -> NDArray[np.float64]:
        """A copy of the weights, as a vector."""
        weights: NDArray[np.float64] = self._model.weights()
        return weights

    def with_weights(self, weights: ArrayLike) -> Self:
        """An evaluator of the same kind with other weights, rounded as its file holds them."""
        return self._with_model(self._model.with_weights(weight_vector(weights)))

    def _with_model(self, model: Any) -> Self:
        """Its like around another model. A subclass keeps its attributes."""
        made = self._of(model)
        set_attributes(made, own_attributes(self))
        return made

    def save(self, path: files.StrPath) -> None:
        """Writes the weights to a binary file, whole or not at all."""
        with files.replacing(path) as file:
            file.write(self._model.to_bytes())

    @classmethod
    def _from_bytes(cls, content: bytes, place: files.StrPath) -> Self:
        try:
            return cls._of(cls._MODEL.from_bytes(content))
        except ParseError as error:
            raise ParseError(f"{place}: {error}") from None

    @functools.cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self._model.to_bytes()).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self._model.to_bytes(), "a pickle")
        return type(self)._from_bytes, arguments, pickled_state(self, own_attributes(self))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BinaryEvaluator)
            and self._digest == other._digest
            and have_same_attributes(self, other)
        )

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._digest[:16]}>"
