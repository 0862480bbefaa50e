"""The whole check of a student's search: its cases, and the verdict with its tree."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from plyground._core import Board
from plyground._support import checks
from plyground.course._checks import _mistakes, _positions, _pruning, _small_trees
from plyground.course._checks._comparison import Case, Fault, failed, passed
from plyground.course._checks._leaves import Observation
from plyground.course._checks._pruning import Difference, Habits, Pruning
from plyground.course._checks._scores import MAX_TREE, Run, Scores, conventions
from plyground.course._checks._tree_picture import picture
from plyground.course._evaluators import FINE, HUGE, Arbitrary
from plyground.course._verdict import Verdict
from plyground.evaluators import EvaluatorLike

#: Each of the other evaluators gets one in so many of the cases.
_OTHER_EVALUATORS_STRIDE = 4
#: Pruning is tried on this many leaves at each depth, or on this many trees if those are fewer.
_PRUNING_LEAVES, _PRUNING_TREES = 4000, 100
#: In a random order, alpha-beta visits about b ** (0.75 * depth) leaves, which may be this many.
_EFFECTIVE_DEPTH, _MAX_ESTIMATE = 0.75, 1000
#: The limits for the first positions of a short game, whose trees narrow quickly.
_MAX_OPENING_ESTIMATE, _MAX_OPENING_MOVES = 40_000, 16
#: From this depth on, a mistake is easier to follow on a tree of numbers than on a board.
_MIN_SMALL_TREE_DEPTH = 3


class SearchCheck:
    def __init__(
        self,
        function: Callable[..., Any],
        starts: Sequence[Board],
        depth: int,
        evaluator: EvaluatorLike,
        seed: int,
    ) -> None:
        self._function, self._depth, self._seed = function, depth, seed
        self._samples = [_positions.sample(start, seed) for start in starts]
        boards = list(itertools.chain(*self._samples))
        self._textbook = conventions(function, [Case(at, 1, Arbitrary(seed)) for at in boards])
        self._scores = Scores(function, self._textbook)
        cases = (Case(at, d, evaluator) for at in boards for d in range(1, depth + 1))
        self._given = [
            c for c in cases if c.depth == 1 or self._textbook.tree_size(c, MAX_TREE) <= MAX_TREE
        ]
        others = Arbitrary(seed), Arbitrary(1, FINE), Arbitrary(2, HUGE)
        self._others = [
            case._replace(evaluator=other)
            for first, other in enumerate(others)
            for case in sorted(self._given, key=lambda case: case.depth)[
                first::_OTHER_EVALUATORS_STRIDE
            ]
        ]

    def minimax(self) -> Verdict:
        fault = self._first_fault()
        if fault is None and self._skips_leaves():
            fault = self._scores.smallest_fault(self._pruning_cases(self._depth))
        if fault is not None:
            return self._wrong_score(fault, prunes=False)
        self._report_depth(self._given)
        return passed(len(self._scores.runs))

    def alphabeta(self) -> Verdict:
        observed: list[Observation] = []
        fault, habits = self._first_fault(), Habits()
        for depth in range(2, self._depth + 2):
            if fault is not None or depth > self._depth + habits.keeps_values:
                break
            begun = len(self._scores.runs)
            fault = self._scores.smallest_fault(self._pruning_cases(depth))
            observed += [Observation(*run, self._textbook) for run in self._scores.runs[begun:]]
            habits = Habits.of(observed)
            # Each side prunes at one of the first two depths. A search that wastes leaves there
            # would be slow on the deeper trees.
            if fault is not None or depth < min(3, self._depth):
                continue
            if strays := _pruning.wasteful(observed, self._textbook, habits):
                return self._wasteful(strays, observed, habits)
        if fault is not None:
            return self._wrong_score(fault, prunes=True)
        self._report_depth([*self._given, *(each.case for each in observed)])
        return self._passed()

    def _passed(self) -> Verdict:
        runs = self._scores.runs[: len(self._given)]
        minimax = dataclasses.replace(self._textbook, prunes=False)
        pruned, unpruned = (
            sum(len(textbook.search(case).leaves) for case, _ in runs)
            for textbook in (self._textbook, minimax)
        )
        observed = [Observation(*run, self._textbook) for run in runs]
        orders = Habits.of(observed).orders_leaves
        own = sum(len(each.leaves(always_orders=orders)) for each in observed)
        effort = (
            f"Yours evaluated {own:,} leaves, plain alpha-beta {pruned:,} and minimax {unpruned:,}."
        )
        if besides := sum(len(run.calls) for _, run in runs) - own:
            effort += f" It called evaluate {besides:,} times more, as ordering moves does."
        return Verdict(True, f"{passed(len(self._scores.runs)).message}\n{effort}")

    def _skips_leaves(self) -> bool:
        """Whether it prunes or has a table, whose mistakes show only in larger trees."""
        minimax = dataclasses.replace(self._textbook, prunes=False)
        runs = self._scores.runs[: len(self._given)]
        return any(len(run.calls) < len(minimax.search(case).leaves) for case, run in runs)

    def _first_fault(self) -> Fault | None:
        return self._scores.smallest_fault(self._given) or self._scores.smallest_fault(self._others)

    def _report_depth(self, cases: list[Case]) -> None:
        if (deepest := max(case.depth for case in cases)) < self._depth:
            checks.warn(
                f"the check stops at depth {deepest}, not {self._depth}: deeper trees on this "
                "board are too large"
            )

    def _pruning_cases(self, depth: int) -> Iterator[Case]:
        """Larger trees than the other cases have, each with an evaluator of its own."""
        root = 1 / (_EFFECTIVE_DEPTH * depth)
        for sample in self._samples:
            boards = [*sample, *_positions.after_first_move(sample[0])]
            trees = self._trees(boards, depth, math.ceil(_MAX_ESTIMATE**root))
            yield from (case for case, _ in trees)
            # Endings hide mistakes. In a short game only the first positions are far from them.
            if trees and all(met_ending for _, met_ending in trees):
                boards.sort(key=lambda at: at.ply)
                max_moves = min(_MAX_OPENING_MOVES, math.ceil(_MAX_OPENING_ESTIMATE**root))
                yield from (case for case, _ in self._trees(boards, depth, max_moves))

    def _trees(self, boards: list[Board], depth: int, max_moves: int) -> list[tuple[Case, bool]]:
        """Cases from the first boards that are narrow enough, and whether each meets an ending."""
        usable = [at for at in boards if 1 < len(self._textbook.moves(at)) <= max_moves]
        trees, leaves = [], 0
        for number, board in zip(range(_PRUNING_TREES), itertools.cycle(usable), strict=False):
            case = Case(board, depth, Arbitrary(self._seed + number))
            found = self._textbook.search(case)
            trees.append((case, found.met_ending))
            leaves += len(found.leaves)
            if leaves > _PRUNING_LEAVES:
                break
        return trees

    def _on_small_tree(self, comparison: Scores, fault: Fault) -> Fault:
        """The same kind of fault on a tree of numbers, if the function can search those."""
        small = comparison.smallest_fault(_small_trees.cases(fault.case.depth))
        is_alike = small is not None and isinstance(small.found, Run) and small.case.depth > 1
        return small if small is not None and is_alike else fault

    def _wrong_score(self, fault: Fault, *, prunes: bool) -> Verdict:
        if not (isinstance(fault.found, Run) and fault.complaint.startswith("returned")):
            found = fault.found.score if isinstance(fault.found, Run) else fault.found
            return self._failed(fault._replace(found=found), None)
        hint = ""
        if checks.is_finite(fault.found.score):
            hint = _mistakes.hint(self._scores, fault, [*self._given, *self._others])
        if fault.case.depth >= _MIN_SMALL_TREE_DEPTH:
            fault = self._on_small_tree(self._scores, fault)
        observed = Observation(fault.case, fault.found, self._textbook)
        textbook = dataclasses.replace(self._textbook, prunes=prunes)
        difference = Difference(observed, textbook, Habits())
        explained = fault._replace(complaint=fault.complaint + hint, found=fault.found.score)
        return self._failed(explained, difference)

    def _wasteful(
        self, strays: list[Difference], observed: list[Observation], habits: Habits
    ) -> Verdict:
        pruning = Pruning(self._function, self._textbook, habits)
        first = min(strays, key=lambda stray: pruning.size(stray.observed.case))
        fault = Fault(first.observed.case, first.complaint(), None, first.observed.run)
        small = self._on_small_tree(pruning, fault)
        shrunk = pruning.shrunk(fault) if small is fault else small
        fault = shrunk if isinstance(shrunk.found, Run) else fault
        difference = pruning.difference(fault.case, fault.found)
        habit, hint = _pruning.diagnosis(observed, self._textbook, habits)
        complaint = f"has the right score but {habit}: {difference.complaint()}{hint}"
        counts = len(difference.needed), len(difference.visited)
        return self._failed(Fault(fault.case, complaint, *counts), difference)

    def _failed(self, fault: Fault, difference: Difference | None) -> Verdict:
        place = "position" if _small_trees.tree_of(fault.case) is None else "tree"
        drawn = difference and picture(difference, self._textbook)
        return failed(fault, place, evaluator=fault.case.evaluator, picture=drawn)
