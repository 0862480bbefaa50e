"""The generalised log-likelihood ratio of two Elo leads, from pentanomial counts.

Each hypothesis is given the distribution of a pair's five scores that explains the counts best, as
in fishtest and fastchess. The method is Michel Van den Bergh's.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from plyground._support import checks
from plyground.arena._statistics import ELO_PER_LOGIT

Decision: TypeAlias = Literal["H0", "H1"]

#: The score of a pair of games with 0, 0.5, 1, 1.5 and 2 points.
_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
#: Stands for a count of 0, as in fastchess, so that a hypothesis may use a score not yet seen.
_UNSEEN = 1e-3
#: The lead at which a pair's mean score is one standard deviation above a half.
_NORMALIZED_ELO_PER_DEVIATION = math.sqrt(2) * ELO_PER_LOGIT
#: The largest lead in each model. The fit of the normalised one is made for small ones.
_MAX_ELO = {"logistic": 1000, "normalized": 100}
_TOLERANCE, _MAX_ITERATIONS = 1e-9, 100


def _ratios(weights: Sequence[float], values: Sequence[float]) -> list[float]:
    """Each observed share over its probability, in the likeliest law under which `values` have
    the mean 0. The Lagrange multiplier is found by Newton's method, with bisection as a guard."""
    low, high, multiplier = -1 / max(values), -1 / min(values), 0.0
    terms = list(zip(weights, values, strict=True))
    for _ in range(_MAX_ITERATIONS):
        mean = slope = 0.0
        for weight, value in terms:
            tilted = value / (1 + multiplier * value)
            mean += weight * tilted
            slope += weight * tilted * tilted
        # This is twice the log-likelihood that the step would gain.
        if mean * mean / slope < _TOLERANCE**2:
            break
        low, high = (multiplier, high) if mean > 0 else (low, multiplier)
        step = multiplier + mean / slope
        if step == multiplier:
            break
        multiplier = step if low < step < high else (low + high) / 2
    return [1 + multiplier * value for value in values]


def _logistic(weights: Sequence[float], elo: float) -> list[float]:
    """The lead fixes the mean score."""
    mean = 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))
    return _ratios(weights, [score - mean for score in _SCORES])


def _normalized(weights: Sequence[float], elo: float) -> list[float]:
    """The lead fixes by how many standard deviations the mean is above a half.

    That constraint is not linear, so each iteration makes it so around the last one's law.
    """
    lead, total = elo / _NORMALIZED_ELO_PER_DEVIATION, sum(weights)
    law = [1 / len(_SCORES)] * len(_SCORES)
    for _ in range(_MAX_ITERATIONS):
        mean = sum(p * score for p, score in zip(law, _SCORES, strict=True))
        variance = sum(p * (score - mean) ** 2 for p, score in zip(law, _SCORES, strict=True))
        scale = lead / (2 * math.sqrt(variance))
        ratios = _ratios(weights, [s - 0.5 - scale * (variance + (s - mean) ** 2) for s in _SCORES])
        before, law = law, [w / total / ratio for w, ratio in zip(weights, ratios, strict=True)]
        if math.dist(before, law) < _TOLERANCE:
            break
    return ratios


class Hypotheses(NamedTuple):
    """H0 is a lead of `elo0`, and H1 one of `elo1`. `alpha` and `beta` are the risks of error."""

    elo0: float
    elo1: float
    alpha: float
    beta: float
    model: str

    @staticmethod
    def checked(elo0: float, elo1: float, alpha: float, beta: float, model: str) -> "Hypotheses":
        limit = _MAX_ELO[checks.choice("model", model, _MAX_ELO)]
        elo0 = checks.number("elo0", elo0, -limit, limit)
        elo1 = checks.number("elo1", elo1, -limit, limit)
        if elo0 >= elo1:
            raise ValueError(f"elo0 must be less than elo1, but they are {elo0:g} and {elo1:g}")
        alpha, beta = checks.positive("alpha", alpha), checks.positive("beta", beta)
        if alpha + beta >= 1:
            raise ValueError(
                f"alpha and beta are chances of error such as 0.05, and must add up to less than "
                f"1, not to {alpha + beta:g}"
            )
        return Hypotheses(elo0, elo1, alpha, beta, str(model))

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's bounds on the ratio."""
        return (
            math.log(self.beta) - math.log1p(-self.alpha),
            math.log1p(-self.beta) - math.log(self.alpha),
        )

    def llr(self, pentanomial: Sequence[int]) -> float:
        """How much better H1 explains the counts than H0 does."""
        weights = [count or _UNSEEN for count in pentanomial]
        fit = _logistic if self.model == "logistic" else _normalized
        terms = zip(weights, fit(weights, self.elo0), fit(weights, self.elo1), strict=True)
        return sum(weight * math.log(under_h0 / under_h1) for weight, under_h0, under_h1 in terms)

    def decision(self, llr: float) -> Decision | None:
        lower, upper = self.bounds
        return "H1" if llr >= upper else "H0" if llr <= lower else None
