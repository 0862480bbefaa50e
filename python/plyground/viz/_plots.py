"""Matplotlib plots of matches, sequential tests, ratings, scores and the cost of depth."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from plyground._base import svg
from plyground._base.search import SearchResult
from plyground._support import checks, extras
from plyground._support.figures import COLORS, HEIGHT, new_axes, plain, styles
from plyground.arena import _statistics
from plyground.arena._evaluate import Evaluation
from plyground.arena._ladder import RatingsResult
from plyground.arena._match import MatchResult
from plyground.arena._round_robin import RatingTable, RoundRobinResult
from plyground.arena._sprt import SprtResult

with extras.needs("notebook"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.markers import CARETDOWNBASE, CARETLEFTBASE, CARETRIGHTBASE, CARETUPBASE
    from matplotlib.ticker import MaxNLocator, PercentFormatter

_T = TypeVar("_T")

_ROW_HEIGHT = 0.4
_MAX_RUNNING_POINTS = 200
#: An interval without an end is drawn this share of the picture's width past all the rest.
_OPEN_REACH = 0.15


def _expect(name: str, value: object, kind: type[_T], source: str) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {source}, not {type(value).__name__}")
    return value


def _entries(name: str, value: object, source: str) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dict of {source}, not {type(value).__name__}")
    if not value:
        raise ValueError(f"{name} is empty: there is nothing to plot")
    return dict(value)


def _axes(ax: Axes | None, height: float = HEIGHT) -> Axes:
    return new_axes(height)[0] if ax is None else _expect("ax", ax, Axes, "Matplotlib axes")


def _finish(ax: Axes, title: str | None, xlabel: str, ylabel: str = "") -> Figure:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if title is not None:
        ax.set_title(plain(checks.text("title", title), 64), fontsize="medium")
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure


def _legend(ax: Axes, handles: list[Any], names: Iterable[object]) -> None:
    # A leading underscore would hide an entry.
    labels = [f" {label}" if label.startswith("_") else label for label in map(plain, names)]
    ax.legend(handles, labels, fontsize="small")


def _error_bars(values: list[float], intervals: list[tuple[float, float]]) -> Any:
    return np.abs(np.transpose(intervals) - values)


def _score_axis(ax: Axes) -> None:
    ax.axhline(0.5, color=svg.MUTED, linewidth=1)
    ax.set_ylim(-0.03, 1.03)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def plot_match(result: MatchResult, *, ax: Axes | None = None, title: str | None = None) -> Figure:
    """Plots the first agent's score as the games of a match add up, within its 95% interval.

    Every plot draws on `ax`, or else on a new figure, and returns the figure.
    """
    points = _expect("result", result, MatchResult, "the result of pg.match").points
    pairs = np.linspace(1, (len(points) + 1) // 2, _MAX_RUNNING_POINTS).round().astype(int)
    games = np.unique(np.minimum(2 * pairs, len(points))).tolist()
    scores = [sum(points[:count]) / count for count in games]
    lows, highs = zip(*map(result._interval_after, games), strict=True)
    ax = _axes(ax)
    _score_axis(ax)
    band = ax.fill_between(games, lows, highs, color=COLORS[0], alpha=0.2, linewidth=0)
    (curve,) = ax.plot(games, scores, color=COLORS[0], marker="o", markevery=[-1])
    tally = f"{result.wins} won, {result.draws} drawn, {result.losses} lost"
    interval = f"95% interval, {lows[-1]:.1%} to {highs[-1]:.1%}"
    _legend(ax, [curve, band], [f"{result.score:.1%}: {tally}", interval])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = " against ".join(result.names) if title is None else title
    return _finish(ax, title, "games played", "score so far")


def plot_sprt(result: SprtResult, *, ax: Axes | None = None, title: str | None = None) -> Figure:
    """Plots a sequential test's log-likelihood ratio after each pair, between its two bounds."""
    llrs = [0.0, *_expect("result", result, SprtResult, "the result of pg.sprt")._llrs]
    ax, (lower, upper), (h0, h1) = _axes(ax), result.bounds, result._leads()
    ax.axhline(0, color=svg.MUTED, linewidth=1)
    for bound, label, color, side in (
        (upper, f"accept H1: {h1}", COLORS[2], "bottom"),
        (lower, f"accept H0: {h0}", COLORS[1], "top"),
    ):
        ax.axhline(bound, color=color, linestyle="--")
        ax.annotate(
            label,
            (0, bound),
            (6, 3 if side == "bottom" else -4),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            va=side,
            fontsize="small",
        )
    ax.plot(2 * np.arange(len(llrs)), llrs, color=COLORS[0], marker="o", markevery=[-1])
    ax.margins(y=0.12)
    ax.set_xlim(left=0)
    ax.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    if title is None:
        verdict = f"{result.decision} accepted" if result.decision else "no decision"
        title = f"{' against '.join(result.names)}: {verdict}"
    return _finish(ax, title, "games played", "log-likelihood ratio")


def _drawn_elos(match: MatchResult) -> tuple[float, float]:
    """The Elo interval, with an end that has no bound cut off at the lead of a perfect score."""
    low, high = (
        _statistics.elo(score, len(match.points)) if score in (0, 1) else lead
        for score, lead in zip(match.score_interval, match.elo_interval, strict=True)
    )
    return low, high


def _open_ends(ax: Axes, xs: list[float], matches: list[MatchResult], color: str) -> None:
    """Arrows on the Elo intervals that reach a perfect score, and so have no end."""
    for x, match in zip(xs, matches, strict=True):
        for end, arrow in enumerate((CARETDOWNBASE, CARETUPBASE)):
            if match.score_interval[end] == end:
                ax.plot(x, _drawn_elos(match)[end], marker=arrow, markersize=10, color=color)


def plot_matches(
    results: Mapping[Any, MatchResult] | Mapping[Any, Mapping[Any, MatchResult]],
    *,
    xlabel: str | None = None,
    elo: bool = False,
    ax: Axes | None = None,
    title: str | None = None,
) -> Figure:
    """Plots the scores of several matches, or with `elo` their Elo leads, with 95% error bars.

    `results` maps a label to each match. Labels that are numbers, such as depths, are placed to
    scale and joined by a line. A dict of such dicts gives a named series for each.
    """
    given = _entries("results", results, "results of pg.match")
    named = all(isinstance(value, Mapping) for value in given.values())
    series = {
        k: _entries(repr(k), v, "matches") for k, v in (given if named else {"": given}).items()
    }
    labels = list(dict.fromkeys(label for matches in series.values() for label in matches))
    to_scale = all(isinstance(x, numbers.Real) and not isinstance(x, bool) for x in labels)
    places = {label: float(label) if to_scale else place for place, label in enumerate(labels)}
    # Series are set slightly apart, so that their bars do not hide each other.
    nudge = 0.06 * min(np.diff(sorted(places.values())), default=1)
    ax, handles = _axes(ax), []
    if checks.flag("elo", elo):
        ax.axhline(0, color=svg.MUTED, linewidth=1)
    else:
        _score_axis(ax)
    for number, (matches, style) in enumerate(zip(series.values(), styles(), strict=False)):
        order = sorted(matches, key=places.__getitem__)
        played = [_expect(repr(x), matches[x], MatchResult, "a result of pg.match") for x in order]
        xs = [places[label] + nudge * (number - (len(series) - 1) / 2) for label in order]
        ys = [match.elo if elo else match.score for match in played]
        bars = _error_bars(ys, [_drawn_elos(m) if elo else m.score_interval for m in played])
        style |= {} if to_scale else {"linestyle": "none"}
        handles.append(ax.errorbar(xs, ys, bars, capsize=4, **style))
        if elo:
            _open_ends(ax, xs, played, style["color"])
    ax.set_xticks(list(places.values()), [plain(x, max(8, 64 // len(labels))) for x in labels])
    ax.margins(x=0.05 if to_scale else 0.5 / len(labels))
    if named:
        _legend(ax, handles, series)
    ylabel = f"{'Elo lead' if elo else 'score'}, with 95% interval"
    return _finish(ax, title, plain(checks.optional_text("xlabel", xlabel) or "", 64), ylabel)


def _rows(ax: Axes | None, names: list[Any]) -> Axes:
    """Axes with a row for each name, from the top."""
    ax = _axes(ax, 1.2 + _ROW_HEIGHT * len(names))
    ax.set_yticks(range(len(names)), [plain(name, 32) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)
    return ax


def plot_ratings(
    result: RoundRobinResult | RatingsResult, *, ax: Axes | None = None, title: str | None = None
) -> Figure:
    """Plots the ratings from `round_robin` or `ratings`, strongest first, with 95% error bars."""
    ratings = _expect("result", result, RatingTable, "from pg.round_robin or pg.ratings").ratings
    elos = [rating.elo for rating in ratings]
    ends = np.array([rating.elo_interval for rating in ratings])
    ax, origin = _rows(ax, [rating.name for rating in ratings]), "the average"
    ax.axvline(0, color=svg.MUTED, linewidth=1)
    if isinstance(result, RatingsResult):
        origin = origin if result.anchor is None else plain(result.anchor, 32)
        is_open = np.array([result._is_open[rating.name] for rating in ratings])
        known = np.concatenate([elos, ends[~is_open]])
        reach = _OPEN_REACH * np.ptp(known)
        ends = np.where(is_open, [known.min() - reach, known.max() + reach], ends)
        for row, end in np.argwhere(is_open):
            arrow = (CARETLEFTBASE, CARETRIGHTBASE)[end]
            ax.plot(ends[row, end], row, marker=arrow, markersize=10, color=COLORS[0])
    bars = _error_bars(elos, ends.tolist())
    ax.errorbar(elos, range(len(elos)), xerr=bars, fmt="o", color=COLORS[0], capsize=4)
    return _finish(ax, title, f"Elo above {origin}, with 95% interval")


def plot_scores(
    *reports: Evaluation | Mapping[Any, Evaluation],
    log: bool = False,
    ax: Axes | None = None,
    title: str | None = None,
) -> Figure:
    """Plots a lone player's scores: a tick for each game, and the mean with its 95% error bar.

    Each argument is a report of `pg.evaluate`, or a dict from names to reports. `log` suits
    agents of very different strength.
    """
    rows: list[tuple[object, Evaluation]] = []
    for given in reports:
        for name, report in given.items() if isinstance(given, Mapping) else [(None, given)]:
            _expect("a report", report, Evaluation, "the result of pg.evaluate")
            rows.append((report.name if name is None else name, report))
    if not rows:
        raise ValueError("there are no reports to plot")
    ax = _rows(ax, [name for name, _ in rows])
    for place, (_, report) in enumerate(rows):
        mean, heights = report.mean_score, np.full(len(report.scores), place + 0.2)
        ax.plot(report.scores, heights, "|", color=COLORS[-1], alpha=0.6)
        bars = report.score_interval and _error_bars([mean], [report.score_interval])
        ax.errorbar([mean], [place - 0.12], xerr=bars, fmt="o", color=COLORS[0], capsize=4)
    if checks.flag("log", log):
        ax.set_xscale("symlog", linthresh=1)
        ax.set_xlim(left=-0.2)
    return _finish(ax, title, "score: each game, and the mean with 95% interval")


def _nodes_by_depth(
    name: object, searches: Iterable[SearchResult] | Mapping[int, float]
) -> dict[int, float]:
    if isinstance(searches, Mapping):
        pairs = [(depth, getattr(nodes, "nodes", nodes)) for depth, nodes in searches.items()]
    elif isinstance(searches, Iterable):
        results = (
            _expect(f"each of {name!r}", r, SearchResult, "a search's result") for r in searches
        )
        pairs = [(result.depth, result.nodes) for result in results]
    else:
        raise TypeError(
            f"{name!r} must be a list of searches' results, or a dict of nodes by depth"
        )
    if not pairs:
        checks.warn(f"{name!r} has no searches, so it gets no line")
    counts: dict[int, list[float]] = {}
    for depth, nodes in pairs:
        counts.setdefault(checks.integer("a depth", depth, 0), []).append(
            checks.positive("nodes", nodes)
        )
    return {depth: float(np.mean(counts[depth])) for depth in sorted(counts)}


def plot_nodes(
    searches: Mapping[Any, Iterable[SearchResult] | Mapping[int, float]],
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Figure:
    """Plots nodes against depth on a logarithmic scale, where the slope shows the branching.

    `searches` maps each line's name to its searches' results, or to a dict of nodes by depth.
    Results of the same depth are averaged.
    """
    given = _entries("searches", searches, "lists of searches' results, by name")
    series = [_nodes_by_depth(name, results) for name, results in given.items()]
    ax, handles = _axes(ax), []
    for counts, style in zip(series, styles(), strict=False):
        handles += ax.plot(list(counts), list(counts.values()), **style)
    ax.set_yscale("log")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(ax, handles, given)
    return _finish(ax, title, "depth", "nodes")
