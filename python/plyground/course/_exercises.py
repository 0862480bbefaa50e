"""The checks that exercises end with."""

from collections.abc import Callable, Iterable
from typing import Any

from plyground._base import board_checks, registry
from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import checks
from plyground.course._checks import _positions
from plyground.course._checks._answers import Moves, Values
from plyground.course._checks._search_check import SearchCheck
from plyground.course._evaluators import piece_lead
from plyground.course._verdict import Verdict
from plyground.evaluators import EvaluatorLike

MAX_DEPTH = 9


def _default_starts() -> list[Board]:
    """Tic-tac-toe, whose trees reach the end, and a game in which sides pass."""
    tic_tac_toe = registry.named("gomoku").new_board(size=3, connect=3)
    return [tic_tac_toe, registry.first().new_board()]


def require_minimax_game(board: Board) -> None:
    game = describe(board_checks.board(board))
    if game.players == 1:
        raise TypeError(f"minimax and alpha-beta are for two players, not {game.title}")
    if game.has_chance:
        raise ValueError(f"minimax and alpha-beta are for games without chance, not {game.title}")


def _search_check(
    function: Callable[..., Any],
    board: Board | None,
    depth: int,
    evaluator: EvaluatorLike,
    seed: int,
) -> SearchCheck:
    checks.function("function", function)
    checks.function("evaluator", evaluator)
    if board is not None:
        require_minimax_game(board)
    starts = _default_starts() if board is None else [board_checks.unfinished_board(board)]
    depth = checks.integer("depth", depth, 1, MAX_DEPTH)
    return SearchCheck(function, starts, depth, evaluator, checks.seed(seed))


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
        evaluator: The first evaluator that the search is given. Others of the check's own follow.
        seed: Fixes the positions.
    """
    return _search_check(function, board, depth, evaluator, seed).minimax()


def check_alphabeta(
    function: Callable[..., float],
    board: Board | None = None,
    *,
    depth: int = 4,
    evaluator: EvaluatorLike = piece_lead,
    seed: int = 0,
) -> Verdict:
    """As `check_minimax`, but the function must also visit no leaf that alpha-beta skips.

    It may try the moves in any order, which the comparison then follows, and may cut off on a tie
    or not. Calls of `evaluate` that order the moves are not leaves. Its window needs defaults,
    since it is called without one.
    """
    return _search_check(function, board, depth, evaluator, seed).alphabeta()


def check_moves(
    function: Callable[[Any], Iterable[Any]], board: Board | None = None, *, seed: int = 0
) -> Verdict:
    """Compares a student's move generator with `legal_moves`, in any game; by default Othello.

    `function(board)` lists the moves, in any order and in any form that `push` takes. The positions
    come from random games that start at `board`. In a game with a pass some are finished, and have
    no moves.
    """
    checks.function("function", function)
    start = board_checks.unfinished_board(registry.first().new_board() if board is None else board)
    has_pass = describe(start).pass_move(start) is not None
    return Moves(function).run(_positions.sample(start, checks.seed(seed), endings=has_pass))


def check_function(
    function: Callable[[Any], Any], reference: Callable[[Any], Any], board: Board, *, seed: int = 0
) -> Verdict:
    """Compares any two functions of a board, such as a student's evaluator and a native one.

    Numbers and arrays must agree to within a millionth, and a move may come in any form that `push`
    takes. The positions come from random games that start at `board`, and none is finished.
    """
    checks.function("function", function)
    checks.function("reference", reference)
    start = board_checks.unfinished_board(board)
    return Values(function, reference).run(_positions.sample(start, checks.seed(seed)))
