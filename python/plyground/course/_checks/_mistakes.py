"""Hints for a search with wrong scores. Each is given only if it accounts for all the answers."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from plyground._core import WIN
from plyground.course._checks._comparison import Case, Fault
from plyground.course._checks._leaves import Observation
from plyground.course._checks._scores import Run, Scores, agree
from plyground.course._evaluators import HUGE, Arbitrary

#: A hint is tested on this many cases, besides the one that is shown.
_TRIALS = 300

_SIGN = "A score is for the side to move, and changes sign at every ply."
_ENDING = "A game won n plies from the root is worth WIN - n, and a draw 0."
_PASS = "A pass is a move like any other, and uses a ply."

#: Each usual mistake, as what it changes in `Textbook`.
_MISTAKES: list[tuple[str, dict[str, Any]]] = [
    (_SIGN, {"negates": False}),
    (_SIGN, {"final_score": lambda board, ply, _: board.result() * (WIN - ply)}),
    (_SIGN, {"final_score": lambda board, ply, _: -board.result() * board.turn * (WIN - ply)}),
    (_ENDING, {"final_score": lambda board, *_: board.result() * board.turn * WIN}),
    (_ENDING, {"final_score": lambda board, *_: board.result() * board.turn}),
    (_ENDING, {"final_score": lambda board, _, left: board.result() * board.turn * (WIN + left)}),
    (_ENDING, {"final_score": lambda b, ply, _: (b.result() or -1) * b.turn * (WIN - ply)}),
    (_ENDING, {"final_score": lambda b, ply, _: (b.result() * b.turn or -1) * (WIN - ply)}),
    (_PASS, {"pass_plies": 0}),
    (_PASS, {"stops_at_pass": True}),
    ("Ask whether the game is over before asking about depth.", {"sees_endings_at_horizon": False}),
    ("Its best score starts from 0, which is more than many moves are worth.", {"first_best": 0}),
    ("It searches one ply less than it is asked to.", {"extra_depth": -1}),
    ("It searches one ply more than it is asked to.", {"extra_depth": 1}),
    (
        "The scores of evaluate are for the side to move, so MIN must negate them.",
        {"leaf_sign": lambda _, ply: (-1) ** ply},
    ),
    (
        "What evaluate already gives is for the side to move, and needs no other sign.",
        {"leaf_sign": lambda board, _: board.turn},
    ),
]


def _runs(scores: Scores, cases: Sequence[Case]) -> list[tuple[Case, Run]] | None:
    """The function's run of each case, or None if one of them raised."""
    runs = []
    for case in cases:
        fault = scores.fault(case)
        runs.append(scores.runs[-1] if fault is None else (case, fault.found))
        if not isinstance(runs[-1][1], Run):
            return None
    return runs


def _has_narrow_window(scores: Scores, cases: Sequence[Case]) -> bool:
    """Whether, where no game ends, it is right with small values and wrong with huge ones."""
    quiet = [case for case in cases if not scores.textbook.search(case).met_ending]
    evaluator = Arbitrary(2, HUGE)
    huge = (case._replace(evaluator=evaluator) for case in quiet)
    small = (case for case in quiet if case.evaluator != evaluator)
    return any(map(scores.fault, huge)) and not any(map(scores.fault, small))


def _trusts_its_table(scores: Scores, case: Case, run: Run) -> bool:
    """Whether it took no look at a position that it had searched by another route."""
    observed = Observation(case, run, scores.textbook)
    parents = {family.calls[0][1][:-1] for family in observed.families}
    entered = {parent[:ply] for parent in parents for ply in range(len(parent) + 1)}
    keys = {(len(path), observed.board(path).key()) for path in entered}
    needed = {leaf[:-1] for leaf in scores.textbook.search(case).leaves}
    skipped = {path[:ply] for path in needed for ply in range(len(path) + 1)} - entered
    return any((len(path), observed.board(path).key()) in keys for path in skipped)


def hint(scores: Scores, fault: Fault, cases: Sequence[Case]) -> str:
    """A sentence on the cause of a wrong score, or nothing."""
    shallow = [case for case in cases if case.depth <= fault.case.depth]
    trials = shallow[:: 1 + len(shallow) // _TRIALS]
    if (runs := _runs(scores, trials)) is None:
        return ""
    runs.insert(0, (fault.case, fault.found))
    for words, changes in _MISTAKES:
        mistaken = dataclasses.replace(scores.textbook, prunes=False, **changes)
        if all(agree(run.score, mistaken.search(case).score) for case, run in runs):
            return f" {words}"
    if not any(run.calls for _, run in runs):
        return " It never called evaluate, which alone knows what the leaves are worth."
    if _has_narrow_window(scores, trials):
        return " It is right while scores are small: start alpha, beta and best from math.inf."
    wrong = [(case, run) for case, run in runs if not agree(run.score, scores.expected(case))]
    if all(_trusts_its_table(scores, *each) for each in wrong):
        return " It met a position twice. A score that was stored after a cutoff is only a bound."
    return ""
