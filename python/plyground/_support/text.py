"""Pieces of messages: counts, and other people's text made safe."""

import unicodedata

_QUOTED_LETTERS = 30
_LINE_LETTERS = 200
#: Room for the whole description of an agent, whose last option may be the one that differs.
_SETTING_LETTERS = 800


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def width(text: str) -> int:
    """Chinese characters and emoji take the room of two letters."""
    wide = (unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + (0 if text.isascii() else sum(wide))


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: object) -> str:
    """The start of it, escaped and in quotes."""
    shown = str(text)
    return repr(shown[:_QUOTED_LETTERS]) + ("..." if len(shown) > _QUOTED_LETTERS else "")


def shortened(text: str, letters: int = _LINE_LETTERS) -> str:
    """The start of another program's words, escaped, for a one-line message."""
    return printable(text[:letters]) + ("..." if len(text) > letters else "")


def mismatch(stored: object, wanted: object) -> str:
    """A setting as a file has it, and as the caller does."""
    return ", not ".join(shortened(repr(value), _SETTING_LETTERS) for value in (stored, wanted))
