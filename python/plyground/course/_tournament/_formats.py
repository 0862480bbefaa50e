"""Who plays which games: a round-robin, Swiss rounds, or the same deals in a game for one."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plyground._core import Board
from plyground._support.text import counted
from plyground.arena import Evaluation, MatchResult, RoundRobinResult, _schedule
from plyground.arena._checkpoint import Checkpoint
from plyground.arena._playing import Pairing, Record
from plyground.arena._schedule import Schedule
from plyground.course._tournament._field import Games
from plyground.course._tournament._results import (
    SinglePlayerTournamentResult,
    SwissRatings,
    TournamentResult,
)
from plyground.course._tournament._swiss import Pair, Swiss

Result = TournamentResult | SinglePlayerTournamentResult
Play = Callable[[Sequence[Games]], list[list[Record]]]


@dataclass(frozen=True)
class Format:
    """`games` is for each pair, or in a game for one for each agent."""

    board: Board
    names: list[str]
    games: int
    seed: int

    @property
    def matches(self) -> int:
        raise NotImplementedError

    def __str__(self) -> str:
        raise NotImplementedError

    def play(self, play: Play, stored: Checkpoint) -> Result:
        raise NotImplementedError


class SameDeals(Format):
    @property
    def matches(self) -> int:
        return len(self.names)

    def __str__(self) -> str:
        return f"{counted(len(self.names), 'agent')} on the same deals"

    def play(self, play: Play, stored: Checkpoint) -> Result:
        deals = [Pairing(self.board, [], 0, 0, deal) for deal in range(self.games)]
        matches = [
            {agent * self.games + p.number: p._replace(black=agent, white=agent) for p in deals}
            for agent in range(len(self.names))
        ]
        played = zip(self.names, play(matches), strict=True)
        return SinglePlayerTournamentResult(
            [Evaluation(name, deals, records, self.seed) for name, records in played]
        )


@dataclass(frozen=True)
class RoundRobin(Format):
    given: list[Board] | None
    threads: int | None
    progress: bool

    @property
    def matches(self) -> int:
        return len(self.names) * (len(self.names) - 1) // 2

    def __str__(self) -> str:
        return f"A round-robin of {len(self.names)} agents"

    def _schedule(self, games: int, stored: Checkpoint) -> Schedule:
        return _schedule.schedule(
            self.board, games, self.seed, self.given, self.threads, stored, progress=self.progress
        )

    def _play_pairs(
        self, places: dict[Pair, int], schedule: Schedule, play: Play, stored: Checkpoint
    ) -> dict[Pair, MatchResult]:
        """Each pair has its place among all the tournament's matches, which numbers its games."""
        pairings = [schedule.pairings(*pair, place * self.games) for pair, place in places.items()]
        for pairing in itertools.chain(*pairings):
            stored.check_game(pairing)
        records = play([{pairing.number: pairing for pairing in games} for games in pairings])
        _schedule.report_repeats(schedule.keys, records)
        return {
            pair: MatchResult(self.names, games, played, self.seed, schedule.keys)
            for pair, games, played in zip(places, pairings, records, strict=True)
        }

    def play(self, play: Play, stored: Checkpoint) -> Result:
        pairs = list(itertools.combinations(range(len(self.names)), 2))
        # Pairs with one sum share no agent, so they can play at once: the circle method.
        in_rounds = sorted(enumerate(pairs), key=lambda each: sum(each[1]) % len(self.names))
        places = {pair: place for place, pair in in_rounds}
        matches = self._play_pairs(places, self._schedule(self.games, stored), play, stored)
        return TournamentResult(RoundRobinResult(self.names, {p: matches[p] for p in pairs}))


@dataclass(frozen=True)
class SwissRounds(RoundRobin):
    rounds: int

    @property
    def matches(self) -> int:
        return len(self.names) // 2 * self.rounds

    def __str__(self) -> str:
        return f"{self.rounds} Swiss rounds of {len(self.names)} agents"

    def play(self, play: Play, stored: Checkpoint) -> Result:
        """Each round has openings of its own, so that no one opening decides the tournament."""
        starts, keys = self._schedule(self.games * self.rounds, stored)
        swiss, matches, rounds = Swiss(len(self.names), self.seed), dict[Pair, MatchResult](), []
        for first in range(0, len(starts), self.games):
            end = first + self.games
            schedule = Schedule(starts[first:end], keys and keys[first // 2 : end // 2])
            places = {pair: place for place, pair in enumerate(swiss.next_round(), len(matches))}
            for pair, match in self._play_pairs(places, schedule, play, stored).items():
                a, b = (sum(match._points_of(side)) / self.games for side in (0, 1))
                swiss.add(pair, (a, b))
                matches[pair] = match
            rounds.append([matches[pair].names for pair in places])
        result = TournamentResult(SwissRatings(self.names, matches))
        result.rounds = rounds
        return result
