"""Comparing a student's function with a reference, and shrinking the first difference."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from plyground._core import Board
from plyground.course import _positions
from plyground.course._student_code import MAX_LINES, LineLimit, Runaway, describe
from plyground.course._verdict import Verdict


class Case(NamedTuple):
    """A position, and the depth to search it to if the function is a search."""

    board: Board
    depth: int | None = None


class Comparison:
    """One kind of exercise. A subclass says how to get both answers, and how they differ."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def expected(self, case: Case) -> Any:
        raise NotImplementedError

    def answer(self, case: Case) -> Any:
        return self.function(case.board)

    def complaint(self, case: Case, expected: Any, found: Any) -> str | None:
        """What is wrong with the answer, as the end of a sentence; None if it is right."""
        raise NotImplementedError

    def size(self, case: Case) -> tuple[int, ...]:
        """Orders the cases by how hard they are to work through by hand."""
        return (_positions.pieces(case.board),)

    def run(self, cases: Iterable[Case]) -> Verdict:
        ordered = sorted(cases, key=self.size)
        for case in ordered:
            if (fault := self._fault(case)) is None:
                continue
            if isinstance(fault.found, NotImplementedError):
                return Verdict(False, "Not attempted yet: it raises NotImplementedError.")
            fault = self._shrunk(case, fault)
            depth = "" if fault.depth is None else f", at depth {fault.depth}"
            message = f"Not yet. On the smallest position found{depth}, your function "
            return dataclasses.replace(fault, message=message + fault.message)
        return Verdict(True, f"Passed: the answers agree in all {len(ordered):,} cases.")

    def _fault(self, case: Case) -> Verdict | None:
        expected, lent = self.expected(case), case.board.copy()
        complaint: str | None
        try:
            with LineLimit():
                found = self.answer(Case(lent, case.depth))
                if isinstance(found, Iterator):
                    found = list(found)
        except Runaway as error:
            found, complaint = error, f"had not ended after {MAX_LINES:,} lines of Python."
        except Exception as error:
            found, complaint = error, f"raised {describe(error)}."
        else:
            if lent != case.board or lent.moves != case.board.moves:
                complaint = "left the board changed. Every push needs its pop, even before a break."
            else:
                complaint = self.complaint(case, expected, found)
        if complaint is None:
            return None
        return Verdict(False, complaint, case.board, case.depth, expected, found)

    def _shrunk(self, case: Case, fault: Verdict) -> Verdict:
        """Steps to smaller cases for as long as one of them goes wrong too."""
        while not isinstance(fault.found, Runaway):
            size = self.size(case)
            smaller = (near for near in _neighbours(case) if self.size(near) < size)
            faults = ((near, self._fault(near)) for near in smaller)
            step = next(((near, found) for near, found in faults if found is not None), None)
            if step is None:
                break
            case, fault = step
        return fault


def _neighbours(case: Case) -> Iterator[Case]:
    board, depth = case
    if depth is not None and depth > 1:
        yield Case(board, depth - 1)
        yield from (Case(child, depth - 1) for child in _positions.children(board))
    yield from (Case(smaller, depth) for smaller in _positions.thinned(board))
