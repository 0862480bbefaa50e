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
#: A clock is shared as if there were this many more moves to make.
_SPARE_MOVES = 2


def moves_left(board: othello.Board) -> int:
    """The moves among which the mover's clock is shared."""
    return (board.size**2 - sum(board.counts())) // 2 + _SPARE_MOVES


def to_ggf(board: othello.Board, **headers: str) -> str:
    """The board's game on one line."""
    from plyground import formats

    game = othello.Game(board=board)
    game.headers.update(headers)
    return formats.dumps([game], format="ggf").strip()


def from_ggf(text: str) -> othello.Game:
    from plyground import formats

    return _first_game(formats.loads(text, format="ggf"))


def from_file(path: str) -> othello.Board:
    from plyground import formats

    return _first_game(formats.load(path)).board


def _first_game(games: list[Game[Any]]) -> othello.Game:
    if not games or not isinstance(games[0], othello.Game):
        raise ValueError("there is no game of Othello in it")
    return games[0]
