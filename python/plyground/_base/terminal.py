"""What `plyground play` needs to know of a game: its words, levels, menu rows and screen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from plyground._core import Color

if TYPE_CHECKING:
    from plyground._base.terminal_art import Artist


class Level(NamedTuple):
    name: str
    #: The agent, as the command line writes it.
    agent: str
    about: str


class MenuRow(NamedTuple):
    """A choice in the menu, for the board's option of this name."""

    name: str
    label: str
    #: Each value, with the words that show it.
    values: Mapping[Any, str]
    #: If not the first value.
    default: Any = None
    #: What a value means, where that needs saying.
    about: Mapping[Any, str] = {}


def titled(names: Iterable[str]) -> dict[str, str]:
    return {name: name.title() for name in names}


RANDOM_LEVEL = Level("random", "random", "plays anywhere")
FIRST_ROW = MenuRow("first", "First move", titled(("black", "white")))


class Terminal:
    """A game at the terminal."""

    #: Its aim in a phrase, its rules in a paragraph, and what the marks on its screen mean.
    aim: str
    rules: str
    marks: str
    #: A move to show how they are typed.
    example: str
    #: Weakest first. No level has a time limit, so each is as strong on every machine.
    levels: tuple[Level, ...]
    menu_rows: tuple[MenuRow, ...] = ()
    #: Whether the legal moves are marked, unless the player hides them.
    shows_legal_moves = False

    def requirement(self, level: Level, board: Any) -> str | None:
        """The rules that a level needs, if this board does not have them."""
        return None

    def agent(self, level: Level, board: Any) -> str:
        """The agent that plays a level under this board's rules."""
        return level.agent

    def variant(self, board: Any) -> str:
        """The game and its rules, such as "Gomoku, 15x15 renju"."""
        raise NotImplementedError

    def count(self, board: Any, side: Color) -> int | None:
        """A side's pieces, if their number decides the game."""
        return None

    def notes(self, board: Any, *, legal_moves: bool) -> dict[str, list[str]]:
        """Labelled lists that say in plain text what the full screen marks."""
        return {}

    def artist(self, board: Any, mono: bool) -> Artist:
        """Draws boards like this one. It needs the `play` extra."""
        raise NotImplementedError
