"""Experiments that measure agents: matches, sequential tests, ratings and runs of games for one."""

from plyground._support.pickles import publish
from plyground.arena._evaluate import Evaluation, evaluate
from plyground.arena._ladder import RatingsResult, ratings
from plyground.arena._match import MatchResult, match
from plyground.arena._openings import openings
from plyground.arena._round_robin import Rating, RoundRobinResult, round_robin
from plyground.arena._sprt import SprtResult, sprt

__all__ = [
    "Evaluation",
    "MatchResult",
    "Rating",
    "RatingsResult",
    "RoundRobinResult",
    "SprtResult",
    "evaluate",
    "match",
    "openings",
    "ratings",
    "round_robin",
    "sprt",
]


publish(globals())
