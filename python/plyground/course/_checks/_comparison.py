"""Comparing a student's function with a reference, and shrinking the first difference."""

import itertools
import reprlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from plyground._core import WIN, Board
from plyground._support import checks
from plyground.course._checks import _positions
from plyground.course._evaluators import piece_lead
from plyground.course._student_code import MAX_LINES, LineLimit, Runaway, describe
from plyground.course._verdict import Verdict
from plyground.evaluators import EvaluatorLike

#: Sums taken in another order differ by this much, which is far less than one ply of `WIN`.
TOLERANCE = 1e-6
#: The most values of an answer that are compared.
MAX_VALUES = 100_000


class Case(NamedTuple):
    """A position, and if the function is a search, its depth and its evaluator."""

    board: Board
    depth: int = 0
    evaluator: EvaluatorLike = piece_lead


class Fault(NamedTuple):
    """A case that went wrong. `complaint` ends a sentence that begins "your function"."""

    case: Case
    complaint: str
    expected: Any
    found: Any


def shown(value: Any) -> str:
    if not checks.is_finite(value):
        return reprlib.repr(value)
    short = WIN - abs(float(value))
    if abs(short) < 1000:
        name = "WIN" if short == 0 else f"WIN {'-' if short > 0 else '+'} {abs(short):g}"
        return name if float(value) > 0 else f"-({name})"
    return f"{float(value) + 0.0:.10g}"


def missing_return(found: object) -> str:
    return " Is a return missing?" if found is None else ""


def returned(found: object, expected: object) -> str:
    return f"returned {shown(found)}, expected {shown(expected)}.{missing_return(found)}"


def passed(cases: int) -> Verdict:
    return Verdict(True, f"Passed: the answers agree in all {cases:,} cases.")


class Comparison:
    """One kind of exercise. A subclass says how to get both answers, and how they differ."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def expected(self, case: Case) -> Any:
        raise NotImplementedError

    def answer(self, case: Case) -> Any:
        found = self.function(case.board)
        is_lazy = isinstance(found, Iterator)
        return list(itertools.islice(found, MAX_VALUES + 1)) if is_lazy else found

    def complaint(self, case: Case, expected: Any, found: Any) -> str | None:
        """What is wrong with the answer; None if it is right."""
        raise NotImplementedError

    def size(self, case: Case) -> tuple[float, ...]:
        """Orders the cases by how hard they are to work through by hand."""
        return (_positions.pieces(case.board),)

    def neighbours(self, case: Case) -> Iterator[Case]:
        """Cases like this one, which may be smaller."""
        return (case._replace(board=board) for board in _positions.thinned(case.board))

    def fault(self, case: Case) -> Fault | None:
        expected, lent, limit = self.expected(case), case.board.copy(), LineLimit()
        complaint: str | None = None
        try:
            with limit:
                found = self.answer(case._replace(board=lent))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            found, complaint = error, f"raised {describe(error)}."
        if limit.was_reached:
            found, complaint = Runaway(), f"had not ended after {MAX_LINES:,} lines of Python."
        elif complaint is None and (lent != case.board or lent.moves != case.board.moves):
            complaint = "left the board changed. Every push needs its pop, even before a break."
        complaint = complaint or self.complaint(case, expected, found)
        return None if complaint is None else Fault(case, complaint, expected, found)

    def smallest_fault(self, cases: Iterable[Case]) -> Fault | None:
        fault = next(filter(None, map(self.fault, sorted(cases, key=self.size))), None)
        return fault and self.shrunk(fault)

    def shrunk(self, fault: Fault) -> Fault:
        """Steps to smaller cases for as long as one of them goes wrong too."""
        while not isinstance(fault.found, Runaway | NotImplementedError):
            size = self.size(fault.case)
            smaller = (near for near in self.neighbours(fault.case) if self.size(near) < size)
            if (step := next(filter(None, map(self.fault, smaller)), None)) is None:
                break
            fault = step
        return fault

    def run(self, boards: list[Board]) -> Verdict:
        fault = self.smallest_fault(map(Case, boards))
        return passed(len(boards)) if fault is None else failed(fault)


def failed(fault: Fault, place: str = "position", **details: Any) -> Verdict:
    (board, depth, _), complaint, expected, found = fault
    if isinstance(found, NotImplementedError):
        return Verdict(False, "Not attempted yet: it raises NotImplementedError.")
    where = f"On the smallest {place} found" + f", at depth {depth}" * bool(depth)
    message = f"Not yet. {where}, your function {complaint}"
    return Verdict(False, message, board, depth or None, expected, found, **details)
