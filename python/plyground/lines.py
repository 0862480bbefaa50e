"""Color Lines: its board, game, evaluators and engine."""

from typing import ClassVar, Final

from plyground import _core, _game
from plyground._core import Color
from plyground._core import LinesBoard as Board
from plyground._lines_engine.engine import Engine
from plyground._lines_engine.network import NetworkEvaluator
from plyground.agents import AgentLike
from plyground.evaluators import LinearEvaluator

__all__ = ["SCORINGS", "Board", "Engine", "Game", "NetworkEvaluator", "WindowEvaluator"]

#: The names that `Board(scoring=...)` takes.
SCORINGS: Final[tuple[str, ...]] = tuple(_core.LINES_SCORINGS)


class Game(_game.Game[Board]):
    """A game of Color Lines. A `player` of None is a person. Its `result` is the final score."""

    _BOARD = Board
    _SIDES: ClassVar[dict[Color, str]] = {Color.BLACK: "Player"}

    def __init__(self, player: AgentLike | None = None, board: Board | None = None) -> None:
        super().__init__({Color.BLACK: player}, board)

    @property
    def player(self) -> AgentLike | None:
        """The agent, or None for a person."""
        return self.players[Color.BLACK]

    def _board_result(self) -> int | None:
        return self.board.score if self.board.is_over() else None

    def _result_if_lost_by(self, side: Color) -> int:
        return self.board.score


class WindowEvaluator(LinearEvaluator, kind="lines.windows", default=True):
    """Counts the 140 windows of five cells in a line, by what they hold, in points to come.

    `empty_windows` hold nothing, and `one` to `four` hold that many balls of a single colour. A
    `blocked_` window also holds one ball of another colour, and `twice_blocked_three` two. The last
    feature is the number of `empty_cells`.
    """

    _build = staticmethod(_core.lines_windows)


def __dir__() -> list[str]:
    return sorted(__all__)
