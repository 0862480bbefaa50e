"""Reading games from files and from text."""

import codecs
import functools
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from plyground import gomoku
from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.files import StrPath
from plyground._support.text import quoted
from plyground.formats import _catalogue, _detection
from plyground.formats._source import BLOCK_BYTES, Source

Errors: TypeAlias = Literal["raise", "skip"]

#: Formats that can say outright that they hold no games.
_SELF_CONTAINED = ("json", "wthor", "rif")


class _Options(NamedTuple):
    format: _catalogue.Format | None
    rule: str | None
    size: int | None
    skips: bool
    encoding: str | None


def _options(format: Any, rule: Any, size: Any, errors: Any, encoding: Any) -> _Options:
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
    chosen = None if format is None else _catalogue.named(format)
    return _Options(chosen, rule, size, errors == "skip", encoding)


def load(
    path: StrPath,
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
) -> list[Game[Any]]:
    """The games in a file, with every move checked.

    Args:
        path: The file. WTHOR's name files are looked for in the same folder.
        format: One of `FORMATS`. By default the content tells, or failing that the extension.
        rule: Gomoku's rule, where the file does not say. By default it is "freestyle".
        size: Gomoku's board size, where the file does not say. By default it is 15.
        errors: "skip" leaves out each bad game, with a warning, and keeps the others.
        encoding: The text's encoding. By default it is detected.

    Raises:
        ParseError: A game is bad, or of a kind that plyground cannot play. The message names the
            file, the game, the move and the cause.
    """
    return list(_file_games(files.local(path), _options(format, rule, size, errors, encoding)))


def iter_games(
    path: StrPath,
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
) -> Iterator[Game[Any]]:
    """The games that `load` gives, one at a time, in memory that does not grow with the file.

    The file is opened when the first game is asked for.
    """
    return _file_games(files.local(path), _options(format, rule, size, errors, encoding))


def loads(
    text: str | bytes,
    *,
    format: str | None = None,
    rule: str | None = None,
    size: int | None = None,
    errors: Errors = "raise",
    encoding: str | None = None,
) -> list[Game[Any]]:
    """The games in a string, or in a file's bytes. The options are those of `load`."""
    options = _options(format, rule, size, errors, encoding)
    if isinstance(text, str):
        if encoding is not None:
            checks.warn("encoding is not used, since the text is already decoded")
        return list(_games(text, None, options))
    if not isinstance(text, bytes | bytearray | memoryview):
        raise TypeError(f"text must be str or bytes, not {type(text).__name__}")
    return list(_games(_blocks(io.BytesIO(text)), None, options))


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(functools.partial(file.read, BLOCK_BYTES), b"")


def _file_games(path: str, options: _Options) -> Iterator[Game[Any]]:
    with open(path, "rb") as file:
        yield from _games(_blocks(file), Path(path), options)


def _report_overruled(options: dict[str, Any], game: Game[Any], place: str) -> None:
    """Warns of each option that the game does not follow, and takes it out of `options`."""
    for name, value in list(options.items()):
        if (own := getattr(game.board, name, None)) != value:
            cause = f"is {game.board.game}" if own is None else f"has the {name} {own}"
            checks.warn(f"{place} {cause}, so {name}={value!r} is not used for it")
            del options[name]


def _games(
    content: Iterator[bytes] | str, path: Path | None, options: _Options
) -> Iterator[Game[Any]]:
    source = Source(content, path, options.rule, options.size, options.encoding)
    prefix = "" if path is None else f"{path}: "
    given = {"rule": options.rule, "size": options.size}
    number, unreported = 0, {name: value for name, value in given.items() if value is not None}
    try:
        format = options.format or _catalogue.named(_detection.detect(source))
        if format.name == "wthor" and options.encoding is not None:
            checks.warn(f"{prefix}encoding is not used, since WTHOR is a binary format")
        for number, (line, build) in enumerate(format.read(source), 1):
            try:
                game = build()
                if unreported:
                    _report_overruled(unreported, game, f"{prefix}game {number}")
                yield game
            except ParseError as error:
                message = f"game {number}{f' (line {line})' if line else ''}: {error}"
                if not options.skips:
                    raise ParseError(message) from None
                warnings.warn(f"{prefix}{message}; the game is left out", stacklevel=3)
        if not number and format.name not in _SELF_CONTAINED and source.text.has_words:
            raise ParseError(f"no games found: the formats are {', '.join(_catalogue.FORMATS)}")
    except ParseError as error:
        if not (options.skips and number):
            raise ParseError(f"{prefix}{error}") from None
        warnings.warn(f"{prefix}{error}; all after game {number} is left out", stacklevel=3)
