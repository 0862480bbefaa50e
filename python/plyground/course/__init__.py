"""A course on game search: its notebooks, exercises that check themselves, and a tournament."""

from plyground._support.pickles import publish
from plyground.course._evaluators import piece_lead
from plyground.course._exercises import check_alphabeta, check_function, check_minimax, check_moves
from plyground.course._material import copy_notebooks
from plyground.course._tournament import (
    ForfeitedGame,
    MeanScore,
    SinglePlayerTournamentResult,
    TournamentResult,
    tournament,
)
from plyground.course._trace import trace
from plyground.course._verdict import Verdict

__all__ = [
    "ForfeitedGame",
    "MeanScore",
    "SinglePlayerTournamentResult",
    "TournamentResult",
    "Verdict",
    "check_alphabeta",
    "check_function",
    "check_minimax",
    "check_moves",
    "copy_notebooks",
    "piece_lead",
    "tournament",
    "trace",
]


publish(globals())
