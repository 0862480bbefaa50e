"""The checks that exercises end with."""

import dataclasses
import itertools
import math
import numbers
import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from plyground._base import board_checks, registry
from plyground._base.registry import describe
from plyground._core import WIN, Board
from plyground._support import checks
from plyground.agents import AlphaBeta, Minimax
from plyground.course import _positions
from plyground.course._comparison import Case, Comparison
from plyground.course._evaluators import piece_lead
from plyground.course._verdict import Verdict
from plyground.evaluators import EvaluatorLike

#: A search is tried only on trees that Python walks in a moment.
_MAX_TREE = 400
_MAX_DEPTH = 9
#: Sums taken in another order differ by this much, which is far less than one ply of `WIN`.
_TOLERANCE = 1e-6
_MAX_NAMED = 8
_MAX_NUMBERS = 100_000
_PLAIN: dict[str, Any] = dict.fromkeys(
    ("ordering", "table", "iterative", "pvs", "history", "killers"), False
)


def _is_score(value: Any) -> bool:
    """Whether it is a finite number."""
    try:
        return isinstance(value, numbers.Real) and math.isfinite(value)
    except OverflowError:
        return False


def _shown(value: Any) -> str:
    if not _is_score(value):
        return reprlib.repr(value)
    short = WIN - abs(float(value))
    if abs(short) < 1000:
        name = "WIN" if short == 0 else f"WIN {'-' if short > 0 else '+'} {abs(short):g}"
        return name if float(value) > 0 else f"-({name})"
    return f"{float(value):.10g}"


def _returned(found: object, expected: object) -> str:
    hint = " Is a return missing?" if found is None else ""
    return f"returned {_shown(found)}, expected {_shown(expected)}.{hint}"


class _Values(Comparison):
    def __init__(self, function: Callable[..., Any], reference: Callable[[Any], Any]) -> None:
        super().__init__(function)
        self._reference = reference

    def expected(self, case: Case) -> Any:
        return self._reference(case.board.copy())

    def complaint(self, case: Case, expected: Any, found: Any) -> str | None:
        if checks.holds_more_than(_MAX_NUMBERS, [expected, found]):
            return f"or the reference returned over {_MAX_NUMBERS:,} values: too many to compare."
        try:
            right, given = np.asarray(expected), np.asarray(found)
        except ValueError:  # Ragged lists.
            return None if found == expected else _returned(found, expected)
        if right.shape != given.shape:
            if right.ndim and given.ndim and (right.ndim > 1 or given.ndim > 1):
                return f"returned the shape {given.shape}, expected {right.shape}."
            return _returned(found, expected)
        if right.dtype.kind in "biuf" and given.dtype.kind in "biuf":
            wrong = ~np.isclose(given, right, rtol=0, atol=_TOLERANCE, equal_nan=True)
        else:
            wrong = np.asarray(given.astype(object) != right.astype(object))
        if not wrong.any():
            return None
        if right.ndim == 0 or (right.ndim == 1 and not isinstance(found, np.ndarray)):
            return _returned(found, expected)
        at = tuple(np.argwhere(wrong)[0].tolist())
        return f"has {_shown(given[at])} at {list(at)}, expected {_shown(right[at])}."


class _Moves(Comparison):
    def expected(self, case: Case) -> list[int]:
        return case.board.legal_moves()

    def complaint(self, case: Case, expected: list[int], found: Any) -> str | None:
        if isinstance(found, str) or not isinstance(found, Iterable):
            return f"returned {_shown(found)}, which is not a list of moves."
        names = []
        for move in itertools.islice(found, _MAX_NUMBERS):
            try:
                names.append(case.board.move_name(move))
            except (TypeError, ValueError):
                return f"listed {_shown(move)}, which is not a move."
        legal, listed = list(map(case.board.move_name, expected)), set(names)
        faults = {
            "missed {}": [name for name in legal if name not in listed],
            "listed {}, which the rules do not allow": sorted(listed.difference(legal)),
        }
        if not any(faults.values()) and len(listed) < len(names):
            faults["listed {} more than once"] = [n for n in legal if names.count(n) > 1]
        said = [phrase.format(_some(moves)) for phrase, moves in faults.items() if moves]
        return f"{' and '.join(said)}." if said else None


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {rest} more" if rest > 0 else "")


class _Search(Comparison):
    def __init__(self, function: Callable[..., Any], evaluator: EvaluatorLike) -> None:
        super().__init__(function)
        self._evaluator = evaluator
        #: How many leaves the student's search has evaluated.
        self.leaves = 0

    def _counting(self, board: Board) -> float:
        self.leaves += 1
        return self._evaluator(board)

    def expected(self, case: Case) -> float | None:
        return Minimax(case.depth, self._evaluator).search(case.board).score

    def answer(self, case: Case) -> Any:
        return self.function(case.board, case.depth, self._counting)

    def size(self, case: Case) -> tuple[int, ...]:
        return (case.depth or 0, _tree_size(case), _positions.pieces(case.board))

    def complaint(self, case: Case, expected: float, found: Any) -> str | None:
        if not _is_score(found):
            hint = " Is a return missing?" if found is None else ""
            return f"returned {_shown(found)}, which is not a score.{hint}"
        if expected - _TOLERANCE <= float(found) <= expected + _TOLERANCE:
            return None
        hint = ""
        if case.board.legal_moves() == [describe(case.board).pass_move(case.board)]:
            hint += " A pass is a move like any other, and uses a ply."
        if math.isclose(found, -expected):
            hint += " A score is for the side to move, and changes sign at every ply."
        elif max(abs(expected), abs(float(found))) > WIN / 2:
            hint += " A game won n plies from the root is worth WIN - n, and a draw 0."
        return _returned(found, expected) + hint

    def expected_leaves(self, cases: Iterable[Case], *, pruning: bool) -> int:
        counter = _Search(self.function, self._evaluator)
        for board, depth in cases:
            evaluator = counter._counting
            agent = AlphaBeta(depth, evaluator, **_PLAIN) if pruning else Minimax(depth, evaluator)
            agent.search(board)
        return counter.leaves


class _Pruning(_Search):
    """Finds fault with a search that skips nothing where alpha-beta does."""

    def expected(self, case: Case) -> int:
        return self.expected_leaves([case], pruning=True)

    def answer(self, case: Case) -> int:
        self.leaves = 0
        super().answer(case)
        return self.leaves

    def complaint(self, case: Case, expected: float, found: Any) -> str | None:
        if not expected < self.expected_leaves([case], pruning=False) <= found:
            return None
        return (
            f"has the right score but prunes nothing: it evaluated {found} leaves, where "
            f"{expected} are enough. Does alpha rise, and does reaching beta end the loop?"
        )


def _tree_size(case: Case) -> int:
    """The nodes of the minimax tree, or anything above `_MAX_TREE` if it has more."""
    board, depth = case.board.copy(), case.depth or 0

    def count(depth: int, allowance: int) -> int:
        if board.is_over():
            return 1
        moves = describe(board).moves_to_try(board)
        if depth == 1:
            return 1 + len(moves)
        nodes = 1
        for move in moves:
            board.push(move)
            nodes += count(depth - 1, allowance - nodes)
            board.pop()
            if nodes > allowance:
                break
        return nodes

    return count(depth, _MAX_TREE)


def _sample(board: Board, seed: int) -> list[Board]:
    return _positions.sample(board_checks.unfinished_board(board), checks.seed(seed))


def _default_starts() -> list[Board]:
    """Tic-tac-toe, whose trees reach the end, and a game in which sides pass."""
    tic_tac_toe = registry.named("gomoku").new_board(size=3, connect=3)
    return [tic_tac_toe, registry.first().new_board()]


def _search_cases(board: Board | None, depth: int, seed: int) -> list[Case]:
    if board is not None and describe(board_checks.board(board)).players == 1:
        raise TypeError(f"minimax and alpha-beta are for two players, not {describe(board).title}")
    starts = _default_starts() if board is None else [board]
    depths = range(1, checks.integer("depth", depth, 1, _MAX_DEPTH) + 1)
    cases = (Case(at, d) for start in starts for at in _sample(start, seed) for d in depths)
    small = [case for case in cases if case.depth == 1 or _tree_size(case) <= _MAX_TREE]
    if (deepest := max(case.depth or 0 for case in small)) < depth:
        checks.warn(
            f"the check stops at depth {deepest}, not {depth}: deeper trees on this board have "
            f"over {_MAX_TREE} nodes"
        )
    return small


def _search(function: Callable[..., Any], evaluator: EvaluatorLike) -> _Search:
    checks.function("function", function)
    checks.function("evaluator", evaluator)
    return _Search(function, evaluator)


def check_minimax(
    function: Callable[..., float],
    board: Board | None = None,
    *,
    depth: int = 4,
    evaluator: EvaluatorLike = piece_lead,
    seed: int = 0,
) -> Verdict:
    """Compares a student's minimax with `pg.Minimax`, and finds a small position where they differ.

    Args:
        function: Called as `function(board, depth, evaluate)`, it returns the score for the mover.
        board: Where the random games that supply the positions start. By default they are games of
            tic-tac-toe and of Othello.
        depth: The deepest search to try. Trees of more than 400 nodes are left out.
        evaluator: What both searches are given to judge leaves by.
        seed: Fixes the positions.
    """
    return _search(function, evaluator).run(_search_cases(board, depth, seed))


def check_alphabeta(
    function: Callable[..., float],
    board: Board | None = None,
    *,
    depth: int = 4,
    evaluator: EvaluatorLike = piece_lead,
    seed: int = 0,
) -> Verdict:
    """As `check_minimax`, but the function must also evaluate fewer leaves than minimax does.

    It may try the moves in any order. Its window needs defaults, since it is called without one.
    """
    search, cases = _search(function, evaluator), _search_cases(board, depth, seed)
    if not (verdict := search.run(cases)):
        return verdict
    unpruned, pruned = (search.expected_leaves(cases, pruning=on) for on in (False, True))
    if pruned < unpruned <= search.leaves and not (
        idle := _Pruning(function, evaluator).run(cases)
    ):
        return idle
    effort = (
        f"Yours evaluated {search.leaves:,} leaves, plain alpha-beta {pruned:,} "
        f"and minimax {unpruned:,}."
    )
    return dataclasses.replace(verdict, message=f"{verdict.message}\n{effort}")


def check_moves(
    function: Callable[[Any], Iterable[Any]], board: Board | None = None, *, seed: int = 0
) -> Verdict:
    """Compares a student's move generator with `legal_moves`, in any game; by default Othello.

    `function(board)` lists the moves, in any order and in any form that `push` takes. The positions
    come from random games that start at `board`, and none of them is finished.
    """
    checks.function("function", function)
    return _Moves(function).run(
        map(Case, _sample(registry.first().new_board() if board is None else board, seed))
    )


def check_function(
    function: Callable[[Any], Any], reference: Callable[[Any], Any], board: Board, *, seed: int = 0
) -> Verdict:
    """Compares any two functions of a board, such as a student's evaluator and a native one.

    Numbers and arrays must agree to within a millionth. The positions are as in `check_moves`.
    """
    checks.function("function", function)
    checks.function("reference", reference)
    return _Values(function, reference).run(map(Case, _sample(board, seed)))
