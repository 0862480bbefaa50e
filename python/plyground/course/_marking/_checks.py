"""The check of a part, which runs in the student's process."""

import contextlib
import inspect
import numbers
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import checks, errors, user_code
from plyground.course import _exercises
from plyground.course._verdict import Verdict

BUILT_IN: dict[str, Callable[..., Verdict]] = {
    "moves": _exercises.check_moves,
    "minimax": _exercises.check_minimax,
    "alphabeta": _exercises.check_alphabeta,
}


def _reply(share: float, message: str, **more: Any) -> dict[str, Any]:
    return {"share": share, "message": message, **more}


def _from_verdict(verdict: Verdict) -> dict[str, Any]:
    board = verdict.board
    drawings = [] if board is None else [describe(board).drawing(board)]
    drawings += [] if verdict.picture is None else [verdict.picture._drawing]
    position = "" if board is None else str(board)
    return _reply(float(verdict.passed), verdict.message, position=position, drawings=drawings)


def _asserts(function: Callable[..., Any]) -> bool:
    with contextlib.suppress(OSError, TypeError):
        return re.search(r"\b(assert|raise)", inspect.getsource(function)) is not None
    return False


def takes_board(function: Callable[..., Any]) -> bool:
    """Whether a teacher's check has a second argument. It is a TypeError if neither way fits."""
    signature = inspect.signature(function)
    with contextlib.suppress(TypeError):
        signature.bind(None)
        return False
    signature.bind(None, None)
    return True


@dataclass(frozen=True)
class BuiltInCheck:
    kind: str
    options: dict[str, int]

    def judge(self, function: Any, board: Board, described: Callable[..., str]) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore"):
            return _from_verdict(BUILT_IN[self.kind](function, board, **self.options))


@dataclass(frozen=True)
class TeachersCheck:
    """A reply with `is_teachers` tells of a failure that may be the check's own."""

    path: str
    name: str

    def load(self) -> Any:
        return getattr(user_code.load_file(self.path, shared=True), self.name, None)

    def judge(self, function: Any, board: Board, described: Callable[..., str]) -> dict[str, Any]:
        check = self.load()
        try:
            outcome = check(function, board) if takes_board(check) else check(function)
        except AssertionError as error:
            frame = errors.users_frame(error)
            return _reply(
                0, f"Not yet: {str(error) or (frame and frame.line) or 'an assert failed'}"
            )
        except BaseException as error:
            frame = errors.users_frame(error)
            is_teachers = frame is None or frame.filename == self.path
            return _reply(0, f"Not yet: it raised {described(error)}.", is_teachers=is_teachers)
        if isinstance(outcome, Verdict):
            return _from_verdict(outcome)
        share = 1 if outcome is None and _asserts(check) else outcome
        if isinstance(share, numbers.Real | np.bool_) and 0 <= checks.as_float(share) <= 1:
            words = {0.0: "Not yet.", 1.0: "Passed."}.get(
                float(share), f"{float(share):.0%} right."
            )
            return _reply(float(share), words)
        wanted = "a Verdict, True, False or a share from 0 to 1"
        return _reply(0, f"The check returned {outcome!r}, not {wanted}.", is_teachers=True)
