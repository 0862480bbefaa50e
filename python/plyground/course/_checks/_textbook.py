"""The search that a student's is held to.

The native searches cannot take a student's order of moves, or make a student's mistakes.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from plyground._base.registry import describe
from plyground._core import WIN, Board
from plyground._support import checks
from plyground.course._calls import Path
from plyground.course._checks._comparison import Case, shown


@dataclass
class Findings:
    """A search's score, and its leaves: the positions that it evaluated, in order."""

    score: float = 0
    leaves: list[Path] = field(default_factory=list)
    #: Alpha and beta, for the mover, wherever moves were left untried.
    cutoffs: dict[Path, tuple[float, float]] = field(default_factory=dict)
    met_ending: bool = False


def _mate_score(board: Any, ply: int, depth: int) -> float:
    return float(board.result() * board.turn * (WIN - ply))


def utility(board: Any, ply: int, depth: int) -> float:
    return float(board._payoff * board.turn)


@dataclass(frozen=True)
class Textbook:
    """Alpha-beta in its negamax form. The defaults are right, and the rest are variations."""

    #: Whether it tries every legal move, where searches try only the candidates.
    tries_all: bool = False
    #: What a finished game is worth to its mover, from the board, its ply and the depth left.
    final_score: Callable[[Any, int, int], float] = _mate_score
    prunes: bool = True
    #: Whether it goes on after a move that only equals beta.
    keeps_ties: bool = False
    fail_hard: bool = False

    passes_both_bounds: bool = True
    negates: bool = True
    #: What the evaluator's answer is multiplied by, from the board and its ply.
    leaf_sign: Callable[[Any, int], int] = lambda board, ply: 1
    first_best: float = -math.inf
    extra_depth: int = 0
    #: The plies that a pass uses.
    pass_plies: int = 1
    stops_at_pass: bool = False
    sees_endings_at_horizon: bool = True

    def moves(self, board: Board) -> list[Any]:
        return board.legal_moves() if self.tries_all else describe(board).moves_to_try(board)

    def ordered(self, board: Board, path: Path, order: Mapping[Path, int]) -> list[Any]:
        """The moves by their rank in `order`, and then those that have none."""
        moves = self.moves(board)
        return sorted(moves, key=lambda m: order.get((*path, m), math.inf)) if order else moves

    def search(self, case: Case, order: Mapping[Path, int] = {}, start: Path = ()) -> Findings:
        """Searches the case, or only its subtree at `start`."""
        board, found = describe(case.board).followed(case.board, list(start)), Findings()
        passing = describe(board).pass_move(board)

        def value(path: Path, depth: int, alpha: float, beta: float) -> float:
            if board.is_over() and (depth > 0 or self.sees_endings_at_horizon):
                found.met_ending = True
                return self.final_score(board, len(path), depth)
            if depth <= 0 or (self.stops_at_pass and board.legal_moves() == [passing]):
                found.leaves.append(path)
                if not checks.is_finite(score := case.evaluator(board)):
                    raise ValueError(f"the evaluator returned {shown(score)}, not a finite number")
                return score * self.leaf_sign(board, len(path))
            best, mover = self.first_best, board.turn
            for move in self.ordered(board, path, order):
                is_closed = alpha > beta or (alpha == beta and not self.keeps_ties)
                if self.prunes and is_closed and best > -math.inf:
                    found.cutoffs[path] = alpha, beta
                    break
                left = depth - (self.pass_plies if passing is not None and move == passing else 1)
                board.push(move)
                if board.turn == mover or not self.negates:
                    score = value((*path, move), left, alpha, beta)
                else:
                    floor = -beta if self.passes_both_bounds else -math.inf
                    score = -value((*path, move), left, floor, -alpha)
                board.pop()
                best, alpha = max(best, score), max(alpha, score)
            return min(alpha, beta) if self.fail_hard else best

        depth = case.depth + self.extra_depth - len(start)
        found.score = value(start, depth, -math.inf, math.inf)
        return found

    def tree_size(self, case: Case, limit: int) -> int:
        """The nodes of the minimax tree, or anything above `limit` if it has more."""
        board = case.board.copy()

        def count(depth: int, allowance: int) -> int:
            if board.is_over():
                return 1
            moves = self.moves(board)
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

        return min(count(case.depth, limit), limit + 1)
