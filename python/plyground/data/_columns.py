"""The extra columns of a dataset, which its manifest declares."""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from plyground._support import checks
from plyground._support.text import shortened
from plyground.data._rows import RESERVED

MAX_COLUMNS = 64
MAX_ROW_ITEMS = 1 << 20
_MAX_AXES = 8
#: Every reader of Parquet takes such a name as it is.
_NAME = re.compile(r"[^\W\d]\w{0,63}")
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64"),
)


class Column(NamedTuple):
    """The type and the shape of what an extra column holds for one row."""

    dtype: str
    shape: tuple[int, ...] = ()

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * math.prod(self.shape)


#: A flag that self-play sets on some rows.
MARK = Column("bool")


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
    return column._replace(shape=shape)


def declared(described: Any) -> dict[str, Column]:
    """The columns that a manifest describes."""
    if not isinstance(described, dict) or not all(isinstance(c, dict) for c in described.values()):
        raise TypeError('"columns" must be an object of objects')
    checks.integer("the number of columns", len(described), 0, MAX_COLUMNS)
    return {
        name: checked(name, Column(column["dtype"], column["shape"]))
        for name, column in described.items()
    }
