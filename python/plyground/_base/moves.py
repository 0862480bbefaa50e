"""The ways to spell cells and moves."""

from typing import Any, SupportsIndex, TypeAlias

#: A cell's number, its name, or its row and column.
CellLike: TypeAlias = SupportsIndex | str | tuple[SupportsIndex, SupportsIndex]

#: A move's number or name, or its cell; where pieces move, its two cells.
MoveLike: TypeAlias = CellLike | tuple[CellLike, CellLike]

#: A move as it is handed out: an integer, or in a game written in Python the user's own action.
Move: TypeAlias = Any
