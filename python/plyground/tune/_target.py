"""What is being tuned: its first weights, which of them are tied, and how to try others."""

import functools
import inspect
import itertools
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import registry
from plyground._base.evaluator import is_native, weight_vector
from plyground._support import checks
from plyground.evaluators import Evaluator, EvaluatorLike, LinearEvaluator

Vector: TypeAlias = NDArray[np.float64]
#: A label for each weight, equal where they are tied. None ties symmetric weights; False, none.
Ties: TypeAlias = Iterable[Hashable] | bool | None

_SIGNIFICANT_DIGITS = 4


@functools.cache
def untuned(kind: str) -> Evaluator:
    """The guesses that the shipped weights of a kind, such as "othello.squares", began as."""
    game, _, name = kind.partition(".")
    return Evaluator.load(registry.named(game).untuned_files()[name])


def rounded(weights: Vector) -> Vector:
    """Weights that read well in a file. Tuning settles far fewer digits than these."""
    return np.array([float(f"{w:.{_SIGNIFICANT_DIGITS}g}") for w in weights.tolist()])


@dataclass(frozen=True)
class TuningTarget:
    """`build` makes an evaluator of any weights. `groups` numbers each weight's tied group."""

    name: str
    start: Vector
    groups: NDArray[np.intp]
    build: Callable[[Vector], EvaluatorLike]
    #: The evaluator itself, if its value is exactly the weighted sum of its features.
    linear: LinearEvaluator | None = None
    names: list[str] | None = None
    is_native: bool = False

    def group_sums(self, values: Vector) -> Vector:
        return np.bincount(self.groups, values).astype(np.float64)

    def group_means(self, values: Vector) -> Vector:
        return self.group_sums(values) / np.bincount(self.groups)

    def group_features(self, features: Vector) -> Vector:
        """From a column for each weight, a column for each group."""
        groups = range(self.groups.max() + 1)
        return np.stack([features[:, self.groups == group].sum(axis=1) for group in groups], 1)


def _groups(ties: Ties, symmetric: NDArray[np.intp]) -> NDArray[np.intp]:
    if ties is None or ties is True:
        return symmetric
    if ties is False:
        return np.arange(len(symmetric))
    if not isinstance(ties, Iterable):
        raise TypeError(f"ties must be a label for each weight, not {type(ties).__name__}")
    numbers: dict[Hashable, int] = {}
    given = ties.flat if isinstance(ties, np.ndarray) else ties
    labels = list(itertools.islice(given, len(symmetric) + 1))
    if len(labels) != len(symmetric):
        found = len(labels) if len(labels) < len(symmetric) else "too many"
        raise ValueError(f"ties has {found} labels for {len(symmetric)} weights")
    if not all(isinstance(label, Hashable) for label in labels):
        raise TypeError("each label in ties must be hashable, such as a number or a name")
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)


@dataclass(frozen=True, eq=False)
class WithWeights:
    """A function of a board and weights, with the weights fixed."""

    function: Callable[..., float]
    weights: Vector

    @property
    def name(self) -> str:
        return _function_name(self.function)

    def __call__(self, board: _core.Board) -> float:
        return self.function(board, self.weights)


def _function_name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _accepts(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _board_first(function: Callable[..., Any]) -> bool:
    """Tells `f(board, weights=DEFAULT)` from `f(weights, option=DEFAULT)`."""
    return next(iter(inspect.signature(function).parameters)) == "board"


def _builder(function: Callable[..., Any]) -> Callable[[Vector], EvaluatorLike]:
    takes_board = _accepts(function, 2) and (not _accepts(function, 1) or _board_first(function))
    if not takes_board and not _accepts(function, 1):
        raise TypeError("the function must take (board, weights), or (weights) alone")

    def build(weights: Vector) -> EvaluatorLike:
        own = weights.copy()
        own.flags.writeable = False
        made = WithWeights(function, own) if takes_board else function(own)
        if not callable(made):
            raise TypeError(
                "a function of the weights alone must return an evaluator or an agent, "
                f"not {type(made).__name__}"
            )
        evaluator: EvaluatorLike = made
        return evaluator

    return build


def checked_target(
    evaluator: Any, board: _core.Board, weights: ArrayLike | None, ties: Ties
) -> TuningTarget:
    """Checks what the user asked to tune."""
    if not isinstance(evaluator, Evaluator):
        if weights is None:
            checks.function("evaluator", evaluator)
            raise TypeError("a Python function needs weights=, the vector to start from")
        if not callable(evaluator):
            checks.function("evaluator", evaluator)
        start = weight_vector(weights)
        groups = _groups(ties, np.arange(len(start)))
        return TuningTarget(_function_name(evaluator), start, groups, _builder(evaluator))
    if evaluator.game != board.game:
        raise TypeError(f"the evaluator is for {evaluator.game}, not for {board.game}")
    if weights is not None:
        evaluator = evaluator.with_weights(weights)
    start, native = weight_vector(evaluator.weights), is_native(evaluator)
    named = evaluator if isinstance(evaluator, LinearEvaluator) else None
    return TuningTarget(
        evaluator._KIND,
        start,
        _groups(ties, named._ties() if named else np.arange(len(start))),
        evaluator.with_weights,
        linear=named if native else None,
        names=named.names if named else None,
        is_native=native,
    )
