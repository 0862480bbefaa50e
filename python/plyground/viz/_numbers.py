"""Numbers, written short enough for a picture."""

import math
from fractions import Fraction

from plyground._base.review import DECIMALS
from plyground._core import WIN

MINUS = "\u2212"
_PREFIXES = ("", "k", "M", "G", "T")
#: No search is deeper, so a score this near to `WIN` counts the plies to the end of the game.
_MAX_WIN_PLIES = 1000
_HAIR = 1e-320
#: Enough for the throws of three dice.
_MAX_DENOMINATOR = 216


def short(value: float, digits: int = 3) -> str:
    """The value to about so many digits, such as 0.25, 1.5k or 250M."""
    sign, size = MINUS if value < 0 else "", abs(value)
    if not math.isfinite(size):
        return f"{sign}∞" if math.isinf(size) else "NaN"
    if size and not 1e-3 <= size < 999 * 1000 ** (len(_PREFIXES) - 1):
        return f"{sign}{size:.0e}".replace("e-0", "e-").replace("e+", "e")
    power = 0
    while round(size) >= (1000 if power or digits < 4 else 10**digits):
        size, power = size / 1000, power + 1
    written = f"{size:.0f}" if size >= 10 ** (digits - 1) else f"{size:.{digits}g}"
    return sign + written + _PREFIXES[power]


def fixed(value: float) -> str:
    """A score or a loss of a review, all of which have the same decimals."""
    return f"{value:.{DECIMALS}f}".replace("-", MINUS)


def is_decided(value: float) -> bool:
    """Whether a search's score stands for a finished game."""
    return abs(WIN - abs(value)) < _MAX_WIN_PLIES


def score(value: float) -> str:
    """A search's score, with a finished game as "win in 3" or "loss in 2"."""
    if not is_decided(value):
        return short(value, 4 if abs(value) >= 1 else 2)
    return f"{'win' if value > 0 else 'loss'} in {WIN - abs(value):.0f}"


def utility(value: float, digits: int = 4) -> str:
    """A user's number in full if ten digits hold it, and otherwise to so many."""
    # The end of an empty window lies a hair's breadth from zero.
    size = abs(value) if abs(value) > _HAIR else 0.0
    if not math.isfinite(value):
        return short(value)
    if math.isclose(float(f"{size:.10g}"), size, rel_tol=1e-13):
        digits = 10
    elif size < 1e10:
        digits = max(digits, len(f"{size:.0f}"))
    written = f"{size:.{digits}g}".replace("e-0", "e-").replace("e+", "e")
    return MINUS * (value < 0 < size) + written


def probability(value: float) -> str:
    """A short decimal such as 0.25, or else a fraction such as 1/6 if one fits."""
    fraction = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
    # MCTS keeps probabilities in single precision.
    fits = math.isclose(fraction, value, rel_tol=1e-6)
    return str(fraction) if fits and 1000 % fraction.denominator else short(value)
