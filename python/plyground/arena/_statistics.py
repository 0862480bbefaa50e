"""Scores, Elo leads and means, with their 95% intervals."""

import collections
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = 1.959963984540054
ELO_PER_LOGIT = 400 / math.log(10)
#: Stands for a lead without bound. It is that of a perfect score in a million games.
OPEN_ELO = 2520.0

#: With so few trials the normal interval for a score can cover under 92%. Its quantile grows by
#: `_FEW_TRIALS_MARGIN / trials`, which enumerating the outcomes shows to be enough.
_FEW_TRIALS, _FEW_TRIALS_MARGIN = 20, 0.7
#: The long game that a sample of n may have missed is `_UNSEEN_DEVIATIONS / n²` standard
#: deviations beyond its best. That is enough for an exponential tail.
_UNSEEN_DEVIATIONS = 50


def trial_scores(points: Sequence[float], trials: Sequence[int] | None = None) -> list[float]:
    """The mean points in each trial. A pair of games is one, unless `trials` joins several."""
    grouped = collections.defaultdict(list)
    for game, point in enumerate(points):
        grouped[game // 2 if trials is None else trials[game // 2]].append(point)
    return [sum(group) / len(group) for group in grouped.values()]


def score_interval(
    points: Sequence[float], trials: Sequence[int] | None = None
) -> tuple[float, float]:
    """The interval for the score, from the points of games paired in order.

    As in Agresti and Coull's interval, about two won and two lost trials are added. They keep the
    error above zero when every trial ends alike.
    """
    scores, added = trial_scores(points, trials), Z_95**2 / 2
    count = len(scores) + 2 * added
    mean = (sum(scores) + added) / count
    variance = (sum(score**2 for score in scores) + added) / count - mean**2
    quantile = Z_95 + (_FEW_TRIALS_MARGIN / len(scores) if len(scores) < _FEW_TRIALS else 0)
    half, score = quantile * math.sqrt(variance / count), sum(points) / len(points)
    return max(0, min(score, mean - half)), min(1, max(score, mean + half))


def _lead(score: float) -> float:
    if score in (0, 1):
        return math.copysign(OPEN_ELO, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def elo(score: float, games: int) -> float:
    """The lead, with the score kept half a game from perfect so that it is finite."""
    minimum = 0.5 / (games + 1)
    return _lead(min(max(score, minimum), 1 - minimum))


def elo_interval(scores: tuple[float, float]) -> tuple[float, float]:
    """A score's interval in Elo. An end that reaches a perfect score is `OPEN_ELO`."""
    return _lead(scores[0]), _lead(scores[1])


def elo_difference_interval(
    first: float, firsts: tuple[float, float], second: float, seconds: tuple[float, float]
) -> tuple[float, float]:
    """The interval for the difference of two leads, from each lead and its interval, by MOVER.

    They are taken as independent, which is on the safe side where they share openings.
    """
    down = math.hypot(first - firsts[0], seconds[1] - second)
    up = math.hypot(firsts[1] - first, second - seconds[0])
    return (
        -OPEN_ELO if OPEN_ELO in (-firsts[0], seconds[1]) else first - second - down,
        OPEN_ELO if OPEN_ELO in (firsts[1], -seconds[0]) else first - second + up,
    )


def elo_range(low: float, high: float) -> str:
    """An interval in words, where an end without bound is named so."""
    lowest = "any loss" if low == -OPEN_ELO else f"{low:+.0f}"
    return f"{lowest} to {'any gain' if high == OPEN_ELO else f'{high:+.0f}'}"


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """Student's interval for the mean of two values or more."""
    sample = np.asarray(values, float)
    freedom = len(sample) - 1
    # Student's quantile: exact for the first two, then its series in 1 / freedom.
    z = Z_95
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    series = z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    quantile = {1: math.tan(0.475 * math.pi), 2: 0.95 * math.sqrt(2 / (1 - 0.95**2))}
    half = quantile.get(freedom, series) * float(sample.std(ddof=1)) / math.sqrt(len(sample))
    return float(sample.mean()) - half, float(sample.mean()) + half


class Sample(NamedTuple):
    """A count, such as the points or the turns, in each of two or more games for one."""

    values: NDArray[Any]
    #: The share of the games that were cut short.
    truncated: float
    #: About the least by which two games differ, which equal values cannot show.
    step: float

    def interval(self) -> tuple[float, float]:
        """The interval for the mean.

        Student's is too narrow, since a sample tends to miss the rare games: the very long ones,
        and the early ends among games that are cut short. So each end is also taken with one such
        game added, and the wider stands.
        """
        values, (low, high) = self.values, mean_interval(self.values)
        deviations = _UNSEEN_DEVIATIONS / len(values) ** 2
        beyond = deviations * values.std(ddof=1) if high > low else self.step
        high = max(high, mean_interval(np.append(values, values.max() + beyond))[1])
        if self.truncated:
            early = values.min() * (1 - self.truncated)
            low = min(low, mean_interval(np.append(values, early))[0])
        return max(0.0, low), high


def lead_interval(first: Sample, second: Sample) -> tuple[float, float]:
    """The interval for the difference of two means over the same deals.

    It joins their own intervals by the method of variance estimates recovery (MOVER), and so keeps
    their skew.
    """
    varies = first.values.std() > 0 and second.values.std() > 0
    correlation = float(np.corrcoef(first.values, second.values)[0, 1]) if varies else 0

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 + other**2 - 2 * correlation * one * other))

    a, b = float(first.values.mean()), float(second.values.mean())
    (a_low, a_high), (b_low, b_high) = first.interval(), second.interval()
    return a - b - joined(a - a_low, b_high - b), a - b + joined(a_high - a, b - b_low)
