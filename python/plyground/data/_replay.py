"""Rebuilding a stored game as a board with its moves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from plyground import _core
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground.data._python_games import Starts
from plyground.data._view import View


class Replay:
    """The whole game that a row of a view belongs to."""

    def __init__(self, view: View, row: int, starts: Callable[[], Starts]) -> None:
        source, stored = view.stored_row(row)
        place = source.index.between(stored, stored + 1).start
        first, length = int(source.index.firsts[place]), int(source.index.lengths[place])
        self._columns = columns = source.span(first, first + length, view.reader).columns
        [self._history] = source.histories(np.array([place]), view.reader)
        #: The `ply` of that row.
        self.ply = int(columns["ply"][stored - first])
        if not source.manifest.is_native:
            self._end = starts().replayed(self._history, columns)
            return
        start = source.start._unpacked(self._history.start)
        self._end = describe(start).reseeded(start, int(columns["seed"][0]))
        self._end.push_moves(self._history.moves.tolist())

    def board(self, ply: int) -> _core.Board:
        """The position of the game's row that has, or had, this `ply`."""
        later = len(self._history.moves) - self._history.lead - ply
        return self._end.rewound(self._end.ply - later)

    def game(self) -> Game[Any]:
        game, end = Game.from_board(self._end), self._end
        if self._columns["truncated"][0]:
            return game
        if describe(end).players == 1:
            game.result = describe(end).points(end)
        elif np.isnan(self._columns["margin"][0]):
            # The result was recorded, and the board does not show it.
            game.result = int(np.sign(self._history.value)) * self.board(0).turn
        return game
