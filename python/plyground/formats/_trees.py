"""The syntax that SGF and GGF share: games in parentheses, made of `KEY[value]` properties."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support.text import quoted
from plyground.formats._source import REMARK, Entry, Text, refusal

SIDES = {"B": Color.BLACK, "W": Color.WHITE}
LETTERS = {side: letter for letter, side in SIDES.items()}

#: Our own property, for an ending that the result's few codes do not spell out.
TERMINATION = "XT"

#: A property's key and values, still escaped. The key ";" starts a node, and has no values.
Property: TypeAlias = tuple[str, list[str]]

_VALUE = r"\[(?:[^\\\]]++|\\.)*+\]"
_FLAGS = re.DOTALL | re.IGNORECASE
#: The start of a game, which ends the one before it even if that has left a bracket open.
_ROOT = r"\(\s{0,9};\s{0,9}(?:[A-Z]{2}\[[^\\\]]{0,99}\]\s{0,9}){0,8}?(?:GM|FF)\[\w{1,9}\]"
_VALUE_UP_TO_ROOT = rf"\[(?:[^\\\](]++|\\.|(?!{_ROOT})\()*+(?:\]|(?=\())"
_STEP = re.compile(
    rf"(?:[^()\[]++|{_VALUE_UP_TO_ROOT})*+(?:(?P<next>(?={_ROOT}))|(?P<open>\()|(?P<close>\)))",
    _FLAGS,
)
GAME_START = r"\(\s{0,200}+(?:;\s{0,200}+(?:[();]|[A-Za-z]{1,20}\s{0,20}\[)|[A-Z]{2}\[)"
_START = re.compile(GAME_START)
_REMARKS = re.compile(rf"^{REMARK}.*", re.MULTILINE)
_STRAY = re.compile(r"(?<![A-Z])(?:[BW]|GM|SZ|BO)\[[^\]]{0,30}|\(;", re.IGNORECASE)
_TOKEN = re.compile(
    rf"[\s,(]*+(?:\d++\.\s*+)?(?:([A-Z][A-Z0-9]*+)\s*+((?:{_VALUE}\s*+)++)|(.))", _FLAGS
)
_VALUES = re.compile(_VALUE, re.DOTALL)


def entries(text: Text, build: Callable[[list[Property]], Game[Any]]) -> Iterator[Entry]:
    """The games of a file. Text between them is passed over, unless it is a piece of a game."""
    while True:
        line, between = text.line, text.take_until(_START)
        if stray := _STRAY.search(uncommented := _REMARKS.sub("", between)):
            line += uncommented.count("\n", 0, stray.start())
            yield refusal(line, f"{quoted(stray[0])} is outside any game: a bracket is amiss")
        if not text.peek(1):
            return
        line, (tree, is_closed) = text.line, text.take_bracketed(_STEP)
        if _REMARKS.match(between, between.rfind("\n") + 1):
            continue
        if is_closed:
            yield line, functools.partial(_built, build, tree)
        else:
            yield refusal(line, "the game is cut short: a closing ) or ] is missing")


def _built(build: Callable[[list[Property]], Game[Any]], tree: str) -> Game[Any]:
    return build(list(_main_line(tree)))


def _main_line(tree: str) -> Iterator[Property]:
    # The main line takes the first branch at every fork, so the first ")" is where it ends.
    for token in _TOKEN.finditer(tree):
        key, values, other = token.groups()
        if key:
            # Old SGF pads its keys with small letters, as in "GaMe".
            is_padded = len(key) > 2 and not key.islower()
            key = "".join(filter(str.isupper, key)) if is_padded else key.upper()
            yield key, [value[1:-1] for value in _VALUES.findall(values)]
        elif other == ";":
            yield other, []
        elif other == ")":
            return
        else:
            raise ParseError(f"expected KEY[value], not {quoted(tree[token.start(3) :])}")


def first_values(properties: list[Property]) -> dict[str, str]:
    """The first value of each key, still escaped."""
    return {key: values[0] for key, values in reversed(properties) if values}


def written(key: str, value: str) -> str:
    # "[" needs no escape here, but a reader that knows no escapes would see a new property.
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", value)
    return f"{key}[{escaped}]"
