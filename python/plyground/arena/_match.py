"""A match between two agents."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from plyground import _core
from plyground._base import batches
from plyground._base.agent import is_built_in, usable_threads
from plyground._base.game import Game
from plyground._base.identity import identity
from plyground._support import checks, files
from plyground._support.distribute import Executor
from plyground._support.text import counted, printable, quoted
from plyground.agents import AgentLike, agent_name
from plyground.arena import _checkpoint, _openings, _playing, _schedule, _statistics
from plyground.arena._playing import Pairing, Record


class MatchResult(_playing.PlayedGames):
    """The outcome of a match, from the side of the first agent, a. Pairs of figures are (a, b).

    Attributes:
        names: The agents' names.
        points: a's points in each game: 1, 0.5 or 0. It has Black in games 0, 2, 4 and so on.
        wins: The games that a won.
        draws: The games drawn.
        losses: The games that a lost.
        score: a's share of the points, from 0 to 1.
        score_interval: Its 95% interval, in which each opening's two games count as one trial.
            An opening's symmetries, and games that are replayed, count once.
        elo: a's lead. It is finite: a perfect score counts as half a game short of perfect.
        elo_interval: The same interval, in Elo. An end without bound is 2,520, or its negative.
        seconds_per_move: Each agent's mean thinking time.
        nodes_per_move: Each agent's mean number of nodes; 0 for a Python agent.
        forfeits: The games that each agent gave up. Their "Termination" headers say why.
        truncated: The games that `max_turns` cut short. They are among the draws.
    """

    # What the pickles of 0.1.0 lack.
    truncated = 0
    _trials: list[int] | None = None
    #: Each agent's `built_in_settings`, by which `ratings` tells two with one name apart.
    _settings: Sequence[Any] = (None, None)

    def __init__(
        self,
        names: Sequence[str],
        pairings: list[Pairing],
        records: list[Record],
        seed: int,
        keys: Sequence[_schedule.OpeningKey] | None = None,
        /,
    ) -> None:
        self._all_names, self._pairings, self._records, self._seed = names, pairings, records, seed
        self.names = (names[pairings[0].black], names[pairings[0].white])
        self._trials = _schedule.trials(keys, records)
        results = map(_playing.outcome, records)
        self.points = [(1 + (-1) ** game * result) / 2 for game, result in enumerate(results)]
        self.wins, self.draws, self.losses = map(self.points.count, (1, 0.5, 0))
        self.score = sum(self.points) / len(records)
        self.score_interval = self._interval_after(len(records))
        self.elo = _statistics.elo(self.score, len(records))
        self.elo_interval = _statistics.elo_interval(self.score_interval)
        a, b = self._effort(0), self._effort(1)
        self.seconds_per_move, self.nodes_per_move = (a[0], b[0]), (a[1], b[1])
        self.forfeits = (a[2], b[2])
        self.truncated = sum(not record.finished for record in records)

    def _points_of(self, agent: int) -> list[float]:
        """An agent's points in each game. One that both forfeit is level, but gives neither any."""
        points = [1 - point for point in self.points] if agent else self.points
        if not all(self.forfeits):
            return points
        return [p * (not r.second_forfeit) for p, r in zip(points, self._records, strict=True)]

    def _interval_after(self, games: int) -> tuple[float, float]:
        return _statistics.score_interval(self.points[:games], self._trials)

    def _effort(self, agent: int) -> tuple[float, float, int]:
        """An agent's seconds and nodes a move, and its forfeits."""
        seconds, nodes, moves, forfeits = 0.0, 0, 0, 0
        for game, record in enumerate(self._records):
            side = (game + agent) % 2
            moves, seconds = moves + record.clocks[side][0], seconds + record.clocks[side][1]
            nodes += record.nodes[side]
            forfeits += (-1) ** side in record.forfeits()
        return seconds / max(1, moves), nodes / max(1, moves), forfeits

    @functools.cached_property
    def games(self) -> list[Game[Any]]:
        """Every game, with its opening moves."""
        played = zip(self._pairings, self._records, strict=True)
        return [_playing.to_game(*game, self._all_names, self._seed) for game in played]

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, with each game as its list of move names."""
        figures = {k: v for k, v in vars(self).items() if not k.startswith("_")}
        return {**figures, "games": [_playing.move_names(game) for game in self.games]}

    def _title(self) -> str:
        low, high = self.score_interval
        games = counted(len(self.points), "game")
        if self._trials and (count := max(self._trials) + 1) < len(self._trials):
            games += f" in {counted(count, 'independent trial')}"
        games += f", {self.truncated:,} cut short by max_turns" if self.truncated else ""
        return (
            f"{printable(' against '.join(self.names))}, {games}\n"
            f"Score {self.score:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"Elo {self.elo:+.0f} ({_statistics.elo_range(*self.elo_interval)})"
        )

    def _rows(self) -> list[list[str]]:
        rows = [["agent", "wins", "draws", "losses", "time a move", "nodes a move", "forfeits"]]
        tally = [str(self.wins), str(self.draws), str(self.losses)]
        for agent, name in enumerate(self.names):
            time = _playing.duration(self.seconds_per_move[agent])
            effort = [time, f"{self.nodes_per_move[agent]:,.0f}", str(self.forfeits[agent])]
            rows.append([name, *(reversed(tally) if agent else tally), *effort])
        return rows if any(self.forfeits) else [row[:-1] for row in rows]


def checked_names(names: Any, a: AgentLike, b: AgentLike) -> list[str]:
    """The user's `names`, or else the agents' own."""
    if names is None:
        return [agent_name(a), agent_name(b)]
    if not isinstance(names, Sequence) or isinstance(names, str):
        raise TypeError(f'names must be a pair such as ("new", "old"), not {type(names).__name__}')
    if len(names) != 2:
        raise ValueError(f"names must have one for each of the two agents, not {len(names):,}")
    first, second = (str(checks.text("each of names", name)) for name in names)
    if first == second:
        raise ValueError(f"names must differ, but both are {quoted(first)}")
    return [first, second]


def built_in_settings(agent: AgentLike) -> Any:
    """What fixes a built-in agent's strength, which its seed does not. None for any other agent."""
    if not is_built_in(agent):
        return None
    return {name: value for name, value in identity(agent).items() if name != "seed"}


def match(
    a: AgentLike,
    b: AgentLike,
    board: _core.Board,
    games: int | None = None,
    *,
    seed: int = 0,
    openings: Iterable[_core.Board | Game[Any]] | None = None,
    max_turns: int | None = None,
    names: Sequence[str] | None = None,
    batch: int = 1,
    checkpoint: files.StrPath | None = None,
    tag: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> MatchResult:
    """Plays `a` against `b`, each opening once with either colour.

    A game with chance needs no openings: the two games of a pair share a seed instead.

    Args:
        a: An agent, from whose side the result is told.
        b: Its opponent.
        board: The position that seeded, distinct and roughly level openings start from.
        games: How many to play: by default 200, or two for each of the given openings.
        seed: Fixes the openings and the built-in agents' random streams.
        openings: Boards or games to start from instead, taken in order.
        max_turns: Draws a game once the agents have made this many moves between them. By
            default a game written in Python has 10,000, and others have no limit.
        names: What the result and `ratings` call the two agents, such as `("gen 3", "gen 2")`.
        batch: How many games share each call of a network. The games are the same with any.
        checkpoint: A file that records each game as it ends. The same call resumes from it, and
            gives the result of an uninterrupted run.
        tag: Your name for this version of any Python code, which a checkpoint cannot compare.
        threads: By default all cores, or the calling thread alone if Python code takes part.
        executor: A Dask client or a `concurrent.futures` executor to play the games on.
        progress: False hides the progress bar.
    """
    seed = checks.seed(seed)
    _openings.require_two_players(board)
    _playing.check_players([a, b], board, executor)
    limit, threads = _playing.max_moves(board, max_turns), usable_threads(board, threads)
    names, batch = checked_names(names, a, b), batches.checked(batch)
    games = checks.optional_integer("games", games, 1, _playing.MAX_GAMES)
    board, given = _schedule.checked_starts(board, openings, games)
    games = _schedule.length(games, given)
    with _checkpoint.opened(
        checkpoint, tag, "match", [a, b], names, board, given, seed, games=games, max_turns=limit
    ) as stored:
        schedule = _schedule.schedule(board, games, seed, given, threads, stored, progress=progress)
        pairings = schedule.pairings(0, 1)
        if games % 2:
            checks.warn(
                f"games={games} is odd, so {printable(names[0])} has Black once more than White, "
                "which may bias the score"
            )
        stored.check_games(pairings)
        records = _playing.play(
            [a, b],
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
    _playing.report_endless(records, max_turns)
    _schedule.report_repeats(schedule.keys, [records])
    result = MatchResult(names, pairings, records, seed, schedule.keys)
    result._settings = [built_in_settings(agent) for agent in (a, b)]
    return result
