"""The depth-first searches that a course teaches."""

from dataclasses import KW_ONLY

from plyground import _core
from plyground._base.agent import Agent, check_limits, limits, settings
from plyground._base.evaluator import for_core
from plyground._support import checks
from plyground.evaluators import EvaluatorLike

_REFINEMENTS = ("ordering", "table", "iterative", "pvs", "history", "killers")
_MAX_SAMPLES = 10_000


@settings
class _DepthFirst(Agent):
    depth: int | None = None
    evaluator: EvaluatorLike | None = None
    _: KW_ONLY
    time: float | None = None
    nodes: int | None = None
    width: int | None = None

    def __post_init__(self) -> None:
        check_limits(self)
        self._set(width=checks.optional_integer("width", self.width, 1))
        if self.evaluator is not None:
            checks.function("evaluator", self.evaluator)


@settings
class Minimax(_DepthFirst):
    """Plain minimax, for two players.

    A finished game n plies from the root is worth `WIN - n` to its winner and 0 when drawn. Any
    other leaf is worth what the evaluator says. Of equal moves it plays the lowest.

    Attributes:
        depth: Plies to search; a pass is one. It is 3 if no limit is given.
        evaluator: A native evaluator or a function of a board; by default the game's own.
        time: Seconds for a move. The search deepens, and its last finished depth stands.
        nodes: The most positions to visit, in the same way.
        width: Tries only this many of each position's most promising moves.
    """

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = for_core(self.evaluator, board)
        return _core.minimax(board, limits(self, (3, None, None)), evaluator, self.width)


@settings
class AlphaBeta(_DepthFirst):
    """Alpha-beta, for two players. It returns the score of `Minimax` from fewer nodes.

    `depth` (6 if no limit is given), `evaluator`, `time`, `nodes` and `width` are as in `Minimax`.
    Each refinement has a switch. None of them changes the score at a fixed depth.

    Attributes:
        ordering: Tries the moves that look best first.
        table: Remembers positions in a transposition table.
        iterative: Searches each depth in turn. Under `time` or `nodes` it always does.
        pvs: Principal-variation search: probes later moves with an empty window.
        history: Prefers moves that have caused cutoffs anywhere.
        killers: Prefers the last two moves that caused cutoffs at the same ply.
    """

    _: KW_ONLY
    ordering: bool = True
    table: bool = True
    iterative: bool = True
    pvs: bool = True
    history: bool = True
    killers: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(**{name: checks.flag(name, getattr(self, name)) for name in _REFINEMENTS})

    def _player(self, board: _core.Board) -> _core.Player:
        return _core.alpha_beta(
            board,
            limits(self, (6, None, None)),
            for_core(self.evaluator, board),
            self.width,
            [getattr(self, name) for name in _REFINEMENTS],
        )


@settings
class Expectimax(_DepthFirst):
    """Expectimax, for one player against chance.

    A line of play is worth the points that it scores, plus what the evaluator says of its last
    afterstate. A game that ends after n moves is worth `n - WIN`. Chance is drawn from the
    position's key, so the same position always gets the same move.

    Attributes:
        depth: Moves to look ahead. It is 1 if no limit is given.
        evaluator: A native evaluator or a function of a board; by default the game's own.
        time: Seconds for a move. The search deepens, and its last finished depth stands.
        nodes: The most positions to visit, in the same way.
        width: Only this many moves, the best at one ply, are searched deeper; None for all.
        samples: How many outcomes of chance are averaged after each move.
    """

    _: KW_ONLY
    width: int | None = 6
    samples: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(samples=checks.integer("samples", self.samples, 1, _MAX_SAMPLES))

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = for_core(self.evaluator, board)
        given = limits(self, (1, None, None))
        return _core.expectimax(board, given, evaluator, self.width, self.samples)
