"""What the rest of the library knows of Othello."""

from __future__ import annotations

import functools
import importlib
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, cast

from plyground._base.agent import Agent
from plyground._base.description import Description
from plyground._base.options import FIRST, Option
from plyground._base.review import Review
from plyground._core import OthelloBoard as Board
from plyground.othello._analysis import review_game
from plyground.othello._classic import HistoryPlayer, StabilityPlayer
from plyground.othello._engine import Engine
from plyground.othello._evaluators import FeatureEvaluator, SquareEvaluator, StabilityEvaluator
from plyground.othello._game import OPENINGS, STANDARD_SIZE, Game, title_of
from plyground.othello._network import NetworkEvaluator
from plyground.othello._patterns import PatternEvaluator
from plyground.othello._solver import Solver

if TYPE_CHECKING:
    from plyground._base.grid import Grid
    from plyground._base.terminal import Terminal


class Othello(Description):
    name, title = "othello", "Othello"
    board_class, game_class = Board, Game
    evaluators = (
        FeatureEvaluator,
        SquareEvaluator,
        StabilityEvaluator,
        PatternEvaluator,
        NetworkEvaluator,
    )
    agents = MappingProxyType(
        {"stability": StabilityPlayer, "history": HistoryPlayer, "engine": Engine, "solver": Solver}
    )
    options = (
        Option("opening", "Othello's first position", choices=OPENINGS, metavar="NAME"),
        FIRST,
        Option("size", "Othello's board size: 4, 6, 8 or 10 (default 8)", int),
    )
    has_margin = True

    def pass_move(self, board: Board) -> int:
        return board.pass_move

    def review(self, board: Board, agent: Agent | None) -> Review | None:
        suits_engine = board.size == STANDARD_SIZE if agent is None else isinstance(agent, Engine)
        return review_game(board, cast(Engine | None, agent)) if suits_engine else None

    def label(self, board: Board) -> str:
        return title_of(board)

    @functools.cached_property
    def grid(self) -> Grid:
        from plyground.othello._grid import OthelloGrid

        return OthelloGrid()

    @functools.cached_property
    def terminal(self) -> Terminal:
        from plyground.othello._terminal import OthelloTerminal

        return OthelloTerminal()

    @property
    def trainer(self) -> ModuleType:
        return importlib.import_module("plyground.othello._training")
