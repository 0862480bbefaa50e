"""Other people's text, made safe for a message."""

_QUOTED_LETTERS = 30


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: object) -> str:
    """The start of it, escaped and in quotes."""
    shown = str(text)
    return repr(shown[:_QUOTED_LETTERS]) + ("..." if len(shown) > _QUOTED_LETTERS else "")
