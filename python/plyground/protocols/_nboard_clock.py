"""The clock of a game on NBoard, which GGF states as main time/increment/extension."""

import functools
import math
import re
from typing import Any

from plyground._base.game import Game
from plyground.protocols import _othello
from plyground.protocols._thinking import Limits, time_limits

#: What NBoard means by a clock that states no extension.
_USUAL_EXTENSION = 120.0
_DURATION = re.compile(
    r"(?:([0-9]{1,4})\.(?=.*:.*:))?((?:[0-9]{1,9}:){0,2}[0-9]{1,9}(?:\.[0-9]+)?)"
)


def _seconds(text: str) -> float:
    """Reads days.hours:minutes:seconds, of which the first parts may be missing."""
    # NBoard writes a decimal comma where its user's language has one, and GGS puts flags after one.
    found = _DURATION.fullmatch(re.sub(r",(?=[0-9]+$)", ".", text).partition(",")[0].strip() or "0")
    if not found:
        raise ValueError(f"{text!r} is not a time")
    parts = map(float, found[2].split(":"))
    return 86400 * int(found[1] or 0) + functools.reduce(lambda sum, part: 60 * sum + part, parts)


def _time_left(game: Game[Any]) -> float:
    """The mover's seconds."""
    board = game.board
    own = game.headers.get(f"{board.turn.name.title()}TimeControl")
    parts = [_seconds(part) for part in (own or game.headers.get("TimeControl", "")).split("/")]
    left, increment, extension = [*parts, *(0, 0, _USUAL_EXTENSION)[len(parts) :]][:3]
    # NBoard gives a clock of 0 to a game that has none.
    if not (left or increment):
        return math.inf
    for index in range(board.ply % 2, board.ply, 2):
        left -= game.times.get(index, 0)
        if left < 0:
            left, extension = max(0, left + extension), 0
        left += increment
    return left


def limits(game: Game[Any]) -> Limits:
    """The time for the next move. The extension is never planned on, since it costs the win."""
    return time_limits(math.inf, _time_left(game), _othello.moves_left(game.board))
