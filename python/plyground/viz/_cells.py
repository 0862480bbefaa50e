"""A board in words, which the page lays over its picture for the keyboard and screen readers."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from plyground import _core
from plyground._base import svg
from plyground._base.grid import CELL, MARGIN, contents
from plyground._base.registry import describe

#: As much of a board's text as is drawn.
_MAX_LETTERS = svg.MAX_LINES * svg.MAX_LETTERS


class Cells(NamedTuple):
    #: Row by row, each cell's name and what it holds, such as "d4, white disc, last move".
    labels: list[str]
    columns: int
    #: Their left, top, width and height, as shares of the picture's.
    frame: list[float]
    #: The cells that can be played.
    targets: list[int]


def in_words(
    board: _core.Board,
    drawing: svg.Drawing,
    notes: Mapping[int, str] = {},
    targets: Iterable[int] = (),
    *,
    has_ended: bool = False,
) -> Cells | str:
    """The cells of a board's drawing, or without cells its text. `notes` tell of its overlay."""
    grid = describe(board).grid
    if grid is None:
        return svg.clipped(str(board), _MAX_LETTERS)
    marks, last = grid.marks_in_words(board), grid.last_cell(board)
    if not (has_ended or board.is_over()):
        marks |= dict.fromkeys(grid.forbidden(board), "forbidden")
    labels = []
    for cell, piece in enumerate(contents(board)):
        facts = [grid.cell_name(board, cell), grid.piece_in_words(piece) if piece else "empty"]
        facts += ["last move"] * bool(piece and cell == last)
        labels.append(", ".join(filter(None, [*facts, marks.get(cell), notes.get(cell)])))
    rows, columns = board._shape
    corner = [MARGIN / drawing.width, MARGIN / drawing.height]
    extent = [columns * CELL / drawing.width, rows * CELL / drawing.height]
    return Cells(labels, columns, corner + extent, list(targets))
