"""What the rest of the library knows of Color Lines."""

from __future__ import annotations

import functools
import importlib
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING

from plyground._base.agent import Agent
from plyground._base.description import Description
from plyground._base.options import Option
from plyground._base.review import Review
from plyground._core import LinesBoard as Board
from plyground.lines._engine import Engine
from plyground.lines._evaluators import WindowEvaluator
from plyground.lines._game import SCORINGS, Game
from plyground.lines._network import NetworkEvaluator

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from plyground._base.grid import Grid
    from plyground._base.terminal import Terminal


#: Of its 6,561 actions, never more than these are legal.
_MAX_LEGAL_MOVES = 1650
#: At this depth the engine answers within some hundredths of a second.
_ADVISER_DEPTH = 3


class ColorLines(Description):
    name, title = "lines", "Color Lines"
    board_class, game_class = Board, Game
    players = 1
    has_chance = has_random_start = True
    scoring_move_points = 10
    evaluators = (WindowEvaluator, NetworkEvaluator)
    agents = MappingProxyType({"engine": Engine})
    options = (
        Option("scoring", "Color Lines' scoring (default balls)", choices=SCORINGS),
        Option("show_cells", "Color Lines shows where balls will land", bool),
    )
    chance_name = "new balls"
    # A good player's games are long.
    max_shard_games = test_games = 100

    def with_cells(self, board: Board, cells: ArrayLike) -> Board:
        return Board.from_array(
            cells, board.preview, preview_cells=board.preview_cells, **board.rules
        )

    def afterstate(self, board: Board, move: int) -> Board:
        return board.afterstate(move)

    def points(self, board: Board) -> int:
        return board.score

    def max_legal_moves(self, board: Board) -> int:
        return _MAX_LEGAL_MOVES

    def adviser(self, board: Board) -> Engine:
        return Engine(depth=_ADVISER_DEPTH)

    def review(self, board: Board, agent: Agent | None) -> Review | None:
        """Without an agent, the score after each move."""
        if agent is not None:
            return None
        position, scores = board.rewound(), []
        for move in board.moves:
            scores.append(float(position.score))
            position.push(move)
        return Review("Score", [*scores, float(position.score)], [])

    @functools.cached_property
    def grid(self) -> Grid:
        from plyground.lines._grid import LinesGrid

        return LinesGrid()

    @functools.cached_property
    def terminal(self) -> Terminal:
        from plyground.lines._terminal import LinesTerminal

        return LinesTerminal()

    @property
    def trainer(self) -> ModuleType:
        return importlib.import_module("plyground.lines._training")
