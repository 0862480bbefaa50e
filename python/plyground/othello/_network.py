"""The neural evaluation."""

from plyground import _core
from plyground.othello._fitted import FittedEvaluator


class NetworkEvaluator(FittedEvaluator, kind="othello.network"):
    """The engine's evaluation: the mover's expected final margin, in discs.

    It is a small neural network over the patterns that each corner of the board sees, trained by
    self-play. Without `weights` it has the trained ones. They are the embeddings, rounded to a 64th
    and held within 2, and then a head for each phase, rounded to a 512th and held within 64. The
    margins for ProbCut are saved with them, and are kept by `with_weights`. It is for 8 by 8 only.
    """

    _MAGIC = b"PLYGOTHE"
    _MODEL = _core.OthelloNetwork
