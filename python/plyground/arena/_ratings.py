"""Bradley-Terry ratings from matches that connect their players, with 95% intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.arena._statistics import ELO_PER_LOGIT, OPEN_ELO, Z_95

#: A figure for each player, or for each two of them.
_Array: TypeAlias = NDArray[np.float64]

#: The first player's score in each independent trial, once for any two players.
Scores: TypeAlias = Mapping[tuple[int, int], Sequence[float]]

_GAMES_PER_TRIAL = 2
#: The fit ends once no strength moves by more logits than this.
_TOLERANCE, _POSTERIOR_TOLERANCE, _MAX_ITERATIONS = 1e-7, 1e-4, 500
#: What a guess at the dispersion weighs, as a sum of squares: that of the trials which the interval
#: of a match's score adds.
_PRIOR_SQUARES = Z_95**2 / 4
#: As a multiple of the penalty's pull: enough to cover 92% after a single lost trial.
_SKEW_REACH = 4.3
#: A guess at the standard deviation of a field, in logits, and the players that it counts for.
_USUAL_SPREAD, _USUAL_SPREAD_WEIGHT = 1.5, 1


class Ratings(NamedTuple):
    """Each player's Elo above the anchor or the average, and the ends of its interval."""

    elos: _Array
    lows: _Array
    highs: _Array
    #: Each place in the ranking below which nobody took a point from anybody above.
    gaps: list[int]
    #: For each player, whether the games leave the low end and the high end without bound.
    is_open: NDArray[np.bool_]


def _expected(strengths: _Array, scale: _Array | float = 1) -> _Array:
    expected: _Array = (1 + np.tanh(scale * (strengths[:, None] - strengths) / 2)) / 2
    return expected


def _variances_of_differences(covariance: _Array) -> _Array:
    own = np.diag(covariance)
    variances: _Array = own[:, None] + own - 2 * covariance
    return variances


def _laplacian(weights: _Array) -> _Array:
    laplacian: _Array = np.diag(weights.sum(axis=1)) - weights
    return laplacian


class _Model:
    """What a set of strengths, in logits, predicts of every match."""

    def __init__(self, strengths: _Array, games: _Array) -> None:
        self.strengths = strengths
        self.expected = _expected(strengths)
        self.variances = self.expected * self.expected.T
        information = games * self.variances
        # Only differences are known. The constant fixes the average at zero.
        constant = 1 / len(strengths)
        self.inverse = np.linalg.inv(_laplacian(information) + constant) - constant
        self.leverages = information * _variances_of_differences(self.inverse)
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


def _errors(
    model: _Model, measured: _Array, trials: _Array, sums: _Array, squares: _Array
) -> _Array:
    """Sandwich standard errors, as draws and paired colours change the variance of a trial.

    Dispersion is that variance as a share of the largest possible. A short match says little of
    its own, so it leans on that of the field, with a little added in case all trials ended alike.
    `measured` turns a change in the players' points into one in their ratings.
    """
    residuals = squares - 2 * model.expected * sums + trials * model.expected**2
    largest = (trials - model.leverages) * model.variances
    # Each match is in the matrices twice.
    weight = largest.sum() / 2 + _PRIOR_SQUARES
    pooled = residuals.sum() / 2 / weight
    dispersions = (residuals + _PRIOR_SQUARES * pooled) / (largest + _PRIOR_SQUARES)
    dispersions += _PRIOR_SQUARES / weight
    scatter = _laplacian(_GAMES_PER_TRIAL**2 * trials * dispersions * model.variances)
    errors: _Array = np.sqrt(np.diag(measured @ scatter @ measured.T))
    return errors


def reachable(links: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether a chain of links leads from each player to each, by Warshall's algorithm."""
    reaches = links | np.eye(len(links), dtype=bool)
    for player in range(len(reaches)):
        reaches[reaches[:, player]] |= reaches[player]
    return reaches


def _from_origin(values: _Array, anchor: int | None) -> _Array:
    """A figure or a row for each player, less the anchor's or the average."""
    relative: _Array = values - (values.mean(axis=0) if anchor is None else values[anchor])
    return relative


def _open_ends(elos: _Array, sums: _Array, anchor: int | None) -> tuple[_Array, _Array]:
    """How far each interval must reach down and up for gaps that the games do not bound.

    A group from which nobody else took a point could stand any distance higher.
    """
    reaches = reachable(sums > 0)
    firsts, seconds = np.nonzero(sums)
    down, up = np.zeros((2, len(elos)))
    for above in np.unique(np.concatenate([reaches.T, ~reaches]), axis=0):
        across = above[firsts] & ~above[seconds]
        if across.any():
            unseen = OPEN_ELO - (elos[firsts[across]] - elos[seconds[across]]).min()
            # A wider gap may also move the origin, from which every rating is measured.
            shifts = _from_origin(max(0, unseen) * above.astype(float), anchor)
            down, up = np.maximum(down, -shifts), np.maximum(up, shifts)
    return down, up


def _gaps(elos: _Array, sums: _Array) -> list[int]:
    order = np.argsort(-elos, kind="stable")
    ranked = sums[np.ix_(order, order)]
    return [place for place in range(1, len(elos)) if not ranked[place:, :place].any()]


def _totals(players: int, matches: Scores) -> tuple[_Array, _Array, _Array]:
    """For each two players: their trials, and the sum and the sum of squares of the first's."""
    trials, sums, squares = np.zeros((3, players, players))
    for (a, b), scores in matches.items():
        count, total, squared = len(scores), sum(scores), sum(score**2 for score in scores)
        trials[a, b] = trials[b, a] = count
        sums[a, b], sums[b, a] = total, count - total
        squares[a, b], squares[b, a] = squared, count - 2 * total + squared
    return trials, sums, squares


def ratings(players: int, matches: Scores, anchor: int | None = None) -> Ratings:
    """For matches that were arranged without regard to any result."""
    trials, sums, squares = _totals(players, matches)
    model = _fit(_GAMES_PER_TRIAL * sums, _GAMES_PER_TRIAL * trials)
    elos = ELO_PER_LOGIT * _from_origin(model.strengths, anchor)
    measured = _from_origin(model.inverse, anchor)
    halves = ELO_PER_LOGIT * Z_95 * _errors(model, measured, trials, sums, squares)
    # Lopsided scores bound a rating less well on its outer side. The pull of the penalty measures
    # that skew, and that end reaches further for it.
    outwards = -ELO_PER_LOGIT * _SKEW_REACH * measured @ model.penalty
    down, up = _open_ends(elos, sums, anchor)
    lows = elos - np.maximum(down, halves + np.maximum(0, -outwards))
    highs = elos + np.maximum(up, halves + np.maximum(0, outwards))
    return Ratings(elos, lows, highs, _gaps(elos, sums), np.column_stack([down, up]) > 0)


def posterior_ratings(players: int, matches: Scores) -> Ratings:
    """For matches that were paired by earlier results, as Swiss rounds are.

    There maximum likelihood stretches the scale by half, and its intervals miss one time in three.
    A posterior does not depend on how the pairs were chosen. This is empirical Bayes: the prior is
    normal, and its variance is fitted by variational EM, with a normal posterior.
    """
    trials, sums, _ = _totals(players, matches)
    games, points = _GAMES_PER_TRIAL * trials, _GAMES_PER_TRIAL * sums
    strengths, variance = np.zeros(players), _USUAL_SPREAD**2
    covariance: _Array = np.zeros((players, players))
    for _ in range(_MAX_ITERATIONS):
        # Doubt about a difference flattens the curve: MacKay's approximation of its mean.
        scale = 1 / np.sqrt(1 + np.pi / 8 * _variances_of_differences(covariance))
        expected = _expected(strengths, scale)
        hessian = _laplacian(games * scale * expected * expected.T) + np.eye(players) / variance
        covariance = np.linalg.inv(hessian).astype(np.float64)
        step = covariance @ ((points - games * expected).sum(axis=1) - strengths / variance)
        strengths += step / max(1, np.abs(step).max())
        squares = strengths @ strengths + np.trace(covariance)
        guess = _USUAL_SPREAD_WEIGHT * _USUAL_SPREAD**2
        variance, earlier = (squares + guess) / (players + _USUAL_SPREAD_WEIGHT), variance
        if max(np.abs(step).max(), abs(variance - earlier)) < _POSTERIOR_TOLERANCE:
            break
    errors = np.sqrt(np.diag(_from_origin(_from_origin(covariance, None).T, None)))
    elos, halves = ELO_PER_LOGIT * _from_origin(strengths, None), ELO_PER_LOGIT * Z_95 * errors
    return Ratings(elos, elos - halves, elos + halves, [], np.zeros((players, 2), bool))
