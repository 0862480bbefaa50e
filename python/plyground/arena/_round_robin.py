"""A match between every two of several agents, and their ratings."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from plyground import _core
from plyground._base import batches
from plyground._base.agent import usable_threads
from plyground._base.game import Game
from plyground._support import checks, files
from plyground._support.distribute import Executor
from plyground._support.tables import Tabular
from plyground._support.text import counted, printable
from plyground.agents import AgentLike, agent_name
from plyground.arena import _checkpoint, _openings, _playing, _ratings, _schedule, _statistics
from plyground.arena._match import MatchResult, built_in_settings

_MAX_AGENTS = 500
_DEFAULT_GAMES = 100


class Rating(NamedTuple):
    """One agent's line in the table. `elo` is measured from the average, or from an anchor."""

    name: str
    elo: float
    elo_interval: tuple[float, float]
    score: float
    wins: int
    draws: int
    losses: int
    forfeits: int


def ranked(
    names: Sequence[str],
    fit: _ratings.Ratings,
    matches: Iterable[tuple[tuple[int, int], MatchResult]],
) -> list[Rating]:
    """A line for each agent, strongest first. Each match comes with the places of its agents."""
    points: list[list[float]] = [[] for _ in names]
    forfeits = [0] * len(names)
    for (a, b), result in matches:
        points[a] += result._points_of(0)
        points[b] += result._points_of(1)
        forfeits[a] += result.forfeits[0]
        forfeits[b] += result.forfeits[1]
    intervals = zip(fit.lows.tolist(), fit.highs.tolist(), strict=True)
    lines = zip(names, fit.elos.tolist(), intervals, points, forfeits, strict=True)
    ratings = [
        Rating(
            name,
            elo,
            interval,
            sum(own) / len(own),
            wins=own.count(1),
            draws=own.count(0.5),
            losses=own.count(0),
            forfeits=given_up,
        )
        for name, elo, interval, own, given_up in lines
    ]
    # Rounded, so that equals stay in the order given on every machine.
    return sorted(ratings, key=lambda rating: -round(rating.elo, 3))


def trial_scores(matches: Mapping[tuple[int, int], MatchResult]) -> _ratings.Scores:
    return {pair: _statistics.trial_scores(m.points, m._trials) for pair, m in matches.items()}


class RatingTable(Tabular):
    """A result that prints a line for each of its `ratings`."""

    ratings: list[Rating]

    def _span(self, rating: Rating) -> str:
        return f"{rating.elo_interval[0]:+.0f} to {rating.elo_interval[1]:+.0f}"

    def _rows(self) -> list[list[str]]:
        rows = [["agent", "Elo", "95% interval", "score", "wins", "draws", "losses", "forfeits"]]
        for rating in self.ratings:
            name, elo, _, score, *counts = rating
            rows.append(
                [name, f"{elo:+.0f}", self._span(rating), f"{score:.1%}", *map(str, counts)]
            )
        return rows if any(r.forfeits for r in self.ratings) else [row[:-1] for row in rows]


class RoundRobinResult(RatingTable):
    """The outcome of a round-robin.

    Attributes:
        ratings: A line for each agent, strongest first, with 95% intervals.
        matches: The match between each two agents, by their names in the order given.
    """

    #: The places in `ratings` from which on nobody took a point from anybody above.
    _gaps: Sequence[int] = ()

    def __init__(self, names: list[str], matches: dict[tuple[int, int], MatchResult], /) -> None:
        self.matches = {(names[a], names[b]): result for (a, b), result in matches.items()}
        fit = self._fit(len(names), matches)
        self.ratings, self._gaps = ranked(names, fit, matches.items()), fit.gaps

    def _fit(self, players: int, matches: dict[tuple[int, int], MatchResult]) -> _ratings.Ratings:
        return _ratings.ratings(players, trial_scores(matches))

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON."""
        return {
            "ratings": [rating._asdict() for rating in self.ratings],
            "matches": [result.to_dict() for result in self.matches.values()],
        }

    def _kind(self) -> str:
        return "Round-robin"

    def _title(self) -> str:
        games = len(next(iter(self.matches.values())).points)
        title = f"{self._kind()} of {len(self.ratings)} agents, {counted(games, 'game')} a pair"
        cut = sum(result.truncated for result in self.matches.values())
        title += f", {cut:,} cut short by max_turns" if cut else ""
        if self._gaps:
            name = printable(self.ratings[self._gaps[-1] - 1].name)
            title += (
                f"\nNobody below {name} scored against it or those above, so intervals are wide"
            )
        return title


def _distinct(given: Iterable[str]) -> list[str]:
    """The names, with a number after any that is taken."""
    names: dict[str, None] = {}
    for name in given:
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        names[next(n for n in itertools.chain([name], numbered) if n not in names)] = None
    return list(names)


def round_robin(
    agents: Mapping[str, AgentLike] | Iterable[AgentLike],
    board: _core.Board,
    games: int | None = None,
    *,
    seed: int = 0,
    openings: Iterable[_core.Board | Game[Any]] | None = None,
    max_turns: int | None = None,
    batch: int = 1,
    checkpoint: files.StrPath | None = None,
    tag: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> RoundRobinResult:
    """Plays a match between every two agents, all on the same openings, and rates them.

    `agents` is a list, or a mapping from names. `games` is for each pair, and is 100 by default.
    An odd number is rounded up, with a warning, so that colours are fair. The other arguments
    are those of `match`.
    """
    if isinstance(agents, Mapping):
        names, players = _distinct(map(str, agents)), list(agents.values())
    else:
        players = list(itertools.islice(agents, _MAX_AGENTS + 1))
        names = _distinct(map(agent_name, players))
    checks.integer("the number of agents", len(players), 2, _MAX_AGENTS)
    seed = checks.seed(seed)
    games = _DEFAULT_GAMES if games is None and openings is None else games
    _openings.require_two_players(board)
    _playing.check_players(players, board, executor)
    pairs = list(itertools.combinations(range(len(players)), 2))
    maximum = _playing.MAX_GAMES // len(pairs) // 2 * 2
    games = checks.optional_integer(f"with {len(players)} agents, games", games, 1, maximum)
    limit, threads = _playing.max_moves(board, max_turns), usable_threads(board, threads)
    games, batch = games and _schedule.even(games), batches.checked(batch)
    board, given = _schedule.checked_starts(board, openings, games)
    games = _schedule.length(games, given)
    checks.integer(f"with {len(players)} agents, games", games, 1, maximum)
    firsts, options = range(0, len(pairs) * games, games), {"games": games, "max_turns": limit}
    with _checkpoint.opened(
        checkpoint, tag, "round_robin", players, names, board, given, seed, **options
    ) as stored:
        schedule = _schedule.schedule(board, games, seed, given, threads, stored, progress=progress)
        pairings = [
            pairing
            for pair, first in zip(pairs, firsts, strict=True)
            for pairing in schedule.pairings(*pair, first)
        ]
        stored.check_games(pairings)
        records = _playing.play(
            players,
            pairings,
            seed,
            max_moves=limit,
            threads=threads,
            executor=executor,
            batch=batch,
            progress=progress,
            played=stored.records,
            sink=stored.add,
        )
    spans = [slice(first, first + games) for first in firsts]
    _playing.report_endless(records, max_turns)
    _schedule.report_repeats(schedule.keys, [records[span] for span in spans])
    results = [MatchResult(names, pairings[s], records[s], seed, schedule.keys) for s in spans]
    settings = list(map(built_in_settings, players))
    for (a, b), result in zip(pairs, results, strict=True):
        result._settings = settings[a], settings[b]
    return RoundRobinResult(names, dict(zip(pairs, results, strict=True)))
