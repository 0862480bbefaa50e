"""The games that can be played at the terminal."""

from plyground._base import registry
from plyground._base.terminal import Terminal
from plyground._core import Board
from plyground.tui._python_games import RulesTerminal

GAMES = {game.name: game for game in registry.games() if game.terminal is not None}
TITLES = {name: game.title for name, game in GAMES.items()}


def terminal(game: str) -> Terminal:
    found = GAMES[game].terminal if game in GAMES else None
    if found is None:
        raise ValueError(f"{game} cannot be played at the terminal")
    return found


def is_python_game(board: Board) -> bool:
    return not registry.describe(board).is_native


def terminal_of(board: Board) -> Terminal:
    return RulesTerminal(board) if is_python_game(board) else terminal(board.game)


def is_for_one(board: Board) -> bool:
    return registry.describe(board).players == 1
