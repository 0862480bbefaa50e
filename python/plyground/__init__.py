"""Othello, Gomoku and Color Lines, for teaching and researching game search.

>>> import plyground as pg
>>> board = pg.othello.Board.from_moves("f5d6")
>>> board.push(pg.AlphaBeta(depth=4)(board))
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from plyground import gomoku, lines, othello
from plyground._core import (
    WIN,
    Board,
    Color,
    Forfeit,
    IllegalMoveError,
    ParseError,
    __version__,
    simd,
)
from plyground._game import Game
from plyground._search import Node, SearchResult
from plyground.agents import MCTS, Agent, AlphaBeta, Cancelled, Expectimax, Minimax, Random
from plyground.evaluators import Evaluator

if TYPE_CHECKING:
    from plyground.arena import evaluate, match, round_robin
    from plyground.data import Dataset, selfplay
    from plyground.envs import VecEnv
    from plyground.formats import load, save

BLACK = Color.BLACK
WHITE = Color.WHITE


def _repr_svg_(self: Board) -> str:
    from plyground._svg import board_svg

    return board_svg(self)


# Pictures are drawn in Python, which the extension knows nothing about.
Board._repr_svg_ = _repr_svg_  # type: ignore[method-assign]

# These load on first use, to keep `import plyground` quick.
_LAZY_MODULES = ("arena", "data", "envs", "formats", "protocols", "tune", "viz")
_LAZY_NAMES = {
    "match": "arena",
    "evaluate": "arena",
    "round_robin": "arena",
    "selfplay": "data",
    "Dataset": "data",
    "VecEnv": "envs",
    "load": "formats",
    "save": "formats",
}

__all__ = [
    "BLACK",
    "MCTS",
    "WHITE",
    "WIN",
    "Agent",
    "AlphaBeta",
    "Board",
    "Cancelled",
    "Color",
    "Dataset",
    "Evaluator",
    "Expectimax",
    "Forfeit",
    "Game",
    "IllegalMoveError",
    "Minimax",
    "Node",
    "ParseError",
    "Random",
    "SearchResult",
    "VecEnv",
    "__version__",
    "evaluate",
    "gomoku",
    "lines",
    "load",
    "match",
    "othello",
    "round_robin",
    "save",
    "selfplay",
    "simd",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return _import_module(f"{__name__}.{name}")
        if name in _LAZY_NAMES:
            return getattr(_import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
