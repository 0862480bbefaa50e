"""What GGF has no tag or no spelling for, carried in its comment tag.

GGF has no escapes, and its readers refuse tags that they do not know. A note is `#Event=Cup` for a
header, or `#=text` for a comment, with awkward characters percent-encoded. `#+text` continues one.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from plyground.formats._trees import Property

KEY = "CO"
#: Edax fails on a longer value.
MAX_VALUE_BYTES = 255

_MARK, _CONTINUATION = "#", "#+"
_NOTE = re.compile(r"#([\w%.~-]*+)=(.*)", re.ASCII | re.DOTALL)
#: NBoard's database ends a game at the first ";)", even inside a value.
_AWKWARD = re.compile(r"[\[\]\\\x00-\x1f\x7f-\x9f\u2028\u2029]|;(?=\))|(?<=\();")


def is_plain(text: str) -> bool:
    """Whether every reader takes the text as it stands."""
    return not _AWKWARD.search(text) and len(text.encode(errors="replace")) <= MAX_VALUE_BYTES


def approximated(text: str) -> str:
    """The nearest text that other programs can show."""
    text = text.replace("[", "(").replace("]", ")")
    text = _AWKWARD.sub(lambda one: {";": ",", "\\": "\\"}.get(one[0], " "), text)
    return text.encode(errors="replace")[:MAX_VALUE_BYTES].decode(errors="ignore")


def _note(name: str, text: str) -> str:
    # Other text than ASCII is encoded too, since NBoard refuses much of it in a pasted game.
    encoded = quote(text, safe=" !\"$&'()*,/:<=>?@^`{|}", errors="replace")
    whole = f"{_MARK}{quote(name, safe='', errors='replace')}={encoded}"
    step = MAX_VALUE_BYTES - len(_CONTINUATION)
    pieces = (whole[at : at + step] for at in range(0, len(whole), step))
    return f"{KEY}[" + f"]{KEY}[{_CONTINUATION}".join(pieces) + "]"


def header(name: str, value: str) -> str:
    return _note(name or "_", value)


def comment(text: str) -> str:
    is_readable = is_plain(text) and not text.startswith(_MARK)
    return f"{KEY}[{text}]" if is_readable else _note("", text)


def joined(properties: list[Property]) -> Iterator[tuple[str, str]]:
    """Each key with each of its values, and with the pieces of a note put together."""
    pieces: list[str] = []
    for key, values in properties:
        for value in values:
            if pieces and key == KEY and value.startswith(_CONTINUATION):
                pieces.append(value.removeprefix(_CONTINUATION))
                continue
            if pieces:
                yield KEY, "".join(pieces)
            pieces = [value] if key == KEY and value.startswith(_MARK) else []
            if not pieces:
                yield key, value
    if pieces:
        yield KEY, "".join(pieces)


def parsed(value: str) -> tuple[str, str]:
    """A header's name and text. The name is empty for a comment."""
    note = _NOTE.fullmatch(value)
    return (unquote(note[1]), unquote(note[2])) if note else ("", value)
