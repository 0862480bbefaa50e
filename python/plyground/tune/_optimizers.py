"""SPSA and CMA-ES, as rounds of games. The outcomes so far fix an optimiser's whole state."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from plyground.arena._playing import stream_seed
from plyground.evaluators import EvaluatorLike
from plyground.tune._checkpoint import Log
from plyground.tune._match_runner import MatchRunner
from plyground.tune._target import Vector

Build: TypeAlias = Callable[[Vector], EvaluatorLike]

#: The result is the mean over this last share of the rounds.
_AVERAGED_SHARE = 0.3


class Optimizer:
    """Each round is played, and then learnt from. `point` is the best estimate so far."""

    DEFAULT_STEP: float
    rounds: int
    point: Vector

    def __init__(self, origin: Vector, games: int, step: float, seed: int, log: Log) -> None:
        self._step, self._seed, self._log = step, seed, log
        self.point = origin

    def games_before(self, number: int) -> int:
        """The games in the rounds before this one."""
        raise NotImplementedError

    def outcomes_in(self, number: int) -> int:
        raise NotImplementedError

    def play(self, number: int, runner: MatchRunner, build: Build, start: EvaluatorLike) -> Vector:
        raise NotImplementedError

    def learn(self, number: int, outcomes: Vector) -> None:
        raise NotImplementedError

    def needs_check(self) -> bool:
        """Whether the log's outcomes may belong to other points than those replayed here."""
        return False

    def _settle(self, number: int, latest: Vector) -> None:
        """Averages the last rounds' points, which cancels much of their noise."""
        averaged = max(1, number + 1 - int(self.rounds * (1 - _AVERAGED_SHARE)))
        self.point = self.point + (latest - self.point) / averaged


class Spsa(Optimizer):
    """Perturbs every weight at once, plays the opposite perturbation, and follows the better."""

    DEFAULT_STEP = 0.5
    MAX_ROUNDS = 100
    MIN_PAIRS_A_ROUND = 4
    #: Bounds a round's memory: past it, several pairs of games share a perturbation.
    MAX_PERTURBATIONS = 256
    #: How far pure noise would carry each coordinate over a run, in steps, before any decay.
    RATE = 3.0
    LAST_RATE_SHARE = 0.25
    LAST_STEP_SHARE = 0.35

    def __init__(self, origin: Vector, games: int, step: float, seed: int, log: Log) -> None:
        super().__init__(origin, games, step, seed, log)
        self._pairs, self._latest = games // 2, origin
        self.rounds = min(self.MAX_ROUNDS, max(1, self._pairs // self.MIN_PAIRS_A_ROUND))

    def games_before(self, number: int) -> int:
        return 2 * (self._pairs * number // self.rounds)

    def _pairs_in(self, number: int) -> int:
        return (self.games_before(number + 1) - self.games_before(number)) // 2

    def outcomes_in(self, number: int) -> int:
        return min(self._pairs_in(number), self.MAX_PERTURBATIONS)

    def _signs(self, number: int) -> Vector:
        random = np.random.default_rng(stream_seed(self._seed, ("nudge", number)))
        return np.where(random.random((self.outcomes_in(number), len(self.point))) < 0.5, -1.0, 1.0)

    def _decayed(self, number: int, last_share: float) -> float:
        return self._step * (1 - (1 - last_share) * number / self.rounds)

    def play(self, number: int, runner: MatchRunner, build: Build, start: EvaluatorLike) -> Vector:
        perturbations = self._decayed(number, self.LAST_STEP_SHARE) * self._signs(number)
        evaluators = [
            build(self._latest + side * perturbation)
            for perturbation in perturbations
            for side in (1, -1)
        ]
        which = np.arange(self._pairs_in(number)) % len(perturbations)
        pairs = [(2 * perturbation, 2 * perturbation + 1) for perturbation in which.tolist()]
        leads = runner.advantages(evaluators, pairs, start, ("round", number))
        return np.bincount(which, leads).astype(np.float64)

    def learn(self, number: int, outcomes: Vector) -> None:
        # Dividing by the outcomes' size makes one rate suit wins and points alike.
        size = math.sqrt(np.square(outcomes).sum()) or 1.0
        gradient = (outcomes[:, None] * self._signs(number)).sum(axis=0) / size
        rate = self.RATE / math.sqrt(self.rounds) * self._decayed(number, self.LAST_RATE_SHARE)
        self._latest = self._latest + rate * gradient
        self._settle(number, self._latest)


class Cmaes(Optimizer):
    """Ranks a population on common starts, and adapts its mean and its spread to the best."""

    DEFAULT_STEP = 0.7
    MAX_WEIGHTS = 512
    POPULATION = 20
    MAX_ROUNDS = 25

    def __init__(self, origin: Vector, games: int, step: float, seed: int, log: Log) -> None:
        if len(origin) > self.MAX_WEIGHTS:
            raise ValueError(
                f'CMA-ES takes at most {self.MAX_WEIGHTS} weights, not {len(origin):,}: use "spsa"'
            )
        from plyground.tune._cma import CMA, SymmetricCMA

        super().__init__(origin, games, step, seed, log)
        self._population = min(self.POPULATION, games // 2)
        self._pairs_each = games // (2 * self._population)
        self.rounds = min(self.MAX_ROUNDS, self._pairs_each)
        log.check_candidates(self._population * len(origin))
        # With more weights than candidates, the covariance has equal eigenvalues.
        is_degenerate = len(origin) > self._population
        self._cma = (SymmetricCMA if is_degenerate and log.version > 1 else CMA)(
            origin.copy(),
            step,
            seed=stream_seed(seed, ("population", 0)) % 2**32,
            population_size=self._population,
        )
        self._ask()

    def _ask(self) -> None:
        self._candidates = [self._cma.ask() for _ in range(self._population)]

    def needs_check(self) -> bool:
        return self._log.version == 1

    def games_before(self, number: int) -> int:
        return 2 * self._population * (self._pairs_each * number // self.rounds)

    def outcomes_in(self, number: int) -> int:
        return self._population

    def play(self, number: int, runner: MatchRunner, build: Build, start: EvaluatorLike) -> Vector:
        games = (self.games_before(number + 1) - self.games_before(number)) // self._population
        candidates = [build(point) for point in self._candidates]
        outcomes = runner.standings(candidates, build(self._cma.mean), games, ("round", number))
        if self._log.version > 1:
            self._log.candidates.append(np.concatenate(self._candidates))
        return outcomes

    def learn(self, number: int, outcomes: Vector) -> None:
        if self._log.version > 1:
            self._candidates = np.split(self._log.candidates[number], self._population)
        self._cma.tell(list(zip(self._candidates, (-outcomes).tolist(), strict=True)))
        self._settle(number, self._cma.mean)
        self._ask()


METHODS: dict[str, type[Optimizer]] = {"spsa": Spsa, "cmaes": Cmaes}
