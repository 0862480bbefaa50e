"""Gomoku's pictures."""

import math

from plyground._base import svg
from plyground._base.grid import Grid, centre
from plyground._core import GomokuBoard as Board
from plyground.gomoku._game import SIZES


def _cross(x: float, y: float) -> str:
    strokes = f"M{x - 6:g} {y - 6:g}l12 12m0 -12l-12 12"
    return svg.element("path", d=strokes, stroke="#a01800", stroke_width=3, class_="forbidden")


class GomokuGrid(Grid):
    background = "#e9c891"
    on_crossings = True
    piece_name = "stone"

    def board_for(self, shape: tuple[int, ...]) -> Board | None:
        size = math.isqrt(math.prod(shape))
        is_square = shape in ((size, size), (size * size,))
        return Board(size, connect=3) if is_square and size >= SIZES.start else None

    def marks(self, board: Board) -> list[str]:
        shapes = [_cross(*centre(board, cell)) for cell in board.forbidden()]
        if run := board.winning_line():
            ends = [centre(board, min(run)), centre(board, max(run))]
            shapes.append(
                svg.line(ends, svg.HIGHLIGHT, 4, stroke_linecap="round", class_="winning")
            )
        return shapes + super().marks(board)
