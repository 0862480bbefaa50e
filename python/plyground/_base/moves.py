"""The ways to spell cells and moves."""

from typing import SupportsIndex, TypeAlias

#: A cell's number, its name, or its row and column.
CellLike: TypeAlias = SupportsIndex | str | tuple[SupportsIndex, SupportsIndex]

#: A move's number or name, or its cell; where pieces move, its two cells.
MoveLike: TypeAlias = CellLike | tuple[CellLike, CellLike]
