"""Checking the columns that a user gives, and laying them over a dataset's rows."""

import dataclasses
from collections.abc import Iterator, Mapping, Sized
from typing import Any

import numpy as np

from plyground._support import checks
from plyground._support.text import counted, shortened
from plyground.data import _columns, _rows, _snapshot, _view
from plyground.data._columns import Column, Symmetries
from plyground.data._rows import Array
from plyground.data._view import View

_REPLACEABLE = ("value", "policy", "score")
#: Integers hold moves if their name ends in one of the first words, and may if it has the others.
_MOVE_WORDS, _DOUBTFUL_WORDS = ("move", "action"), ("moves", "actions", "best", "pv")
#: Half precision sums to 1 no more closely than this.
_POLICY_TOLERANCE = 0.01


def row_array(name: str, value: Any, rows: int) -> Array:
    """Numbers with an entry for each row. They may be the caller's own."""
    if not isinstance(value, Sized) or isinstance(value, str) or getattr(value, "ndim", 1) == 0:
        raise TypeError(
            f"{name} must be an array with an entry for each row, not {type(value).__name__}"
        )
    if len(value) != rows:
        raise ValueError(f"{name} has {counted(len(value), 'row')}, but the dataset has {rows:,}")
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries: give them a value with filled()")
    return checks.array(name, value, rows * _columns.MAX_ROW_ITEMS)


def _turning(name: str, array: Array, symmetries: Symmetries) -> str:
    """How a column turns if the user does not say."""
    words, is_whole = name.lower().split("_"), array.dtype.kind in "iu"
    if symmetries.reorder(array.shape[1:]):
        return "board"
    if len(symmetries.numbers) == 1 or not is_whole:
        return "fixed"
    if words[-1] in _MOVE_WORDS:
        return "move"
    if any(word in words for word in _DOUBTFUL_WORDS):
        checks.warn(
            f"{name} stays as it is under augment=True. If it holds moves, give "
            f'turn_as={{"{name}": "move"}}; if not, "fixed"'
        )
    return "fixed"


def _column(view: View, name: str, array: Array, turn_as: str | None) -> Column:
    shape, actions, symmetries = array.shape[1:], view.start.num_actions, Symmetries(view.start)
    if name in _REPLACEABLE:
        wanted = (actions,) if name == "policy" else ()
        if shape != wanted:
            raise ValueError(
                f"{name} must have the shape {(len(view), *wanted)}, not {array.shape}"
            )
        return Column("float32", wanted)
    if name in _rows.KEYS:
        raise ValueError(f"{name} cannot be replaced; only {', '.join(_REPLACEABLE)} can")
    column = _columns.checked(name, Column(array.dtype.name, shape, turn_as or "fixed"))
    column = column._replace(turn_as=turn_as or _turning(name, array, symmetries))
    if turn_as == "board" and len(symmetries.numbers) > 1 and not symmetries.reorder(shape):
        raise ValueError(
            f"{name} has no axis of actions or cells to turn: a row's shape is {shape}"
        )
    if column.turn_as == "move" and np.iinfo(column.dtype).max < actions - 1:
        return column._replace(dtype="int32")
    return column


def _checked_chunks(view: View, name: str, array: Array, column: Column) -> Iterator[Array]:
    def first(is_bad: Array) -> str:
        return f"row {done + int(np.argwhere(is_bad)[0][0]):,} of {name}"

    done, has_warned, actions = 0, False, view.start.num_actions
    for chunk in _snapshot.chunks(array, column.dtype):
        if name == "value" and (is_bad := np.isinf(chunk)).any():
            raise ValueError(f"{first(is_bad)} is infinite, or too large for float32")
        if column.turn_as == "move" and (is_bad := chunk > actions - 1).any():
            raise ValueError(
                f"{first(is_bad)} is not among the {actions:,} actions: if it holds no moves, "
                f'give turn_as={{"{name}": "fixed"}}'
            )
        if name == "policy":
            if (is_bad := ~np.isfinite(chunk) | (chunk < 0)).any():
                raise ValueError(f"{first(is_bad)} is negative or not finite: give probabilities")
            is_bad = np.abs(chunk.sum(axis=1, dtype=np.float64) - 1) > _POLICY_TOLERANCE
            if is_bad.any() and not has_warned:
                has_warned = True
                checks.warn(f"{first(is_bad)} does not add up to 1, and is kept as it is")
        done += len(chunk)
        yield chunk


def _checked_turnings(turn_as: Any, arrays: Mapping[str, Array]) -> dict[str, str]:
    if not isinstance(turn_as, Mapping | None):
        raise TypeError(f'turn_as must be a dict such as {{"best": "move"}}, not {type(turn_as)}')
    for name, turning in (turn_as or {}).items():
        if name not in arrays or name in _REPLACEABLE:
            raise ValueError(f"turn_as names {shortened(repr(name))}, which is no new column here")
        checks.choice("turn_as", turning, _columns.TURNINGS)
    return dict(turn_as or {})


def overlaid(view: View, given: Mapping[str, Any], turn_as: Any) -> View:
    """The view with these columns added or replaced, and without those given as None."""
    dropped = {name for name, value in given.items() if value is None and name in view.columns}
    arrays = {
        name: row_array(shortened(name), value, len(view))
        for name, value in given.items()
        if name not in dropped
    }
    turnings = _checked_turnings(turn_as, arrays)
    new = {name: _column(view, name, array, turnings.get(name)) for name, array in arrays.items()}
    every = {name: column for name, column in (view.columns | new).items() if name not in dropped}
    extras = {name: column for name, column in every.items() if name not in _REPLACEABLE}
    checks.integer("the number of columns", len(extras), 0, _columns.MAX_COLUMNS)
    snapshots = {
        name: _snapshot.Snapshot(
            _checked_chunks(view, name, array, new[name]), array.shape, new[name].dtype
        )
        for name, array in arrays.items()
    }
    pieces, done = [], 0
    for piece in _view.cut(view.pieces, sum(column.row_bytes for column in every.values())):
        kept = {name: overlay for name, overlay in piece.overlays.items() if name not in dropped}
        piece = piece._replace(overlays=kept)
        for name, snapshot in snapshots.items():
            piece = piece.overlaid(name, snapshot.reader(done, done + piece.size))
        pieces.append(piece)
        done += piece.size
    settings = _view.with_columns(view.settings, extras)
    return dataclasses.replace(view, pieces=pieces, settings=settings)
