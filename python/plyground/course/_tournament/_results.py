"""What a tournament found."""

import collections
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from plyground._base.game import Game
from plyground._core import Color
from plyground._support.tables import Tabular
from plyground._support.text import counted
from plyground.arena import Evaluation, MatchResult, RoundRobinResult, _playing, _ratings
from plyground.arena._round_robin import trial_scores
from plyground.arena._statistics import OPEN_ELO
from plyground.course._running._games import tallied


class ForfeitedGame(NamedTuple):
    """A game that `name` lost by forfeit. `game.board` is the position that it failed on.

    In a game for one, `opponent` is empty.
    """

    name: str
    opponent: str
    reason: str
    game: Game[Any]


def _as_data(forfeits: Iterable[ForfeitedGame]) -> list[dict[str, Any]]:
    return [{**each._asdict(), "game": _playing.move_names(each.game)} for each in forfeits]


def _reasons(forfeits: Iterable[ForfeitedGame]) -> list[str]:
    by_name = collections.defaultdict(list)
    for forfeit in forfeits:
        by_name[forfeit.name].append(forfeit.reason)
    return [
        f"{name} forfeited {count}: {reason}"
        for name, reasons in sorted(by_name.items())
        for reason, count in tallied(reasons)
    ]


class SwissRatings(RoundRobinResult):
    """An agent that forfeited every game comes last, and a win against it tells nothing."""

    def _fit(self, players: int, matches: dict[tuple[int, int], MatchResult]) -> _ratings.Ratings:
        has_played = np.zeros(players, bool)
        for pair, match in matches.items():
            has_played[list(pair)] |= np.array(match.forfeits) < len(match.points)
        places = (np.cumsum(has_played) - 1).tolist()
        kept = {
            (places[a], places[b]): m for (a, b), m in matches.items() if has_played[[a, b]].all()
        }
        fit = _ratings.posterior_ratings(max(1, int(has_played.sum())), trial_scores(kept))
        floor = fit.lows.min()
        ends = (fit.elos, floor), (fit.lows, floor - OPEN_ELO), (fit.highs, floor)
        elos, lows, highs = (np.where(has_played, known[places], rest) for known, rest in ends)
        return fit._replace(elos=elos, lows=lows, highs=highs)


class TournamentResult(RoundRobinResult):
    """A round-robin's `ratings` and `matches`, and the reasons for its forfeits.

    Attributes:
        forfeits: Every forfeited game. One that both sides forfeit is listed for each, and is a
            loss for both in `ratings`.
        rounds: The keys in `matches` of each Swiss round's pairs. A round-robin has none.
    """

    rounds: Sequence[Sequence[tuple[str, str]]] = ()

    def __init__(self, result: RoundRobinResult, /) -> None:
        self.ratings, self.matches = result.ratings, result.matches
        self._gaps = result._gaps
        self.forfeits: list[ForfeitedGame] = []
        for match in (match for match in result.matches.values() if any(match.forfeits)):
            for game, record in zip(match.games, match._records, strict=True):
                names = {Color.BLACK: game.headers["Black"], Color.WHITE: game.headers["White"]}
                self.forfeits += [
                    ForfeitedGame(names[Color(color)], names[Color(-color)], reason, game)
                    for color, reason in record.forfeits().items()
                ]

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, with each game as its list of move names."""
        rounds = {"rounds": [*self.rounds]} if self.rounds else {}
        return {**super().to_dict(), "forfeits": _as_data(self.forfeits), **rounds}

    def _kind(self) -> str:
        return f"{len(self.rounds)} Swiss rounds" if self.rounds else super()._kind()

    def _heading(self) -> str:
        return super()._title()

    def _title(self) -> str:
        return "\n".join([self._heading(), *_reasons(self.forfeits)])


class MeanScore(NamedTuple):
    """One agent's line in the table of a game for one. A single game gives no interval."""

    name: str
    mean_score: float
    score_interval: tuple[float, float] | None
    mean_turns: float
    forfeits: int


class SinglePlayerTournamentResult(Tabular):
    """The outcome of a tournament in a game for one, in which all agents get the same deals.

    Attributes:
        ratings: A line for each agent, with the highest mean score first.
        evaluations: Each agent's games and scores, by its name.
        forfeits: Every forfeited game. It counts with the score that it had reached.
    """

    def __init__(self, evaluations: Sequence[Evaluation], /) -> None:
        self.evaluations = {each.name: each for each in evaluations}
        self.ratings = [
            MeanScore(
                each.name, each.mean_score, each.score_interval, each.mean_turns, each.forfeits
            )
            for each in sorted(evaluations, key=lambda each: (-each.mean_score, -each.mean_turns))
        ]
        self.forfeits = [
            ForfeitedGame(each.name, "", reason, each.games[number])
            for each in evaluations
            for number, record in enumerate(each._records)
            for reason in record.forfeits().values()
        ]

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, with each game as its list of move names."""
        return {
            "ratings": [rating._asdict() for rating in self.ratings],
            "evaluations": [each.to_dict() for each in self.evaluations.values()],
            "forfeits": _as_data(self.forfeits),
        }

    def _heading(self) -> str:
        evaluations = list(self.evaluations.values())
        games = counted(len(evaluations[0].scores), "game")
        cut = sum(int(each.truncated.sum()) for each in evaluations)
        heading = f"{counted(len(evaluations), 'agent')}, {games} each on the same deals"
        return heading + f", {cut:,} cut short by max_turns" * bool(cut)

    def _title(self) -> str:
        return "\n".join([self._heading(), *_reasons(self.forfeits)])

    def _rows(self) -> list[list[str]]:
        rows = [["agent", "mean score", "95% interval", "mean turns", "forfeits"]]
        for name, score, interval, turns, forfeits in self.ratings:
            span = "-" if interval is None else f"{interval[0]:,.1f} to {interval[1]:,.1f}"
            rows.append([name, f"{score:,.1f}", span, f"{turns:,.1f}", str(forfeits)])
        return rows if self.forfeits else [row[:-1] for row in rows]
