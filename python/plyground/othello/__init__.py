"""Othello: its board, game, evaluators and players."""

from plyground._base import registry
from plyground._core import OthelloBoard as Board
from plyground._core import perft
from plyground._support.pickles import publish
from plyground.agents._engines import ScoredMove
from plyground.othello._analysis import Analysis, MoveReview, analyze
from plyground.othello._classic import HistoryPlayer, StabilityPlayer
from plyground.othello._description import Othello
from plyground.othello._engine import Engine
from plyground.othello._evaluators import (
    TEXTBOOK_SQUARES,
    FeatureEvaluator,
    SquareEvaluator,
    StabilityEvaluator,
)
from plyground.othello._game import OPENINGS, PASS, SIZES, Game
from plyground.othello._labels import Labels, label
from plyground.othello._network import NetworkEvaluator
from plyground.othello._patterns import PatternEvaluator
from plyground.othello._solver import Solution, Solver, solve

__all__ = [
    "OPENINGS",
    "PASS",
    "SIZES",
    "TEXTBOOK_SQUARES",
    "Analysis",
    "Board",
    "Engine",
    "FeatureEvaluator",
    "Game",
    "HistoryPlayer",
    "Labels",
    "MoveReview",
    "NetworkEvaluator",
    "PatternEvaluator",
    "ScoredMove",
    "Solution",
    "Solver",
    "SquareEvaluator",
    "StabilityEvaluator",
    "StabilityPlayer",
    "analyze",
    "label",
    "perft",
    "solve",
]


registry.register(Othello())
publish(globals())


def __dir__() -> list[str]:
    return sorted(__all__)
