"""Intervals and ratings, against known values and by simulation."""

import functools
import itertools
import math

import numpy as np
import pytest

import plyground as pg
from plyground import lines, othello
from plyground.arena import _statistics
from support.positions import give_up
from support.simulation import expected_score

#: A game's chances of being lost, drawn and won.
GAME_CHANCES = [
    (1 - share - draws / 2, draws, share - draws / 2)
    for share in np.linspace(0.5, 0.999, 120)
    for draws in 2 * (1 - share) * np.array([0, 0.2, 0.6, 0.95, 1])
]


def pair_chances(kind, game):
    """The chances of 0, 0.5, 1, 1.5 and 2 points in two games that are related in some way."""
    lost, drawn, won = game
    if kind == "replayed":
        return [lost, 0, drawn, 0, won]
    shift = 0.9 * min(lost, won) if kind == "lopsided" else 0
    return np.convolve([lost - shift, drawn, won + shift], [lost + shift, drawn, won - shift])


def coverages(kind, pairs, games=GAME_CHANCES):
    """How often the intervals of the score and of the Elo lead hold each truth.

    It is exact for a few pairs, where every outcome can be listed.
    """
    generator = np.random.default_rng(0)
    every = list(itertools.combinations_with_replacement(range(5), pairs)) if pairs < 10 else []
    outcomes = np.array([np.bincount(outcome, minlength=5) for outcome in every])
    ways = [math.factorial(pairs) / math.prod(map(math.factorial, row)) for row in outcomes]

    @functools.cache
    def ends(counts):
        scores = _statistics.score_interval(
            np.repeat(np.arange(5) / 4, 2 * np.array(counts)).tolist()
        )
        return *scores, *map(expected_score, _statistics.elo_interval(scores))

    listed = np.array([ends(tuple(row)) for row in outcomes.tolist()])
    for game in games:
        chances, truth = np.clip(pair_chances(kind, game), 0, 1), game[2] + game[1] / 2
        if every:
            found, weights = listed, ways * np.prod(chances**outcomes, axis=1)
        else:
            drawn = generator.multinomial(pairs, chances, 3000).tolist()
            found, weights = np.array([ends(tuple(row)) for row in drawn]), None
        holds = (found[:, ::2] <= truth) & (truth <= found[:, 1::2])
        yield from np.average(holds, axis=0, weights=weights)


@pytest.mark.parametrize("kind", ["independent", "replayed", "lopsided"])
@pytest.mark.parametrize("pairs", [1, 2, 3, 4, 5, 6, 9])
def test_a_short_match_covers_every_truth(kind, pairs):
    assert min(coverages(kind, pairs)) >= 0.92


@pytest.mark.parametrize("kind", ["independent", "replayed"])
@pytest.mark.parametrize("pairs", [20, 100])
def test_a_longer_match_covers_about_95_percent(kind, pairs):
    usual = list(coverages(kind, pairs, [(0.5, 0, 0.5), (0.2, 0, 0.8), (0.2, 0.3, 0.5)]))
    assert 0.92 <= min(usual) <= max(usual) <= 0.99
    # These are conservative: nearly all won, nearly all drawn, and both.
    assert min(coverages(kind, pairs, [(0.01, 0, 0.99), (0.02, 0.9, 0.08), (0, 0.1, 0.9)])) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["independent", "replayed", "lopsided"])
@pytest.mark.parametrize("pairs", [12, 16, 20, 30])
def test_a_longer_match_covers_every_truth(kind, pairs):
    # Each figure is simulated, with a standard error of 0.005.
    assert min(coverages(kind, pairs, GAME_CHANCES[::7])) >= 0.91


def test_the_interval_respects_the_pairing():
    def width(points):
        low, high = _statistics.score_interval(points)
        return high - low

    decided_by_openings, decided_by_agents = [1, 0] * 100, [1, 1, 0, 0] * 50
    assert 0 < width(decided_by_openings) < width(decided_by_agents) / 4
    assert width(decided_by_agents) == pytest.approx(2 * 1.96 * 0.5 / math.sqrt(100), rel=0.03)


@pytest.mark.parametrize("games", [2, 20, 400])
def test_a_perfect_score_has_a_finite_rating_and_a_real_interval(games):
    won = pg.match(pg.Random(), give_up, othello.Board(), games)
    lost = pg.match(give_up, pg.Random(), othello.Board(), games)
    assert (won.score, won.score_interval[1], lost.score, lost.score_interval[0]) == (1, 1, 0, 0)
    assert won.elo_interval[0] < won.elo <= won.elo_interval[1] < math.inf
    assert won.elo_interval[1] == pytest.approx(400 * math.log10(2_000_000), abs=1)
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


def population(kind):
    """The counts of very many games for one, and which of them were cut short."""
    generator = np.random.default_rng(1)
    lengths, never = generator.exponential(1000, 50_000), np.zeros(50_000, bool)
    if isinstance(kind, int):
        return np.minimum(lengths, kind) * generator.normal(1, 0.02, 50_000), lengths > kind
    return {
        "exponential": lengths,
        "bell": generator.gamma(5, 40, 50_000),
        "mostly zero": 5 * generator.poisson(0.06, 50_000),
    }[kind], never


def samples(games, size, generator, runs=500):
    values, truncated = games
    for rows in generator.integers(len(values), size=(runs, size)):
        yield _statistics.Sample(values[rows], truncated[rows].mean(), 10)


def share_holding(truth, intervals):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("size", [3, 10, 100])
@pytest.mark.parametrize("kind", ["exponential", "bell", "mostly zero", 30, 500, 2000])
def test_the_interval_of_a_game_for_one_covers_its_mean(kind, size):
    """A number is the turn at which games are cut short, where the mean game lasts 1,000."""
    games = population(kind)
    found = samples(games, size, np.random.default_rng(0))
    coverage = share_holding(games[0].mean(), (sample.interval() for sample in found))
    assert 0.92 <= coverage <= (0.99 if kind in ("exponential", "bell") else 1)


@pytest.mark.parametrize("size", [3, 10, 50])
@pytest.mark.parametrize("kinds", [("exponential", "bell"), ("bell", "bell"), (100, 30)], ids=str)
def test_the_interval_of_a_gain_in_points_covers_it(kinds, size):
    generator, (new, old) = np.random.default_rng(0), map(population, kinds)
    ours, theirs = (samples(games, size, generator, 300) for games in (new, old))
    intervals = map(_statistics.lead_interval, ours, theirs)
    assert share_holding(new[0].mean() - old[0].mean(), intervals) >= 0.92


def test_the_same_deals_narrow_the_interval_of_a_gain():
    generator = np.random.default_rng(0)
    luck = generator.gamma(5, 40, (300, 100))
    new, old = luck + generator.normal([[[10]], [[0]]], 30, (2, 300, 100))

    def intervals(old):
        pairs = ([_statistics.Sample(row, 0, 10) for row in side] for side in (new, old))
        return list(map(_statistics.lead_interval, *pairs))

    assert share_holding(10, intervals(old)) >= 0.92
    assert np.diff(intervals(old)).mean() < np.diff(intervals(old[::-1])).mean() / 2


def test_games_that_all_end_alike_leave_room_for_others():
    report = pg.evaluate(pg.Random(), lines.Board(), games=10, max_turns=1)
    assert (report.scores.tolist(), report.turns.tolist()) == ([0] * 10, [1] * 10)
    assert report.score_interval[0] == 0 < report.score_interval[1]
    assert report.turns_interval[0] < 1 == report.turns_interval[1]
    assert pg.evaluate(pg.Random(), lines.Board(), games=1).score_interval is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "games", "max_turns"),
    [(pg.Random(), 10_000, None), (pg.Expectimax(), 200, None), (pg.Expectimax(), 300, 60)],
    ids=["random", "expectimax", "capped"],
)
def test_the_intervals_cover_real_games_of_color_lines(agent, games, max_turns):
    report = pg.evaluate(agent, lines.Board(), games, max_turns=max_turns)
    for values, size in itertools.product((report.scores, report.turns), (2, 5, 20, 100)):
        found = samples((values, report.truncated), size, np.random.default_rng(0), 1000)
        assert share_holding(values.mean(), (sample.interval() for sample in found)) >= 0.92
