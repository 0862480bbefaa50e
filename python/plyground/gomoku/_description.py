"""What the rest of the library knows of Gomoku."""

from types import MappingProxyType

from plyground._base.description import Description
from plyground._core import GomokuBoard as Board
from plyground.gomoku._classic import ClassicScorer
from plyground.gomoku._engine import Engine
from plyground.gomoku._evaluators import PatternEvaluator
from plyground.gomoku._game import Game
from plyground.gomoku._network import NetworkEvaluator

#: Enough for the engine to tell a level opening, and little beside the games that follow.
_OPENING_NODES = 200
#: After an even number of stones Black is to move, and is nearly always well ahead.
_OPENING_PLIES = 5


class Gomoku(Description):
    name, title = "gomoku", "Gomoku"
    board_class, game_class = Board, Game
    evaluators = (PatternEvaluator, NetworkEvaluator)
    agents = MappingProxyType({"classic": ClassicScorer, "engine": Engine})

    def moves_to_try(self, board: Board) -> list[int]:
        return board.candidates()

    def opening_judge(self, board: Board) -> tuple[Engine, int] | None:
        return (Engine(nodes=_OPENING_NODES), _OPENING_PLIES) if board.connect == 5 else None
