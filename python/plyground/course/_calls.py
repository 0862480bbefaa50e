"""Watching a student's search run: which of its calls were about which position."""

import inspect
import numbers
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from plyground._base.registry import describe
from plyground._core import Board, Color, RulesBoard
from plyground._support import checks
from plyground.evaluators import EvaluatorLike

#: The moves, and any outcomes of chance, that lead from the root to a position.
Path = tuple[Any, ...]

MAX_CALLS = 1_000_000
_WINDOW_NAMES = (("alpha", "beta"), ("\u03b1", "\u03b2"), ("a", "b"))


@dataclass
class Call:
    """A call that moved on to another position. Calls that stay at that position are part of it."""

    path: Path
    code: CodeType | None
    window: tuple[float, float] | None = None
    depth: int | None = None
    returned: Any = None
    #: What the evaluator said of the position, if it was asked.
    evaluation: float | None = None
    is_evaluator: bool = False
    below: list["Call"] = field(default_factory=list)


def steps_of(board: Board) -> list[Any]:
    return board._steps if isinstance(board, RulesBoard) else board.moves


def next_steps(board: Board) -> dict[Any, float | None]:
    """The moves to try, or at a chance node the outcomes with their probabilities."""
    if board.is_over():
        return {}
    if not isinstance(board.turn, Color):
        return dict(board.rules.outcomes(board.state))
    return dict.fromkeys(describe(board).moves_to_try(board))


class Recorder:
    """A profile function that follows a search by the boards, or states, that its calls hold."""

    def __init__(self, board: Board, evaluator: EvaluatorLike) -> None:
        self._board, self._lent, self._evaluator = board, board.copy(), evaluator
        self._start = steps_of(board)
        self._open: list[tuple[FrameType | None, Call]] = []
        self._successors: dict[Path, dict[Any, Any]] = {}
        self._is_evaluating, self._calls = False, 0

    def run(self, function: Callable[..., Any], depth: int) -> Call:
        root = Call((), None)
        self._open, profiler = [(None, root)], sys.getprofile()
        sys.setprofile(self._event)
        try:
            root.returned = function(self._lent, depth, self._evaluate)
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
        return root

    def _evaluate(self, board: Board) -> float:
        self._is_evaluating = True
        try:
            value, call = self._evaluator(board), self._open[-1][1]
            if (path := self._path_of(board, call.path)) not in (None, call.path):
                call = self._add(Call(path or (), None, returned=value, is_evaluator=True))
            call.evaluation = value
            return value
        finally:
            self._is_evaluating = False

    def _add(self, call: Call) -> Call:
        self._calls += 1
        if self._calls > MAX_CALLS:
            raise ValueError(f"a trace holds at most {MAX_CALLS:,} nodes: trace a smaller search")
        self._open[-1][1].below.append(call)
        return call

    def _event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "return" and frame is self._open[-1][0]:
            self._open.pop()[1].returned = argument
        elif event == "call" and not self._is_evaluating and _is_followed(frame):
            names, call = frame.f_locals, self._open[-1][1]
            if (path := self._path_in(names, call.path)) not in (None, call.path):
                call = self._add(Call(path or (), frame.f_code))
                self._open.append((frame, call))
            call.window = call.window or _window(names)
            if call.depth is None and isinstance(names.get("depth"), int):
                call.depth = names["depth"]

    def _path_in(self, names: dict[str, Any], above: Path) -> Path | None:
        """The position that a call is about, if that is `above` or lies below it."""
        has_state = "state" in names and not isinstance(names["state"], Board)
        if has_state and isinstance(self._board, RulesBoard):
            return self._path_of_state(names["state"], above)
        boards = [value for value in names.values() if isinstance(value, Board)]
        # A method may keep its board in an attribute.
        paths = (self._path_of(board, above) for board in boards or [self._lent])
        return max((path for path in paths if path is not None), key=len, default=None)

    def _path_of(self, board: Board, above: Path) -> Path | None:
        steps = steps_of(board)
        if steps[: len(self._start) + len(above)] == [*self._start, *above] and (
            len(steps) > len(self._start) or not isinstance(board, RulesBoard)
        ):
            return tuple(steps[len(self._start) :])
        return self._path_of_state(board.state, above) if isinstance(board, RulesBoard) else None

    def _path_of_state(self, state: Any, above: Path) -> Path | None:
        if above not in self._successors:
            board: Any = describe(self._board).followed(self._board, list(above))
            steps = reversed(next_steps(board))
            found = {board.rules.result(board.state, step): (*above, step) for step in steps}
            self._successors[above] = found | {board.state: above}
        try:
            path: Path | None = self._successors[above].get(state)
        except TypeError:  # It cannot be hashed, so it is no state.
            return None
        return path


def _is_followed(frame: FrameType) -> bool:
    """A generator is entered anew for each item, and a comprehension is part of its function."""
    code = frame.f_code
    is_ours = str(frame.f_globals.get("__name__")).startswith("plyground.")
    return not (is_ours or code.co_flags & inspect.CO_GENERATOR or code.co_name.endswith("comp>"))


def _window(names: dict[str, Any]) -> tuple[float, float] | None:
    for low, high in _WINDOW_NAMES:
        if isinstance(names.get(low), numbers.Real) and isinstance(names.get(high), numbers.Real):
            return checks.as_float(names[low]), checks.as_float(names[high])
    return None
