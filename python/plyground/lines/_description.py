"""What the rest of the library knows of Color Lines."""

from types import MappingProxyType

from plyground._base.description import Description
from plyground._core import LinesBoard as Board
from plyground.lines._engine import Engine
from plyground.lines._evaluators import WindowEvaluator
from plyground.lines._game import Game
from plyground.lines._network import NetworkEvaluator


class ColorLines(Description):
    name, title = "lines", "Color Lines"
    board_class, game_class = Board, Game
    players = 1
    has_chance = has_random_start = True
    evaluators = (WindowEvaluator, NetworkEvaluator)
    agents = MappingProxyType({"engine": Engine})
