"""Othello's game, and the names that its board takes."""

from typing import Any, Final

from plyground import _core
from plyground._base import board_checks, game
from plyground._core import OthelloBoard as Board

#: The pass on the 8 by 8 board. `board.pass_move` gives that of any size.
PASS: Final = 64
#: The sizes that `Board(size=...)` takes.
SIZES: Final[tuple[int, ...]] = tuple(_core.OTHELLO_SIZES)
STANDARD_SIZE: Final = 8
#: The names that `Board(opening=...)` takes.
OPENINGS: Final[tuple[str, ...]] = tuple(_core.OTHELLO_OPENINGS)


class Game(game.Game[Board]):
    """A game of Othello between two agents. A player of None is a person."""

    _BOARD = Board


def othello_board(value: Any, name: str = "board") -> Board:
    return board_checks.own_board(Board, "an Othello board", value, name)


def require_standard_size(board: _core.Board, what: str, advice: str = "") -> None:
    """Refuses another size, for something that is made for 8 by 8."""
    if board.size != STANDARD_SIZE:
        raise ValueError(f"{what} is for 8x8 only, not {board.size}x{board.size}{advice}")


def title_of(board: Board) -> str:
    """The game's name, with the size unless it is the standard one."""
    return "Othello" if board.size == STANDARD_SIZE else f"Othello {board.size}x{board.size}"
