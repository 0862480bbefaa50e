"""A round-robin's ratings and their intervals, against simulations of known truth."""

import itertools
import math

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.arena._ratings import ratings
from support.positions import first_move, give_up
from support.simulation import Declared, expected_score

KINDS = ("independent", "replayed", "common numbers", "drawish")


def trial_scores(generator, kind, shares, pairs):
    """For each match, the scores of pairs of games whose mean is its share."""
    shares = shares[:, None]
    first, second = generator.random((2, len(shares), pairs))
    second = {"replayed": first, "common numbers": 1 - first}.get(kind, second)
    draws = 0.8 * np.minimum(shares, 1 - shares) if kind == "drawish" else 0
    return np.mean([luck < shares + way * draws for luck in (first, second) for way in (1, -1)], 0)


def simulated(kind, players, spread, games, runs):
    """The share of the intervals that hold the truth, and how far the estimates spread from it."""
    generator, truth = np.random.default_rng(0), np.linspace(-spread / 2, spread / 2, players)
    pairs = list(itertools.combinations(range(players), 2))
    shares = np.array([expected_score(truth[a] - truth[b]) for a, b in pairs])
    scores = (trial_scores(generator, kind, shares, games // 2).tolist() for _ in range(runs))
    fits = [ratings(players, dict(zip(pairs, each, strict=True)))[:3] for each in scores]
    elos, lows, highs = np.swapaxes(fits, 0, 1)
    return np.mean((lows <= truth) & (truth <= highs)), elos.mean(axis=0) @ truth / (truth @ truth)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("players", "spread", "games", "runs"), [(24, 800, 2, 40), (5, 450, 100, 80)]
)
def test_ratings_recover_the_truth_and_their_intervals_cover_it(kind, players, spread, games, runs):
    coverage, scale = simulated(kind, players, spread, games, runs)
    assert 0.92 <= coverage <= 0.99
    assert scale == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("players", "spread", "games"), [(3, 2000, 10), (4, 800, 2), (8, 2400, 2)])
def test_a_small_or_lopsided_field_is_covered_too(players, spread, games):
    assert simulated("independent", players, spread, games, 50)[0] >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("games", [2, 10, 40])
@pytest.mark.parametrize("spread", [50, 800, 2400])
@pytest.mark.parametrize("players", [3, 8, 24, 50])
def test_every_field_is_covered(kind, players, spread, games):
    coverage, _ = simulated(kind, players, spread, games, 1200 // players)
    is_usual = players >= 8 and players * games >= 48 and spread == 800 and kind != "drawish"
    assert 0.92 <= coverage <= (0.99 if is_usual else 1)


@pytest.mark.parametrize("worst", [0, 0.5])
@pytest.mark.parametrize("trials", [1, 3, 8, 20, 40])
def test_two_players_are_covered_at_every_lead(trials, worst):
    """Exactly, where each trial is won or else has the `worst` score."""
    counts = range(trials + 1)
    fits = [ratings(2, {(0, 1): [1] * won + [worst] * (trials - won)}) for won in counts]
    for lead in range(1, 2000, 7):
        chance = (expected_score(lead) - worst) / (1 - worst)
        holding = (won for won in counts if fits[won].lows[0] <= lead / 2 <= fits[won].highs[0])
        terms = (math.comb(trials, n) * chance**n * (1 - chance) ** (trials - n) for n in holding)
        assert sum(terms) >= 0.92, lead


def simulated_ladder(kind, players, step, games, runs, back=1):
    """How often the last generation's interval holds the truth, where each meets `back` others."""
    generator, covered = np.random.default_rng(0), 0
    pairs = [(new, old) for new in range(players) for old in range(max(0, new - back), new)]
    shares = np.array([expected_score(step * (new - old)) for new, old in pairs])
    for _ in range(runs):
        scores = trial_scores(generator, kind, shares, games // 2).tolist()
        fit = ratings(players, dict(zip(pairs, scores, strict=True)), anchor=0)
        covered += fit.lows[-1] <= step * (players - 1) <= fit.highs[-1]
    return covered / runs


@pytest.mark.parametrize("kind", KINDS)
def test_a_chain_is_covered_from_its_anchor(kind):
    assert 0.92 <= simulated_ladder(kind, 6, 40, 200, 200) <= 0.995


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("back", [1, 3])
@pytest.mark.parametrize("games", [10, 40, 400])
@pytest.mark.parametrize("step", [0, 50, 300])
@pytest.mark.parametrize("players", [3, 20])
def test_every_ladder_is_covered(kind, players, step, games, back):
    coverage = simulated_ladder(kind, players, step, games, 200, back)
    print(f"{kind}, {players} players {step} apart, {games} games, {back} back: {coverage:.1%}")
    assert coverage >= 0.92


def test_two_players_get_the_estimate_that_adds_half_a_game_each_way():
    elos = ratings(2, {(0, 1): [1, 1, 0.5, 1, 0]}).elos
    assert elos[0] - elos[1] == pytest.approx(400 * math.log10(7.5 / 3.5))


def test_a_round_robin_finds_known_ratings():
    truth = np.linspace(-400, 400, 24)
    rules, covered, estimates = Declared(truth.tolist()), [], []
    for seed in range(10):
        found = pg.round_robin(rules.agents(), rules.board(), games=2, seed=seed).ratings
        covered += [r.elo_interval[0] <= float(r.name) <= r.elo_interval[1] for r in found]
        estimates += [(float(r.name), r.elo) for r in found]
    assert 0.92 <= np.mean(covered) <= 0.99
    assert np.polyfit(*np.transpose(estimates), 1) == pytest.approx([1, 0], abs=0.1)


@pytest.mark.slow
def test_short_round_robins_of_othello_cover_the_ratings_of_a_long_one():
    generator, board = np.random.default_rng(0), othello.Board()
    squares = np.array(othello.TEXTBOOK_SQUARES, float)
    noises = [generator.normal(0, size, squares.shape) for size in np.geomspace(1, 300, 16)]
    field = {n: pg.Minimax(1, othello.SquareEvaluator(squares + x)) for n, x in enumerate(noises)}
    truth = {rating.name: rating.elo for rating in pg.round_robin(field, board, 600).ratings}
    for games in (2, 10):
        found = [
            r for n in range(1, 40) for r in pg.round_robin(field, board, games, seed=n).ratings
        ]
        coverage = np.mean([r.elo_interval[0] <= truth[r.name] <= r.elo_interval[1] for r in found])
        assert 0.92 <= coverage <= 0.99


def test_ratings_stay_finite_and_ordered_when_every_match_is_a_sweep():
    matches = {pair: [1.0] * 500 for pair in itertools.combinations(range(12), 2)}
    elos, lows, highs, gaps, _ = ratings(12, matches)
    assert np.isfinite([elos, lows, highs]).all()
    assert (np.diff(elos) < 0).all()
    assert gaps == list(range(1, 12))


def test_an_agent_that_never_scores_has_no_lower_bound():
    result = pg.round_robin([give_up, pg.Random(), first_move], othello.Board(), games=20)
    _, second, last = result.ratings
    assert last.elo_interval[0] < -1600 < -500 < last.elo_interval[1] < second.elo_interval[0]
    assert f"Nobody below {second.name} scored" in str(result)
    assert "Nobody" not in str(pg.round_robin([pg.Random(), first_move], othello.Board(), 20))
