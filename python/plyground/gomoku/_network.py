"""The engine's evaluation."""

from plyground import _core
from plyground.evaluators._binary import BinaryEvaluator


class NetworkEvaluator(BinaryEvaluator, kind="gomoku.network"):
    """The engine's evaluation: a hundred times the log-odds that the mover wins.

    It is a small neural network over the four lines through each empty point, trained by self-play
    at five in a row. Without `weights` it has the trained ones. Weights are rounded to a 2048th,
    and held within 16.
    """

    _MAGIC = b"PLYGGOMO"
    _MODEL = _core.GomokuNetwork
