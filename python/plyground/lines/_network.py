"""The engine's learned value."""

from plyground import _core
from plyground.evaluators._binary import BinaryEvaluator


class NetworkEvaluator(BinaryEvaluator, kind="lines.network"):
    """The engine's evaluation: the room ahead of a player about to move, in empty cells.

    That is an average over the turns to come in which crowded boards count for far more than open
    ones; a finished game has 0. It comes from a small network, learned by self-play. Without
    `weights` it has the trained ones: the network's, then those that rank moves. Weights are
    rounded to 32 bits, and must be within 1,000.
    """

    _MAGIC = b"PLYGLINE"
    _MODEL = _core.LinesModel
    _TEACHING_SEARCH = "Expectimax"
