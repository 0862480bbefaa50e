"""Self-play: one agent plays both sides, and every move becomes a row."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Iterable
from typing import Any

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, calls_python, is_built_in, native_player, threads_for
from plyground._base.evaluator import is_native
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._support import checks, distribute, files
from plyground._support.progress import Progress
from plyground.agents._mcts import DEFAULT_SIMULATIONS, MCTS
from plyground.arena import _openings, _playing
from plyground.data import _writing
from plyground.data._dataset import Dataset
from plyground.data._manifest import Manifest, describe_board, digest
from plyground.data._rows import Columns
from plyground.evaluators import Evaluator

_MAX_GAMES = 10**9
_MAX_BATCH = 65_536
#: A batch's trees hold about 4 GB.
_BATCH_NODES = 85_000_000
#: Self-play needs more openings than a match, and they need not be level.
_EXTRA_OPENING_PLIES = 2
#: By default a run has about this many shards, unless that leaves them fewer games than this.
_USUAL_SHARDS, _MIN_SHARD_GAMES = 32, 16


@dataclasses.dataclass(frozen=True)
class _Run:
    """Everything that a worker needs to play any of the games."""

    agent: AgentLike
    starts: list[_openings.Start]
    options: dict[str, Any]
    threads: int

    def play(
        self,
        shards: list[range],
        sink: Callable[[Columns], None],
        watch: Callable[[int], None] | None = None,
    ) -> None:
        player = native_player(self.agent, self.starts[0][0])
        settings = {"player": player, "starts": self.starts, **self.options}
        spans = [(shard.start, len(shard)) for shard in shards]
        _core.selfplay(settings, spans, self.threads, sink, watch)

    def play_one(self, shard: range) -> Columns:
        made: list[Columns] = []
        self.play([shard], made.append)
        return made[0]


def _describe(agent: AgentLike) -> dict[str, Any]:
    """An agent's settings as plain data. Python code is known only by the user's tag."""
    if not is_built_in(agent):
        return {"class": "python"}

    def plain(value: Any) -> Any:
        if isinstance(value, Evaluator) and is_native(value):
            return {"kind": value._KIND, "weights": digest(value.weights.astype("<f8").tobytes())}
        return "python" if callable(value) else value

    given = {
        field.name: plain(getattr(agent, field.name))
        for field in dataclasses.fields(agent)
        if getattr(agent, field.name) != field.default
    }
    return {"class": type(agent).__name__, **given}


def _affordable_batch(agent: AgentLike, board: _core.Board, batch: int) -> int:
    """How many games advance together: one without a network, and no more than memory allows."""
    if not isinstance(agent, MCTS) or agent.network is None:
        return 1
    nodes = (agent.simulations or DEFAULT_SIMULATIONS) * describe(board).max_legal_moves(board)
    return max(1, min(batch, _BATCH_NODES // nodes))


def _default_shard_games(board: _core.Board, games: int, batch: int) -> int:
    """Small enough that little is lost to a crash, and that an executor has tasks to share."""
    maximum = describe(board).max_shard_games
    return max(batch, _MIN_SHARD_GAMES, min(maximum, -(-games // _USUAL_SHARDS)))


def _checked_part(part: Any, out: object) -> tuple[int, int] | None:
    if part is None:
        return None
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise TypeError("part must be a pair (index, count)")
    if out is None:
        raise ValueError("part needs out=, the folder in which the parts meet")
    count = checks.integer("the number of parts", part[1], 1)
    return checks.integer("the part", part[0], 0, count) % count, count


def selfplay(
    board: _core.Board,
    agent: AgentLike,
    games: int = 1000,
    *,
    seed: int = 0,
    out: files.StrPath | None = None,
    tag: str | None = None,
    shard_games: int | None = None,
    threads: int | None = None,
    executor: distribute.Executor | None = None,
    openings: Iterable[_core.Board | Game[Any]] | None = None,
    opening_plies: int | None = None,
    explore: float = 0.0,
    max_turns: int | None = None,
    batch: int = 256,
    part: tuple[int, int] | None = None,
    progress: bool = True,
) -> Dataset:
    """Lets an agent play against itself, and returns a row for every move.

    Args:
        board: The starting position. If it is random, each game is dealt afresh under its rules.
        agent: Any agent. `MCTS` with a network plays `batch` games at once, on one thread.
        games: How many to play.
        seed: With the other settings it fixes the rows, on any threads or executor.
        out: A folder to stream Parquet shards to. The same call resumes an unfinished run.
        tag: Your name for this version of a Python agent, evaluator or network. `out` needs it.
        shard_games: The games in each file, and in each task of an executor.
        threads: By default all cores, or the calling thread alone if Python code takes part.
        executor: A Dask client or a `concurrent.futures` executor. Workers need no shared disk.
        openings: Boards or games whose moves begin the games, in rotation.
        opening_plies: How many random moves come first: by default two more than in a match, and
            none after a deal or after given openings.
        explore: The chance that any later move is random too.
        max_turns: Cuts a game short after this many moves, and marks its rows `truncated`.
        batch: How many games share each call of a network; fewer if their trees could pass 4 GB.
        part: `(i, n)` writes every n-th shard only, for job arrays. Count i from 0 or from 1.
        progress: False hides the progress bar.
    """
    start = board_checks.start(board)
    is_dealt = describe(start).has_random_start
    native_player(agent, start)
    distribute.check(executor)
    games = checks.integer("games", games, 1, _MAX_GAMES)
    checks.optional_text("tag", tag)
    if out is not None and not tag and calls_python(agent):
        raise ValueError(
            "Python code cannot be compared from one run to the next: name this version with a tag"
        )
    starts: list[_openings.Start] = [(start, [])]
    described = None
    if openings is not None:
        if is_dealt:
            raise ValueError(f"{describe(start).title} has deals, not openings")
        given = _openings.given_boards(start, openings, min(games, _playing.MAX_GAMES))
        starts = [(opened.rewound(), opened.moves) for opened in given]
        described = digest(json.dumps([describe_board(opened) for opened in given]).encode())
    if opening_plies is None:
        is_random = openings is None and not is_dealt
        opening_plies = start._opening_plies + _EXTRA_OPENING_PLIES if is_random else 0
    options = {
        "seed": checks.seed(seed),
        "opening_plies": checks.integer("opening_plies", opening_plies, 0, 10**9),
        "explore": checks.number("explore", explore, 0, 1),
        "max_turns": checks.optional_integer("max_turns", max_turns, 1, 10**9),
    }
    batch = _affordable_batch(agent, start, checks.integer("batch", batch, 1, _MAX_BATCH))
    if shard_games is None:
        shard_games = _default_shard_games(start, games, batch)
    shard_games = checks.integer("shard_games", shard_games, 1, _writing.MAX_SHARD_GAMES)
    manifest = Manifest.of(
        start, games, shard_games, agent=_describe(agent), tag=tag, openings=described, **options
    )
    workers = threads_for([agent], 1 if executor is not None and threads is None else threads)
    run = _Run(agent, starts, {**options, "batch": batch}, workers)

    def play(shards: list[range], sink: Callable[[Columns], None]) -> None:
        with Progress(sum(map(len, shards)), "games", enabled=progress) as bar:
            if executor is None:
                run.play(shards, sink, bar)
                return
            made = distribute.results_in_order(executor, run.play_one, zip(shards))
            with contextlib.closing(made):
                for shard, columns in zip(shards, made, strict=True):
                    sink(columns)
                    bar.finish_batch(len(shard))

    return Dataset(_writing.produce(manifest, play, out, _checked_part(part, out)))
