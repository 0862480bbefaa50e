"""Othello at the terminal."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

import numpy as np

from plyground._base.terminal import FIRST_ROW, RANDOM_LEVEL, Level, MenuRow, Terminal, titled
from plyground._core import Color
from plyground._core import OthelloBoard as Board
from plyground.othello._game import OPENINGS, SIZES, STANDARD_SIZE, title_of

if TYPE_CHECKING:
    from plyground._base.terminal_art import Artist

#: The levels' agents on the sizes that the engine does not play.
_FOR_OTHER_SIZES = {
    "expert": "alphabeta:depth=20,nodes=100000",
    "master": "alphabeta:depth=30,nodes=500000",
    "champion": "alphabeta:depth=40,nodes=2000000",
}


def _opening_name(board: Board) -> str:
    for name in OPENINGS:
        with contextlib.suppress(ValueError):  # Not every opening fits every size.
            if np.array_equal(Board(name, size=board.size).cells, board.rewound().cells):
                return name
    return "custom"


class OthelloTerminal(Terminal):
    aim = "enclose discs to flip them, and end with the most"
    rules = (
        "Place a disc so that it encloses a line of the other colour, and they all flip. A side "
        "with no move passes. When neither can move, more discs wins."
    )
    marks = "A number counts the discs that a move there would flip."
    example = "f5"
    levels = (
        RANDOM_LEVEL,
        Level("novice", "stability:level=1", "grabs safe discs, one move ahead"),
        Level("stability", "stability", "the course program that hoards stable discs"),
        Level("history", "history", "the course program that looks seven moves ahead"),
        Level("expert", "engine:depth=3,endgame=3,table_mb=16", "the engine, three moves ahead"),
        Level("master", "engine:depth=7,table_mb=16", "the engine, seven moves ahead"),
        Level(
            "champion", "engine:depth=14,table_mb=64", "the engine, perfect from 22 empty squares"
        ),
    )
    menu_rows = (
        FIRST_ROW,
        MenuRow("opening", "Opening", titled(OPENINGS)),
        MenuRow("size", "Size", {size: f"{size} x {size}" for size in SIZES}, STANDARD_SIZE),
    )
    shows_legal_moves = True

    def agent(self, level: Level, board: Board) -> str:
        is_standard = board.size == STANDARD_SIZE
        return level.agent if is_standard else _FOR_OTHER_SIZES.get(level.name, level.agent)

    def variant(self, board: Board) -> str:
        return f"{title_of(board)}, {_opening_name(board)} opening"

    def count(self, board: Board, side: Color) -> int:
        return board.counts()[side == Color.WHITE]

    def notes(self, board: Board, *, legal_moves: bool) -> dict[str, list[str]]:
        moves = board.legal_moves() if legal_moves else []
        return {"Legal": [f"{board.move_name(move)}({len(board.flips(move))})" for move in moves]}

    def artist(self, board: Board, mono: bool) -> Artist:
        from plyground.othello._art import Discs, Letters

        return Letters(board, mono) if mono else Discs(board, mono)
