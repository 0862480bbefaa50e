"""Bradley-Terry ratings from the matches of a round-robin, with 95% intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.arena._statistics import ELO_PER_LOGIT, OPEN_ELO, Z_95

#: A figure for each player, or for each two of them.
_Array: TypeAlias = NDArray[np.float64]

_GAMES_PER_TRIAL = 2
#: The fit ends once no strength moves by more logits than this.
_TOLERANCE, _MAX_ITERATIONS = 1e-7, 500
#: What a guess at the dispersion weighs, as a sum of squares: that of the trials which the interval
#: of a match's score adds.
_PRIOR_SQUARES = Z_95**2 / 4
#: As a multiple of the penalty's pull: enough to cover 92% after a single lost trial.
_SKEW_REACH = 4.3


class Ratings(NamedTuple):
    """Each player's Elo above the average of the field, and the ends of its interval."""

    elos: _Array
    lows: _Array
    highs: _Array
    #: Each place in the ranking below which nobody took a point from anybody above.
    gaps: list[int]


def _laplacian(weights: _Array) -> _Array:
    laplacian: _Array = np.diag(weights.sum(axis=1)) - weights
    return laplacian


class _Model:
    """What a set of strengths, in logits, predicts of every match."""

    def __init__(self, strengths: _Array, games: _Array) -> None:
        self.strengths = strengths
        self.expected = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
        self.variances = self.expected * self.expected.T
        information = games * self.variances
        # Only differences are known. The constant fixes the average at zero.
        constant = 1 / len(strengths)
        self.inverse = np.linalg.inv(_laplacian(information) + constant) - constant
        own = np.diag(self.inverse)
        self.leverages = information * (own[:, None] + own - 2 * self.inverse)
        #: The gradient of Firth's penalty.
        self.penalty = (self.leverages * (0.5 - self.expected)).sum(axis=1)


def _fit(points: _Array, games: _Array) -> _Model:
    """Maximum likelihood with Firth's penalty, which is finite and nearly free of bias.

    The penalty adds drawn games, one for each player but the first, and shares them among the
    matches by their leverage. Adding any to every match would pull a large field together.
    """
    model = _Model(np.zeros(len(games)), games)
    for _ in range(_MAX_ITERATIONS):
        step = model.inverse @ ((points - games * model.expected).sum(axis=1) + model.penalty)
        if np.abs(step).max() < _TOLERANCE:
            break
        # The inverse leaves out the penalty's curvature, so a full step would overshoot. From afar
        # even half can, so no gap between neighbours changes by more than half a logit.
        largest = np.abs(np.diff(step[np.argsort(model.strengths)])).max()
        model = _Model(model.strengths + step / 2 / max(1, largest), games)
    return model


def _errors(model: _Model, trials: _Array, sums: _Array, squares: _Array) -> _Array:
    """Sandwich standard errors, as draws and paired colours change the variance of a trial.

    Dispersion is that variance as a share of the largest possible. A short match says little of
    its own, so it leans on that of the field, with a little added in case all trials ended alike.
    """
    residuals = squares - 2 * model.expected * sums + trials * model.expected**2
    largest = (trials - model.leverages) * model.variances
    # Each match is in the matrices twice.
    weight = largest.sum() / 2 + _PRIOR_SQUARES
    pooled = residuals.sum() / 2 / weight
    dispersions = (residuals + _PRIOR_SQUARES * pooled) / (largest + _PRIOR_SQUARES)
    dispersions += _PRIOR_SQUARES / weight
    scatter = _laplacian(_GAMES_PER_TRIAL**2 * trials * dispersions * model.variances)
    errors: _Array = np.sqrt(np.diag(model.inverse @ scatter @ model.inverse))
    return errors


def _open_ends(elos: _Array, sums: _Array) -> tuple[_Array, _Array, list[int]]:
    """How far each interval must reach down and up for gaps that the games do not bound."""
    order, count = np.argsort(-elos, kind="stable"), len(elos)
    ranked = sums[np.ix_(order, order)]
    gaps = [place for place in range(1, count) if not ranked[place:, :place].any()]
    down, up = np.zeros(count), np.zeros(count)
    for place in gaps:
        above, below = order[:place], order[place:]
        unseen = OPEN_ELO - (elos[above[-1]] - elos[below[0]])
        # A wider gap also moves the average, from which every rating is measured.
        up[above] = np.maximum(up[above], unseen * len(below) / count)
        down[below] = np.maximum(down[below], unseen * len(above) / count)
    return down, up, gaps


def ratings(players: int, matches: Mapping[tuple[int, int], Sequence[float]]) -> Ratings:
    """`matches` holds the first player's score in each independent trial."""
    trials, sums, squares = np.zeros((3, players, players))
    for (a, b), scores in matches.items():
        count, total, squared = len(scores), sum(scores), sum(score**2 for score in scores)
        trials[a, b] = trials[b, a] = count
        sums[a, b], sums[b, a] = total, count - total
        squares[a, b], squares[b, a] = squared, count - 2 * total + squared
    model = _fit(_GAMES_PER_TRIAL * sums, _GAMES_PER_TRIAL * trials)
    elos = ELO_PER_LOGIT * model.strengths
    halves = ELO_PER_LOGIT * Z_95 * _errors(model, trials, sums, squares)
    # Lopsided scores bound a rating less well on its outer side. The pull of the penalty measures
    # that skew, and that end reaches further for it.
    outwards = -ELO_PER_LOGIT * _SKEW_REACH * model.inverse @ model.penalty
    down, up, gaps = _open_ends(elos, sums)
    lows = elos - np.maximum(down, halves + np.maximum(0, -outwards))
    return Ratings(elos, lows, elos + np.maximum(up, halves + np.maximum(0, outwards)), gaps)
