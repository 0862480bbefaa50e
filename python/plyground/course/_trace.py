"""A student's own search, as a tree to step through."""

import itertools
import math
import numbers
import time
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, NamedTuple

from plyground._base import board_checks
from plyground._base.registry import describe
from plyground._base.search import SearchResult
from plyground._core import MAX_DEPTH, Board, Color
from plyground._support import checks
from plyground.course import _visits
from plyground.course._calls import Call, Recorder, next_steps
from plyground.course._evaluators import piece_lead
from plyground.course._student_code import require_search
from plyground.course._visits import Visit
from plyground.evaluators import EvaluatorLike


class _Reading(NamedTuple):
    """A way to understand what a search's calls return."""

    #: Whose numbers they all are, as with MAX and MIN; None if each is its mover's, as in negamax.
    side: Color | None
    #: Where the score is in a pair of a score and a move.
    place: int


class _Searched(NamedTuple):
    """A call that searched a position, with what the rules say of that."""

    call: Call
    board: Board
    depth: int
    children: list["_Searched"]

    @property
    def side(self) -> Color:
        """Whose numbers a `Node` holds here."""
        return self.board.turn if isinstance(self.board.turn, Color) else Color.BLACK

    def sign(self, reading: _Reading) -> int:
        return self.side * (reading.side or self.side)

    def score(self, reading: _Reading) -> float | None:
        value = self.call.returned
        if isinstance(value, tuple | list) and len(value) > reading.place:
            value = value[reading.place]
        if not isinstance(value, numbers.Real) or math.isnan(score := checks.as_float(value)):
            return None
        return score * (1 if self.call.is_evaluator else self.sign(reading))

    def worth(self, child: "_Searched", reading: _Reading) -> float:
        score = child.score(reading)
        return -math.inf if score is None else score * child.side * self.side

    def best_child(self, reading: _Reading) -> "_Searched | None":
        if not isinstance(self.board.turn, Color):
            return None
        return max(self.children, key=lambda child: self.worth(child, reading), default=None)

    def walk(self) -> Iterator["_Searched"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def agrees(self, reading: _Reading) -> bool:
        """Whether, read so, its score is what minimax would make of what lies below it."""
        score = self.score(reading)
        if (best := self.best_child(reading)) is not None:
            return score == self.worth(best, reading)
        if score is not None and self.board.is_over():
            return score * self.side * self.board._payoff > 0
        return score is not None and score == self.call.evaluation


def _search_functions(call: Call) -> set[CodeType | None]:
    """Moves are ordered before they are searched, so a position's last call is a search's."""
    return {last.code for last in call.below[-1:]}.union(*map(_search_functions, call.below))


def _searched(call: Call, board: Board, depth: int, searches: set[CodeType | None]) -> _Searched:
    below = [each for each in call.below if each.code in searches and not each.is_evaluator]
    below = below or [each for each in call.below if each.is_evaluator]
    depth = depth if call.depth is None or call.depth > depth else call.depth
    left, ply = depth - isinstance(board.turn, Color), len(call.path)
    children = []
    for step, run in itertools.groupby(below, lambda each: each.path[ply]):
        calls, after = list(run), describe(board).followed(board, [step])
        # A search with a stack of its own passes through positions without a call.
        if any(len(each.path) > ply + 1 for each in calls):
            deeper = [each for each in calls if len(each.path) > ply + 1]
            calls = [Call((*call.path, step), None, below=deeper)]
        children += [_searched(each, after, max(0, left), searches) for each in calls]
    return _Searched(call, board, depth, children)


def _visit(node: _Searched, reading: _Reading, probability: float | None = None) -> Visit:
    call, steps = node.call, next_steps(node.board)
    move = call.path[-1] if call.path else None
    visit = Visit(move, node.depth, node.score(reading), probability=probability)
    if call.window is not None:
        alpha, beta = call.window
        visit.window = (alpha, beta) if node.sign(reading) > 0 else (-beta, -alpha)
    visit.children = [_visit(c, reading, steps.get(c.call.path[-1])) for c in node.children]
    tried = {child.move for child in visit.children}
    if tried:
        visit.pruned = [step for step in steps if step not in tried]
        visit.cutoff = "beta" if visit.pruned else None
    elif steps and node.depth and call.evaluation is None and call.path:
        visit.cutoff = "table"
    return visit


def trace(
    function: Callable[..., Any],
    board: Board,
    depth: int = 3,
    *,
    evaluator: EvaluatorLike = piece_lead,
) -> SearchResult:
    """Runs a student's own search, and returns its tree for `viz.tree` to step through.

    Each call that is about a new position is a node, whether it is given the board, a copy, or in
    a game written in Python an argument called `state`. Its score is what the call returned, alone
    or with a move, and its window is the arguments `alpha` and `beta`. The search may be negamax,
    or MAX and MIN. Calls that only order the moves are left out.

    Args:
        function: Called as `function(board, depth, evaluate)`, as in the checks.
        board: The position to search. The function gets a copy.
        depth: The plies to search.
        evaluator: What the function is given to judge leaves by.
    """
    require_search(function)
    checks.function("evaluator", evaluator)
    board, depth = (
        board_checks.unfinished_board(board),
        checks.integer("depth", depth, 1, MAX_DEPTH),
    )
    if describe(board).players == 1:
        raise TypeError(f"trace follows searches for two players, not {describe(board).title}")
    started = time.perf_counter()
    call = Recorder(board, evaluator).run(function, depth)
    seconds = time.perf_counter() - started
    root = _searched(call, board, depth, _search_functions(call))
    nodes = list(root.walk())
    readings = [_Reading(side, place) for place in (0, 1) for side in (None, *Color)]
    reading = max(readings, key=lambda each: sum(node.agrees(each) for node in nodes))
    line, node = [], root
    while (best := node.best_child(reading)) is not None:
        line.append(best.call.path[-1])
        node = best
    if not line:
        checks.warn("the tree has only its root, as the function made no call on a later position")
    tree = _visits.tree(_visit(root, reading), board)
    move = (line or board.legal_moves())[0]
    return SearchResult(move, tree.score, line, depth, len(nodes), seconds, board, passes=[tree])
