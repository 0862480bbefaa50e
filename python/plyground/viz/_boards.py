"""Boards with hints and highlights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from plyground import _core
from plyground._base import board_checks, board_svg, svg
from plyground._support import checks
from plyground.viz._picture import Picture, side_by_side, titled

if TYPE_CHECKING:
    from plyground._base.moves import CellLike

_MOST_HIGHLIGHTS = 10_000


def targets(board: _core.Board, source: int | None = None) -> list[int]:
    """The cells that can be played; in Color Lines, those that the ball on `source` can reach."""
    cells = board_svg.cell_count(board)
    if board.game == "lines":
        return [move % cells for move in board.legal_moves() if move // cells == source]
    return [move for move in board.legal_moves() if move < cells]


def hint_shapes(board: _core.Board, source: int | None = None) -> list[str]:
    """A dot on each legal cell, or in Othello the number of discs that it would flip."""
    shapes = []
    # A dot would hide the number of a ball that is due to land.
    due = board.preview_cells if isinstance(board, _core.LinesBoard) else None
    for cell in sorted(set(targets(board, source)) - set(due or ())):
        x, y = board_svg.centre(board, cell)
        if isinstance(board, _core.OthelloBoard):
            shape = svg.circle(x, y, 9, "#a5d6bb", stroke_width=0.8, stroke_dasharray="2 2")
            shape += svg.text(x, y, str(len(board.flips(cell))), 11)
        else:
            shape = svg.circle(x, y, 2.2, svg.MUTED, "none")
        shapes.append(svg.element("g", shape, class_="hint"))
    return shapes


def ring(board: _core.Board, cell: int) -> str:
    """A dark ring with a light edge, which shows around any piece."""
    x, y = board_svg.centre(board, cell)
    radius = board_svg.CELL / 2
    edge = svg.circle(x, y, radius, "none", svg.PAPER, stroke_width=5)
    return edge + svg.circle(x, y, radius, "none", "#0b4fa8", stroke_width=2.5, class_="ring")


def _cell_of(board: _core.Board, cell: CellLike) -> int:
    if board.game == "lines":
        return board.parse_move(board.move_name((cell, cell))) % board_svg.cell_count(board)
    return board.parse_move(board.move_name(cell))


def board(
    board: _core.Board,
    *,
    hints: bool = False,
    highlight: Iterable[CellLike] = (),
    title: str | None = None,
) -> Picture:
    """Draws a board, as notebooks do by themselves, with more on it.

    Args:
        board: A board of any game.
        hints: Marks the legal moves, in Othello with the number of discs that each flips. In Color
            Lines it marks where the first highlighted ball can go.
        highlight: Cells to ring, as numbers, names or (row, column) pairs. A pass is left out.
        title: A heading.
    """
    board = board_checks.board(board)
    listed = highlight.replace(",", " ").split() if isinstance(highlight, str) else highlight
    given = checks.items("highlight", listed, _MOST_HIGHLIGHTS)
    cells = [
        cell
        for cell in (_cell_of(board, cell) for cell in given)
        if cell < board_svg.cell_count(board)
    ]
    overlay = hint_shapes(board, next(iter(cells), None)) if checks.flag("hints", hints) else []
    overlay += [ring(board, cell) for cell in cells]
    return Picture(titled(board_svg.board_drawing(board, overlay), title))


def row(*pictures: Picture | _core.Board, columns: int | None = None) -> Picture:
    """Sets pictures and boards side by side, starting a new row after every `columns` of them."""
    if not pictures:
        raise ValueError("row needs at least one picture or board")
    drawings = []
    for picture in pictures:
        if not isinstance(picture, Picture | _core.Board):
            remedy = ": call its picture()" if hasattr(picture, "picture") else ""
            raise TypeError(f"row takes pictures and boards, not {type(picture).__name__}{remedy}")
        drawings.append((picture if isinstance(picture, Picture) else board(picture))._drawing)
    across = checks.optional_integer("columns", columns, 1) or len(drawings)
    return Picture(side_by_side(drawings, across))
