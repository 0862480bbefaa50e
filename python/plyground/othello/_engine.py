"""The engine, as an agent."""

from __future__ import annotations

from dataclasses import KW_ONLY

from plyground import _core
from plyground._base.agent import check_limits, limits, settings
from plyground._support import checks
from plyground.agents._engines import TableEngine, table_megabytes
from plyground.othello._fitted import FittedEvaluator
from plyground.othello._game import othello_board, require_standard_size
from plyground.othello._network import NetworkEvaluator
from plyground.othello._patterns import PatternEvaluator

_DEFAULT_SECONDS = 0.1
_SQUARES = 64


@settings
class Engine(TableEngine):
    """A tournament Othello player. Its score is the mover's expected final margin, in discs.

    The first limit to be reached stops a search; with none, it takes 0.1 s. Between direct calls
    it keeps its table, and its clock, until `reset`. Its weights are for 8 by 8 only.

    Attributes:
        depth: Plies to search; a pass is not one.
        evaluator: A `NetworkEvaluator`, by default the trained one, or a `PatternEvaluator`.
        time: Seconds for a move.
        nodes: Positions to visit for a move. It may go over by a few thousand, or near the end
            of a game by some tens of thousands.
        game_time: Seconds for all its moves in a game, which it shares out. The clock starts again
            when it is shown a board with more empty squares than the last.
        endgame: With `depth`, it plays perfectly from this many empty squares, or from `depth` if
            that is more. By default it is `depth + 8`, up to 24.
        selective: Whether to prune with Multi-ProbCut. Without it, `depth` searches every move.
        threads: How many share each search; None means one for each core. With more than one, the
            result may differ from run to run.
        table_mb: The most memory for its table, in megabytes. Short searches take less.
    """

    depth: int | None = None
    evaluator: PatternEvaluator | NetworkEvaluator | None = None
    _: KW_ONLY
    time: float | None = None
    nodes: int | None = None
    game_time: float | None = None
    endgame: int | None = None
    selective: bool = True
    threads: int | None = 1
    table_mb: int = _core.OTHELLO_TABLE_MB

    def __post_init__(self) -> None:
        check_limits(self)
        if self.game_time is not None:
            self._set(game_time=checks.positive("game_time", self.game_time))
        self._set(
            endgame=checks.optional_integer("endgame", self.endgame, 0, _SQUARES),
            selective=checks.flag("selective", self.selective),
            threads=None if self.threads is None else checks.threads(self.threads),
            table_mb=table_megabytes(self.table_mb),
        )
        if self.endgame is not None and self.depth is None:
            raise ValueError("endgame needs a depth: other limits solve as early as they allow")
        FittedEvaluator._check_for_engine(self.evaluator, "NetworkEvaluator or a PatternEvaluator")

    def _native(self, board: _core.Board) -> _core.OthelloEngine:
        advice = ": AlphaBeta and MCTS play any size, and solve takes 4x4 and 6x6"
        require_standard_size(othello_board(board), "the engine", advice)
        model = (self.evaluator or NetworkEvaluator())._model
        given = limits(self, (None, None if self.game_time else _DEFAULT_SECONDS, None))
        threads = checks.threads(self.threads)
        return _core.OthelloEngine(
            model, given, self.game_time, self.endgame, self.selective, threads, self.table_mb
        )
