"""The limits of Edax's readers for SGF and PGN, which its dialect keeps within."""

from typing import Any

from plyground import othello
from plyground._base.game import Game
from plyground._support import checks
from plyground._support.text import quoted

_STAND_INS = str.maketrans('[]{}"', "()()'")


def require_readable(game: Game[Any]) -> None:
    """Edax passes over a position in these formats, and plays the moves from its own start."""
    start = game.board.rewound()
    if not isinstance(start, othello.Board) or start.size != othello.Board().size:
        raise ValueError("Edax plays only Othello on 8x8")
    if start != othello.Board():
        raise ValueError("Edax reads a set-up position only from ggf")


def without(characters: str, text: str) -> str:
    """The text with look-alikes for characters that Edax would take for its end."""
    changed = text.translate({ord(one): _STAND_INS[ord(one)] for one in characters})
    if changed != text:
        checks.warn(f"Edax cannot read {quoted(text)}, so it is written as {quoted(changed)}")
    return changed
