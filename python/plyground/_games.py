"""Which games there are. Each has a module of its name, with its `Board`, `Game` and evaluators.

Those modules build on the rest of the library, which reaches them only by name, through this one.
"""

import importlib
from typing import Any

from plyground import _core

DUELS = tuple(_core.DUELS)
SOLITAIRES = tuple(_core.SOLITAIRES)
NAMES = DUELS + SOLITAIRES


def module(game: str) -> Any:
    """The module of one of `NAMES`."""
    return importlib.import_module(f"plyground.{game}")


def is_solitaire(board: _core.Board) -> bool:
    """Whether one player plays against chance."""
    return board.game in SOLITAIRES


def moves_to_try(board: _core.Board) -> list[int]:
    """The moves that searches try: a game's `candidates`, or else all the legal ones."""
    moves: list[int] = getattr(board, "candidates", board.legal_moves)()
    return moves
