"""The player of a course program."""

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import Agent, is_built_in, settings
from plyground._core import GomokuBoard as Board
from plyground._support import checks


@settings
class ClassicScorer(Agent):
    """A student's original player: it marks every empty point and plays the highest.

    It looks no further ahead. `as_printed` reproduces a slip in the published listing, which reads
    the mover's line along the rising diagonal on all four axes.
    """

    as_printed: bool = False

    def __post_init__(self) -> None:
        self._set(as_printed=checks.flag("as_printed", self.as_printed))

    def marks(self, board: Board) -> NDArray[np.int64]:
        """The mark of every point, indexed [row, column], with 0 on occupied points."""
        return _core.classic_marks(board_checks.board(board), self.as_printed)

    def _player(self, board: _core.Board) -> _core.Player:
        if is_built_in(self) and type(self).marks is not ClassicScorer.marks:
            checks.warn(f"{type(self).__name__}.marks does not change its play: override __call__")
        return _core.classic_scorer(self.as_printed)
