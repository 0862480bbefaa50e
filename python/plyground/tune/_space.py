"""The coordinates that the optimisers move in, where a step of one size suits every weight.

A group of tied weights at coordinate x has the weight `unit * sinh(x)`. So a step changes a large
weight by a share of itself and a small one by a share of its unit, and a weight can change sign.
The units come from the first weights, so their overall scale does not matter.
"""

import numpy as np

from plyground._base.registry import describe
from plyground.tune._match_runner import MatchRunner
from plyground.tune._target import TuningTarget, Vector, rounded

#: How far a rare feature's unit may lie above the typical unit, and a busy one's below it.
_UNIT_RANGE = 10.0
#: No weight grows past about 10,000 units or its first size, which keeps values within bounds.
_REACH = 10.0


def _typical(values: Vector) -> float:
    """The median size of those that are not zero."""
    sizes = np.abs(values[values != 0])
    return float(np.median(sizes)) if sizes.size else 1.0


def _portable(values: Vector) -> Vector:
    """Drops the last digits, in which processors' functions differ, and games might follow."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(fractions.astype(np.float32).astype(np.float64), exponents)


def _spreads(choices: list[Vector]) -> Vector:
    """How much each feature differs between a position's moves, against the typical feature."""
    deviations = np.concatenate([rows - rows.mean(axis=0) for rows in choices])
    spreads = np.sqrt(np.square(deviations).mean(axis=0))
    relative = np.clip(spreads / _typical(spreads), 1 / _UNIT_RANGE, _UNIT_RANGE)
    # Games hardly feel a feature that all moves share, such as parity, so its weight would drift.
    is_shared = (spreads == 0) & np.concatenate(choices).any(axis=0)
    return np.where(is_shared, _UNIT_RANGE, relative)


class Space:
    """Maps an optimiser's points to weights. `origin` is the point of the first weights.

    `spreads` are measured in a few games, unless a checkpoint gives them or there are no features.
    """

    def __init__(
        self, tuning_target: TuningTarget, runner: MatchRunner, spreads: Vector | None
    ) -> None:
        self._groups, self.spreads = tuning_target.groups, spreads
        start = tuning_target.group_means(tuning_target.start)
        # A common factor changes no move in a game for two. With one, weights add to points.
        self._is_scale_free = (
            tuning_target.linear is not None and describe(runner.board).players == 2
        )
        self._scale = _typical(start) if self._is_scale_free else 1.0
        start = _portable(start / self._scale)
        #: The first weights, on the scale of the trial weights.
        self.trial_start = _portable(tuning_target.start / self._scale)
        if tuning_target.linear is not None:
            choices = [
                tuning_target.group_features(
                    np.array([tuning_target.linear.features(b) for b in boards])
                )
                for boards in runner.choices(tuning_target.build(start[tuning_target.groups]))
            ]
            self._features = np.concatenate(choices)
            self._start_size = self._value_size(start)
            self.spreads = _spreads(choices) if spreads is None else spreads
        effects = np.ones(len(start)) if self.spreads is None else self.spreads
        self._units = _typical(start * effects) / effects
        self.origin = _portable(np.arcsinh(start / self._units))
        self._bounds = np.maximum(_REACH, np.abs(self.origin))

    def _group_weights(self, point: Vector) -> Vector:
        return _portable(self._units * np.sinh(np.clip(point, -self._bounds, self._bounds)))

    def _value_size(self, group_weights: Vector) -> float:
        return _typical((self._features * group_weights).sum(axis=1))

    def trial_weights(self, point: Vector) -> Vector:
        """Weights to play with."""
        return self._group_weights(point)[self._groups]

    def weights(self, point: Vector) -> Vector:
        """Weights for the user. Where scale is free, the typical value stays what it was."""
        weights = self._group_weights(point)
        if self._is_scale_free:
            weights = weights * (self._scale * (self._start_size / self._value_size(weights)))
        return rounded(weights)[self._groups]
