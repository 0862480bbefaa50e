"""What the rest of the library knows of Othello."""

from types import MappingProxyType

from plyground._base.description import Description
from plyground._core import OthelloBoard as Board
from plyground.othello._classic import HistoryPlayer, StabilityPlayer
from plyground.othello._engine import Engine
from plyground.othello._evaluators import FeatureEvaluator, SquareEvaluator, StabilityEvaluator
from plyground.othello._game import Game
from plyground.othello._patterns import PatternEvaluator


class Othello(Description):
    name, title = "othello", "Othello"
    board_class, game_class = Board, Game
    evaluators = (FeatureEvaluator, SquareEvaluator, StabilityEvaluator, PatternEvaluator)
    agents = MappingProxyType(
        {"stability": StabilityPlayer, "history": HistoryPlayer, "engine": Engine}
    )
