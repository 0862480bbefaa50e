"""Gomoku's game, and the names that its board takes."""

from typing import Any, Final

from plyground import _core
from plyground._base import board_checks, game
from plyground._core import GomokuBoard as Board

#: The names that `Board(rule=...)` takes.
RULES: Final[tuple[str, ...]] = tuple(_core.GOMOKU_RULES)
SIZES = range(3, 27)


class Game(game.Game[Board]):
    """A game of Gomoku between two agents. A player of None is a person."""

    _BOARD = Board


def gomoku_board(value: Any) -> Board:
    return board_checks.own_board(Board, "a Gomoku board", value)
