"""A file being read: a window that slides over its text, and what the caller said about it."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from plyground._base.game import Game
from plyground._core import GomokuBoard, OthelloBoard, ParseError
from plyground.formats import _decoding

BLOCK_BYTES = 2**16
MAX_GAME_CHARACTERS = 2**26
MAX_LINE_CHARACTERS = 2**22
MAX_NESTING = 1000
DEFAULT_SIZE = 15

#: How a remark begins, in any text format. A spreadsheet's error value is damage, not a remark.
REMARK = r"[^\S\n]*+(?:#(?!N/A|NAME\?|[A-Z/0]{3,5}!)|//|%|```)"
_WORDS = re.compile(rf"^(?!{REMARK})[^\S\n]*+\S", re.MULTILINE)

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


class Source:
    """The content of a file, with its path if it has one, and the caller's options."""

    def __init__(
        self,
        content: Iterator[bytes] | str,
        path: Path | None,
        rule: str | None,
        size: int | None,
        encoding: str | None,
    ) -> None:
        self.path, self.rule, self.size, self.encoding = path, rule, size, encoding
        self._string = content if isinstance(content, str) else None
        rest = iter(()) if isinstance(content, str) else content
        #: The first block of bytes. It is empty where the content was given as text.
        self.start = next(rest, b"")
        self.blocks = itertools.chain([self.start], rest)

    @functools.cached_property
    def text(self) -> Text:
        if (string := self._string) is None:
            return Text(_decoding.text_chunks(self.blocks, self.encoding))
        return Text(string[at : at + BLOCK_BYTES] for at in range(0, len(string), BLOCK_BYTES))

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
