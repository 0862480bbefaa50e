"""The table of formats."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Final

from plyground._base import registry
from plyground._base.game import Game
from plyground._support import checks
from plyground._support.text import quoted
from plyground.formats import (
    _contest,
    _ggf,
    _json,
    _lists,
    _logistello,
    _pgn,
    _psq,
    _renlib,
    _rif,
    _sgf,
    _tables,
    _wthor,
    _yixin,
)
from plyground.formats._source import Entry, Source


@dataclass(frozen=True)
class Format:
    """How a format is named, read and written.

    Attributes:
        games: The kinds of game that it can be written for; none if it is only read.
        write: The text of one game, if it is a text format.
        states_rules: Whether each game says what it is played under.
        states_size: Whether it can hold Othello on other boards than 8 by 8.
        records: What it holds of "comments", and of "results" that the board does not show.
        holds_many: Whether a file may have more than one game.
        frame: The text before the games, between two of them, and after them.
        assemble: Makes the file's text from those of its games, if a frame is not enough.
        write_for_edax: Like `write`, where Edax misreads what that gives.
    """

    name: str
    extensions: tuple[str, ...]
    games: tuple[str, ...]
    read: Callable[[Source], Iterator[Entry]]
    write: Callable[[Game[Any]], str] | None = None
    states_rules: bool = True
    states_size: bool = False
    records: tuple[str, ...] = ()
    holds_many: bool = True
    frame: tuple[str, str, str] = ("", "", "")
    assemble: Callable[[Iterator[str]], Iterator[str]] | None = None
    write_for_edax: Callable[[Game[Any]], str] | None = None


_OTHELLO, _GOMOKU = ("othello",), ("gomoku",)
_RESULTS, _BOTH = ("results",), ("results", "comments")
_READ_OTHELLO = functools.partial(_lists.read, "transcript")


def _table(name: str, delimiter: str) -> Format:
    return Format(
        name,
        (f".{name}",),
        _OTHELLO + _GOMOKU,
        _tables.read,
        _tables.row,
        records=_RESULTS,
        states_size=True,
        assemble=functools.partial(_tables.table, delimiter),
    )


CATALOGUE = {
    entry.name: entry
    for entry in (
        Format(
            "json",
            (".json",),
            registry.NAMES,
            _json.read,
            _json.write,
            records=_BOTH,
            states_size=True,
            frame=(_json.OPENING, ",", _json.CLOSING),
        ),
        Format("transcript", (".txt",), _OTHELLO, _READ_OTHELLO, _lists.write_transcript),
        Format("wthor", (".wtb",), _OTHELLO, _wthor.read, records=_RESULTS),
        Format("ggf", (".ggf",), _OTHELLO, _ggf.read, _ggf.write, records=_BOTH, states_size=True),
        Format(
            "pgn",
            (".pgn",),
            _OTHELLO,
            _pgn.read,
            _pgn.write,
            records=_BOTH,
            frame=("", "\n", ""),
            write_for_edax=_pgn.write_for_edax,
        ),
        Format("obf", (".obf",), _OTHELLO, _READ_OTHELLO, _lists.write_obf),
        Format(
            "sgf",
            (".sgf",),
            _OTHELLO + _GOMOKU,
            _sgf.read,
            _sgf.write,
            records=_BOTH,
            states_size=True,
            write_for_edax=_sgf.write_for_edax,
        ),
        Format(
            "pos",
            (".txt", ".pos"),
            _GOMOKU,
            functools.partial(_lists.read, "pos"),
            _lists.write_pos,
            states_rules=False,
        ),
        Format(
            "offsets",
            (),
            _GOMOKU,
            functools.partial(_lists.read, "offsets"),
            _lists.write_offsets,
            states_rules=False,
        ),
        Format(
            "psq", (".psq",), _GOMOKU, _psq.read, _psq.write, records=_RESULTS, holds_many=False
        ),
        Format("rif", (".rif",), (), _rif.read),
        _table("csv", ","),
        _table("tsv", "\t"),
        Format("gam", (".gam",), (), _logistello.read),
        Format("sav", (".sav",), (), _yixin.read),
        Format("rec", (".rec",), (), _psq.read_old),
        Format("lib", (".lib",), (), _renlib.read_library),
        Format("renlib-pos", (), (), _renlib.read_position),
        Format("bdt", (".bdt",), (), _renlib.read_database),
        Format("contest", (), (), _contest.read),
    )
}

#: The names that `format=` takes.
FORMATS: Final[tuple[str, ...]] = tuple(CATALOGUE)


def named(name: str) -> Format:
    """The format with this name, or with this extension to itself."""
    word = checks.text("format", name).lower().removeprefix(".")
    found = [CATALOGUE[word]] if word in CATALOGUE else with_extension(f".{word}")
    if len(found) != 1:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {quoted(name)}")
    return found[0]


def in_dialect(format: Format, dialect: str | None) -> Format:
    """The format as it is written for one program."""
    if dialect is None:
        return format
    checks.choice("dialect", dialect, ("edax",))
    if format.write_for_edax is None:
        checks.warn(f"dialect is not used, since {format.name} is written in one way only")
        return format
    # Edax keeps a PGN game only once it meets another tag, which we read here as a remark.
    frame = (*format.frame[:2], "%[\n") if format.name == "pgn" else format.frame
    return replace(format, write=format.write_for_edax, frame=frame)


def with_extension(extension: str) -> list[Format]:
    return [entry for entry in CATALOGUE.values() if extension.lower() in entry.extensions]
