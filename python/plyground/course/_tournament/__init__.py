"""A tournament between a class's agents."""

from plyground.course._tournament._results import (
    ForfeitedGame,
    MeanScore,
    SinglePlayerTournamentResult,
    TournamentResult,
)
from plyground.course._tournament._settings import Tournament, tournament

__all__ = [
    "ForfeitedGame",
    "MeanScore",
    "SinglePlayerTournamentResult",
    "Tournament",
    "TournamentResult",
    "tournament",
]
