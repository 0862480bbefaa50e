"""Experiments that measure agents: matches, round-robins and runs of games for one."""

from plyground._support.pickles import publish
from plyground.arena._evaluate import Evaluation, evaluate
from plyground.arena._match import MatchResult, match
from plyground.arena._openings import openings
from plyground.arena._round_robin import Rating, RoundRobinResult, round_robin

__all__ = [
    "Evaluation",
    "MatchResult",
    "Rating",
    "RoundRobinResult",
    "evaluate",
    "match",
    "openings",
    "round_robin",
]


publish(globals())
