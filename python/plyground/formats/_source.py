"""A file being read: a window that slides over its text, and what the caller said about it."""

import collections
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any, NamedTuple, NoReturn, TypeAlias

from plyground._base.game import Game
from plyground._core import GomokuBoard, OthelloBoard, ParseError
from plyground._support import checks
from plyground._support.text import quoted
from plyground.formats import _archives, _decoding

MAX_GAME_CHARACTERS = 2**26
MAX_LINE_CHARACTERS = 2**22
MAX_NESTING = 1000
DEFAULT_SIZE = 15
_HEAD_CHARACTERS = 2**16
#: Beyond this many, a file's warnings of one kind are only counted.
_MAX_REPORTS = 10

#: From the full-width letters, digits and signs of East Asian keyboards to the plain ones.
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: ord(" ")}

#: How a remark begins, in any text format. A spreadsheet's error value is damage, not a remark.
REMARK = r"[^\S\n]*+(?:#(?!N/A|NAME\?|[A-Z/0]{3,5}!)|//|%|```)"
REMARK_LINES = re.compile(rf"^{REMARK}.*", re.MULTILINE)
_WORDS = re.compile(rf"^(?!{REMARK})[^\S\n]*+\S", re.MULTILINE)
#: A ruled line, or an empty row of a spreadsheet.
BLANK = re.compile(r"([-=_*~])\1{2,}+|[,;\s]*+")

#: One game of a file: its first line (0 in a binary file), and how to build it. Building is put
#: off so that a bad game can be left out while its reader goes on to the next.
Entry: TypeAlias = tuple[int, Callable[[], Game[Any]]]


def refusal(line: int, cause: str) -> Entry:
    """The entry of a game that is already known to be bad."""

    def build() -> NoReturn:
        raise ParseError(cause)

    return line, build


class Text:
    """Text that arrives in chunks. Only the part that a reader is looking at stays in memory.

    Attributes:
        window: The text at hand.
        at: Where in the window the unread text starts.
        line: The number of the line there.
        has_words: Whether anything but blank lines and remarks has been met.
    """

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = _decoding.normalized(chunks)
        self.window, self.at, self.line = "", 0, 1
        self.has_words = False

    def grow(self, limit: int, what: str) -> bool:
        """Doubles the unread text at hand, unless the file has ended."""
        unread = len(self.window) - self.at
        if unread > limit:
            raise ParseError(f"line {self.line}: {what} is over the limit of {limit:,} characters")
        parts, added = [self.window[self.at :]], 0
        for chunk in self._chunks:
            parts.append(chunk)
            added += len(chunk)
            if added > min(unread, limit - unread):
                break
        if added:
            self.window, self.at = "".join(parts), 0
            self.has_words = self.has_words or bool(_WORDS.search(self.window))
        return added > 0

    def peek(self, count: int) -> str:
        while len(self.window) - self.at < count and self.grow(count, "the text"):
            pass
        return self.window[self.at : self.at + count]

    def take(self, end: int) -> str:
        """Reads up to an index of the window."""
        taken, self.at = self.window[self.at : end], end
        self.line += taken.count("\n")
        return taken

    def take_until(self, pattern: re.Pattern[str]) -> str:
        """Reads up to the next match, or else to the end."""
        while not (found := pattern.search(self.window, self.at)):
            if not self.grow(MAX_GAME_CHARACTERS, "the text between games"):
                return self.take(len(self.window))
        return self.take(found.start())

    def take_bracketed(self, step: re.Pattern[str]) -> tuple[str, bool]:
        """Reads from an opening bracket to its partner, and says whether that was found.

        `step` matches up to and including the next bracket, as its group "open" or "close", or up
        to the start of another game, as "next".
        """
        depth, offset = 1, 1
        while depth:
            found = step.match(self.window, self.at + offset)
            if not found:
                if not self.grow(MAX_GAME_CHARACTERS, "a game"):
                    return self.take(len(self.window)), False
            elif found.lastgroup == "next":
                return self.take(found.end()), False
            else:
                depth += 1 if found.lastgroup == "open" else -1
                offset = found.end() - self.at
            if depth > MAX_NESTING:
                raise ParseError(f"line {self.line}: nesting is over the limit of {MAX_NESTING:,}")
        return self.take(self.at + offset), True

    def lines(self) -> Iterator[tuple[int, str]]:
        """The remaining lines with their numbers, without their ends."""
        more = True
        while more:
            more = self.grow(MAX_LINE_CHARACTERS, "a line")
            first, end = self.line, self.window.rfind("\n", self.at) + 1
            taken = self.take(max(end, self.at) if more else len(self.window))
            if taken:
                yield from enumerate(taken.removesuffix("\n").split("\n"), first)

    def chunks(self) -> Iterator[str]:
        """All the remaining text."""
        yield self.take(len(self.window))
        yield from self._chunks


class Options(NamedTuple):
    """What the caller says of a file."""

    format: str | None = None
    rule: str | None = None
    size: int | None = None
    skips: bool = False
    encoding: str | None = None
    layout: str | None = None
    column: str | int | None = None


class NoGames(ParseError):
    """The file seems to be about something else."""


class Source:
    """The content of a file or of a string, and the caller's options.

    Attributes:
        start: The first block of bytes. It is empty where the content was given as text.
        declaration: Finds the encoding that the start declares. A binary file never asks.
    """

    def __init__(self, content: _archives.Member | str, options: Options) -> None:
        self.options, self.rule, self.size = options, options.rule, options.size
        self._string: str | None = None
        if isinstance(content, str):
            self._string = content
            content = _archives.Member("", PurePath(), iter(()), _archives.no_companions)
        self.prefix = f"{content.place}: " if content.place else ""
        self.name, self.companions = content.name, content.companions
        self.start = next(content.blocks, b"")
        self.blocks = itertools.chain([self.start], content.blocks)
        self.declaration: Callable[[bytes], str | None] = lambda _: None
        self._reports: collections.Counter[str] = collections.Counter()

    @functools.cached_property
    def decoder(self) -> _decoding.Decoder:
        expected = self.declaration(self.start) or "utf-8"
        return _decoding.Decoder(self.options.encoding, expected, self.warn)

    @functools.cached_property
    def text(self) -> Text:
        if (string := self._string) is None:
            return Text(self.decoder.chunks(self.blocks))
        step = _archives.BLOCK_BYTES
        return Text(string[at : at + step] for at in range(0, len(string), step))

    def head(self) -> str:
        """The first lines of the text, which stay unread."""
        head = self.text.peek(_HEAD_CHARACTERS)
        return head if len(head) < _HEAD_CHARACTERS else head[: head.rfind("\n") + 1] or head

    def lines_with(self, mark: re.Pattern[str]) -> Iterator[tuple[int, str]]:
        """The lines that hold the mark and are no remarks. The others are reported."""
        for number, line in self.text.lines():
            if _WORDS.match(line) and mark.search(line := line.strip()):
                yield number, line
            else:
                self.report_unused(number, line)

    def warn(self, message: str) -> None:
        checks.warn(self.prefix + message)

    def report(self, kind: str, message: str) -> None:
        """Warns of something that may recur on every line. `kind` names it in the plural."""
        self._reports[kind] += 1
        if self._reports[kind] <= _MAX_REPORTS:
            self.warn(message)

    def report_unused(self, number: int, line: str) -> None:
        if _WORDS.match(line) and not BLANK.fullmatch(line.strip()):
            cause = "is not used, since it is no game, name or header"
            self.report("unused lines", f"line {number}: {quoted(line.strip())} {cause}")

    def finish_reports(self) -> None:
        for kind, count in self._reports.items():
            if count > _MAX_REPORTS:
                self.warn(
                    f"there are {count:,} {kind}, and only the first {_MAX_REPORTS} are named"
                )

    def gomoku_board(
        self, size: int | None = None, rule: str | None = None, connect: int = 5
    ) -> GomokuBoard:
        """An empty board as the file describes it, and the caller where the file does not."""
        size = (self.size or DEFAULT_SIZE) if size is None else size
        try:
            return GomokuBoard(size, rule or self.rule or "freestyle", connect)
        except ValueError as error:
            raise unplayable(f"Gomoku on {size}x{size} ({error})") from None


def othello_board(size: int) -> OthelloBoard:
    """The standard start, on a board of the size that a file states."""
    try:
        return OthelloBoard(size=size)
    except ValueError:
        raise unplayable(f"Othello on {size}x{size}") from None


def unplayable(what: str) -> ParseError:
    return ParseError(f"plyground cannot play {what}")
