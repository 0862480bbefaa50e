"""What tuning returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground._base.registry import describe
from plyground._support.tables import Tabular
from plyground._support.text import printable
from plyground.arena._match import MatchResult
from plyground.arena._statistics import elo_range
from plyground.evaluators import Evaluator
from plyground.tune._match_runner import Gain, MatchRunner
from plyground.tune._target import TuningTarget

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Larger evaluators' weights are left out of tables, plots and `to_dict`.
_MAX_SHOWN_WEIGHTS = 100


class Step(NamedTuple):
    """The weights after `games` games, with their gain over the start in a short probe."""

    games: int
    weights: NDArray[np.float64]
    gain: float
    gain_interval: tuple[float, float]


class Epoch(NamedTuple):
    """The losses after one pass over the training games."""

    training_loss: float
    validation_loss: float


def _match_figures(match: MatchResult | None) -> dict[str, Any] | None:
    if match is None:
        return None
    return {
        name: value for name, value in vars(match).items() if name[0] != "_" and name != "games"
    }


class _Result(Tabular):
    #: Only tuning against an opponent has one.
    start_match: MatchResult | None = None

    def __init__(
        self,
        tuning_target: TuningTarget,
        runner: MatchRunner,
        evaluator: Any,
        weights: NDArray[np.float64],
        gain: Gain | None,
    ) -> None:
        self.evaluator = evaluator
        self.weights, self.start, self.names = weights, tuning_target.start, tuning_target.names
        self.gain = gain.estimate if gain else None
        self.gain_interval = gain.interval if gain else None
        self.match = gain.match if gain else None
        self._mean_scores = gain.mean_scores if gain else None
        self._name, self._deals = tuning_target.name, runner.test_games // 2
        self._unit = "points a game" if describe(runner.board).players == 1 else "Elo"
        self._shown = self._labels(tuning_target)

    @staticmethod
    def _labels(tuning_target: TuningTarget) -> dict[int, str]:
        """The first weight of each tied group, with its label."""
        _, firsts, sizes = np.unique(tuning_target.groups, return_index=True, return_counts=True)
        if len(firsts) > _MAX_SHOWN_WEIGHTS:
            return {}
        return {
            first: (tuning_target.names[first] if tuning_target.names else f"weights[{first}]")
            + (f" ({size} tied)" if size > 1 else "")
            for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True)
        }

    def _verdict(self) -> str:
        if self.gain_interval is None:
            return "No closing match was played"
        low, high = self.gain_interval
        finding = "A gain" if low > 0 else "A loss" if high < 0 else "No clear gain"
        span = f"{low:+.0f} to {high:+.0f}" if self.match is None else elo_range(low, high)
        figures = f"{self.gain:+.0f} {self._unit} (95% interval {span})"
        if self.match is not None:
            tally = f"{self.match.score:.1%} in {len(self.match.points):,} games on fresh openings"
            if self.start_match is not None:
                opponent = printable(self.match.names[1])
                tally += f" against {opponent}, and the start {self.start_match.score:.1%}"
        else:
            new, old = self._mean_scores or (0, 0)
            tally = f"{new:,.1f} against {old:,.1f} on {self._deals:,} fresh deals"
        return f"{finding} over the start: {figures}\nIt scored {tally}"

    def _rows(self) -> list[list[str]]:
        def row(label: str, start: float, tuned: float) -> list[str]:
            return [
                label,
                *(f"{w:,.0f}" if 1e4 <= abs(w) < 1e9 else f"{w:.4g}" for w in (start, tuned)),
            ]

        rows = [row(label, self.start[at], self.weights[at]) for at, label in self._shown.items()]
        sizes = np.abs(self.start).mean(), np.abs(self.weights).mean()
        return [
            ["weight", "start", "tuned"],
            *(rows or [row(f"mean size of {len(self.weights):,}", *sizes)]),
        ]

    def _listed(self, weights: NDArray[np.float64]) -> list[float] | None:
        return weights.tolist() if self._shown else None

    def _figures(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "start": self._listed(self.start),
            "weights": self._listed(self.weights),
            "gain": self.gain,
            "gain_interval": self.gain_interval,
            "match": _match_figures(self.match),
        }


class PlayResult(_Result):
    """The outcome of `by_play`.

    Attributes:
        evaluator: The tuned evaluator.
        weights: Its weights.
        start: The weights that it started from.
        names: The weights' names, or None if they have none.
        gain: Its lead over the start in the closing match: in Elo, or in points a game with one
            player. It may be negative, and is None if there was no closing match.
        gain_interval: The gain's 95% interval.
        match: The closing match of a game for two, or None. With an `opponent`, it is against that.
        start_match: The start's match against the `opponent`, on the same openings, or None. The
            gain is then the difference of the two leads.
        history: A `Step` for the start, and for each tenth of the run.
        method: "spsa" or "cmaes".
    """

    def __init__(
        self,
        tuning_target: TuningTarget,
        runner: MatchRunner,
        evaluator: Any,
        weights: NDArray[np.float64],
        gain: Gain | None,
        history: list[Step],
        method: str,
        /,
    ) -> None:
        super().__init__(tuning_target, runner, evaluator, weights, gain)
        self.history, self.method = history, method
        self.start_match = gain.start_match if gain else None

    def _title(self) -> str:
        method = {"spsa": "SPSA", "cmaes": "CMA-ES"}[self.method]
        run = f"{self._name} tuned by {method} over {self.history[-1].games:,} games"
        return f"{run}\n{self._verdict()}"

    def plot(self) -> Figure:
        """The gain and the weights over the run. It needs the `notebook` extra."""
        from plyground.tune._plots import play_figure

        return play_figure(self)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, without the evaluator and the match's games."""
        steps = [step._asdict() | {"weights": self._listed(step.weights)} for step in self.history]
        start = {"start_match": _match_figures(self.start_match)} if self.start_match else {}
        return {**self._figures(), **start, "method": self.method, "history": steps}


class FitResult(_Result):
    """The outcome of `fit`.

    Attributes:
        evaluator: The fitted evaluator.
        weights: Its weights.
        start: The weights that it had.
        names: The weights' names, or None if they have none.
        gain: Its lead over the start in the closing match, as in `PlayResult`.
        gain_interval: The gain's 95% interval.
        match: The closing match of a game for two, or None.
        history: An `Epoch` for each pass over the training games.
        target: What was predicted: "result", "score" or "margin".
        regularization: The penalty that was given or chosen; None if the evaluator chose its own.
    """

    def __init__(
        self,
        tuning_target: TuningTarget,
        runner: MatchRunner,
        evaluator: Evaluator,
        gain: Gain | None,
        history: list[Epoch],
        target: str,
        regularization: float | None,
        /,
    ) -> None:
        super().__init__(tuning_target, runner, evaluator, evaluator.weights, gain)
        self.evaluator: Evaluator
        self.history, self.target, self.regularization = history, target, regularization

    def _title(self) -> str:
        training, validation = self.history[-1]
        held_out = "unknown" if np.isnan(validation) else f"{validation:.4g}"
        losses = f"loss {training:.4g} in training and {held_out} in validation"
        return f"{self._name} fitted to the {self.target}: {losses}\n{self._verdict()}"

    def plot(self) -> Figure:
        """The two losses over the epochs. It needs the `notebook` extra."""
        from plyground.tune._plots import fit_figure

        return fit_figure(self)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, without the evaluator and the match's games."""
        known = [
            {name: None if np.isnan(loss) else loss for name, loss in epoch._asdict().items()}
            for epoch in self.history
        ]
        return {
            **self._figures(),
            "target": self.target,
            "regularization": self.regularization,
            "history": known,
        }
