"""Color Lines at the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plyground._base.terminal import RANDOM_LEVEL, Level, MenuRow, Terminal, titled
from plyground._core import LinesBoard as Board
from plyground.lines._game import SCORINGS

if TYPE_CHECKING:
    from plyground._base.terminal_art import Artist

_ABOUT_SCORINGS = {
    "balls": "a point for each ball",
    "klines": "10 for five balls, and more for each extra ball",
    "quadratic": "n(n - 4) points for n balls",
}


class LinesTerminal(Terminal):
    aim = "line up five balls of a colour before the board fills"
    rules = (
        "Move a ball along a free path to line up five or more of a colour, which score and "
        "vanish. After any other move three new balls land. The game ends when the board fills."
    )
    marks = "Pick a ball, and dots show where it can go."
    example = "a1-e5"
    levels = (
        RANDOM_LEVEL,
        Level("greedy", "expectimax:depth=1", "weighs every move"),
        Level("expert", "engine:depth=3", "the engine, two landings ahead"),
    )
    menu_rows = (
        MenuRow("scoring", "Scoring", titled(SCORINGS), about=_ABOUT_SCORINGS),
        MenuRow("show_cells", "Preview", {False: "Colours", True: "Colours and cells"}),
    )

    def variant(self, board: Board) -> str:
        shown = ", cells shown" if board.rules["show_cells"] else ""
        return f"Color Lines, {board.rules['scoring']} scoring{shown}"

    def artist(self, board: Board, mono: bool) -> Artist:
        from plyground.lines._art import Balls

        return Balls(board, mono)
