"""The table of formats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Final

from plyground._game import Game
from plyground.formats import _ggf, _json
from plyground.formats._source import Entry, Source


@dataclass(frozen=True)
class Format:
    """How a format is named, read and written.

    Attributes:
        games: The kinds of game that it can be written for; none if it is only read.
        write: The text of one game, if it is a text format.
        states_rules: Whether each game says what it is played under.
        frame: The text before the games, between two of them, and after them.
    """

    name: str
    extensions: tuple[str, ...]
    games: tuple[str, ...]
    read: Callable[[Source], Iterator[Entry]]
    write: Callable[[Game[Any]], str] | None = None
    states_rules: bool = True
    frame: tuple[str, str, str] = ("", "", "")


_OTHELLO, _GOMOKU = ("othello",), ("gomoku",)

CATALOGUE = {
    entry.name: entry
    for entry in (
        Format(
            "json",
            (".json",),
            ("othello", "gomoku", "lines"),
            _json.read,
            _json.write,
            frame=(_json.OPENING, ",", _json.CLOSING),
        ),
        Format("ggf", (".ggf",), _OTHELLO, _ggf.read, _ggf.write),
    )
}

#: The names that `format=` takes.
FORMATS: Final[tuple[str, ...]] = tuple(CATALOGUE)


def named(name: str) -> Format:
    """The format with this name, or with this extension to itself."""
    if not isinstance(name, str):
        raise TypeError(f"format must be a name, not {type(name).__name__}")
    word = name.lower().removeprefix(".")
    found = [CATALOGUE[word]] if word in CATALOGUE else with_extension(f".{word}")
    if len(found) != 1:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {name!r}")
    return found[0]


def with_extension(extension: str) -> list[Format]:
    return [entry for entry in CATALOGUE.values() if extension.lower() in entry.extensions]
