"""Comparing what a function of a board returns: moves, numbers and arrays."""

import contextlib
import itertools
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from plyground._core import Board
from plyground._support import checks
from plyground.course._checks._comparison import (
    MAX_VALUES,
    TOLERANCE,
    Case,
    Comparison,
    returned,
    shown,
)

_MAX_NAMED = 8


def _as_numbered(board: Board, expected: Any, found: Any) -> Any:
    """An answer's moves as numbers, where it names them or gives rows and columns."""
    with contextlib.suppress(TypeError, ValueError):
        is_named = isinstance(found, str | tuple) and not isinstance(expected, str)
        if is_named and (isinstance(expected, numbers.Integral) or board.is_legal(expected)):
            return board.parse_move(board.move_name(found))
    is_list = isinstance(expected, list) and isinstance(found, list)
    if is_list and expected and isinstance(expected[0], numbers.Integral):
        return [_as_numbered(board, expected[0], each) for each in found]
    return found


class Values(Comparison):
    def __init__(self, function: Callable[..., Any], reference: Callable[[Any], Any]) -> None:
        super().__init__(function)
        self._reference = reference

    def expected(self, case: Case) -> Any:
        return self._reference(case.board.copy())

    def complaint(self, case: Case, expected: Any, found: Any) -> str | None:
        if checks.holds_more_than(MAX_VALUES, [expected, found]):
            return f"or the reference returned over {MAX_VALUES:,} values: too many to compare."
        complaint = _difference(expected, found)
        if complaint is None or (numbered := _as_numbered(case.board, expected, found)) is found:
            return complaint
        if _difference(expected, numbered) is None:
            return None
        if isinstance(found, str) and case.board.is_legal(expected):
            return returned(found, case.board.move_name(expected))
        return complaint


def _difference(expected: Any, found: Any) -> str | None:
    try:
        right, given = np.asarray(expected), np.asarray(found)
    except ValueError:  # Ragged lists.
        return None if found == expected else returned(found, expected)
    if right.shape != given.shape:
        if right.ndim and given.ndim and (right.ndim > 1 or given.ndim > 1):
            return f"returned the shape {given.shape}, expected {right.shape}."
        return returned(found, expected)
    if right.dtype.kind in "biuf" and given.dtype.kind in "biuf":
        wrong = ~np.isclose(given, right, rtol=0, atol=TOLERANCE, equal_nan=True)
    else:
        wrong = np.asarray(given.astype(object) != right.astype(object))
    if not wrong.any():
        return None
    if right.ndim == 0 or (right.ndim == 1 and not isinstance(found, np.ndarray)):
        return returned(found, expected)
    at = tuple(np.argwhere(wrong)[0].tolist())
    return f"has {shown(given[at])} at {list(at)}, expected {shown(right[at])}."


class Moves(Comparison):
    def expected(self, case: Case) -> list[int]:
        return case.board.legal_moves()

    def complaint(self, case: Case, expected: list[int], found: Any) -> str | None:
        if isinstance(found, str) or not isinstance(found, Iterable):
            return f"returned {shown(found)}, which is not a list of moves."
        names = []
        for move in itertools.islice(found, MAX_VALUES):
            try:
                names.append(case.board.move_name(move))
            except (TypeError, ValueError):
                return f"listed {shown(move)}, which is not a move."
        if names and case.board.is_over():
            return (
                f"listed {_some(names)}, but neither side can move: a finished game has no moves."
            )
        legal, listed = list(map(case.board.move_name, expected)), set(names)
        faults = {
            "missed {}": [name for name in legal if name not in listed],
            "listed {}, which the rules do not allow": sorted(listed.difference(legal)),
        }
        if not any(faults.values()) and len(listed) < len(names):
            faults["listed {} more than once"] = [n for n in legal if names.count(n) > 1]
        said = [phrase.format(_some(moves)) for phrase, moves in faults.items() if moves]
        return f"{' and '.join(said)}." if said else None


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {rest} more" if rest > 0 else "")
