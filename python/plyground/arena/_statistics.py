"""Scores, Elo ratings and their 95% intervals."""

import collections
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Z_95 = 1.959963984540054
ELO_PER_LOGIT = 400 / math.log(10)


def trial_scores(points: Sequence[float], trials: Sequence[int] | None = None) -> list[float]:
    """The mean points in each trial. A pair of games is one, unless `trials` joins several."""
    grouped = collections.defaultdict(list)
    for game, point in enumerate(points):
        grouped[game // 2 if trials is None else trials[game // 2]].append(point)
    return [sum(group) / len(group) for group in grouped.values()]


def _smoothed(pairs: Sequence[float]) -> tuple[float, float]:
    """The mean score and its standard error, with each opening's two games as one observation.

    As in Agresti and Coull's interval, about two won and two lost pairs are added. They keep the
    error above zero when every pair ends alike.
    """
    added = Z_95**2 / 2
    count = len(pairs) + 2 * added
    mean = (sum(pairs) + added) / count
    variance = (sum(pair**2 for pair in pairs) + added) / count - mean**2
    return mean, math.sqrt(variance / count)


def score_interval(
    points: Sequence[float], trials: Sequence[int] | None = None
) -> tuple[float, float]:
    """The interval for the score, from the points of games paired in order."""
    mean, error = _smoothed(trial_scores(points, trials))
    score = sum(points) / len(points)
    return max(0, min(score, mean - Z_95 * error)), min(1, max(score, mean + Z_95 * error))


def resolvable(score: float, games: int) -> float:
    """A score kept half a game from perfect: no match tells a larger gap from an infinite one."""
    minimum = 0.5 / (games + 1)
    return min(max(score, minimum), 1 - minimum)


def elo(score: float, games: int) -> float:
    score = resolvable(score, games)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def mean_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's interval for a mean; None from a single value."""
    freedom = len(values) - 1
    if freedom < 1:
        return None
    # Student's quantile: exact for the first two, then its series in 1 / freedom.
    z = Z_95
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    series = z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    quantile = {1: math.tan(0.475 * math.pi), 2: 0.95 * math.sqrt(2 / (1 - 0.95**2))}
    half = quantile.get(freedom, series) * float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return float(np.mean(values)) - half, float(np.mean(values)) + half


def ratings(
    players: int, matches: dict[tuple[int, int], Sequence[float]]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Bradley-Terry ratings in Elo that average zero, and the half-width of each one's interval.

    `matches` holds the first player's points. A match weighs as many independent games as would
    give its paired standard error.
    """
    games, scores = np.zeros((players, players)), np.zeros((players, players))
    for (a, b), points in matches.items():
        mean, error = _smoothed(trial_scores(points))
        games[a, b] = games[b, a] = mean * (1 - mean) / error**2
        scores[a, b] = resolvable(sum(points) / len(points), len(points))
        scores[b, a] = 1 - scores[a, b]
    strengths = np.zeros(players)
    while True:
        expected = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * expected * (1 - expected)
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, 1e-10, hermitian=True)
        step = covariance @ (games * (scores - expected)).sum(axis=1)
        largest = float(np.abs(step).max())
        if largest < 1e-7:
            return ELO_PER_LOGIT * strengths, ELO_PER_LOGIT * Z_95 * np.sqrt(np.diag(covariance))
        # Newton's method overshoots from afar, so no step is longer than one logit.
        strengths += step / max(1, largest)
