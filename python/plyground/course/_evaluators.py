"""The evaluators that a student's search is given."""

from dataclasses import dataclass, field

from plyground._base import board_checks
from plyground._base.registry import describe
from plyground._core import Board

#: Multiplying by this, which is 2**64 over the golden ratio, mixes a key: Fibonacci hashing.
_MIXER = 0x9E3779B97F4A7C15
#: Arbitrary values are up to this many units either side of zero.
_SPREAD = 499


def piece_lead(board: Board) -> int:
    """The simplest evaluator: the mover's discs or stones minus the opponent's.

    A game written in Python has none, so there it says 0.
    """
    if describe(board_checks.board(board)).grid is None:
        return 0
    return int(board.cells.sum()) * int(board.turn)


@dataclass(frozen=True)
class Arbitrary:
    """Gives each position a value of its own, which no search can guess.

    Symmetries share a value, so that a search may keep them as one in its table.
    """

    seed: int
    unit: float = 1
    #: By key, since trying the symmetries of a large board is slow.
    _known: dict[int, float] = field(default_factory=dict, compare=False, repr=False)

    def __call__(self, board: Board) -> float:
        if (key := board.key()) not in self._known:
            self._known[key] = self._value(board)
        return self._known[key]

    def _value(self, board: Board) -> float:
        mixed = (board.canonical_key() ^ self.seed * _MIXER) * _MIXER % 2**64
        mixed = (mixed ^ mixed >> 32) * _MIXER % 2**64
        return ((mixed >> 32) % (2 * _SPREAD + 1) - _SPREAD) * self.unit


#: Units for values with fractions, and for values beyond any number that is mistaken for infinity.
FINE, HUGE = 1 / 64, 100_000
