"""Color Lines' hand-made evaluator."""

from plyground import _core
from plyground.evaluators import LinearEvaluator


class WindowEvaluator(LinearEvaluator, kind="lines.windows"):
    """Counts the 140 windows of five cells in a line, by what they hold, in points to come.

    `empty_windows` hold nothing, and `one` to `four` hold that many balls of a single colour. A
    `blocked_` window also holds one ball of another colour, and `twice_blocked_three` two. The last
    feature is the number of `empty_cells`.
    """

    _build = staticmethod(_core.lines_windows)
