"""Logistello's .gam: a game to a line, with a sign before each move and Black's margin after."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from plyground import othello
from plyground._base.game import Game
from plyground._core import Color
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import Entry, Source

LINE_START = r"\"?\+[a-h][1-8](?:\s?-[a-h][1-8]|:)"
_SIGNED_MOVE = re.compile(r"\s*+([-+])([a-z][0-9]++)", re.IGNORECASE)
#: The number after the margin is a flag of Logistello's book, and says nothing of the game.
_ENDING = re.compile(r"\s*+(?::\s*+(?:([-+]?[0-9]{1,2})(?:\s++[0-9]++)?)?)?")
_SIDES = {"+": Color.BLACK, "-": Color.WHITE}


def read(source: Source) -> Iterator[Entry]:
    for number, line in source.lines_with(re.compile(r"[-+][a-z][0-9]", re.IGNORECASE)):
        yield number, functools.partial(_game, line.strip('",; \t'))


def _game(line: str) -> Game[Any]:
    replay, at = _replay.Replay(othello.Board()), 0
    while move := _SIGNED_MOVE.match(line, at):
        replay.play(move[2], _SIDES[move[1]])
        at = move.end()
    if not (ending := _ENDING.fullmatch(line, at)):
        raise replay.error(f"{quoted(line[at:])} is neither a move like +d3 nor a margin")
    _results.record(replay.game, _results.parse_outcome(ending[1] or ""))
    return replay.game
