"""The sequential test's ratio, against fastchess's figures, a plain search and known truth."""

import functools
import itertools
import math

import numpy as np
import pytest

from plyground.arena._likelihood import Hypotheses
from support.simulation import expected_score

SCORES = np.linspace(0, 1, 5)
#: Pairs with 0 to 2 points between equals, by the share of drawn games, and where pairs tie.
LEVEL = {
    "no draws": (0.25, 0, 0.5, 0, 0.25),
    "30% draws": (0.1225, 0.21, 0.335, 0.21, 0.1225),
    "80% draws": (0.01, 0.16, 0.66, 0.16, 0.01),
    "90% ties": (0.05, 0, 0.9, 0, 0.05),
}


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "model", "published"),
    [
        ((223, 9863, 21279, 10037, 246), 0.5, 2.5, "logistic", -3.07),
        ((871, 26175, 55983, 26678, 821), 0, 2, "logistic", -4.98),
        ((365, 16618, 36229, 16974, 390), 0, 2, "normalized", 2.25),
        ((127, 4883, 10712, 5150, 104), -1.75, 0.25, "normalized", 3.01),
        ((0, 0, 0, 0, 5550), 0, 5, "normalized", 111.82),
    ],
)
def test_the_ratio_is_what_fastchess_publishes(counts, elo0, elo1, model, published):
    llr = Hypotheses(elo0, elo1, 0.05, 0.05, model).llr(counts)
    assert llr == pytest.approx(published, abs=0.005, rel=3e-4)


def lead(law, model):
    mean = law @ SCORES
    if model == "logistic":
        return 400 * np.log10(mean / (1 - mean))
    return (mean - 0.5) / np.sqrt(2 * (law @ SCORES**2 - mean**2)) * 800 / math.log(10)


def tilted(laws, elo, model):
    """Each law, tilted exponentially until its lead is `elo`."""
    low, high = np.full((len(laws), 1), -40.0), np.full((len(laws), 1), 40.0)
    for _ in range(45):
        middle = (low + high) / 2
        moved = laws * np.exp(middle * SCORES)
        moved /= moved.sum(axis=-1, keepdims=True)
        is_short = lead(moved, model)[:, None] < elo
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return moved


def best_log_likelihood(counts, elo, model):
    """By a random search among the laws that have this lead."""
    generator, best = np.random.default_rng(0), np.full(5, 0.2)
    weights = np.maximum(counts, 1e-3)
    for reach in np.geomspace(2, 0.01, 40):
        laws = tilted(best * np.exp(generator.normal(0, reach, (60, 5))), elo, model)
        laws = np.concatenate([laws, tilted(best[None], elo, model)])
        best = laws[np.argmax(np.log(laws) @ weights)]
    return np.log(best) @ weights


@pytest.mark.parametrize("model", ["logistic", "normalized"])
@pytest.mark.parametrize("counts", [(3, 1, 9, 2, 7), (0, 0, 12, 0, 1), (0, 2, 3, 0, 30)], ids=str)
def test_a_short_test_has_the_ratio_that_a_plain_search_finds(counts, model):
    plain = best_log_likelihood(counts, 90, model) - best_log_likelihood(counts, -20, model)
    assert Hypotheses(-20, 90, 0.05, 0.05, model).llr(counts) == pytest.approx(plain, abs=0.02)


@pytest.mark.parametrize(("model", "most"), [("logistic", 1000), ("normalized", 100)])
def test_the_ratio_changes_sign_with_the_side_at_any_counts(model, most):
    for counts in itertools.product((0, 3, 500_000), repeat=5):
        llr = Hypotheses(-most / 3, most, 0.05, 0.05, model).llr(counts)
        mirrored = Hypotheses(-most, most / 3, 0.05, 0.05, model).llr(counts[::-1])
        assert llr == pytest.approx(-mirrored, rel=1e-4, abs=1e-4), counts


def test_a_sweep_is_worth_the_ratio_of_the_two_scores_and_no_more():
    test = Hypotheses(0, 10, 0.05, 0.05, "logistic")
    for pairs in (1, 5, 100):
        expected = pairs * math.log(expected_score(10) / 0.5)
        assert test.llr((0, 0, 0, 0, pairs)) == pytest.approx(expected, rel=0.01)


def simulated(test, level, elo, runs):
    """The share of tests that accept H1 where the lead is `elo`, and their mean games.

    To save time, it passes over pairs in which the ratio would need five deviations to end a test.
    """
    (law,) = tilted(np.array([LEVEL[level]]), elo, test.model)
    generator, ratio = np.random.default_rng(0), functools.cache(test.llr)
    typical = np.round(law * 10_000).astype(int)
    steps = [ratio(tuple(typical + one)) - ratio(tuple(typical)) for one in np.eye(5, dtype=int)]
    deviation, (lower, upper) = math.sqrt(law @ np.square(steps)), test.bounds
    accepted = games = 0
    for _ in range(runs):
        counts, pairs, llr = np.zeros(5, int), 0, 0.0
        while test.decision(llr) is None:
            safe = (min(upper - llr, llr - lower) / (5 * deviation)) ** 2
            stride = max(1, int(min(safe, pairs / 10)))
            counts, pairs = counts + generator.multinomial(stride, law), pairs + stride
            llr = ratio(tuple(counts.tolist()))
        accepted, games = accepted + (test.decision(llr) == "H1"), games + 2 * pairs
    return accepted / runs, games / runs


def check_errors(test, level, runs):
    """Neither error is more frequent than it should be, by more than three standard errors."""
    (false_h1, games0), (true_h1, games1) = (simulated(test, level, e, runs) for e in test[:2])
    print(f"{test[:]} {level}: {false_h1:.2%}, {1 - true_h1:.2%}; {games0:.0f}, {games1:.0f} games")
    for rate, risk in ((false_h1, test.alpha), (1 - true_h1, test.beta)):
        assert rate <= risk + 3 * math.sqrt(risk * (1 - risk) / runs)
    return false_h1, 1 - true_h1


@pytest.mark.parametrize("level", LEVEL)
@pytest.mark.parametrize(("elo1", "runs"), [(50, 150), (200, 1000)])
def test_it_errs_no_more_often_than_alpha_and_beta(level, elo1, runs):
    check_errors(Hypotheses(0, elo1, 0.05, 0.05, "logistic"), level, runs)


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVEL)
@pytest.mark.parametrize(
    ("test", "runs"),
    [
        (Hypotheses(0, 10, 0.05, 0.05, "logistic"), 2000),
        (Hypotheses(0, 50, 0.05, 0.05, "logistic"), 4000),
        (Hypotheses(0, 200, 0.05, 0.05, "logistic"), 4000),
        (Hypotheses(-30, 30, 0.01, 0.2, "logistic"), 2000),
        (Hypotheses(0, 50, 0.05, 0.05, "normalized"), 1000),
    ],
    ids=str,
)
def test_it_keeps_to_its_risks_at_narrow_and_wide_bounds(test, runs, level):
    rates = check_errors(test, level, runs)
    if test.elo1 == 10 and level != "90% ties":
        assert min(rates) > 0.03, "a long test should use nearly all the risk that it may"
