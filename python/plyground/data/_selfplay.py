"""Self-play: one agent plays both sides, and every move becomes a row."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeGuard

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, is_built_in, native_player, threads_for
from plyground._base.game import Game
from plyground._base.identity import identity, required_tag
from plyground._base.registry import describe
from plyground._support import checks, distribute, files
from plyground._support.progress import Progress
from plyground.agents._mcts import DEFAULT_SIMULATIONS, MCTS
from plyground.arena import _openings, _playing
from plyground.data import _folder, _writing
from plyground.data._census import Census
from plyground.data._dataset import Dataset
from plyground.data._manifest import VERSION, Manifest, describe_board, digest
from plyground.data._python_games import Starts
from plyground.data._rows import Columns

_MAX_GAMES = 10**9
_USUAL_BATCH, _MAX_BATCH = 256, 65_536
#: A batch's trees hold about 4 GB.
_BATCH_NODES = 85_000_000
#: Simulations a second, which bound the tree of a search that is limited only by time.
_MAX_SIMULATION_RATE = 500_000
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


def _plays_batches(agent: AgentLike) -> TypeGuard[MCTS]:
    return isinstance(agent, MCTS) and agent.network is not None and is_built_in(agent)


def _affordable_batch(agent: AgentLike, board: _core.Board, batch: int) -> int:
    """How many games advance together: one without a network, and no more than memory allows."""
    if not _plays_batches(agent):
        if batch not in (1, _USUAL_BATCH):
            checks.warn("batch has no effect: only MCTS's own search with a network plays batches")
        return 1
    in_time = DEFAULT_SIMULATIONS if agent.time is None else agent.time * _MAX_SIMULATION_RATE
    nodes = (agent.simulations or max(1, in_time)) * describe(board).max_legal_moves(board)
    affordable = max(1, min(batch, int(_BATCH_NODES / nodes)))
    if affordable < batch != _USUAL_BATCH:
        checks.warn(f"batch is cut to {affordable:,}, as the trees could otherwise pass 4 GB")
    return affordable


def _checked_threads(agent: AgentLike, board: _core.Board, threads: int | None) -> int:
    count = threads_for([agent], _playing.usable_threads(board, threads))
    if threads is not None and count > 1 and _plays_batches(agent):
        checks.warn("threads has no effect with a network, which plays its batch on one")
    return count


def _given_openings(start: _core.Board, openings: Iterable[Any], games: int) -> list[_core.Board]:
    game = describe(start)
    if game.has_random_start:
        raise ValueError(f"{game.title} has deals, not openings")
    if game.has_chance:
        raise ValueError(
            f"{game.title} has chance, so an opening's moves cannot be played again: give its "
            "board as the start"
        )
    # What is no list of openings goes on as it is, to be refused by name.
    rest = iter(openings) if isinstance(openings, Iterable) else openings
    given = _openings.given_boards(start, rest, min(games, _playing.MAX_GAMES))
    if any(True for _ in rest):
        checks.warn(f"only the first {len(given):,} openings are played, one for each game")
    if start.ply and not any(
        opened.ply >= start.ply and opened.rewound(start.ply) == start for opened in given
    ):
        checks.warn("the moves on board have no effect: the games start from the openings")
    return given


def _stored_agent(agent: AgentLike, version: int) -> Any:
    """What a manifest of this format version says of the agent."""
    if identity(agent, version=version) != identity(agent):
        checks.warn(
            f"a dataset of format version {version} records only some of this agent's settings: "
            "make sure that it is the agent which began the run"
        )
    return identity(agent, version=version)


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
    batch: int = _USUAL_BATCH,
    part: tuple[int, int] | None = None,
    progress: bool = True,
) -> Dataset:
    """Lets an agent play against itself, and returns a row for every move.

    Args:
        board: The starting position. If it is random, each game is dealt afresh under its rules. A
            game written in Python needs `all_actions` and `observation`.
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
            Under a time limit, each is charged its share of the call.
        part: `(i, n)` writes every n-th shard only, for job arrays. Count i from 0 or from 1.
        progress: False hides the progress bar.
    """
    start = board_checks.start(board)
    is_dealt = describe(start).has_random_start
    native_player(agent, start)
    distribute.check(executor)
    games = checks.integer("games", games, 1, _MAX_GAMES)
    tag = checks.optional_text("tag", tag) if out is None else required_tag(tag, agent)
    part, begun = _checked_part(part, out), _folder.begun(out)
    version = VERSION if begun is None else begun.version
    recorded = agent
    if version == 1 and isinstance(agent, MCTS):
        recorded, agent = agent._without_decisive_moves(start)
    starts: list[_openings.Start] = [(start, [])]
    described = None
    if openings is not None:
        given = _given_openings(start, openings, games)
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
    if shard_games is None and begun is not None:
        # The default follows `batch`, which may change when a run is resumed.
        shard_games = begun.settings["shard_games"]
    elif shard_games is None:
        shard_games = _default_shard_games(start, games, batch)
    shard_games = checks.integer("shard_games", shard_games, 1, _writing.MAX_SHARD_GAMES)
    settings = {"agent": _stored_agent(recorded, version), "tag": tag, "openings": described}
    manifest = Manifest.of(start, games, shard_games, version, **settings, **options)
    if part is not None and part[0] >= manifest.shard_count:
        checks.warn(
            f"this part has no shard to write, as there are {manifest.shard_count:,} for "
            f"{part[1]:,} parts: lower shard_games"
        )
    workers = 1 if executor is not None and threads is None else threads
    run = _Run(agent, starts, {**options, "batch": batch}, _checked_threads(agent, start, workers))
    advice = (
        "with out=, a run keeps its finished shards and the same call resumes it"
        if out is None
        else f"the finished shards are in {out}, and the same call resumes the run"
    )

    def play(shards: list[range], sink: Callable[[Columns], None]) -> None:
        with Progress(sum(map(len, shards)), "games", enabled=progress) as bar:
            if executor is None:
                run.play(shards, sink, bar)
                return
            made = distribute.results_in_order(executor, run.play_one, zip(shards), advice)
            with contextlib.closing(made):
                for shard, columns in zip(shards, made, strict=True):
                    sink(columns)
                    bar.finish_batch(len(shard))

    census = Census(games, at_once=part is None and begun is None)
    source = _writing.produce(manifest, play, out, part, census)
    if not manifest.is_native:
        source.starts = Starts([start, *(board for board, _ in starts)])
    return Dataset(source)
