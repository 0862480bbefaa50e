"""Othello's game, and the names that its board takes."""

from typing import Any, Final

from plyground import _core
from plyground._base import board_checks, game
from plyground._core import OthelloBoard as Board

#: The move of a side that has no square to play.
PASS: Final = 64
#: The names that `Board(opening=...)` takes.
OPENINGS: Final[tuple[str, ...]] = tuple(_core.OTHELLO_OPENINGS)


class Game(game.Game[Board]):
    """A game of Othello between two agents. A player of None is a person."""

    _BOARD = Board


def othello_board(value: Any, name: str = "board") -> Board:
    return board_checks.own_board(Board, "an Othello board", value, name)
