"""Color Lines: its board, game, evaluators and engine."""

from plyground._base import registry
from plyground._core import LinesBoard as Board
from plyground._support.pickles import publish
from plyground.lines._description import ColorLines
from plyground.lines._engine import Engine
from plyground.lines._evaluators import WindowEvaluator
from plyground.lines._game import SCORINGS, Game
from plyground.lines._network import NetworkEvaluator

__all__ = ["SCORINGS", "Board", "Engine", "Game", "NetworkEvaluator", "WindowEvaluator"]


registry.register(ColorLines())
publish(globals())


def __dir__() -> list[str]:
    return sorted(__all__)
