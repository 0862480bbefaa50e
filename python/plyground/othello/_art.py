"""Othello on the full screen."""

from rich.text import Text

from plyground._base.terminal_art import (
    INK,
    MARGIN,
    SLATE_LINE,
    Artist,
    Boxes,
    Scene,
    paint,
    piece,
)
from plyground._core import OthelloBoard as Board
from plyground.othello._game import STANDARD_SIZE

_FELT = ("#1f7a4d", "#1b6e45")
_FELT_LAST, _FELT_FLIPS, _FELT_CURSOR, _FELT_HINT = "#a8503a", "#7d9a35", "#d9a520", "#3a8fd0"


class _OthelloArtist(Artist):
    _ground = _FELT[0]

    def mark_legal_moves(self, scene: Scene) -> None:
        board = scene.board
        assert isinstance(board, Board)
        scene.marks = {move: str(len(board.flips(move))) for move in board.legal_moves()}
        if scene.cursor is not None and scene.cursor in scene.marks:
            scene.flips = frozenset(board.flips(scene.cursor))

    def _miniature_cell(self, cell: int, held: int) -> tuple[str, str]:
        empty = "·" if self._mono else " "
        symbol, ink = (piece(held, self._mono), paint(held)) if held else (empty, SLATE_LINE)
        return symbol, f"{ink} on {_FELT[sum(divmod(cell, self._size)) % 2]}"


class Letters(_OthelloArtist, Boxes):
    """Without colour: a letter in each box."""


class Discs(_OthelloArtist):
    """In colour: large discs on chequered felt."""

    def __init__(self, board: Board, mono: bool) -> None:
        super().__init__(board, mono)
        # The largest board has narrower squares, to fit a terminal of 80 columns.
        width = 5 if board.size <= STANDARD_SIZE else 4
        self.step, self._centre = (width, 2), ((width - 1) // 2, 0)
        self.extent = (MARGIN + width * board.size, 2 * board.size + 1)

    def rows(self, scene: Scene) -> list[Text]:
        rows, last = [Text() for _ in range(2 * self._size)], scene.last_move()
        width = self.step[0]
        upper, lower = ("▗▆▇▆▖", "▂▁▂") if width == 5 else ("▗▇▇▖", "▁▁")
        for cell, side in enumerate(scene.contents()):
            row, column = divmod(cell, self._size)
            ground = _FELT_LAST if cell == last else _FELT[(row + column) % 2]
            ground = _FELT_FLIPS if cell in scene.flips else ground
            ground = _FELT_HINT if cell in scene.hint else ground
            ground = _FELT_CURSOR if cell == scene.cursor and cell not in scene.hint else ground
            top, bottom = rows[2 * row : 2 * row + 2]
            if side:
                # There are no upper eighth blocks, so the lower half is drawn in negative.
                top.append(upper, f"{paint(side)} on {ground}")
                bottom.append("▝", f"{paint(side)} on {ground}")
                bottom.append(lower, f"{ground} on {paint(side)}")
                bottom.append("▘", f"{paint(side)} on {ground}")
            else:
                ink = INK if cell == scene.cursor else "#d7f5c0"
                top.append(scene.marks.get(cell, "").center(width), f"bold {ink} on {ground}")
                bottom.append(
                    ("hint" if cell in scene.hint else "").center(width), f"{ink} on {ground}"
                )
        return rows
