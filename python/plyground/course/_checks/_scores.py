"""Running a student's search, and comparing its score with the textbook's."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import checks
from plyground.course._calls import Path, steps_of
from plyground.course._checks import _positions, _small_trees
from plyground.course._checks._comparison import (
    TOLERANCE,
    Case,
    Comparison,
    missing_return,
    returned,
    shown,
)
from plyground.course._checks._textbook import Textbook, utility

#: Most cases have trees of at most this many nodes, which Python walks in a moment.
MAX_TREE = 400


class Run(NamedTuple):
    """What a student's search returned, and the history and key of each board that it evaluated."""

    score: Any
    calls: list[tuple[Path, int]]


def agree(found: Any, expected: float) -> bool:
    return checks.is_finite(found) and abs(float(found) - expected) <= TOLERANCE


class Scores(Comparison):
    """Finds fault with a search whose score is not the textbook's.

    Attributes:
        runs: Each case that it got right, with its run.
    """

    def __init__(self, function: Callable[..., Any], textbook: Textbook) -> None:
        super().__init__(function)
        self.textbook = textbook
        self.runs: list[tuple[Case, Run]] = []

    def expected(self, case: Case) -> float:
        return self.textbook.search(case).score

    def answer(self, case: Case) -> Run:
        calls = []

        def evaluate(board: Board) -> float:
            score = case.evaluator(board)
            calls.append((tuple(steps_of(board)), board.key()))
            return score

        return Run(self.function(case.board, case.depth, evaluate), calls)

    def complaint(self, case: Case, expected: float, found: Run) -> str | None:
        if not checks.is_finite(found.score):
            return (
                f"returned {shown(found.score)}, which is not a score.{missing_return(found.score)}"
            )
        if not agree(found.score, expected):
            return returned(found.score, expected)
        self.runs.append((case, found))
        return None

    def size(self, case: Case) -> tuple[float, ...]:
        if (tree := _small_trees.tree_of(case)) is not None:
            return _small_trees.size(tree)
        return case.depth, self.textbook.tree_size(case, MAX_TREE), _positions.pieces(case.board)

    def neighbours(self, case: Case) -> Iterator[Case]:
        if (tree := _small_trees.tree_of(case)) is not None:
            yield from map(_small_trees.case, _small_trees.neighbours(tree))
            return
        if case.depth > 1:
            for board in (case.board, *_positions.children(case.board)):
                yield Case(board, case.depth - 1, case.evaluator)
        yield from super().neighbours(case)


def _returns(function: Callable[..., Any], textbook: Textbook, cases: list[Case]) -> bool:
    return not any(map(Scores(function, textbook).fault, cases))


def conventions(function: Callable[..., Any], cases: list[Case]) -> Textbook:
    """The textbook with the function's own choices, where either is right.

    It may try every legal move in place of the candidates. In a game written in Python, a finished
    game may be worth its utility, or `WIN` less its ply. The cases are of depth 1.
    """
    usual = Textbook()
    if not describe(cases[0].board).is_native:
        by_utility = dataclasses.replace(usual, final_score=utility)
        is_usual = not _returns(function, by_utility, cases) and _returns(function, usual, cases)
        return usual if is_usual else by_utility
    every_move = Textbook(tries_all=True)
    narrowed = [case for case in cases if usual.moves(case.board) != every_move.moves(case.board)]
    if narrowed and not _returns(function, usual, narrowed):
        return every_move if _returns(function, every_move, narrowed) else usual
    return usual
