"""All that generic code knows of a game."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyground._core import Board

if TYPE_CHECKING:
    from plyground._base.agent import Agent
    from plyground._base.evaluator import Evaluator, EvaluatorLike
    from plyground._base.game import Game


class Description:
    """A game's facts and habits. The defaults suit a game for two, without chance.

    A built-in game registers one instance of its subclass. A game made at run time registers
    nothing: its boards carry their description.
    """

    #: What `board.game`, files and the command line call it.
    name: str
    #: What sentences call it.
    title: str
    board_class: type[Board]
    game_class: Callable[..., Game[Any]]
    #: 1 for a game played for points, or 2 for a zero-sum game between Black and White.
    players = 2
    #: Whether anything after the start is drawn at random.
    has_chance = False
    #: Whether the first position is dealt from a seed, so that games need no openings.
    has_random_start = False
    #: The kinds of native evaluator. The first is the default.
    evaluators: tuple[type[Evaluator], ...] = ()
    #: The game's own agents, by their names on the command line.
    agents: Mapping[str, Callable[..., Agent]] = {}

    def new_board(self, **rules: Any) -> Board:
        """The starting position under these rules, which are those of `board.rules`."""
        return self.board_class(**rules)

    def new_game(self, board: Board) -> Game[Any]:
        """A game between people, with the board's moves as its record."""
        return self.game_class(board=board)

    def default_evaluator(self, board: Any) -> EvaluatorLike:
        """What a search of this board uses if it is given no evaluator."""
        return self._first_evaluator

    @functools.cached_property
    def _first_evaluator(self) -> Evaluator:
        if not self.evaluators:
            raise TypeError(f"{self.title} has no default evaluator: give one")
        return self.evaluators[0]()

    def moves_to_try(self, board: Any) -> list[Any]:
        """The moves that searches try."""
        moves: list[Any] = board.legal_moves()
        return moves

    def opening_judge(self, board: Any) -> tuple[Agent, int] | None:
        """An agent that tells level openings better than a shallow search, and their length."""
        return None
