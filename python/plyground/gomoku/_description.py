"""What the rest of the library knows of Gomoku."""

from __future__ import annotations

import functools
import importlib
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING

from plyground._base.agent import Agent
from plyground._base.description import Description
from plyground._base.options import FIRST, Option
from plyground._base.review import Review, searched
from plyground._core import GomokuBoard as Board
from plyground.gomoku._classic import ClassicScorer
from plyground.gomoku._engine import Engine
from plyground.gomoku._evaluators import PatternEvaluator
from plyground.gomoku._game import RULES, Game
from plyground.gomoku._network import NetworkEvaluator

if TYPE_CHECKING:
    from plyground._base.grid import Grid
    from plyground._base.terminal import Terminal

#: Enough for the engine to tell a level opening, and little beside the games that follow.
_OPENING_NODES = 200
#: After an even number of stones Black is to move, and is nearly always well ahead.
_OPENING_PLIES = 5
#: Few enough to judge a long game at once.
_REVIEW_NODES = 20_000


class Gomoku(Description):
    name, title = "gomoku", "Gomoku"
    board_class, game_class = Board, Game
    has_candidates = has_decisive_moves = has_heavy_playouts = True
    evaluators = (PatternEvaluator, NetworkEvaluator)
    agents = MappingProxyType({"classic": ClassicScorer, "engine": Engine})

    options = (
        Option("size", "Gomoku's board size (default 15)", int),
        Option("rule", "Gomoku's rule (default freestyle)", choices=RULES),
        Option("connect", "how many in a row win Gomoku (default 5)", int),
        FIRST,
    )
    test_games = 400
    # The few longer games would take most of the time.
    max_tuning_moves = 40

    def moves_to_try(self, board: Board) -> list[int]:
        return board.candidates()

    def opening_judge(self, board: Board) -> tuple[Engine, int] | None:
        return (Engine(nodes=_OPENING_NODES), _OPENING_PLIES) if board.connect == 5 else None

    def review(self, board: Board, agent: Agent | None) -> Review | None:
        suits_engine = agent is None and board.connect == 5
        return searched(board, Engine(nodes=_REVIEW_NODES)) if suits_engine else None

    def label(self, board: Board) -> str:
        return f"Gomoku {board.size}x{board.size} {board.rule}"

    @functools.cached_property
    def grid(self) -> Grid:
        from plyground.gomoku._grid import GomokuGrid

        return GomokuGrid()

    @functools.cached_property
    def terminal(self) -> Terminal:
        from plyground.gomoku._terminal import GomokuTerminal

        return GomokuTerminal()

    @property
    def trainer(self) -> ModuleType:
        return importlib.import_module("plyground.gomoku._training")
