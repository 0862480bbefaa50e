"""Gomoku's hand-made evaluator."""

from plyground import _core
from plyground.evaluators import LinearEvaluator


class PatternEvaluator(LinearEvaluator, kind="gomoku.patterns"):
    """Line patterns: the mover's count for it, and the opponent's against it.

    A `four` is a stretch of five points with four stones of one colour and an empty point; a
    `three`, `two` and `one` likewise. An `open_four`, `open_three`, `open_two` or `open_one` is a
    stretch of four such points with an empty point at each end. Stretches overlap, so a shape with
    room to grow counts several times. Each has an `own_` and an `opponent_` weight.

    The counts follow the board's rule. A stretch is left out if filling it would not win, being
    part of an overline or closed at both ends in Caro, and a shape is open only if either end
    would win. In Renju, so is a three of Black's that only a foul could make into a four.
    """

    _build = staticmethod(_core.gomoku_patterns)
