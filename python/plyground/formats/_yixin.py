"""Yixin's .sav: the height, the width, the number of moves, and each move's row and column."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support.text import quoted
from plyground.formats import _replay
from plyground.formats._source import Entry, Source, unplayable

START = r"(?:[0-9]{1,2}[^\S\n]*+\n\s*+){2}[0-9]{1,3}[^\S\n]*+(?:\n\s*+[0-9]++[^\S\n]++[0-9]|\s*+\Z)"
#: More than the largest board has points.
_MAX_LINES = 1000


def read(source: Source) -> Iterator[Entry]:
    lines = list(itertools.islice(source.lines_with(re.compile(r'^[\s"]*-?[0-9]')), _MAX_LINES))
    if lines:
        words = [word for _, line in lines for word in re.findall(r'[^\s,;"]+', line)]
        yield lines[0][0], functools.partial(_game, source, words)


def _game(source: Source, words: list[str]) -> Game[Any]:
    for word in words:
        if not re.fullmatch("-?[0-9]{1,4}", word):
            raise ParseError(f"{quoted(word)} is not a whole number")
    if len(words) < 3:
        raise ParseError("a .sav file starts with the height, the width and the number of moves")
    height, width, count, *numbers = map(int, words)
    if height != width:
        raise unplayable(f"on a board of {width}x{height}, which is not square")
    if len(numbers) != 2 * count:
        raise ParseError(f"it counts {count} moves, but holds {len(numbers) / 2:g}")
    replay = _replay.Replay(source.gomoku_board(width))
    replay.play_to_end(list(zip(numbers[::2], numbers[1::2], strict=True)))
    return replay.game
