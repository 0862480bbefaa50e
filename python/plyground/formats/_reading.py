"""Reading games from files and from text."""

import codecs
import functools
import io
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias

from plyground import gomoku
from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.files import StrPath
from plyground._support.text import quoted
from plyground.formats import (
    _archives,
    _catalogue,
    _detection,
    _list_layout,
    _lists,
    _tables,
    _wthor,
)
from plyground.formats._source import Entry, NoGames, Options, Source, refusal

Errors: TypeAlias = Literal["raise", "skip"]
Layout: TypeAlias = Literal["lines", "paragraphs"]

#: Formats that can say outright that they hold no games.
_SELF_CONTAINED = ("json", "wthor", "rif", "csv", "tsv", "lib")
_LISTS = ("transcript", "obf", "pos", "offsets")
#: The formats that use each option, where not all do.
_USERS = {
    "encoding": set(_catalogue.FORMATS) - {"wthor", "renlib-pos"},
    "layout": _LISTS,
    "column": ("csv", "tsv"),
}
_LARGER_SIZES = (19, 20, 26)


def _options(
    format: Any, rule: Any, size: Any, errors: Any, encoding: Any, layout: Any, column: Any
) -> Options:
    checks.choice("errors", errors, ("raise", "skip"))
    size = checks.optional_integer("size", size, 1)
    if size is not None:
        gomoku.Board(size, connect=3)
    if rule is not None:
        rule = gomoku.Board(rule=rule).rule
    if encoding is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), codecs.lookup(checks.text("encoding", encoding)).name)
        except LookupError:
            raise ValueError(f"{quoted(encoding)} is not a text encoding") from None
    if layout is not None:
        checks.choice("layout", layout, _list_layout.LAYOUTS)
    if not isinstance(column, str):
        column = checks.optional_integer("column", column, 0)
    chosen = None if format is None else _catalogue.named(format).name
    return Options(chosen, rule, size, errors == "skip", encoding, layout, column)


def load(
    path: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
    layout: Layout | None = None,
    column: str | int | None = None,
) -> list[Game[Any]]:
    """The games in a file, with every move checked.

    Args:
        path: A file, a folder, an archive (.gz, .bz2, .xz or .zip), or a list of those. WTHOR's
            name files are looked for beside its games.
        format: One of `FORMATS`. By default the content tells, or failing that the extension.
        rule: Gomoku's rule, where the file does not say. By default it is "freestyle".
        size: The board's size, where the file does not say. By default it is 15, or 8 for Othello.
        errors: "skip" leaves out each bad game, with a warning, and keeps the others.
        encoding: The text's encoding. By default it is the file's declared one, or is detected.
        layout: Whether each game of a typed list is one line, or ends at a blank line. By default
            the moves tell.
        column: The name of a table's column of moves, or its index from 0. By default its content
            tells.

    Raises:
        ParseError: A game is bad, or of a kind that plyground cannot play. The message names the
            file, the game, the move and the cause.
    """
    options = _options(format, rule, size, errors, encoding, layout, column)
    return list(_path_games(_paths(path), options))


def iter_games(
    path: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
    layout: Layout | None = None,
    column: str | int | None = None,
) -> Iterator[Game[Any]]:
    """The games that `load` gives, one at a time, in memory that does not grow with the file.

    The file is opened when the first game is asked for.
    """
    return _path_games(_paths(path), _options(format, rule, size, errors, encoding, layout, column))


def loads(
    text: str | bytes | Iterable[str],
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
    layout: Layout | None = None,
    column: str | int | None = None,
) -> list[Game[Any]]:
    """The games in a string, in a file's bytes, or in strings that are one game each.

    Those may be a list, or a column of a DataFrame. The options are those of `load`.
    """
    options = _options(format, rule, size, errors, encoding, layout, column)
    if isinstance(text, bytes | bytearray | memoryview):
        nameless = _archives.Member("", PurePath(), iter(()), _archives.no_companions)
        return list(_member_games(_walk(options).file(io.BytesIO(text), nameless), "", options))
    if hasattr(text, "columns"):
        raise TypeError('give the table\'s column of moves, as in table["moves"]')
    if not isinstance(text, Iterable) or isinstance(text, Mapping | io.IOBase):
        raise TypeError(f"text must be str, bytes or a list of str, not {type(text).__name__}")
    if encoding is not None:
        checks.warn("encoding is not used, since the text is already decoded")
    options = options._replace(encoding=None)
    if isinstance(text, str):
        return list(_member_games(iter([text]), "", options))
    source = Source("", options)
    return list(_built(source, _item_entries(text, source)))


def _paths(path: StrPath | Iterable[StrPath]) -> Iterator[str]:
    if isinstance(path, str | bytes | os.PathLike) or not isinstance(path, Iterable):
        return iter([files.local(path)])
    if isinstance(path, io.IOBase):
        raise TypeError(
            "path must be a path, not an open file: give what it holds to formats.loads"
        )
    return map(files.local, path)


def _walk(options: Options) -> _archives.Walk:
    known = [extension for f in _catalogue.CATALOGUE.values() for extension in f.extensions]
    return _archives.Walk(None if options.format else known, _wthor.NAME_BYTES.keys())


def _path_games(paths: Iterator[str], options: Options) -> Iterator[Game[Any]]:
    for path in paths:
        if not path:
            raise FileNotFoundError("the path is empty")
        yield from _member_games(_walk(options).path(Path(path)), path, options)


def _member_games(
    members: Iterator[_archives.Member | str], place: str, options: Options
) -> Iterator[Game[Any]]:
    """In a folder or an archive, a file about something else is only reported."""
    is_read = False
    for member in members:
        try:
            yield from _games(member, options)
            is_read = True
        except ParseError as error:
            is_found = not isinstance(member, str) and member.is_found
            if not (is_found and (options.skips or isinstance(error, NoGames))):
                raise ParseError(str(error)) from None
            checks.warn(f"{error}; the file is left out")
    if not is_read:
        raise ParseError(f"{place}{': ' * bool(place)}no games found: it holds no game file")


def _games(content: _archives.Member | str, options: Options) -> Iterator[Game[Any]]:
    source = Source(content, options)
    return _built(source, _file_entries(source))


def _file_entries(source: Source) -> Iterator[Entry]:
    source.declaration = _detection.declared_encoding
    format = _catalogue.named(source.options.format or _detection.detect(source))
    _report_unused_options(source, format.name)
    entries = format.read(source)
    first = list(itertools.islice(entries, 1))
    if not first and format.name not in _SELF_CONTAINED and source.text.has_words:
        raise NoGames(f"no games found: the formats are {', '.join(_catalogue.FORMATS)}")
    yield from itertools.chain(first, entries)


def _report_unused_options(source: Source, format: str) -> None:
    for name, users in _USERS.items():
        if getattr(source.options, name) is not None and format not in users:
            cause = (
                f"{format} is a binary format" if name == "encoding" else f"the format is {format}"
            )
            source.warn(f"{name} is not used, since {cause}")


def _item_entries(items: Iterable[Any], source: Source) -> Iterator[Entry]:
    """Each string is one game, in the format that the first ones show."""
    # PyArrow's columns give scalars of their own.
    texts = (item.as_py() if hasattr(item, "as_py") else item for item in items)
    top = list(itertools.islice(texts, _list_layout.SAMPLED_LINES))
    strings = [text for text in top if isinstance(text, str) and text.strip()]
    if top and not strings:
        raise TypeError(f"each game must be a str of moves, not {quoted(repr(top[0]))}")
    options = source.options
    format = options.format or _detection.detect(Source("".join(strings[:1]), options))
    is_list = format in (*_LISTS, *_USERS["column"])
    if is_list and options.format not in _LISTS:
        format = _lists.notation_of([_tables.moves_line(0, text) for text in strings], source)
    _report_unused_options(source, "a list of strings")
    for text in itertools.chain(top, texts):
        if not isinstance(text, str) or not text.strip():
            yield refusal(0, f"{quoted(repr(text))} holds no moves")
        elif is_list:
            notation, line = format.replace("obf", "transcript"), _tables.moves_line(0, text)
            yield 0, functools.partial(_lists.game, notation, source, [line])
        else:
            own = Source(text, Options(format, options.rule, options.size))
            yield 0, functools.partial(_only_game, own)


def _only_game(source: Source) -> Game[Any]:
    entries = list(itertools.islice(_file_entries(source), 2))
    if len(entries) != 1:
        raise ParseError(f"it holds {'more than one' if entries else 'no'} game")
    return entries[0][1]()


def _built(source: Source, entries: Iterator[Entry]) -> Iterator[Game[Any]]:
    given = {"rule": source.rule, "size": source.size}
    number, unreported = 0, {name: value for name, value in given.items() if value is not None}
    try:
        for number, (line, build) in enumerate(entries, 1):
            try:
                game = build()
            except ParseError as error:
                place = f"game {number}{f' (line {line})' if line else ''}"
                message = f"{place}: {error}{_advice(source, build, str(error))}"
                if not source.options.skips:
                    raise ParseError(message) from None
                source.warn(f"{message}; the game is left out")
                continue
            if unreported:
                _report_overruled(unreported, game, f"{source.prefix}game {number}")
            yield game
    except ParseError as error:
        if not (source.options.skips and number):
            kind = NoGames if isinstance(error, NoGames) else ParseError
            raise kind(f"{source.prefix}{error}") from None
        source.warn(f"{error}; all after game {number} is left out")
    source.finish_reports()


def _advice(source: Source, build: Callable[[], Game[Any]], cause: str) -> str:
    """The option under which a bad game is good, found by trying it."""

    def mends(option: str, value: object) -> bool:
        before = getattr(source, option)
        setattr(source, option, value)
        try:
            build()
        except ParseError:
            return False
        finally:
            setattr(source, option, before)
        return True

    if "board" in cause and any(mends("size", size) for size in _LARGER_SIZES):
        return " (it fits a larger board: give the size)"
    if "game is over" in cause and (rules := [r for r in gomoku.RULES if mends("rule", r)]):
        return f" (it is legal under {' or '.join(rules)}: give the rule)"
    return ""


def _report_overruled(options: dict[str, Any], game: Game[Any], place: str) -> None:
    """Warns of each option that the game does not follow, and takes it out of `options`."""
    for name, value in list(options.items()):
        if (own := getattr(game.board, name, None)) != value:
            cause = f"is {game.board.game}" if own is None else f"has the {name} {own}"
            checks.warn(f"{place} {cause}, so {name}={value!r} is not used for it")
            del options[name]
