"""Gomoku's pictures."""

import math

from plyground._base import svg
from plyground._base.grid import Grid, centre
from plyground._core import GomokuBoard as Board
from plyground.gomoku._game import SIZES


class GomokuGrid(Grid):
    background = "#e9c891"
    on_crossings = True
    piece_name = "stone"

    def board_for(self, shape: tuple[int, ...]) -> Board | None:
        size = math.isqrt(math.prod(shape))
        is_square = shape in ((size, size), (size * size,))
        return Board(size, connect=3) if is_square and size >= SIZES.start else None

    def forbidden(self, board: Board) -> list[int]:
        return board.forbidden()

    def marks_in_words(self, board: Board) -> dict[int, str]:
        return dict.fromkeys(board.winning_line(), "in the winning line")

    def marks(self, board: Board) -> list[str]:
        shapes = []
        if run := board.winning_line():
            ends = [centre(board, min(run)), centre(board, max(run))]
            shapes.append(
                svg.line(ends, svg.HIGHLIGHT, 4, stroke_linecap="round", class_="winning")
            )
        return shapes + super().marks(board)
