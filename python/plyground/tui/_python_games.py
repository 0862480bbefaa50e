"""A game written in Python at the terminal, where it is played line by line."""

import inspect
from typing import Any

from plyground._base.terminal import RANDOM_LEVEL, Level, Terminal
from plyground._support.text import printable

#: A longer list would push the board off the screen.
_MAX_MOVES_LISTED = 100


class RulesTerminal(Terminal):
    """Its levels are Monte Carlo tree searches, which need nothing but the rules."""

    levels = (
        RANDOM_LEVEL,
        Level("easy", "mcts:simulations=30", "tries 30 random games a move"),
        Level("medium", "mcts:simulations=300", "tries 300 random games a move"),
        Level("hard", "mcts:simulations=3000", "tries 3,000 random games a move"),
    )
    shows_legal_moves = True

    def __init__(self, board: Any) -> None:
        self._board = board
        # A class without a docstring would otherwise inherit that of `Rules`.
        self.rules = printable(" ".join(inspect.cleandoc(type(board.rules).__doc__ or "").split()))

    @property
    def example(self) -> str:  # type: ignore[override]
        moves = self._board.legal_moves() or self._board.moves[:1] or ["..."]
        return printable(self._board.move_name(moves[0]))

    def variant(self, board: Any) -> str:
        return printable(repr(board.rules).removesuffix("()"))

    def notes(self, board: Any, *, legal_moves: bool) -> dict[str, list[str]]:
        moves = board.legal_moves() if legal_moves else []
        names = [printable(board.move_name(move)) for move in moves[:_MAX_MOVES_LISTED]]
        # Spaces do not count in a typed move, and here they would look like separators.
        names = ["".join(name.split()) for name in names]
        return {"Legal": names + ["..."] * (len(moves) > len(names))}


def outcomes_after(board: Any, index: int) -> list[str]:
    """What chance gave after the board's move of this index, or before any move if it is -1."""
    first = len(board.rewound(index)._steps) + 1 if index >= 0 else 0
    return [printable(str(step)) for step in board.rewound(index + 1)._steps[first:]]


def typed_move(board: Any, text: str) -> str | None:
    """The name of the legal move that was typed, in any case and with or without its brackets."""

    def bare(name: str) -> list[str]:
        return name.casefold().translate(str.maketrans(dict.fromkeys("()[],'\"", " "))).split()

    names = [board.move_name(move) for move in board.legal_moves()]
    alike = [name for name in names if bare(name) == bare(text)]
    exact = (name for name in names if "".join(name.split()) == "".join(text.split()))
    return next(exact, alike[0] if len(alike) == 1 else None)
