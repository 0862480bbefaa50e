"""Gomoku at the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plyground._base.terminal import FIRST_ROW, RANDOM_LEVEL, Level, MenuRow, Terminal, titled
from plyground._core import GomokuBoard as Board
from plyground.gomoku._game import RULES, SIZES

if TYPE_CHECKING:
    from plyground._base.terminal_art import Artist

#: The levels' agents where fewer than five in a row win, which the engine does not play.
_FOR_SHORT_ROWS = {
    "expert": "alphabeta:depth=4,width=12",
    "master": "alphabeta:depth=6,width=10",
    "champion": "alphabeta:depth=9,width=10,nodes=100000",
}
_ABOUT_RULES = {
    "freestyle": "five or more in a row wins",
    "standard": "exactly five in a row wins",
    "renju": "Black may not make double threes, double fours or overlines",
    "caro": "a five must not be blocked at both ends",
}


class GomokuTerminal(Terminal):
    aim = "be the first to make five in a row"
    rules = (
        "Take turns to place a stone; five in a row wins. Freestyle lets six or more win, and "
        "standard does not. Renju forbids Black double threes, double fours and overlines. In "
        "Caro a five must not be blocked at both ends."
    )
    marks = "( ) is the last move, \N{MULTIPLICATION SIGN} is forbidden, and * * marks the win."
    example = "h8"
    levels = (
        RANDOM_LEVEL,
        Level("novice", "classic:as_printed=true", "the course program, with its printed slip"),
        Level("classic", "classic", "the course program that marks every point"),
        Level("club", "alphabeta:depth=2", "looks two moves ahead"),
        Level("expert", "engine:nodes=100", "the engine, at a glance"),
        Level("master", "engine:nodes=5000", "the engine, in a hurry"),
        Level("champion", "engine:nodes=300000", "the engine, taking its time"),
    )
    menu_rows = (
        FIRST_ROW,
        MenuRow("size", "Size", {size: f"{size} x {size}" for size in SIZES}, default=15),
        MenuRow("rule", "Rule", titled(RULES), about=_ABOUT_RULES),
        MenuRow("connect", "To win", {count: f"{count} in a row" for count in (5, 4, 3)}),
    )

    def requirement(self, level: Level, board: Board) -> str | None:
        return "connect=5" if level.agent.startswith("classic") and board.connect != 5 else None

    def agent(self, level: Level, board: Board) -> str:
        return level.agent if board.connect == 5 else _FOR_SHORT_ROWS.get(level.name, level.agent)

    def variant(self, board: Board) -> str:
        connect = "" if board.connect == 5 else f", {board.connect} in a row"
        return f"Gomoku, {board.size}x{board.size} {board.rule}{connect}"

    def notes(self, board: Board, *, legal_moves: bool) -> dict[str, list[str]]:
        forbidden = [] if board.is_over() else board.forbidden()
        marked = {"Forbidden": forbidden, "Winning line": board.winning_line()}
        return {label: list(map(board.move_name, points)) for label, points in marked.items()}

    def artist(self, board: Board, mono: bool) -> Artist:
        from plyground.gomoku._art import Crossings

        return Crossings(board, mono, small=False)
