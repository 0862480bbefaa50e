"""The random player."""

from plyground import _core
from plyground._base.agent import Agent, settings
from plyground._support import checks


@settings
class Random(Agent):
    """Plays a uniformly random legal move. Each call advances its own stream."""

    seed: int = 0

    def __post_init__(self) -> None:
        self._set(seed=checks.seed(self.seed))

    def _player(self, board: _core.Board) -> _core.Player:
        return _core.random_player(board)
