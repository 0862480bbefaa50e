"""Gomoku's hand-made evaluator."""

from plyground import _core
from plyground.evaluators import LinearEvaluator


class PatternEvaluator(LinearEvaluator, kind="gomoku.patterns"):
    """Line patterns: the mover's count for it, and the opponent's against it.

    A `four` is a stretch of five points with four stones of one colour and an empty point; a
    `three`, `two` and `one` likewise. An `open_four`, `open_three`, `open_two` or `open_one` is a
    stretch of four such points with an empty point at each end. Stretches overlap, so a shape with
    room to grow counts several times. Each has an `own_` and an `opponent_` weight. The counts
    are the same under every rule: they know nothing of overlines, fouls or blocked ends.
    """

    _build = staticmethod(_core.gomoku_patterns)
