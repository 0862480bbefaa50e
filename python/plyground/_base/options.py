"""The settings of a board, as flags of the command line."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from plyground._core import Color


class Option(NamedTuple):
    """An argument of a game's board. Games may share a flag, each with its own help and choices."""

    name: str
    help: str
    #: `int` takes a number, `bool` nothing, and `str` one of `choices`.
    kind: type = str
    choices: Sequence[str] = ()
    #: Stands for the choices in the usage line, where they are too many.
    metavar: str | None = None
    #: Turns the flag's value into the argument.
    convert: Callable[[Any], Any] = lambda value: value


FIRST = Option(
    "first",
    "who moves first (default black)",
    choices=("black", "white"),
    convert=lambda name: Color[name.upper()],
)
