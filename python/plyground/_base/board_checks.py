"""Checks of users' boards and colours, with errors that name the argument."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from plyground._base.registry import describe
from plyground._core import Board, Color
from plyground._support.checks import integer, warn

_BoardT = TypeVar("_BoardT", bound=Board)

#: A game can end before a player has moved in it. After this many in a row, it always will.
MAX_DEALS = 1000


def color(name: str, value: Any) -> Color:
    if integer(name, value, -(2**63)) not in list(Color):
        raise ValueError(f"{name} must be pg.BLACK or pg.WHITE, not {value}")
    return Color(int(value))


def board(value: Any, name: str = "board") -> Board:
    if not isinstance(value, Board):
        found = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
        raise TypeError(f"{name} must be a board, such as othello.Board(), not {found}")
    return value


def require_unfinished(given: Board, name: str) -> None:
    if given.is_over():
        raise ValueError(f"the game on {name} is already over")


def unfinished_board(value: Any, name: str = "board") -> Board:
    """A private copy of a board on which there is still a game to play."""
    require_unfinished(board(value, name), name)
    return board(value).copy()


def copies(name: str, values: Any, maximum: int) -> Iterator[Board]:
    """A copy of each board as it comes, since a generator may go on to move on the same one."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of boards, not {type(values).__name__}")
    for place, value in enumerate(values):
        if place == maximum:
            raise ValueError(f"{name} may have at most {maximum:,} items")
        yield board(value, f"{name}[{place}]").copy()


def start(value: Any) -> Board:
    """A private starting position for many games. If it is dealt, only its rules matter."""
    game = describe(board(value))
    if not game.has_random_start:
        if not game.has_chance or value.ply:
            return unfinished_board(value)
        if value.seed:
            warn("the seed of board is not used: each game's chance is drawn from seed=")
        # Chance may have ended this one game before any move, and the others are dealt again.
        deals = chain([value], (value._dealt(0, number) for number in range(MAX_DEALS)))
        return unfinished_board(next((deal for deal in deals if not deal.is_over()), value))
    options = game.new_board(**value.rules)
    if value != options:
        warn(
            "the position and the seed of board are not used: only its options are, and each game "
            "is dealt from seed="
        )
    return options


def own_board(kind: type[_BoardT], called: str, value: Any, name: str = "board") -> _BoardT:
    """A private copy of a board of one game, which errors say is `called` so."""
    given = board(value, name)
    if not isinstance(given, kind):
        raise TypeError(f"{name} must be {called}, not one of {given.game}")
    return given.copy()
