"""The engine, as an agent."""

from dataclasses import KW_ONLY

from plyground import _core
from plyground._base.agent import check_limits, limits, settings
from plyground._support import checks
from plyground.agents._engines import TableEngine, table_megabytes
from plyground.gomoku._game import gomoku_board
from plyground.gomoku._network import NetworkEvaluator

_DEFAULT_SECONDS = 0.1
_MAX_DEPTH = 60


@settings
class Engine(TableEngine):
    """A tournament player of five in a row, under every rule and on boards from 5 by 5 up.

    Its score is a hundred times the log-odds that the mover wins, or `WIN - n` when it sees a five
    coming in n plies. The first limit to be reached stops a search; with none, it takes 0.1 s.
    Between direct calls it keeps its table, and its clock, until `reset`.

    Attributes:
        depth: Plies to search; it stops at 60. Forcing lines go further, and poor ones less far.
        evaluator: A `NetworkEvaluator`; by default the trained one.
        time: The most seconds for a move.
        nodes: The most positions to visit for a move.
        game_time: Seconds for all its moves in a game, which it shares out. The clock starts again
            when it is shown a board with more empty points than the last.
        threads: How many share each search; None means one for each core. With more than one, the
            result may differ from run to run.
        table_mb: The most memory for its table, in megabytes. Short searches take less.
    """

    depth: int | None = None
    evaluator: NetworkEvaluator | None = None
    _: KW_ONLY
    time: float | None = None
    nodes: int | None = None
    game_time: float | None = None
    threads: int | None = 1
    table_mb: int = _core.GOMOKU_TABLE_MB

    def __post_init__(self) -> None:
        check_limits(self)
        if self.game_time is not None:
            self._set(game_time=checks.positive("game_time", self.game_time))
        self._set(
            threads=None if self.threads is None else checks.threads(self.threads),
            table_mb=table_megabytes(self.table_mb),
        )
        NetworkEvaluator._check_for_engine(self.evaluator)

    def _native(self, board: _core.Board) -> _core.GomokuEngine:
        gomoku_board(board)
        if self.depth is not None and self.depth > _MAX_DEPTH:
            checks.warn(f"Gomoku's engine stops at depth {_MAX_DEPTH}, not {self.depth}")
        return _core.GomokuEngine(
            (self.evaluator or NetworkEvaluator())._model,
            limits(self, (None, None if self.game_time else _DEFAULT_SECONDS, None)),
            self.game_time,
            checks.threads(self.threads),
            self.table_mb,
        )
