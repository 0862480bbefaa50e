"""Proofs of forced wins."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING

from plyground import _core
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground.gomoku._game import gomoku_board

if TYPE_CHECKING:
    import threading

_DEFAULT_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Solution:
    """A proved win for the mover.

    Attributes:
        pv: The main line, up to the five: the attack, against the longest defence that was met.
        nodes: The positions visited.
        seconds: The time taken.
        board: A copy of the board that was solved.
    """

    pv: list[int]
    nodes: int
    seconds: float
    board: _core.GomokuBoard = field(repr=False)

    @property
    def move(self) -> int:
        """A move that wins."""
        return self.pv[0]

    @property
    def score(self) -> int:
        """`WIN` less the plies of the main line."""
        return int(_core.WIN) - len(self.pv)

    def __str__(self) -> str:
        names = [self.board.move_name(move) for move in self.pv]
        return (
            f"{names[0]}: five on ply {len(names)}, {self.nodes:,} nodes in {self.seconds:.3f} s, "
            f"line {' '.join(names)}"
        )


def solve(
    board: _core.Board,
    time: float | None = None,
    *,
    nodes: int | None = None,
    threes: bool = True,
    stop: threading.Event | None = None,
) -> Solution | None:
    """Looks for a forced win for the mover, by fours and open threes.

    A win that it returns is real under the board's rule. None means only that it found no such
    win, within its limits or at all: quiet moves may still win.

    Args:
        board: A Gomoku board with `connect=5`. It is left as it was.
        time: The most seconds to take; 1 if no limit is given.
        nodes: The most positions to visit. With this limit alone, the answer never varies.
        threes: False allows only continuous fours.
        stop: Setting this from another thread raises `Cancelled` here.
    """
    own_board, nodes = gomoku_board(board), checks.optional_integer("nodes", nodes, 1)
    if time is not None or nodes is None:
        time = checks.positive("time", _DEFAULT_SECONDS if time is None else time)
    started = perf_counter()
    limits = (None, time, nodes)
    found = _core.gomoku_solve(own_board, checks.flag("threes", threes), limits, watcher(stop))
    return None if found is None else Solution(*found, perf_counter() - started, own_board)
