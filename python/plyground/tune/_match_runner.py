"""The games that compare one set of weights with another."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import usable_threads
from plyground._base.registry import describe
from plyground._support import checks, distribute
from plyground._support.progress import Progress
from plyground.agents import Agent, AgentLike, AlphaBeta, Expectimax, Expectiminimax, agent_name
from plyground.arena import _playing, _statistics
from plyground.arena._match import MatchResult
from plyground.arena._openings import drawn as drawn_openings
from plyground.arena._openings import shallow_filter
from plyground.arena._playing import Pairing, Record, stream_seed
from plyground.arena._schedule import OpeningKey
from plyground.evaluators import Evaluator, EvaluatorLike
from plyground.tune._target import Vector, untuned

#: Names a random stream within a run: its purpose, and its number.
Stream: TypeAlias = tuple[str, int]
Pair: TypeAlias = tuple[int, int]

_SAMPLE_GAMES = 16
_SAMPLE_MOVES = 60
_SAMPLE_CHOICES = 6
_CLOSING: Stream = ("closing", 0)


class Gain(NamedTuple):
    """How much better one evaluator is than another: in Elo, or in points with one player."""

    estimate: float
    interval: tuple[float, float]
    match: MatchResult | None = None
    mean_scores: tuple[float, float] | None = None
    start_match: MatchResult | None = None


@dataclass
class MatchRunner:
    """Plays pairs of games, in which both evaluators meet the same opening or the same deal."""

    #: How many matches of the length asked for it takes to measure a gain.
    MATCHES_PER_GAIN: ClassVar[int] = 1

    board: _core.Board
    depths: tuple[int, ...]
    seed: int
    test_games: int
    max_turns: int | None
    threads: int | None
    executor: distribute.Executor | None

    def __post_init__(self) -> None:
        #: Told of every game that is played.
        self.progress = Progress(0, "games", enabled=False)
        #: Whether the weights make whole agents. They meet as in a match, and play to the end.
        self.has_agents = False

    def advantages(
        self,
        evaluators: Sequence[EvaluatorLike],
        pairs: Sequence[Pair],
        start: EvaluatorLike,
        stream: Stream,
    ) -> Vector:
        """For each pair of indices, the first one's lead over two games of their own."""
        raise NotImplementedError

    def standings(
        self,
        candidates: Sequence[EvaluatorLike],
        opponent: EvaluatorLike,
        games: int,
        stream: Stream,
    ) -> Vector:
        """Each candidate's mean result over the same `games` starts."""
        raise NotImplementedError

    def gain(self, new: EvaluatorLike, old: EvaluatorLike, games: int, stream: Stream) -> Gain:
        raise NotImplementedError

    def closing_gain(self, new: EvaluatorLike, old: EvaluatorLike) -> Gain | None:
        """The gain on starts that no other game of the run has used."""
        return self.gain(new, old, self.test_games, _CLOSING) if self.test_games else None

    def choices(self, evaluator: EvaluatorLike) -> Iterator[list[_core.Board]]:
        """For positions from a few of the evaluator's games, some that it could move to."""
        stream = ("sample", 0)
        random = np.random.default_rng(stream_seed(self.seed, stream))
        for board, moves in self._sample_games(evaluator, stream):
            for move in moves:
                yield self._children(board, random)
                board.push(move)

    def _sample_games(
        self, evaluator: EvaluatorLike, stream: Stream
    ) -> Iterator[tuple[_core.Board, Sequence[int]]]:
        pairings = self._self_play(_SAMPLE_GAMES, stream)
        seed = stream_seed(self.seed, stream)
        agents = [self._agent(evaluator, depth) for depth in self.depths]
        records = _playing.play(
            agents, pairings, seed, max_moves=_SAMPLE_MOVES, threads=self.threads, progress=False
        )
        for pairing, record in zip(pairings, records, strict=True):
            board = pairing.board._dealt(seed, pairing.number)
            board.push_moves(pairing.opening)
            yield board, record.moves

    def _self_play(self, games: int, stream: Stream) -> list[Pairing]:
        raise NotImplementedError

    def _children(self, board: _core.Board, random: np.random.Generator) -> list[_core.Board]:
        game = describe(board)
        moves = game.moves_to_try(board)
        chosen = random.permutation(len(moves))[:_SAMPLE_CHOICES]
        return [game.afterstate(board, moves[index]) for index in chosen]

    def _agent(self, evaluator: EvaluatorLike, depth: int) -> AgentLike:
        """A search with the evaluator. An agent in its place plays as it is."""
        return evaluator if isinstance(evaluator, Agent) else self._search(evaluator, depth)

    def _search(self, evaluator: EvaluatorLike, depth: int) -> AgentLike:
        raise NotImplementedError

    def _max_moves(self, stream: Stream) -> int | None:
        return self.max_turns

    def _index(self, evaluator: int, turn: int) -> int:
        """Where `_play` puts an evaluator's agent. The depths take turns."""
        return evaluator * len(self.depths) + turn % len(self.depths)

    def _play(
        self, evaluators: Sequence[EvaluatorLike], pairings: list[Pairing], stream: Stream
    ) -> list[Record]:
        agents = [self._agent(each, depth) for each in evaluators for depth in self.depths]
        records: list[Record] = []
        _playing.play_each(
            agents,
            pairings,
            stream_seed(self.seed, stream),
            records.append,
            self.progress,
            max_moves=self._max_moves(stream),
            threads=self.threads,
            executor=self.executor,
        )
        return records


class _TwoPlayerRunner(MatchRunner):
    def _search(self, evaluator: EvaluatorLike, depth: int) -> AgentLike:
        return (Expectiminimax if describe(self.board).has_chance else AlphaBeta)(depth, evaluator)

    def _draw(self, count: int, stream: Stream) -> list[list[int]]:
        seed = stream_seed(self.seed, stream)
        if self.has_agents:
            return drawn_openings(self.board, count, seed, self.threads, progress=False)
        # These weights never change, so a run does not depend on the shipped ones.
        default = describe(self.board).default_evaluator(self.board)
        opening_filter = shallow_filter(
            untuned(default._KIND) if isinstance(default, Evaluator) else default
        )
        return opening_filter.lines(self.board, count, seed, self.threads)

    def _identity(self, opening: list[int]) -> int:
        """The same for openings that end alike under symmetry."""
        board = self.board.copy()
        board.push_moves(opening)
        if not describe(board).is_native:
            return board.key()
        bare = board._unpacked(board._packed())
        return min(bare.transformed(k).key() for k in bare._symmetries)

    @functools.cached_property
    def _closing_openings(self) -> list[list[int]]:
        wanted = self.test_games // 2
        drawn = self._draw(2 * wanted, _CLOSING) if wanted else []
        if len(drawn) < 2 * wanted:
            checks.warn(
                f"this board has only {len(drawn)} openings, so the closing match is shorter"
            )
        # Taking every other one leaves some for tuning, even on a board that has few.
        return drawn[::2]

    @functools.cached_property
    def _reserved(self) -> set[int]:
        return set(map(self._identity, self._closing_openings))

    def _openings(self, count: int, stream: Stream) -> list[list[int]]:
        if describe(self.board).has_chance:  # Each pair of games has a deal of its own instead.
            return [[] for _ in range(count)]
        if stream == _CLOSING:
            return self._closing_openings
        asked = count
        while True:
            drawn = self._draw(asked, stream)
            free = [line for line in drawn if self._identity(line) not in self._reserved]
            if 2 * len(free) >= count or len(drawn) < asked:
                break
            asked *= 2
        if not free:
            raise ValueError("this board has too few openings to keep any for the closing match")
        return [free[index % len(free)] for index in range(count)]

    def _schedule(self, games: Sequence[Pair], openings: Sequence[list[int]]) -> list[Pairing]:
        """`games` lists Black's and White's evaluators, and has two for each opening."""
        return [
            Pairing(self.board, openings[n // 2], self._index(b, n // 2), self._index(w, n // 2), n)
            for n, (b, w) in enumerate(games)
        ]

    def _paired(self, a: int, b: int, openings: Sequence[list[int]]) -> list[Pairing]:
        return self._schedule([(a, b), (b, a)] * len(openings), openings)

    def _leads(
        self, evaluators: Sequence[EvaluatorLike], pairings: list[Pairing], stream: Stream
    ) -> Vector:
        """For each opening, how much better Black did in its first game than in its second."""
        results = np.sign([record.payoff for record in self._play(evaluators, pairings, stream)])
        leads: Vector = results[::2] - results[1::2]
        return leads

    def _max_moves(self, stream: Stream) -> int | None:
        is_whole = stream == _CLOSING or self.has_agents
        usual = None if is_whole else describe(self.board).max_tuning_moves
        return usual or _playing.max_moves(self.board, self.max_turns)

    def advantages(
        self,
        evaluators: Sequence[EvaluatorLike],
        pairs: Sequence[Pair],
        start: EvaluatorLike,
        stream: Stream,
    ) -> Vector:
        # Self-play alone forgets how to meet other styles. So in every other pair of games the
        # two do not meet: each takes the same colour against the start.
        opponent = len(evaluators)
        games: list[Pair] = []
        for turn, (a, b) in enumerate(pairs):
            meeting = [(a, b), (b, a)]
            games += (
                meeting,
                [(a, opponent), (b, opponent)],
                meeting,
                [(opponent, b), (opponent, a)],
            )[turn % 4]
        pairings = self._schedule(games, self._openings(len(pairs), stream))
        return self._leads([*evaluators, start], pairings, stream)

    def standings(
        self,
        candidates: Sequence[EvaluatorLike],
        opponent: EvaluatorLike,
        games: int,
        stream: Stream,
    ) -> Vector:
        openings, count = self._openings(games // 2, stream), len(candidates)
        pairings = [
            pairing
            for candidate in range(count)
            for pairing in self._paired(candidate, count, openings)
        ]
        leads = self._leads([*candidates, opponent], pairings, stream)
        means: Vector = leads.reshape(count, -1).mean(axis=1)
        return means

    def _match(
        self, sides: dict[str, EvaluatorLike], openings: Sequence[list[int]], stream: Stream
    ) -> MatchResult:
        pairings = self._paired(0, 1, openings)
        records = self._play(list(sides.values()), pairings, stream)
        names = [name for name in sides for _ in self.depths]
        # An opening may come again, and at the same depth its games are replayed.
        settings = [(tuple(pairing.opening), pairing.black) for pairing in pairings[::2]]
        keys = list(map(OpeningKey, settings, settings))
        return MatchResult(names, pairings, records, stream_seed(self.seed, stream), keys)

    def gain(self, new: EvaluatorLike, old: EvaluatorLike, games: int, stream: Stream) -> Gain:
        openings = self._openings(games // 2, stream)
        match = self._match({"tuned": new, "start": old}, openings, stream)
        return Gain(match.elo, match.elo_interval, match=match)

    def _self_play(self, games: int, stream: Stream) -> list[Pairing]:
        return self._paired(0, 0, self._openings(games, stream))[::2]


@dataclass
class _OpponentRunner(_TwoPlayerRunner):
    """Weights never meet each other. They are compared by how they do against one agent."""

    MATCHES_PER_GAIN: ClassVar[int] = 2

    #: It takes an evaluator's place in the lists, and plays as it is at every depth.
    opponent: AgentLike

    def _agent(self, evaluator: EvaluatorLike, depth: int) -> AgentLike:
        return self.opponent if evaluator is self.opponent else super()._agent(evaluator, depth)

    def advantages(
        self,
        evaluators: Sequence[EvaluatorLike],
        pairs: Sequence[Pair],
        start: EvaluatorLike,
        stream: Stream,
    ) -> Vector:
        opponent = len(evaluators)
        games: list[Pair] = []
        for turn, (a, b) in enumerate(pairs):
            # The colour changes once the depths have all had their turn.
            is_white = turn // len(self.depths) % 2
            games += [(opponent, b), (opponent, a)] if is_white else [(a, opponent), (b, opponent)]
        pairings = self._schedule(games, self._openings(len(pairs), stream))
        return self._leads([*evaluators, self.opponent], pairings, stream)

    def standings(
        self,
        candidates: Sequence[EvaluatorLike],
        opponent: EvaluatorLike,
        games: int,
        stream: Stream,
    ) -> Vector:
        return super().standings(candidates, self.opponent, games, stream)

    def gain(self, new: EvaluatorLike, old: EvaluatorLike, games: int, stream: Stream) -> Gain:
        openings, name = self._openings(games // 2, stream), agent_name(self.opponent)
        name = "opponent" if name in ("tuned", "start") else name
        tuned = self._match({"tuned": new, name: self.opponent}, openings, stream)
        start = self._match({"start": old, name: self.opponent}, openings, stream)
        interval = _statistics.elo_difference_interval(
            tuned.elo, tuned.elo_interval, start.elo, start.elo_interval
        )
        return Gain(tuned.elo - start.elo, interval, match=tuned, start_match=start)


class _SinglePlayerRunner(MatchRunner):
    def _search(self, evaluator: EvaluatorLike, depth: int) -> AgentLike:
        return Expectimax(depth, evaluator)

    def _pairing(self, evaluator: int, deal: int) -> Pairing:
        agent = self._index(evaluator, deal)
        return Pairing(self.board, [], agent, agent, deal)

    def _scores(
        self, evaluators: Sequence[EvaluatorLike], deals: Sequence[Sequence[int]], stream: Stream
    ) -> Vector:
        """A row for each deal, with the score of each evaluator that it lists."""
        pairings = [self._pairing(each, deal) for deal, row in enumerate(deals) for each in row]
        scores = [record.payoff for record in self._play(evaluators, pairings, stream)]
        return np.reshape(scores, (len(deals), -1))

    def advantages(
        self,
        evaluators: Sequence[EvaluatorLike],
        pairs: Sequence[Pair],
        start: EvaluatorLike,
        stream: Stream,
    ) -> Vector:
        scores = self._scores(evaluators, pairs, stream)
        return scores[:, 0] - scores[:, 1]

    def standings(
        self,
        candidates: Sequence[EvaluatorLike],
        opponent: EvaluatorLike,
        games: int,
        stream: Stream,
    ) -> Vector:
        scores = self._scores(candidates, [range(len(candidates))] * games, stream)
        means: Vector = scores.mean(axis=0)
        return means

    def gain(self, new: EvaluatorLike, old: EvaluatorLike, games: int, stream: Stream) -> Gain:
        pairings = [self._pairing(each, deal) for deal in range(games // 2) for each in (0, 1)]
        records = self._play([new, old], pairings, stream)
        ours, theirs = (
            _statistics.Sample(
                np.array([record.payoff for record in own]),
                sum(not record.finished for record in own) / len(own),
                describe(self.board).scoring_move_points,
            )
            for own in (records[::2], records[1::2])
        )
        means = float(ours.values.mean()), float(theirs.values.mean())
        return Gain(means[0] - means[1], _statistics.lead_interval(ours, theirs), mean_scores=means)

    def _self_play(self, games: int, stream: Stream) -> list[Pairing]:
        return [self._pairing(0, deal) for deal in range(games)]


#: The fewest games that give an interval.
MIN_TEST_GAMES = 4


def checked_runner(
    board: _core.Board,
    depth: int | Sequence[int] | None,
    seed: int,
    test_games: int,
    max_turns: int | None,
    threads: int | None,
    executor: distribute.Executor | None = None,
    opponent: AgentLike | None = None,
) -> MatchRunner:
    """Checks the user's settings for the games."""
    is_single_player = describe(board_checks.board(board)).players == 1
    if depth is None:
        depth = 1 if is_single_player else 2
    several = depth if isinstance(depth, list | tuple | range) else [depth]
    given = checks.items("depth", several, _core.MAX_DEPTH)
    if not given:
        raise ValueError("depth must have at least one number")
    depths = tuple(checks.integer("depth", each, 1, _core.MAX_DEPTH) for each in given)
    test_games = checks.integer("test_games", test_games, 0, _playing.MAX_GAMES)
    if 0 < test_games < MIN_TEST_GAMES:
        raise ValueError(f"test_games must be at least {MIN_TEST_GAMES}, or 0 for none")
    max_turns = checks.optional_integer("max_turns", max_turns, 1)
    threads = usable_threads(board, threads)
    if test_games % 2:
        checks.warn(f"games are played in pairs, so test_games={test_games} is {test_games - 1}")
    distribute.check(executor)
    settings = (depths, checks.seed(seed), test_games // 2 * 2, max_turns, threads, executor)
    if max_turns is not None and not is_single_player and describe(board).is_native:
        raise ValueError(
            f"max_turns is for games with one player or in Python, not for {board.game}"
        )
    if opponent is not None:
        if is_single_player:
            raise ValueError(f"{describe(board).title} has one player, so it takes no opponent")
        if isinstance(opponent, Evaluator):
            raise TypeError("opponent must be an agent, such as pg.AlphaBeta(2, evaluator)")
        checks.function("opponent", opponent)
        _playing.check_players([opponent], board, executor)
        return _OpponentRunner(board_checks.start(board), *settings, opponent)
    return (_SinglePlayerRunner if is_single_player else _TwoPlayerRunner)(
        board_checks.start(board), *settings
    )
