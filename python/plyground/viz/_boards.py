"""Boards with hints and highlights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from plyground import _core
from plyground._base import board_checks, svg
from plyground._base.grid import CELL, cell_count, centre, grid_of
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.text import printable
from plyground.viz._picture import Picture, side_by_side, titled

if TYPE_CHECKING:
    from plyground._base.moves import CellLike

_MAX_HIGHLIGHTS = 10_000
_MAX_NAME_LETTERS = 24


def ring(board: _core.Board, cell: int) -> str:
    """A dark ring with a light edge, which shows around any piece."""
    x, y = centre(board, cell)
    radius = CELL / 2
    edge = svg.circle(x, y, radius, "none", svg.PAPER, stroke_width=5)
    return edge + svg.circle(x, y, radius, "none", "#0b4fa8", stroke_width=2.5, class_="ring")


def move_name(board: _core.Board, move: Any) -> str:
    """A move's name, which may be a user's text, as one short line."""
    return printable(svg.clipped(board.move_name(move), _MAX_NAME_LETTERS))


def last_move(board: _core.Board) -> str:
    """Who made the last move of a game for two, what it was, and how chance answered."""
    before = board.copy()
    move = before.pop()
    passing = describe(board).pass_move(board)
    did = (
        "passed" if passing is not None and move == passing else f"played {move_name(board, move)}"
    )
    said = f"{before.turn.name.title()} {did}"
    outcomes = describe(board).last_outcomes(board)
    drawn = ", ".join(move_name(board, outcome) for outcome in outcomes)
    return f"{said}, and chance gave {drawn}" if outcomes else said


def announcement(board: _core.Board) -> str:
    """What the last move did that the picture does not show, as a sentence or nothing."""
    grid = describe(board).grid
    return "" if grid is None else grid.announcement(board)


def board(
    board: _core.Board,
    *,
    hints: bool = False,
    highlight: Iterable[CellLike] = (),
    title: str | None = None,
) -> Picture:
    """Draws a board, as notebooks do by themselves, with more on it.

    Args:
        board: A board of any game. One written in Python is drawn as its `render` text, and has
            no cells for `hints` or `highlight`.
        hints: Marks the legal moves, with any figure that the game has for each. Where pieces
            move, it marks where the first highlighted one can go.
        highlight: Cells to ring, as numbers, names or (row, column) pairs.
        title: A heading.
    """
    board = board_checks.board(board)
    listed = highlight.replace(",", " ").split() if isinstance(highlight, str) else highlight
    given = checks.items("highlight", listed, _MAX_HIGHLIGHTS)
    cells = [grid_of(board).parse_cell(board, cell) for cell in given]
    if any(cell >= cell_count(board) for cell in cells):
        checks.warn("a pass has no cell to highlight")
        cells = [cell for cell in cells if cell < cell_count(board)]
    overlay = []
    if checks.flag("hints", hints):
        if grid_of(board).moves_pieces and not cells:
            checks.warn(
                f"hints=True marks nothing until a {grid_of(board).piece_name} is highlighted"
            )
        overlay += grid_of(board).hints(board, next(iter(cells), None))
    overlay += [ring(board, cell) for cell in cells]
    return Picture(titled(describe(board).drawing(board, overlay), title))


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
