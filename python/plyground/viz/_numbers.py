"""Numbers, written short enough for a picture."""

import math

from plyground._core import WIN

MINUS = "\u2212"
_PREFIXES = ("", "k", "M", "G", "T")
#: No search is deeper, so a score this near to `WIN` counts the plies to the end of the game.
_MAX_WIN_PLIES = 1000


def short(value: float, digits: int = 3) -> str:
    """The value to about so many digits, such as 0.25, 1.5k or 250M."""
    sign, size = MINUS if value < 0 else "", abs(value)
    if math.isinf(size):
        return f"{sign}∞"
    if size and not 1e-3 <= size < 999 * 1000 ** (len(_PREFIXES) - 1):
        return f"{sign}{size:.0e}".replace("e-0", "e-").replace("e+", "e")
    power = 0
    while round(size) >= (1000 if power or digits < 4 else 10**digits):
        size, power = size / 1000, power + 1
    written = f"{size:.0f}" if size >= 10 ** (digits - 1) else f"{size:.{digits}g}"
    return sign + written + _PREFIXES[power]


def is_decided(value: float) -> bool:
    """Whether a search's score stands for a finished game."""
    return abs(WIN - abs(value)) < _MAX_WIN_PLIES


def score(value: float) -> str:
    """A search's score, with a finished game as "win in 3" or "loss in 2"."""
    if not is_decided(value):
        return short(value, 4 if abs(value) >= 1 else 2)
    return f"{'win' if value > 0 else 'loss'} in {WIN - abs(value):.0f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
