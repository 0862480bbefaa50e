"""What both ends of the two Othello protocols share."""

from typing import Any

from plyground import formats, othello
from plyground._base.game import Game

#: GRhino's GTP command for a position: 64 cells, and the colour to move.
SET_UP = "grhino-setup_board"
#: No game has more moves.
MOST_DEPTH = 60


def to_ggf(board: othello.Board) -> str:
    """The board's game on one line."""
    return " ".join(formats.dumps([othello.Game(board=board)], format="ggf").split())


def only_board(games: list[Game[Any]]) -> othello.Board:
    """The board of the first game that a manager has sent."""
    if not games or not isinstance(games[0], othello.Game):
        raise ValueError("there is no game of Othello in it")
    return games[0].board
