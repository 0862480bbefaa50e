"""Intervals and ratings, against known values and by simulation."""

import itertools
import math

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.arena import _statistics
from support.positions import give_up

TRIALS = 1500


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def simulated_pairs(generator, kind, share, pairs):
    """Points with the mean `share`, from games whose two colours are related in some way."""
    if kind == "replayed":
        return np.repeat(generator.random(pairs) < share, 2).astype(float).tolist()
    if kind == "drawish":
        return (generator.binomial(2, share, 2 * pairs) / 2).tolist()
    lopsided = 0.9 * min(share, 1 - share) if kind == "lopsided" else 0
    chances = share + np.tile([lopsided, -lopsided], pairs)
    return (generator.random(2 * pairs) < chances).astype(float).tolist()


@pytest.mark.parametrize("kind", ["independent", "replayed", "lopsided", "drawish"])
@pytest.mark.parametrize("share", [0.5, 0.8, 0.98])
@pytest.mark.parametrize("pairs", [5, 100])
def test_the_score_interval_covers_the_truth(kind, share, pairs):
    generator = np.random.default_rng(0)
    runs = (simulated_pairs(generator, kind, share, pairs) for _ in range(TRIALS))
    low, high = np.transpose([_statistics.score_interval(points) for points in runs])
    coverage = np.mean((low <= share) & (share <= high))
    # Five pairs have so few outcomes that no interval covers evenly.
    assert coverage >= (0.93 if pairs == 100 else 0.88)
    if (share, pairs) == (0.5, 100) and kind != "lopsided":
        assert coverage <= 0.975


def test_the_interval_respects_the_pairing():
    def width(points):
        low, high = _statistics.score_interval(points)
        return high - low

    decided_by_openings, decided_by_agents = [1, 0] * 100, [1, 1, 0, 0] * 50
    assert 0 < width(decided_by_openings) < width(decided_by_agents) / 4
    assert width(decided_by_agents) == pytest.approx(2 * 1.96 * 0.5 / math.sqrt(100), rel=0.03)


@pytest.mark.parametrize("games", [1, 2, 20, 400])
def test_a_perfect_score_has_a_finite_rating_and_a_real_interval(games):
    won = pg.match(pg.Random(), give_up, othello.Board(), games)
    lost = pg.match(give_up, pg.Random(), othello.Board(), games)
    assert (won.score, won.score_interval[1], lost.score, lost.score_interval[0]) == (1, 1, 0, 0)
    assert won.elo_interval[0] < won.elo <= won.elo_interval[1] < math.inf
    assert (won.elo_interval[0] > 0) == (games >= 20)
    assert (lost.elo, *lost.elo_interval) == pytest.approx(
        (-won.elo, -won.elo_interval[1], -won.elo_interval[0])
    )


def test_elo_is_the_logistic_scale():
    result = pg.match(pg.Minimax(1, othello.StabilityEvaluator([1])), pg.Random(), othello.Board())
    assert 0.5 < result.score < 0.95
    figures = (result.elo, *result.elo_interval)
    assert [*map(expected_score, figures)] == pytest.approx([result.score, *result.score_interval])


@pytest.mark.parametrize(
    ("count", "quantile"), [(2, 12.706), (3, 4.303), (4, 3.182), (10, 2.262), (101, 1.984)]
)
def test_the_interval_of_a_mean_is_students(count, quantile):
    values = np.arange(count) ** 2
    half = quantile * values.std(ddof=1) / math.sqrt(count)
    low, high = _statistics.mean_interval(values.tolist())
    assert ((low + high) / 2, (high - low) / 2) == pytest.approx((values.mean(), half), rel=0.01)
    assert _statistics.mean_interval([5]) is None


def test_ratings_recover_the_truth_and_their_intervals_cover_it():
    generator, truth = np.random.default_rng(0), np.array([-200, -50, 0, 250])
    estimates, covered = [], []
    for _ in range(400):
        matches = {
            (a, b): simulated_pairs(
                generator, "independent", expected_score(truth[a] - truth[b]), 50
            )
            for a, b in itertools.combinations(range(4), 2)
        }
        elos, errors = _statistics.ratings(4, matches)
        estimates.append(elos)
        covered.append(abs(elos - truth) <= errors)
    assert np.mean(estimates, axis=0) == pytest.approx(truth, abs=8)
    assert 0.93 <= np.mean(covered) <= 0.985


def test_ratings_stay_finite_and_ordered_when_every_match_is_a_sweep():
    matches = {pair: [1.0] * 1000 for pair in itertools.combinations(range(12), 2)}
    elos, errors = _statistics.ratings(12, matches)
    assert np.isfinite([elos, errors]).all()
    assert (np.diff(elos) < 0).all()
