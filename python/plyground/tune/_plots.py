"""Plots of a tuning run's history."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np

from plyground._support import figures
from plyground.arena._statistics import OPEN_ELO

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from plyground.tune._results import FitResult, PlayResult

#: The axis of gains reaches this much beyond the largest figure, and at least this far.
_MARGIN, _MIN_ELO_SHOWN = 1.2, 100
_MAX_LINES = 16
_TWO_PANELS_HEIGHT = 6.4


def _title(ax: Axes, result: FitResult | PlayResult) -> Figure:
    lines = result._title().split("\n")[:2]
    ax.set_title("\n".join(figures.plain(line, 80) for line in lines), fontsize="small")
    return cast("Figure", ax.figure)


def _draw_weights(ax: Axes, result: PlayResult, games: list[int]) -> None:
    shown = sorted(result._shown, key=lambda at: -abs(result.weights[at]))[:_MAX_LINES]
    shown.sort(key=lambda at: -result.weights[at])
    paths = np.array([step.weights[shown] for step in result.history])
    for at, path, style in zip(shown, paths.T, figures.styles(), strict=False):
        label = figures.plain(result._shown[at].partition(" (")[0])
        ax.plot(games, path, label=label, markersize=4, linewidth=1.2, **style)
    # Weights differ by orders of magnitude, and may be negative.
    small = np.quantile(np.abs(paths[paths != 0]), 0.2) if paths.any() else 1
    ax.set_yscale("symlog", linthresh=10 ** np.round(np.log10(small)))
    ax.yaxis.set_major_formatter("{x:,g}")
    ax.set_ylabel("weight" if len(shown) == len(result._shown) else "the largest weights")
    ax.legend(fontsize="x-small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def play_figure(result: PlayResult) -> Figure:
    axes = figures.new_axes(_TWO_PANELS_HEIGHT, 2) if result._shown else figures.new_axes()
    top, color = axes[0], figures.COLORS[0]
    games = [step.games for step in result.history]
    lows, highs = zip(*(step.gain_interval for step in result.history), strict=True)
    top.axhline(0, color=figures.COLORS[-1], linewidth=1)
    top.fill_between(games, lows, highs, color=color, alpha=0.2, linewidth=0)
    top.plot(games, [step.gain for step in result.history], "o-", color=color, label="probes")
    if result.gain is not None and result.gain_interval is not None:
        bars = np.abs(np.subtract(result.gain_interval, result.gain))[:, None]
        # Set just past the last probe, so that neither hides the other.
        place, color = 1.03 * games[-1], figures.COLORS[1]
        top.errorbar(
            place, result.gain, bars, fmt="s", color=color, capsize=4, label="closing match"
        )
    ends = np.array([*lows, *highs, *(result.gain_interval or ())])
    if (is_open := np.abs(ends) == OPEN_ELO).any():
        # An end without bound runs off the picture.
        gains = [step.gain for step in result.history] + [result.gain or 0]
        reach = _MARGIN * max(*np.abs(ends[~is_open]), *np.abs(gains), _MIN_ELO_SHOWN)
        top.set_ylim(np.clip(top.get_ylim(), -reach, reach).tolist())
    top.set_ylabel(f"gain in {result._unit}, with 95% interval")
    top.legend(fontsize="x-small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    if result._shown:
        _draw_weights(axes[1], result, games)
    axes[-1].set_xlabel("games played")
    axes[-1].xaxis.set_major_formatter("{x:,.0f}")
    axes[-1].locator_params(axis="x", nbins=5, integer=True)
    return _title(top, result)


def fit_figure(result: FitResult) -> Figure:
    (ax,) = figures.new_axes()
    curves = zip(*result.history, strict=True)
    for label, losses, style in zip(
        ("training", "validation"), curves, figures.styles(), strict=False
    ):
        ax.plot(losses, label=label, **style)
    ax.set(xlabel="epoch", ylabel="loss")
    ax.locator_params(axis="x", integer=True)
    ax.legend(fontsize="small")
    return _title(ax, result)
