"""What both ends of the Gomocup protocol share: its points, rules and lists of stones."""

import itertools
import re
from typing import NamedTuple

from plyground._core import IllegalMoveError

#: The bits of `INFO rule`.
EXACTLY_FIVE, CONTINUOUS, RENJU, CARO = 1, 2, 4, 8
RULE_BITS = {"freestyle": 0, "standard": EXACTLY_FIVE, "renju": RENJU, "caro": CARO | EXACTLY_FIVE}
#: The `time_left` of a game with no clock.
UNLIMITED = 2**31 - 1
OWN, OPPONENT = 1, 2
POINT = re.compile(r"(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})")


class Stone(NamedTuple):
    """A cell, and whether it is the brain's `OWN` or its `OPPONENT`'s."""

    cell: int
    owner: int


def parse_point(text: str, size: int) -> int:
    if not (point := POINT.fullmatch(text.strip())):
        raise ValueError(f"expected x,y, not {text!r}")
    column, row = map(int, point.groups())
    if not (0 <= column < size and 0 <= row < size):
        raise IllegalMoveError(f"{column},{row} is off the board")
    return row * size + column


def point_name(cell: int, size: int) -> str:
    return f"{cell % size},{cell // size}"


def in_turn(stones: list[Stone]) -> list[Stone]:
    """The stones as they might have been played: by turns, and the opponent's last."""
    latest_first = (
        [stone for stone in reversed(stones) if stone.owner == owner] for owner in (OPPONENT, OWN)
    )
    return [stone for pair in itertools.zip_longest(*latest_first) for stone in pair if stone][::-1]
