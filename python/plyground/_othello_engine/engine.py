"""The engine, as an agent."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from plyground import _checks, _core
from plyground._othello_engine.arguments import othello_board, table_megabytes, watcher
from plyground._othello_engine.patterns import PatternEvaluator
from plyground.agents._base import Agent, check_limits, limits, settings
from plyground.evaluators import _is_native

if TYPE_CHECKING:
    import threading

_DEFAULT_SECONDS = 0.1
_SQUARES = 64


@dataclass(frozen=True)
class ScoredMove:
    """A move, and what the engine makes of it.

    Attributes:
        score: The mover's expected final margin, in discs.
        pv: The expected line of play, starting with the move.
        depth: The plies searched, without passes. At the end of the game it is the empty squares.
        exact: Whether the score is the margin under perfect play.
    """

    score: float
    pv: list[int]
    depth: int
    exact: bool

    @property
    def move(self) -> int:
        """The move itself."""
        return self.pv[0]


@settings
class Engine(Agent):
    """A tournament Othello player. Its score is the mover's expected final margin, in discs.

    The first limit to be reached stops a search; with none, it takes 0.1 s. Between direct calls
    it keeps its table, and its clock, until `reset`.

    Attributes:
        depth: Plies to search; a pass is not one.
        evaluator: A `PatternEvaluator`; by default the trained one.
        time: Seconds for a move.
        nodes: Positions to visit for a move. It may go over by a few thousand.
        game_time: Seconds for all its moves in a game, which it shares out. The clock starts again
            when it is shown a board with more empty squares than the last.
        endgame: With `depth`, it plays perfectly from this many empty squares, or from `depth` if
            that is more. By default it is `depth + 8`, up to 24.
        selective: Whether to prune with Multi-ProbCut. Without it, `depth` searches every move.
        table_mb: The most memory for its table, in megabytes. Short searches take less.
    """

    depth: int | None = None
    evaluator: PatternEvaluator | None = None
    _: KW_ONLY
    time: float | None = None
    nodes: int | None = None
    game_time: float | None = None
    endgame: int | None = None
    selective: bool = True
    table_mb: int = _core.OTHELLO_TABLE_MB

    def __post_init__(self) -> None:
        check_limits(self)
        if self.game_time is not None:
            self._set(game_time=_checks.positive("game_time", self.game_time))
        self._set(
            endgame=_checks.optional_integer("endgame", self.endgame, 0, _SQUARES),
            selective=_checks.flag("selective", self.selective),
            table_mb=table_megabytes(self.table_mb),
        )
        if self.endgame is not None and self.depth is None:
            raise ValueError("endgame needs a depth: other limits solve as early as they allow")
        evaluator = self.evaluator
        if not (
            evaluator is None or (isinstance(evaluator, PatternEvaluator) and _is_native(evaluator))
        ):
            raise TypeError(
                f"the engine takes only a PatternEvaluator, not {type(evaluator).__name__}: "
                "AlphaBeta takes any evaluator"
            )

    def _remembers(self) -> bool:
        return True

    def _native(self) -> _core.OthelloEngine:
        patterns = (self.evaluator or PatternEvaluator())._patterns
        given = limits(self, (None, None if self.game_time else _DEFAULT_SECONDS, None))
        return _core.OthelloEngine(
            patterns, given, self.game_time, self.endgame, self.selective, self.table_mb
        )

    def _player(self, board: _core.Board) -> _core.Player:
        othello_board(board)
        return self._native().player()

    def _search(
        self, board: _core.Board, trace: bool, stop: threading.Event | None
    ) -> _core.Report:
        if trace:
            raise ValueError("the engine keeps no trace: trace AlphaBeta with a PatternEvaluator")
        return super()._search(board, trace, stop)

    def best_moves(
        self, board: _core.Board, count: int | None = None, *, stop: threading.Event | None = None
    ) -> list[ScoredMove]:
        """The best `count` moves, or all of them, best first, each with its own score.

        They share the limits of one move. The engine's table and clock are left as they were.
        """
        most = _checks.optional_integer("count", count, 1) or _SQUARES
        verdicts = self._native().rank(othello_board(board), min(most, _SQUARES), watcher(stop))
        return [ScoredMove(*verdict) for verdict in verdicts]
