"""Gomoku on the full screen."""

from rich.text import Text

from plyground._base.terminal_art import (
    MARGIN,
    PAPER,
    Artist,
    Scene,
    paint,
    piece,
)
from plyground._core import GomokuBoard as Board

_WOOD, _WOOD_LINE = "#c8964f", "#8a6128"
_WOOD_CURSOR, _WOOD_WIN, _WOOD_HINT = "#3d8bd9", "#3fa34d", "#b06ad9"
#: Boards up to this size are drawn twice as large.
_MAX_ENLARGED_SIZE = 10
_RED = "#d01818"


class Crossings(Artist):
    """Stones on the points of a grid, with marks in the gaps beside them."""

    _counts_up, _ground = True, _WOOD

    def __init__(self, board: Board, mono: bool, small: bool) -> None:
        super().__init__(board, mono)
        scale = 1 if small or board.size > _MAX_ENLARGED_SIZE else 2
        self.step, self._centre = (2 * scale, scale), (scale, 0)
        self.extent = (MARGIN + 2 * scale * board.size + 1, scale * (board.size - 1) + 2)

    def rows(self, scene: Scene) -> list[Text]:
        board, size, (across, down) = scene.board, self._size, self.step
        assert isinstance(board, Board)
        reach, plain = across // 2, f"{_WOOD_LINE} on {_WOOD}"
        grid = []
        for y in range(down * (size - 1) + 1):
            left, middle, right = "┌┬┐" if y == 0 else "└┴┘" if y == down * (size - 1) else "├┼┤"
            points, gap = ([left, *middle * (size - 2), right], "─")
            if y % down or self._mono:
                points, gap = [" " if y % down else "."] * size if self._mono else ["│"] * size, " "
            text = f"{' ' * reach}{(gap * (across - 1)).join(points)}{' ' * reach}"
            grid.append([(character, plain) for character in text])

        def put(cell: int, offset: int, character: str, style: str) -> None:
            grid[cell // size * down][cell % size * across + reach + offset] = (character, style)

        inks = {}
        for cell in () if board.is_over() else board.forbidden():
            inks[cell] = ("\N{MULTIPLICATION SIGN}", f"bold {_RED}")
        for cell, side in enumerate(scene.contents()):
            if side:
                inks[cell] = (piece(side, self._mono), f"bold {paint(side)}")
        for cell, (character, ink) in inks.items():
            put(cell, 0, character, f"{ink} on {_WOOD}")
        marked = [
            (scene.last_move(), "()", _RED, _WOOD),
            (scene.cursor, "[]", PAPER, _WOOD_CURSOR),
        ]
        marked += [(cell, "<>", PAPER, _WOOD_HINT) for cell in scene.hint]
        marked += [(cell, "**", PAPER, _WOOD_WIN) for cell in board.winning_line()]
        for point, brackets, ink, ground in marked:
            if point is not None:
                character, colour = inks.get(point, ("+", PAPER))
                put(point, -1, brackets[0], f"bold {ink} on {ground}")
                put(point, 0, character, f"{colour} on {ground}")
                put(point, 1, brackets[1], f"bold {ink} on {ground}")
        return [Text.assemble(*row) for row in grid]

    def miniature(self, board: Board) -> Text:
        sample = Board.from_moves("e5d5d4f6c3e4f4e6", size=9)
        shown = board if board.size <= sample.size else sample
        rows = Crossings(shown, self._mono, small=True).rows(Scene(shown))
        return Text("\n", no_wrap=True).join(rows)
