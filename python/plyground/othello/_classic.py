"""The players of two course programs."""

from plyground import _core
from plyground._base.agent import Agent, settings
from plyground._support import checks
from plyground.agents import AlphaBeta
from plyground.othello._evaluators import StabilityEvaluator


@settings
class StabilityPlayer(Agent):
    """A course program's player: alpha-beta to depth `level` with `StabilityEvaluator`."""

    level: int = 4

    def __post_init__(self) -> None:
        self._set(level=checks.integer("level", self.level, 1, _core.MAX_DEPTH))

    def _player(self, board: _core.Board) -> _core.Player:
        return AlphaBeta(self.level, StabilityEvaluator([1]))._player(board)


@settings
class HistoryPlayer(Agent):
    """A course program's player: alpha-beta ordered by a history table, to `depth` plies.

    It judges by square weights and mobility. With `endgame` empty squares or fewer it searches to
    the end, and its score is the exact final margin.
    """

    depth: int = 7
    endgame: int = 11

    def __post_init__(self) -> None:
        self._set(
            depth=checks.integer("depth", self.depth, 1, _core.MAX_DEPTH),
            endgame=checks.integer("endgame", self.endgame, 0, 64),
        )

    def _player(self, board: _core.Board) -> _core.Player:
        return _core.history_player(board, self.depth, self.endgame)
