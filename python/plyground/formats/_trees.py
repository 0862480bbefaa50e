"""The syntax that SGF and GGF share: games in parentheses, made of `KEY[value]` properties."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support.text import quoted
from plyground.formats._source import REMARK_LINES, Entry, Text, refusal

SIDES = {"B": Color.BLACK, "W": Color.WHITE}
LETTERS = {side: letter for letter, side in SIDES.items()}

#: Our own property, for an ending that the result's few codes do not spell out.
TERMINATION = "XT"

#: A property's key and values, still escaped. The key ";" starts a node, and has no values.
Property: TypeAlias = tuple[str, list[str]]

_FLAGS = re.DOTALL | re.IGNORECASE
#: The start of a game, which ends the one before it even if that has left a bracket open.
_ROOT = r"\(\s{0,9};\s{0,9}(?:[A-Z]{2}\[[^\\\]]{0,99}\]\s{0,9}){0,8}?(?:GM|FF)\[\w{1,9}\]"
GAME_START = r"\(\s{0,200}+(?:;\s{0,200}+(?:[();]|[A-Za-z]{1,20}\s{0,20}\[)|[A-Z]{2}\[)"
_START = re.compile(GAME_START)
_STRAY = re.compile(r"(?<![A-Z])(?:[BW]|GM|SZ|BO)\[[^\]]{0,30}|\(;", re.IGNORECASE)


class Syntax:
    """The patterns of one format.

    Args:
        special: Matches a backslash with what it escapes, or a bracket that does not end a value.
    """

    def __init__(self, special: str) -> None:
        value = rf"\[(?:[^\\\]]++|{special})*+\]"
        value_up_to_root = rf"\[(?:[^\\\](]++|{special}|(?!{_ROOT})\()*+(?:\]|(?=\())"
        self.value = re.compile(value, _FLAGS)
        self.step = re.compile(
            rf"(?:[^()\[]++|{value_up_to_root})*+"
            rf"(?:(?P<next>(?={_ROOT}))|(?P<open>\()|(?P<close>\)))",
            _FLAGS,
        )
        self.token = re.compile(
            rf"[\s,(]*+(?:\d++\.\s*+)?(?:([A-Z][A-Z0-9]*+)\s*+((?:{value}\s*+)++)|(.))", _FLAGS
        )


def entries(
    text: Text, syntax: Syntax, build: Callable[[list[Property]], Game[Any]]
) -> Iterator[Entry]:
    """The games of a file. Text between them is passed over, unless it is a piece of a game."""
    while True:
        line, between = text.line, text.take_until(_START)
        if stray := _STRAY.search(uncommented := REMARK_LINES.sub("", between)):
            line += uncommented.count("\n", 0, stray.start())
            yield refusal(line, f"{quoted(stray[0])} is outside any game: a bracket is amiss")
        if not text.peek(1):
            return
        line, (tree, is_closed) = text.line, text.take_bracketed(syntax.step)
        if REMARK_LINES.match(between, between.rfind("\n") + 1):
            continue
        if is_closed:
            yield line, functools.partial(_built, syntax, build, tree)
        else:
            yield refusal(line, "the game is cut short: a closing ) or ] is missing")


def _built(syntax: Syntax, build: Callable[[list[Property]], Game[Any]], tree: str) -> Game[Any]:
    return build(list(_main_line(syntax, tree)))


def _main_line(syntax: Syntax, tree: str) -> Iterator[Property]:
    # The main line takes the first branch at every fork, so the first ")" is where it ends.
    for token in syntax.token.finditer(tree):
        key, _, other = token.groups()
        if key:
            # Old SGF pads its keys with small letters, as in "GaMe".
            is_padded = len(key) > 2 and not key.islower()
            key = "".join(filter(str.isupper, key)) if is_padded else key.upper()
            yield key, _values(syntax, tree, token)
        elif other == ";":
            yield other, []
        elif other == ")":
            return
        else:
            raise ParseError(f"expected KEY[value], not {quoted(tree[token.start(3) :])}")


def first_node(syntax: Syntax, text: str) -> dict[str, str]:
    """The properties of the first game's first node, as far as they can be read."""
    found: list[Property] = []
    if start := _START.search(text):
        with contextlib.suppress(ParseError):
            for key, values in _main_line(syntax, text[start.start() :]):
                if key == ";" and found:
                    break
                found += [(key, values)] * bool(values)
    return first_values(found)


def _values(syntax: Syntax, tree: str, token: re.Match[str]) -> list[str]:
    # What follows a value can decide where it ends, so each is matched in its place.
    values, at = [], token.start(2)
    while at >= 0 and (value := syntax.value.match(tree, at)):
        values.append(value[0][1:-1])
        at = tree.find("[", value.end(), token.end(2))
    return values


def first_values(properties: list[Property]) -> dict[str, str]:
    """The first value of each key, still escaped."""
    return {key: values[0] for key, values in reversed(properties) if values}
