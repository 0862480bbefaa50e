"""One ladder of ratings from matches that were played apart."""

import collections
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from plyground._base.identity import game_identity
from plyground._support import checks
from plyground._support.text import counted, mismatch, printable, shortened
from plyground.agents import AgentLike, agent_name
from plyground.arena import _playing, _ratings, _schedule, _statistics
from plyground.arena._match import MatchResult
from plyground.arena._round_robin import Rating, RatingTable, RoundRobinResult, ranked
from plyground.arena._schedule import OpeningKey
from plyground.arena._statistics import OPEN_ELO

_MAX_AGENTS, _MAX_RESULTS = 1000, 200_000
_MAX_NAMES_SHOWN = 10
#: A name that holds one of these is the same for every network, or for every lambda.
_VAGUE = ("network=", "<lambda>")
_ADVICE = "tell them apart with names= in match and sprt, or with a dict in round_robin"


class RatingsResult(RatingTable):
    """The outcome of `ratings`.

    Attributes:
        ratings: A line for each agent, strongest first, with 95% intervals.
        anchor: The name of the agent whose rating is 0, or None if the average is.
        matches: The matches that were counted.
    """

    def __init__(self, names: list[str], matches: list[MatchResult], anchor: str | None, /) -> None:
        self.anchor, self.matches = anchor, matches
        places = {name: place for place, name in enumerate(names)}
        pairs = [(places[match.names[0]], places[match.names[1]]) for match in matches]
        meetings = collections.defaultdict(list)
        for (a, b), match in zip(pairs, matches, strict=True):
            meetings[(b, a) if (b, a) in meetings else (a, b)].append(match)
        scores = {pair: _joint_scores(met) for pair, met in meetings.items()}
        fit = _ratings.ratings(len(names), scores, None if anchor is None else places[anchor])
        self.ratings = ranked(names, fit, zip(pairs, matches, strict=True))
        #: By name, whether the low end and the high end of the interval have no bound.
        self._is_open: dict[str, list[bool]] = dict(zip(names, fit.is_open.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON."""
        return {
            "ratings": [rating._asdict() for rating in self.ratings],
            "anchor": self.anchor,
            "matches": [result.to_dict() for result in self.matches],
        }

    def _span(self, rating: Rating) -> str:
        if rating.name == self.anchor:
            return "anchor"
        (low, high), (no_low, no_high) = rating.elo_interval, self._is_open[rating.name]
        return _statistics.elo_range(-OPEN_ELO if no_low else low, OPEN_ELO if no_high else high)

    def _title(self) -> str:
        games = counted(sum(len(match.points) for match in self.matches), "game")
        origin = "their average" if self.anchor is None else printable(self.anchor)
        title = f"Ratings of {len(self.ratings)} agents from {games}, measured from {origin}"
        if any(map(any, self._is_open.values())):
            title += "\nSome agents never scored against some others, so not every gap has a bound"
        return title


def _joint_scores(matches: list[MatchResult]) -> list[float]:
    """The independent trials of all the matches of two agents, for the first one's first."""
    if len(matches) == 1:
        return _statistics.trial_scores(matches[0].points, matches[0]._trials)
    trials, scores = _schedule.Trials(), []
    for match in matches:
        is_reversed = match.names != matches[0].names
        for game in range(0, len(match.points), 2):
            records = match._records[game : game + 2]
            board: Any = _playing.opened(match._pairings[game], match._seed)
            key = _schedule.opening_key(board)
            courses: list[Hashable] = [(bytes(r.moves), r.payoff) for r in records]
            # A deal is part of the opening, and a lone game is no replay of a pair.
            deal = board.seed if any(record.met_chance for record in records) else None
            detail = deal, is_reversed if len(records) == 1 else None
            key = OpeningKey((key.exact, detail), (key.canonical, detail))
            trials.add(key, courses[::-1] if is_reversed else courses)
            score = sum(match.points[game : game + 2]) / len(records)
            scores += [1 - score if is_reversed else score] * 2
    joint = _statistics.trial_scores(scores, trials.numbers())
    apart = sum(len(_statistics.trial_scores(match.points, match._trials)) for match in matches)
    if 2 * len(joint) <= apart + 1 and len(joint) < apart:
        checks.warn(
            f"the matches of {_listed(matches[0].names)} replay each other's games, which the "
            "ratings count once: give each match its own seed"
        )
    return joint


def _quoted(name: str) -> str:
    """Whole, since agents' names tend to differ at their ends."""
    return f"'{shortened(name)}'"


def _listed(names: Sequence[str]) -> str:
    rest = len(names) - _MAX_NAMES_SHOWN
    return ", ".join(map(_quoted, names[:_MAX_NAMES_SHOWN])) + f" and {rest} more" * (rest > 0)


def _matches_in(results: Any) -> list[list[MatchResult]]:
    """The matches of each of the user's results."""
    if isinstance(results, MatchResult | RatingTable):
        results = [results]
    found = []
    given = results.values() if isinstance(results, Mapping) else results
    for index, result in enumerate(checks.items("results", given, _MAX_RESULTS)):
        if isinstance(result, MatchResult):
            found.append([result])
        elif isinstance(result, RoundRobinResult):
            found.append(list(result.matches.values()))
        elif isinstance(result, RatingsResult):
            found.append(result.matches)
        else:
            raise TypeError(
                f"results[{index}] must be a result of match, sprt, round_robin or ratings, not "
                f"{type(result).__name__}"
            )
    if not found:
        raise ValueError("results is empty: there is nothing to rate")
    return found


def _check_games(results: list[list[MatchResult]]) -> None:
    first, *others = (game_identity(matches[0]._pairings[0].board) for matches in results)
    for index, other in enumerate(others, 1):
        for name, value in first.items():
            if other[name] != value:
                raise ValueError(
                    f"results[{index}] is of another game than results[0]: it has {name} "
                    + mismatch(other[name], value)
                )


def _checked_names(results: list[list[MatchResult]]) -> list[str]:
    """Every name, in the order met. Each must stand for one agent, as far as can be told."""
    known: dict[str, Any] = {}
    sources = collections.defaultdict(set)
    for index, match in ((n, match) for n, matches in enumerate(results) for match in matches):
        if match.names[0] == match.names[1]:
            raise ValueError(
                f"both agents of results[{index}] are called {_quoted(match.names[0])}: {_ADVICE}"
            )
        for name, settings in zip(match.names, match._settings, strict=True):
            sources[name].add(index)
            known[name] = known.get(name) or settings
            if settings is not None and settings != known[name]:
                raise ValueError(
                    f"two agents are called {_quoted(name)}, as that of results[{index}] is "
                    f"{mismatch(settings, known[name])}: {_ADVICE}"
                )
    checks.integer("the number of agents", len(known), 2, _MAX_AGENTS)
    for name, places in sources.items():
        if len(places) > 1 and any(part in name for part in _VAGUE):
            checks.warn(
                f"{_quoted(name)} is taken for one agent in {len(places)} results: if it stands "
                f"for several, {_ADVICE}"
            )
    return list(known)


def _without_copies(matches: list[MatchResult]) -> list[MatchResult]:
    """Leaves out a match that was given twice, or played twice with one seed and the same games."""
    distinct: dict[Hashable, MatchResult] = {}
    for match in matches:
        games = zip(match._pairings, match._records, strict=True)
        courses = tuple((p.board.key(), p.number, bytes(r.moves), r.payoff) for p, r in games)
        distinct.setdefault((match.names, match._seed, courses), match)
    if copies := len(matches) - len(distinct):
        checks.warn(f"a match that is given again counts once, which leaves out {copies:,}")
    return list(distinct.values())


def _check_connected(names: list[str], matches: list[MatchResult]) -> None:
    places = {name: place for place, name in enumerate(names)}
    have_met = np.zeros((len(names), len(names)), bool)
    for match in matches:
        have_met[places[match.names[0]], places[match.names[1]]] = True
    is_joined = _ratings.reachable(have_met | have_met.T)[0]
    if not is_joined.all():
        ours, rest = ([n for n in names if is_joined[places[n]] == side] for side in (True, False))
        raise ValueError(
            f"no match links {_listed(ours)} to {_listed(rest)}, so they have no common scale: "
            "play one between the groups"
        )


def _anchor_among(names: list[str], anchor: Any) -> str:
    """The name itself, or else the one that differs only in case, or then in its settings."""
    if isinstance(anchor, type) or not (isinstance(anchor, str) or callable(anchor)):
        raise TypeError(f"anchor must be an agent or its name, not {type(anchor).__name__}")
    wanted = anchor if isinstance(anchor, str) else agent_name(anchor)
    for found in (
        [name for name in names if name == wanted],
        [name for name in names if name.casefold().removesuffix("()") == wanted.casefold()],
        [name for name in names if name.casefold().partition("(")[0] == wanted.casefold()],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"the anchor {_quoted(wanted)} could be any of {_listed(found)}")
    raise ValueError(f"unknown anchor {_quoted(wanted)}: choose from {_listed(names)}")


def ratings(
    results: Iterable[MatchResult | RoundRobinResult | RatingsResult],
    *,
    anchor: str | AgentLike | None = None,
) -> RatingsResult:
    """Joins separate matches into one ladder, by the agents' names.

    Args:
        results: Results of `match`, `sprt`, `round_robin` or `ratings`, all of one game. A chain of
            matches must link every two agents.
        anchor: The agent whose rating is 0, or its name. "random" finds `Random()`. Each interval
            is for the difference from it. By default ratings are measured from their average.
    """
    given = _matches_in(results)
    _check_games(given)
    names = _checked_names(given)
    matches = _without_copies([match for matches in given for match in matches])
    _check_connected(names, matches)
    return RatingsResult(names, matches, None if anchor is None else _anchor_among(names, anchor))
