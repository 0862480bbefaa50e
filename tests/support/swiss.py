"""A Swiss tournament between players of known strength."""

import numpy as np

from plyground.arena import _ratings
from plyground.course._tournament import _swiss


def simulated(strengths, seed):
    """The fitted ratings after the usual rounds of two games, each won as Elo predicts."""
    swiss, rng, scores = _swiss.Swiss(len(strengths), seed), np.random.default_rng([seed, 1]), {}
    for _ in range(_swiss.default_rounds(len(strengths))):
        for a, b in swiss.next_round():
            share = rng.binomial(2, 1 / (1 + 10 ** ((strengths[b] - strengths[a]) / 400))) / 2
            swiss.add((a, b), (share, 1 - share))
            scores[a, b] = [share]
    return _ratings.posterior_ratings(len(strengths), scores)


def rank_correlation(first, second):
    """Spearman's, for values without ties."""
    return np.corrcoef(*(np.argsort(np.argsort(values)) for values in (first, second)))[0, 1]
