"""What the games' engines and solvers share."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from plyground import _core
from plyground._base.agent import Agent, settings
from plyground._support import checks
from plyground._support.cancellation import watcher

if TYPE_CHECKING:
    import threading


MAX_TABLE_MB = 1 << 17


@dataclass(frozen=True)
class ScoredMove:
    """A move, and what an engine makes of it.

    Attributes:
        score: For the mover, on that engine's scale; minus infinity if the move was not searched.
        pv: The expected line of play, starting with the move.
        depth: The plies searched. Othello does not count passes, and at the end of its game this
            is the empty squares. It is 0 if the limits left no time for the move.
        exact: Whether the score is that of perfect play, which only Othello's engine ever knows.
    """

    score: float
    pv: list[int]
    depth: int
    exact: bool

    @property
    def move(self) -> int:
        """The move itself."""
        return self.pv[0]


class NativeEngine(Protocol):
    """An engine's settings in the extension."""

    def table_bytes(self) -> int: ...

    def player(self) -> _core.Player: ...

    def rank(
        self, board: _core.Board, count: int, watch: Callable[[int], object] | None
    ) -> list[tuple[float, list[int], int, bool]]: ...


@settings
class UntracedEngine(Agent):
    """An engine, whose search is too quick and too irregular to record."""

    #: The teaching search that can be traced in its place.
    _TRACEABLE: ClassVar[str] = "AlphaBeta"

    def _checked_trace(self, trace: bool) -> bool:
        if super()._checked_trace(trace):
            raise ValueError(
                f"the engine keeps no trace: trace {self._TRACEABLE} with its evaluator"
            )
        return False


@settings
class TableEngine(UntracedEngine):
    """An engine that keeps its table between direct calls, and can score several moves."""

    def _native(self, board: _core.Board) -> NativeEngine:
        """The engine's settings, once `board` is found to suit it."""
        raise NotImplementedError

    def _remembers(self) -> bool:
        return True

    def _player(self, board: _core.Board) -> _core.Player:
        return self._native(board).player()

    def _bytes_a_game(self, board: _core.Board) -> float:
        return self._native(board).table_bytes()

    def _share_table(self, other: TableEngine) -> None:
        """Goes on with the table of an engine that differs only in its `time`."""
        self._set(_players=other.__dict__.setdefault("_players", {}))

    def best_moves(
        self, board: _core.Board, count: int | None = None, *, stop: threading.Event | None = None
    ) -> list[ScoredMove]:
        """The best `count` moves, or all of them, best first, each with its own score.

        They share the limits of one move. Any that were not searched come last, with a `depth` of
        0 and a `score` of minus infinity. What the engine remembers is left as it was.
        """
        native, board = self._native(board), board.copy()
        maximum = min(
            checks.optional_integer("count", count, 1) or board.num_actions, board.num_actions
        )
        return [
            ScoredMove(score if depth else -math.inf, pv, depth, exact)
            for score, pv, depth, exact in native.rank(board, maximum, watcher(stop))
        ]


def table_megabytes(value: Any) -> int:
    return checks.integer("table_mb", value, 1, MAX_TABLE_MB)
