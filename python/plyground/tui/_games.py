"""The games that can be played at the terminal."""

from plyground._base import registry
from plyground._base.terminal import Terminal
from plyground._core import Board

GAMES = {game.name: game for game in registry.games() if game.terminal is not None}
TITLES = {name: game.title for name, game in GAMES.items()}


def terminal(game: str) -> Terminal:
    found = GAMES[game].terminal if game in GAMES else None
    if found is None:
        raise ValueError(f"{game} cannot be played at the terminal")
    return found


def is_for_one(board: Board) -> bool:
    return registry.describe(board).players == 1
