"""Color Lines' game, and the names that its board takes."""

from typing import ClassVar, Final

from plyground import _core
from plyground._base import game
from plyground._base.agent import AgentLike
from plyground._core import Color
from plyground._core import LinesBoard as Board

#: The names that `Board(scoring=...)` takes.
SCORINGS: Final[tuple[str, ...]] = tuple(_core.LINES_SCORINGS)


class Game(game.Game[Board]):
    """A game of Color Lines. A `player` of None is a person. Its `result` is the final score."""

    _BOARD = Board
    _SIDES: ClassVar[dict[Color, str]] = {Color.BLACK: "Player"}

    def __init__(self, player: AgentLike | None = None, board: Board | None = None) -> None:
        super().__init__(player, None, board)

    @property
    def player(self) -> AgentLike | None:
        """The agent, or None for a person."""
        return self.players[Color.BLACK]

    def _board_result(self) -> int | None:
        return self.board.score if self.board.is_over() else None

    def _result_if_lost_by(self, side: Color) -> int:
        return self.board.score
