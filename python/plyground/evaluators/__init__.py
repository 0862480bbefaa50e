"""Native evaluators: the weights that searches judge positions by, and their files."""

from plyground._base import registry
from plyground._base.evaluator import Evaluator, EvaluatorLike
from plyground._support import checks
from plyground._support.pickles import publish
from plyground.evaluators._linear import LinearEvaluator

__all__ = ["Evaluator", "EvaluatorLike", "LinearEvaluator", "default_evaluator"]


def default_evaluator(game: str) -> Evaluator:
    """What a search of the game with this name, such as "othello", uses if given no evaluator."""
    described = registry.named(checks.choice("game", game, registry.NAMES))
    evaluator = described.default_evaluator(described.new_board())
    assert isinstance(evaluator, Evaluator), "every built-in game has a native evaluator"
    return evaluator


def __dir__() -> list[str]:
    return sorted(__all__)


publish(globals())
