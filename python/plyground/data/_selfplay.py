"""Self-play: one agent plays both sides, and every move becomes a row."""

import contextlib
import dataclasses
import json
import math
from collections.abc import Callable, Iterable
from typing import Any

from plyground import _core
from plyground._base import batches, board_checks
from plyground._base.agent import (
    AgentLike,
    affordable_batch,
    agent_name,
    is_built_in,
    native_player,
    threads_on,
)
from plyground._base.game import Game
from plyground._base.identity import identity, required_tag
from plyground._base.registry import describe
from plyground._support import checks, distribute, files
from plyground._support.progress import Progress
from plyground.agents._engines import UntracedEngine
from plyground.agents._mcts import DEFAULT_SIMULATIONS, MAX_SIMULATIONS, MCTS
from plyground.arena import _openings, _playing
from plyground.data import _folder, _writing
from plyground.data._census import Census
from plyground.data._columns import MARK, Column
from plyground.data._dataset import Dataset
from plyground.data._manifest import VERSION, Manifest, describe_board, digest
from plyground.data._python_games import Starts
from plyground.data._rows import Columns

_MAX_GAMES = 10**9
_FAST_SHARE, _PLAYTHROUGH = 0.75, 0.1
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


def _fast_moves(
    agent: AgentLike, simulations: int | None, share: float
) -> tuple[int, float] | None:
    share = checks.number("fast_share", share, 0, 1)
    if simulations is None:
        if share != _FAST_SHARE:
            checks.warn("fast_share has no effect without fast_simulations")
        return None
    if not (is_built_in(agent) and isinstance(agent, MCTS)):
        raise TypeError(f"fast_simulations needs MCTS's own search, not {agent_name(agent)}")
    full = agent.simulations or (DEFAULT_SIMULATIONS if agent.time is None else MAX_SIMULATIONS)
    return checks.integer("fast_simulations", simulations, 1, full), share


def _resignation(
    board: _core.Board, threshold: float | None, playthrough: float
) -> tuple[float, float] | None:
    playthrough = checks.number("resign_playthrough", playthrough, 0, 1)
    if threshold is None:
        if playthrough != _PLAYTHROUGH:
            checks.warn("resign_playthrough has no effect without resign")
        return None
    if describe(board).players == 1:
        raise ValueError(f"{describe(board).title} has one player, who cannot resign")
    if checks.number("resign", threshold, -math.inf) >= 0:
        raise ValueError(
            "resign is the score at which the mover gives up, so it must be negative, such as "
            f"-0.9 for MCTS, not {threshold:g}"
        )
    return float(threshold), playthrough


def _played_by(agent: AgentLike, start: _core.Board, begun: Manifest | None) -> tuple[Any, Any]:
    """The agent as a run's manifest records it, and as it plays."""
    if begun is None or begun.version > 1:
        return agent, agent
    is_gumbel = isinstance(agent, MCTS) and agent.gumbel
    if not begun.complete and (is_gumbel or isinstance(agent, UntracedEngine)):
        player = "the corrected Gumbel search" if is_gumbel else "a stronger engine"
        checks.warn(f"this run was begun by plyground 0.1.0, and its remaining games have {player}")
    return agent._without_decisive_moves(start) if isinstance(agent, MCTS) else (agent, agent)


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
    fast_simulations: int | None = None,
    fast_share: float = _FAST_SHARE,
    resign: float | None = None,
    resign_playthrough: float = _PLAYTHROUGH,
    batch: int = batches.USUAL_BATCH,
    part: tuple[int, int] | None = None,
    progress: bool = True,
) -> Dataset:
    """Lets an agent play against itself, and returns a row for every move.

    Args:
        board: The starting position. If it is random, each game is dealt afresh under its rules. A
            game written in Python needs `all_actions` and `observation`.
        agent: Any agent. `MCTS` with a network plays `batch` games at once.
        games: How many to play.
        seed: With the other settings it fixes the rows, on any threads or executor.
        out: A folder to stream Parquet shards to. The same call resumes an unfinished run.
        tag: Your name for this version of a Python agent, evaluator or network. `out` needs it.
        shard_games: The games in each file, and in each task of an executor.
        threads: By default all cores, or the calling thread alone if Python code takes part. A
            network is always called on that thread.
        executor: A Dask client or a `concurrent.futures` executor. Workers need no shared disk.
        openings: Boards or games whose moves begin the games, in rotation.
        opening_plies: How many random moves come first: by default two more than in a match, and
            none after a deal or after given openings.
        explore: The chance that any later move is random too.
        max_turns: Cuts a game short after this many moves, and marks its rows `truncated`.
        fast_simulations: Playout cap randomisation. `MCTS` searches some moves with only this
            many simulations, and no Dirichlet noise. Their rows are marked `fast`.
        fast_share: The chance that a move is one of those.
        resign: A side gives up after a move whose score is this or lower, such as -0.9 for `MCTS`.
            `Dataset.resignations` tells how often that is wrong.
        resign_playthrough: The share of the games in which nobody resigns, which tell that.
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
    recorded, agent = _played_by(agent, start, begun)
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
    marked = {
        "fast": _fast_moves(agent, fast_simulations, fast_share),
        "resignation": _resignation(start, resign, resign_playthrough),
    }
    workers = threads_on(start, [agent], 1 if executor is not None and threads is None else threads)
    batch = affordable_batch([agent], start, batches.checked(batch), workers, batches.USUAL_BATCH)
    if shard_games is None and begun is not None:
        # The default follows `batch`, which may change when a run is resumed.
        shard_games = begun.settings["shard_games"]
    elif shard_games is None:
        shard_games = _default_shard_games(start, games, batch)
    shard_games = checks.integer("shard_games", shard_games, 1, _writing.MAX_SHARD_GAMES)
    settings = {"agent": _stored_agent(recorded, version), "tag": tag, "openings": described}
    marks: dict[str, Column] = {}
    if fast := marked["fast"]:
        settings |= {"fast_simulations": fast[0], "fast_share": fast[1]}
        marks |= {"fast": MARK}
    if resignation := marked["resignation"]:
        settings |= {"resign": resignation[0], "resign_playthrough": resignation[1]}
        marks |= {"resigned": MARK, "would_resign": MARK}
    manifest = Manifest.of(start, games, shard_games, version, columns=marks, **settings, **options)
    if part is not None and part[0] >= manifest.shard_count:
        checks.warn(
            f"this part has no shard to write, as there are {manifest.shard_count:,} for "
            f"{part[1]:,} parts: lower shard_games"
        )
    run = _Run(agent, starts, {**options, **marked, "batch": batch}, workers)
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
