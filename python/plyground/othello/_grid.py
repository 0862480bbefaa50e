"""Othello's pictures."""

from plyground._base import svg
from plyground._base.grid import Grid, centre
from plyground._core import OthelloBoard as Board
from plyground.othello._game import SIZES


class OthelloGrid(Grid):
    background = "#62b089"
    piece_name = "disc"

    def board_for(self, shape: tuple[int, ...]) -> Board | None:
        """Other squares are left to Gomoku, unless a value for the pass shows them to be ours."""
        if shape in ((8, 8), (64,)):
            return Board()
        return next((Board(size=size) for size in SIZES if shape == (size * size + 1,)), None)

    def status(self, board: Board) -> str:
        said = super().status(board)
        if board.legal_moves() == [board.pass_move]:
            said = said.replace("to move", "must pass")
        return "{} ({}\u2013{})".format(said.partition(" (")[0], *board.counts())

    def hint_in_words(self, board: Board, cell: int) -> str:
        return f"flips {len(board.flips(cell))}"

    def hint(self, board: Board, cell: int) -> str:
        """The number of discs that the move would flip."""
        x, y = centre(board, cell)
        ring = svg.circle(x, y, 9, "#a5d6bb", stroke_width=0.8, stroke_dasharray="2 2")
        return ring + svg.text(x, y, str(len(board.flips(cell))), 11)
