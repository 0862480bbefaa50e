"""The extra columns of a dataset: how a manifest declares them, and how they turn."""

import functools
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from plyground import _core
from plyground._support import checks
from plyground._support.text import shortened
from plyground.data._rows import RESERVED, Array

MAX_COLUMNS = 64
MAX_ROW_ITEMS = 1 << 20
_MAX_AXES = 8
#: Every reader of Parquet takes such a name as it is.
_NAME = re.compile(r"[^\W\d]\w{0,63}")
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64"),
)
#: What a symmetry does to a column: nothing, reorder its axes of actions and cells, or map moves.
TURNINGS = ("fixed", "board", "move")
#: The first symmetry that mirrors the board, after the four that only rotate it.
_MIRROR = 4


class Column(NamedTuple):
    """The type and the shape of what an extra column holds for one row."""

    dtype: str
    shape: tuple[int, ...] = ()
    turn_as: str = "fixed"

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * math.prod(self.shape)


#: A flag that self-play sets on some rows.
MARK = Column("bool")
#: A run stores these only if their option is on, so their absence means False.
MARK_NAMES = ("fast", "resigned", "would_resign")


def checked(name: str, column: Column) -> Column:
    """The column, if a dataset can store it under that name."""
    if not _NAME.fullmatch(name):
        raise ValueError(
            f"a column's name is up to 64 letters, digits and underscores, not {shortened(name)!r}"
        )
    if name.lower() in RESERVED:
        raise ValueError(f"{name} is a key that every dataset has: choose another name")
    if column.dtype not in DTYPES:
        raise TypeError(f"{name} must hold numbers or bools, not {shortened(str(column.dtype))}")
    sides = checks.items(f"the shape of {name}", column.shape, _MAX_AXES)
    shape = tuple(checks.integer(f"a side of {name}", side, 1) for side in sides)
    checks.integer(f"the size of a row of {name}", math.prod(shape), 1, MAX_ROW_ITEMS)
    checks.choice("turn_as", column.turn_as, TURNINGS)
    if column.turn_as == "move" and np.dtype(column.dtype).kind not in "iu":
        raise TypeError(f"{name} must hold integers to turn as a move, not {column.dtype}")
    return column._replace(shape=shape)


def declared(stored: Any) -> dict[str, Column]:
    """The columns that a manifest describes."""
    if not isinstance(stored, dict) or not all(isinstance(c, dict) for c in stored.values()):
        raise TypeError('"columns" must be an object of objects')
    checks.integer("the number of columns", len(stored), 0, MAX_COLUMNS)
    return {
        name: checked(name, Column(column["dtype"], column["shape"], column["turn_as"]))
        for name, column in stored.items()
    }


def described(columns: Mapping[str, Column]) -> dict[str, Any]:
    """The columns as plain data."""
    return {name: {**c._asdict(), "shape": list(c.shape)} for name, c in columns.items()}


def _turned_grid(values: Array, symmetry: int, axis: int) -> Array:
    mirrored = np.flip(values, axis + 1) if symmetry >= _MIRROR else values
    return np.rot90(mirrored, symmetry % _MIRROR, (axis, axis + 1))


class Symmetries:
    """A game's symmetries, as they act on extra columns."""

    def __init__(self, like: _core.Board) -> None:
        self._like = like
        self.numbers = np.array(like._symmetries, np.uint8)

    @functools.cached_property
    def action_maps(self) -> dict[int, Array]:
        if len(self.numbers) == 1:
            return {0: np.arange(self._like.num_actions)}
        return {k: self._like.action_map(k) for k in self.numbers.tolist()}

    @functools.cached_property
    def _sources(self) -> dict[int, dict[int, Array]]:
        """By the symmetry and the length of an axis, where each of its entries comes from."""
        cells = np.arange(math.prod(self._like._shape)).reshape(self._like._shape)
        return {
            k: {cells.size: _turned_grid(cells, k, 0).ravel(), len(moves): np.argsort(moves)}
            for k, moves in self.action_maps.items()
        }

    def _grid_axis(self, shape: tuple[int, ...]) -> int | None:
        """The first of the last two neighbouring axes that have the board's shape."""
        axes = reversed(range(len(shape) - 1))
        return next((axis for axis in axes if shape[axis : axis + 2] == self._like._shape), None)

    def reorder(self, shape: tuple[int, ...]) -> bool:
        """Whether they move the entries of a row of this shape."""
        if len(self.numbers) == 1:
            return False
        flat = {self._like.num_actions, math.prod(self._like._shape)}
        return self._grid_axis(shape) is not None or not flat.isdisjoint(shape)

    def _reordered(self, values: Array, symmetry: int) -> Array:
        sources = self._sources[symmetry]
        for axis, side in enumerate(values.shape[1:], 1):
            if side in sources:
                values = values.take(sources[side], axis)
        grid = self._grid_axis(values.shape[1:])
        return values if grid is None else _turned_grid(values, symmetry, grid + 1)

    def turned(self, values: Array, column: Column, symmetries: Array) -> Array:
        """A column's values, with each row under its symmetry."""
        if column.turn_as == "fixed":
            return values
        turned = values.copy()
        for symmetry in self.numbers[1:].tolist():
            rows = symmetries == symmetry
            some = values[rows]
            if column.turn_as == "move":
                moved = self.action_maps[symmetry].take(some.astype(np.int64), mode="clip")
                turned[rows] = np.where(some < 0, some, moved)
            else:
                turned[rows] = self._reordered(some, symmetry)
        return turned
