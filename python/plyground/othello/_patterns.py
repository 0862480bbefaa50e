"""The pattern evaluation."""

from plyground import _core
from plyground.othello._fitted import FittedEvaluator


class PatternEvaluator(FittedEvaluator, kind="othello.patterns"):
    """A simpler evaluation for the engine: the mover's expected final margin, in discs.

    It adds up a weight for the contents of each of 46 edges, corners, rows and diagonals, and for
    each side's number of moves, from the table for the phase of the game. Without `weights` it has
    the trained ones. Weights are rounded to an eighth of a disc, and held within 16 discs.
    They hold one phase after another. The margins for ProbCut are saved with them, and are kept by
    `with_weights`. It is for 8 by 8 only.
    """

    _MAGIC = b"PLYGPATT"
    _MODEL = _core.OthelloPatterns
