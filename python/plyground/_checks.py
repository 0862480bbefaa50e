"""Checks of users' arguments, with errors that name them."""

import math
import numbers
import os
from typing import Any

import numpy as np

from plyground import _games
from plyground._core import Board, Color

MAX_SEED = 2**64 - 1
MAX_THREADS = 1024


def integer(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    """A Python or NumPy integer within bounds, as an `int`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most}")
    return int(value)


def optional_integer(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int | None:
    return None if value is None else integer(name, value, least, most)


def number(name: str, value: Any, least: float, most: float = math.inf) -> float:
    """A finite number within bounds, as a `float`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    try:
        converted = float(value)
    except OverflowError:
        converted = math.inf
    if not (math.isfinite(converted) and least <= converted <= most):
        bounds = f" and at least {least:g}" if least > -math.inf else ""
        bounds += f" and at most {most:g}" if most < math.inf else ""
        raise ValueError(f"{name} must be finite{bounds}, not {converted}")
    return converted


def positive(name: str, value: Any) -> float:
    if number(name, value, -math.inf) <= 0:
        raise ValueError(f"{name} must be more than 0, not {value}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_ | numbers.Integral) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def color(name: str, value: Any) -> Color:
    if integer(name, value, -(2**63)) not in list(Color):
        raise ValueError(f"{name} must be pg.BLACK or pg.WHITE, not {value}")
    return Color(int(value))


def seed(value: Any) -> int:
    return integer("seed", value, 0, MAX_SEED)


def threads(value: Any) -> int:
    """The number of threads to use: by default, one for each core that this process may use."""
    if value is not None:
        return integer("threads", value, 1, MAX_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def board(value: Any, name: str = "board") -> Board:
    if not isinstance(value, Board):
        found = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
        raise TypeError(f"{name} must be a board, such as othello.Board(), not {found}")
    return value


def unfinished_board(value: Any, name: str = "board") -> Board:
    """A private copy of a board on which there is still a game to play."""
    if board(value, name).is_over():
        raise ValueError(f"the game on {name} is already over")
    return board(value).copy()


def start(value: Any) -> Board:
    """A private starting position for many games. Of Color Lines, only the options matter."""
    if _games.is_solitaire(board(value)):
        options: Board = type(value)(**value.rules)
        return options
    return unfinished_board(value)


def function(name: str, value: Any) -> None:
    if isinstance(value, type):
        raise TypeError(f"{name} is the class {value.__name__}: call it, as {value.__name__}()")
    if not callable(value):
        raise TypeError(f"{name} must be callable, not {type(value).__name__}")
