"""Othello, Gomoku and Color Lines, for teaching and researching game search.

>>> import plyground as pg
>>> board = pg.othello.Board.from_moves("f5d6")
>>> board.push(pg.AlphaBeta(depth=4)(board))
"""

import atexit as _atexit
import sys as _sys
from importlib import import_module as _import_module
from typing import TYPE_CHECKING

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
from plyground._core import Chance as _Chance
from plyground._core import stop_other_threads as _stop_other_threads

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

    from plyground import agents as agents
    from plyground import arena as arena
    from plyground import course as course
    from plyground import data as data
    from plyground import envs as envs
    from plyground import evaluators as evaluators
    from plyground import examples as examples
    from plyground import formats as formats
    from plyground import gomoku, lines, othello
    from plyground import protocols as protocols
    from plyground import torch as torch
    from plyground import tune as tune
    from plyground import viz as viz
    from plyground._base.game import Game
    from plyground._base.game_tree import GameTree
    from plyground._base.rules import Rules
    from plyground._base.search import Node, SearchResult
    from plyground.agents import (
        MCTS,
        Agent,
        AlphaBeta,
        Cancelled,
        Expectimax,
        Expectiminimax,
        Minimax,
        Random,
    )
    from plyground.arena import evaluate, match, ratings, round_robin, sprt
    from plyground.data import Dataset, label, selfplay
    from plyground.envs import VecEnv
    from plyground.evaluators import Evaluator
    from plyground.formats import load, save


BLACK = Color.BLACK
WHITE = Color.WHITE
#: What `Rules.to_move` gives at a chance node.
CHANCE = _Chance.CHANCE


def _repr_svg_(self: Board) -> str:
    from plyground._base.registry import describe

    return describe(self).drawing(self).svg()


def _repr_html_(self: Board) -> str:
    from plyground._base.registry import describe

    return describe(self).drawing(self).html()


# Pictures are drawn in Python, which the extension knows nothing about.
Board._repr_svg_ = _repr_svg_  # type: ignore[method-assign]
Board._repr_html_ = _repr_html_  # type: ignore[method-assign]


class _MovedModules:
    """An import hook for the private modules that old pickles name. It is asked last."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if not name.startswith("plyground."):
            return None
        from plyground._support.pickles import moved_module

        return moved_module(name)


_sys.meta_path.append(_MovedModules)


@_atexit.register
def _end_searches() -> None:
    if _stop_other_threads():
        from plyground._support.shutdown import wait_for_other_threads

        wait_for_other_threads()


# Each module, with the names that it lends to this one, loads when it is first used. A program
# that plays Gomoku then never waits for Othello's engine, or for Parquet.
_LENT_NAMES = {
    "_base.game": ("Game",),
    "_base.game_tree": ("GameTree",),
    "_base.rules": ("Rules",),
    "_base.search": ("Node", "SearchResult"),
    "agents": (
        "MCTS",
        "Agent",
        "AlphaBeta",
        "Cancelled",
        "Expectimax",
        "Expectiminimax",
        "Minimax",
        "Random",
    ),
    "arena": ("evaluate", "match", "ratings", "round_robin", "sprt"),
    "data": ("Dataset", "label", "selfplay"),
    "envs": ("VecEnv",),
    "evaluators": ("Evaluator",),
    "formats": ("load", "save"),
}
#: Also loaded on first use, but left out of `import *`, as some need extras.
_MODULES = (
    "agents",
    "arena",
    "course",
    "data",
    "envs",
    "evaluators",
    "examples",
    "formats",
    "protocols",
    "torch",
    "tune",
    "viz",
)

__all__ = [
    "BLACK",
    "CHANCE",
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
    "Expectiminimax",
    "Forfeit",
    "Game",
    "GameTree",
    "IllegalMoveError",
    "Minimax",
    "Node",
    "ParseError",
    "Random",
    "Rules",
    "SearchResult",
    "VecEnv",
    "__version__",
    "evaluate",
    "gomoku",
    "label",
    "lines",
    "load",
    "match",
    "othello",
    "ratings",
    "round_robin",
    "save",
    "selfplay",
    "simd",
    "sprt",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __dir__():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        lender = next((module for module, names in _LENT_NAMES.items() if name in names), None)
        module = _import_module(f"{__name__}.{lender or name}")
        return globals().setdefault(name, getattr(module, name) if lender else module)

    def __dir__() -> list[str]:
        from plyground._base.registry import NAMES

        return sorted({*__all__, *_MODULES, *NAMES})
