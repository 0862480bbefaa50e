"""The exact solver."""

from __future__ import annotations

import time
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from plyground import _core
from plyground._base.agent import settings
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground.agents._engines import UntracedEngine, table_megabytes
from plyground.othello._game import othello_board

if TYPE_CHECKING:
    import threading


@dataclass(frozen=True, eq=False)
class Solution:
    """The result of perfect play.

    Attributes:
        score: The mover's final margin, with the empty squares given to the winner. With
            `outcome_only` it is 1, 0 or -1.
        pv: Perfect play to the end of the game, with its passes. With `outcome_only` it stops at
            the first disc.
        nodes: The moves made, whether to search them or only to order them.
        seconds: The time taken.
        board: A copy of the board that was solved.
    """

    score: int
    pv: list[int]
    nodes: int
    seconds: float
    board: _core.OthelloBoard = field(repr=False)

    @property
    def move(self) -> int | None:
        """A best move; None if the game is over."""
        return self.pv[0] if self.pv else None

    def __str__(self) -> str:
        names = [self.board.move_name(move) for move in self.pv]
        if not names:
            return f"game over: score {self.score:+d}"
        return (
            f"{names[0]}: score {self.score:+d}, {self.nodes:,} nodes in {self.seconds:.3f} s, "
            f"line {' '.join(names)}"
        )


def native_solver(outcome_only: bool, table_mb: int) -> _core.OthelloSolver:
    return _core.OthelloSolver(checks.flag("outcome_only", outcome_only), table_megabytes(table_mb))


@settings
class Solver(UntracedEngine):
    """`solve` as an agent, which plays perfectly. Its score is the mover's final margin.

    It suits endgames, and whole games on 4 by 4. `outcome_only` and `table_mb` are as in `solve`.
    """

    _: KW_ONLY
    outcome_only: bool = False
    table_mb: int = _core.OTHELLO_TABLE_MB

    def __post_init__(self) -> None:
        self._set(
            outcome_only=checks.flag("outcome_only", self.outcome_only),
            table_mb=table_megabytes(self.table_mb),
        )

    def _player(self, board: _core.Board) -> _core.Player:
        return native_solver(self.outcome_only, self.table_mb).player(othello_board(board))


def solve(
    board: _core.Board,
    threads: int | None = 1,
    *,
    outcome_only: bool = False,
    table_mb: int = _core.OTHELLO_TABLE_MB,
    stop: threading.Event | None = None,
) -> Solution:
    """Searches to the end of the game, for the exact margin and a line of perfect play.

    Twenty empty squares take about a tenth of a second, and each one more takes 2.5 times as long.
    The whole game takes no time on 4 by 4, and under a minute on 6 by 6.

    Args:
        board: An Othello board of 4, 6 or 8 squares a side. It is left as it was.
        threads: How many share the search; None means one for each core. The score is the same
            with any number, but the choice among equal moves may differ.
        outcome_only: Finds only win, draw or loss, which is quicker.
        table_mb: The most memory for the table, in megabytes. Small endgames take less.
        stop: Setting this from another thread raises `Cancelled` here.
    """
    own_board, solver = othello_board(board), native_solver(outcome_only, table_mb)
    started = time.perf_counter()
    score, line, nodes = solver.solve(own_board, checks.threads(threads), watcher(stop))
    return Solution(score, line, nodes, time.perf_counter() - started, own_board)
