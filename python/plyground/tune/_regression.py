"""Ridge regression, logistic or least-squares, by Newton's method over chunks of rows."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.tune._target import Vector

#: Features and targets. Chunks keep each step of the work short, so that Ctrl-C is heard.
Chunks: TypeAlias = list[tuple[NDArray[np.float32], Vector]]

_MAX_EPOCHS = 50
_MAX_HALVINGS = 30
#: A fit ends when a step promises less than this share of the first loss.
_TOLERANCE = 1e-10


class Fitted(NamedTuple):
    """The weights, and the training and validation losses on the way to them."""

    weights: Vector
    losses: list[tuple[float, float]]


class Regression:
    """Minimises the mean loss plus `penalty` times the sum of the squared, standardised weights.

    The loss is the log loss of targets from 0 to 1 if `logistic`, and otherwise the squared error.
    With `constant`, the last feature is all ones and has no penalty.
    """

    def __init__(
        self, training: Chunks, validation: Chunks, logistic: bool, constant: bool
    ) -> None:
        self._training, self._validation, self._logistic = training, validation, logistic
        self._rows = sum(len(targets) for _, targets in training)
        squares = sum(np.square(x, dtype=np.float64).sum(axis=0) for x, _ in training) / self._rows
        self._sizes: Vector = np.sqrt(np.where(squares > 0, squares, 1))
        means = sum(x.sum(axis=0, dtype=np.float64) for x, _ in training) / self._rows
        # Beside a constant, only a feature's variation counts towards its size.
        self._penalised = np.maximum(0, 1 - constant * np.square(means / self._sizes))

    def _loss(self, chunks: Chunks, point: Vector) -> float:
        total, rows = 0.0, 0
        for features, targets in chunks:
            values = features @ (point / self._sizes)
            if self._logistic:
                total += (np.logaddexp(0, values) - targets * values).sum()
            else:
                total += np.square(values - targets).sum()
            rows += len(targets)
        return float(total / rows)

    def _derivatives(self, point: Vector) -> tuple[Vector, Vector]:
        gradient, hessian = np.zeros(len(point)), np.zeros((len(point), len(point)))
        for features, targets in self._training:
            scaled = features / self._sizes
            values = scaled @ point
            if self._logistic:
                chances = (1 + np.tanh(values / 2)) / 2
                errors, second_derivatives = chances - targets, chances * (1 - chances)
            else:
                errors, second_derivatives = 2 * (values - targets), np.full(len(values), 2.0)
            gradient += errors @ scaled
            hessian += (scaled.T * second_derivatives) @ scaled
        return gradient / self._rows, hessian / self._rows

    def solve(self, penalty: float) -> Fitted:
        penalties = penalty * self._penalised
        point = np.zeros(len(self._sizes))
        losses = [(self._loss(self._training, point), self._loss(self._validation, point))]
        for _ in range(_MAX_EPOCHS):
            gradient, hessian = self._derivatives(point)
            gradient += 2 * penalties * point
            step = np.linalg.lstsq(hessian + 2 * np.diag(penalties), gradient, rcond=1e-12)[0]
            if step @ gradient <= _TOLERANCE * losses[0][0]:
                break
            before = losses[-1][0] + penalties @ np.square(point)
            for _ in range(_MAX_HALVINGS):
                loss = self._loss(self._training, point - step)
                if loss + penalties @ np.square(point - step) < before:
                    break
                step /= 2
            else:
                break
            point = point - step
            losses.append((loss, self._loss(self._validation, point)))
        # A feature that never occurs says nothing, whatever rounding left in its weight.
        seen = np.any([features.any(axis=0) for features, _ in self._training], axis=0)
        return Fitted(np.where(seen, point / self._sizes, 0.0), losses)
