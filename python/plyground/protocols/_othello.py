"""What both ends of the two Othello protocols share.

Every command line loads the protocols, so `formats` waits until it is needed.
"""

from typing import Any

from plyground import othello
from plyground._base.game import Game

#: GRhino's GTP command for a position: 64 cells, and the colour to move.
SET_UP = "grhino-setup_board"
#: No game has more moves.
MAX_DEPTH = 60


def to_ggf(board: othello.Board) -> str:
    """The board's game on one line."""
    from plyground import formats

    return " ".join(formats.dumps([othello.Game(board=board)], format="ggf").split())


def from_ggf(text: str) -> othello.Board:
    from plyground import formats

    return _only_board(formats.loads(text, format="ggf"))


def from_file(path: str) -> othello.Board:
    from plyground import formats

    return _only_board(formats.load(path))


def _only_board(games: list[Game[Any]]) -> othello.Board:
    """The board of the first game that a manager has sent."""
    if not games or not isinstance(games[0], othello.Game):
        raise ValueError("there is no game of Othello in it")
    return games[0].board
