"""Search in Othello. Write the four functions, and hand this file in under your own name.

To see your marks so far, run: plyground check assignment.toml starter.py
"""

import math
from collections.abc import Callable

from plyground import othello


def legal_moves(board: othello.Board) -> list[int]:
    """The moves, worked out from `board.cells` and `board.turn` alone.

    A side with no square to play has the one move `othello.PASS`. A finished game has none.
    """
    raise NotImplementedError


def alphabeta(
    board: othello.Board,
    depth: int,
    evaluate: Callable[[othello.Board], float],
    alpha: float = -math.inf,
    beta: float = math.inf,
    ply: int = 0,
) -> float:
    """The score for the side to move. A game won n plies from the root is worth `pg.WIN - n`."""
    raise NotImplementedError


def evaluate(board: othello.Board) -> float:
    """How good the position is for the side to move. It is marked by how well it plays."""
    raise NotImplementedError


def agent(board: othello.Board) -> int:
    """Your move, within 0.2 seconds."""
    raise NotImplementedError
