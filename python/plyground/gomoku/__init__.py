"""Gomoku and Renju: their board, game, evaluator and players."""

from plyground._base import registry
from plyground._core import GomokuBoard as Board
from plyground._support.pickles import publish
from plyground.agents._engines import ScoredMove
from plyground.gomoku._classic import ClassicScorer
from plyground.gomoku._description import Gomoku
from plyground.gomoku._engine import Engine
from plyground.gomoku._evaluators import PatternEvaluator
from plyground.gomoku._game import RULES, Game
from plyground.gomoku._network import NetworkEvaluator
from plyground.gomoku._solver import Solution, solve

__all__ = [
    "RULES",
    "Board",
    "ClassicScorer",
    "Engine",
    "Game",
    "NetworkEvaluator",
    "PatternEvaluator",
    "ScoredMove",
    "Solution",
    "solve",
]


registry.register(Gomoku())
publish(globals())


def __dir__() -> list[str]:
    return sorted(__all__)
