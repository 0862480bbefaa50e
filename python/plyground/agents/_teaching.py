"""The depth-first searches that a course teaches."""

from dataclasses import KW_ONLY

from plyground import _core
from plyground._base.agent import Agent, Limits, check_limits, limits, settings
from plyground._base.evaluator import for_core
from plyground._base.registry import describe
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

    def _limits(self, board: _core.Board, usual_depth: int) -> Limits:
        return limits(self, (describe(board).default_depth(board) or usual_depth, None, None))


@settings
class Minimax(_DepthFirst):
    """Plain minimax, for two players.

    A finished game n plies from the root is worth `WIN - n` to its winner and 0 when drawn, or its
    utility if it is written in Python. Any other leaf is worth what the evaluator says. Of equal
    moves it plays the first.

    Attributes:
        depth: Plies to search; a pass is one. It is 3 if no limit is given.
        evaluator: A native evaluator or a function of a board; by default the game's own.
        time: Seconds for a move. The search deepens, and its last finished depth stands.
        nodes: The most positions to visit, in the same way.
        width: Tries only this many of each position's most promising moves.
    """

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = for_core(self.evaluator, board)
        return _core.minimax(board, self._limits(board, 3), evaluator, self.width)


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
        if not self.iterative and (self.time is not None or self.nodes is not None):
            checks.warn("iterative=False has no effect under time or nodes, which need deepening")
        return _core.alpha_beta(
            board,
            self._limits(board, 6),
            for_core(self.evaluator, board),
            self.width,
            [getattr(self, name) for name in _REFINEMENTS],
        )


@settings
class Expectimax(_DepthFirst):
    """Expectimax: the best move, when all else is up to chance.

    An opponent is taken to move uniformly at random, and scores are as in `Expectiminimax`.

    In a game for one, a line of play is worth the points that it scores, plus what the evaluator
    says of its last afterstate. A game that ends after n moves is worth `n - WIN`. Chance is
    sampled from the position's key, so the same position always gets the same move.

    Attributes:
        depth: Moves to look ahead. It is 1 if no limit is given.
        evaluator: A native evaluator or a function of a board; by default the game's own.
        time: Seconds for a move. The search deepens, and its last finished depth stands.
        nodes: The most positions to visit, in the same way.
        width: Where chance is sampled, only this many moves, the best at one ply, are searched
            deeper; None for all.
        samples: How many samples of chance are averaged after each move.
    """

    _: KW_ONLY
    width: int | None = 6
    samples: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(samples=checks.integer("samples", self.samples, 1, _MAX_SAMPLES))

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = for_core(self.evaluator, board)
        given = self._limits(board, 1)
        is_set = self.width not in (None, Expectimax.width) or self.samples != Expectimax.samples
        if describe(board).players == 1:
            if is_set and given[0] == 1:
                checks.warn("width and samples have no effect at depth 1, which samples no chance")
            return _core.expectimax(board, given, evaluator, self.width, self.samples)
        if is_set:
            raise ValueError(
                f"Expectimax tries every move and outcome of {describe(board).title}: width and "
                "samples are for a game whose chance is sampled"
            )
        return _core.expectimax(board, given, evaluator, None, self.samples)


@settings
class Expectiminimax(_DepthFirst):
    """Minimax with chance nodes, each worth the average of its outcomes by their probabilities.

    Chance uses no ply of depth, so the evaluator always meets a player's turn. `depth` (3 if no
    limit is given), `evaluator`, `time`, `nodes` and `width` are as in `Minimax`.
    """

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = for_core(self.evaluator, board)
        return _core.expectiminimax(board, self._limits(board, 3), evaluator, self.width)
