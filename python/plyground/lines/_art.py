"""Color Lines on the full screen."""

from rich.text import Text

from plyground._base.terminal_art import (
    INK,
    SLATE,
    SLATE_LINE,
    Boxes,
    Scene,
)
from plyground._core import LinesBoard as Board

#: Each ball's symbol and colour, from ball 1.
_BALLS = (
    ("●", "#ff5f5f"),
    ("▲", "#5fd75f"),
    ("■", "#5f9fff"),
    ("◆", "#ffd75f"),
    ("★", "#ff87ff"),
    ("♣", "#5fe7e7"),
    ("♥", "#e8e8e8"),
)
_SLATE_CHOSEN = "#55638a"
_FLASH_FRAMES = 6


def _ball(colour: int, mono: bool) -> Text:
    symbol, paint = _BALLS[colour - 1]
    if mono:
        return Text(f" {symbol} ", "bold")
    return Text.assemble(("▐", paint), (symbol, f"{INK} on {paint}"), ("▌", paint))


class Balls(Boxes):
    """A ball in each box, told by its colour and by its symbol."""

    def _content(self, scene: Scene, cell: int, held: int) -> Text:
        board = scene.board
        assert isinstance(board, Board)
        if held and cell == scene.selected:
            symbol, paint = _BALLS[held - 1]
            return Text(f"»{symbol}«", f"bold {paint} on {_SLATE_CHOSEN}")
        if held:
            return _ball(held, self._mono)
        if (landings := board.preview_cells) and cell in landings and not scene.cells:
            symbol, paint = _BALLS[board.preview[landings.index(cell)] - 1]
            return Text(f"·{symbol}·", paint)
        return super()._content(scene, cell, held)

    def _miniature_cell(self, cell: int, held: int) -> tuple[str, str]:
        symbol, paint = _BALLS[held - 1] if held else ("·", SLATE_LINE)
        return symbol, f"{paint} on {SLATE}"

    def preview(self, board: Board) -> Text:
        return Text.assemble("Next  ", *(_ball(colour, self._mono) for colour in board.preview))

    def animation(self, before: Board, after: Board) -> list[Scene]:
        """The ball on each cell of its path, then a flash where balls vanish."""
        move = after.moves[-1]
        path, cells, frames = before.path(move), Scene(before).contents(), []
        colour, cells[path[0]] = cells[path[0]], 0
        for step, cell in enumerate(path[1:], 1):
            moved = [*cells[:cell], colour, *cells[cell + 1 :]]
            frames.append(Scene(before, moved, marks=dict.fromkeys(path[:step], "•")))
        final = Scene(after).contents()
        gone = [cell for cell, held in enumerate(moved) if held and not final[cell]]
        flash = Scene(after, final, marks=dict.fromkeys(gone, "✶"))
        return frames + [flash] * (_FLASH_FRAMES if gone else 0)
