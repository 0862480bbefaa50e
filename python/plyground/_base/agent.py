"""What all built-in agents share, and how any agent is handed to the extension."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Any,
    TypeAlias,
    TypeGuard,
    TypeVar,
    dataclass_transform,
    overload,
)

from plyground import _core
from plyground._base import batches, board_checks
from plyground._base.analysis import Analysis, by_rules
from plyground._base.evaluator import is_native
from plyground._base.moves import Move
from plyground._base.registry import describe
from plyground._base.search import SearchResult, search_result
from plyground._base.subclasses import chooser, game_of
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground._support.progress import Progress

if TYPE_CHECKING:
    import threading

#: Any function from a board to a move. It may be written for one game's board.
AgentLike: TypeAlias = Callable[[Any], Any]

#: Depth, seconds and nodes.
Limits: TypeAlias = tuple[int | None, float | None, int | None]

_T = TypeVar("_T")

_MAX_BOARDS = 1_000_000


@dataclass_transform(frozen_default=True)
def settings(cls: type[_T]) -> type[_T]:
    """Makes an agent's annotated attributes its arguments, fixed once it is made."""
    return dataclass(frozen=True, repr=False)(cls)


@settings
class Agent:
    """The base of the built-in agents: picklable settings that can search a board."""

    __module__ = "plyground"

    def __post_init__(self) -> None:
        """Checks the settings."""

    def _player(self, board: _core.Board) -> _core.Player:
        """The native agent for this board's game."""
        raise TypeError("Agent is only a base class: your own agent can be any function of a board")

    def _remembers(self) -> bool:
        """Whether direct calls share one native player, with its tables, until `reset`."""
        return False

    def _has_network(self) -> bool:
        """Whether its searches can share the calls of a network."""
        return False

    def _bytes_a_game(self, board: _core.Board) -> float:
        """The most memory that it holds for a game that waits in a batch."""
        return 0

    def _set(self, **values: object) -> None:
        """Stores checked arguments, which a frozen class cannot assign."""
        self.__dict__.update(values)

    def _seed(self) -> int:
        seed: int = getattr(self, "seed", 0)
        return seed

    def _python_settings(self) -> list[object]:
        """Those that are the user's own code, such as an evaluator or a network."""
        values = (getattr(self, field.name) for field in dataclasses.fields(self))
        return [value for value in values if callable(value) and not is_native(value)]

    def _kept_player(self, board: _core.Board) -> _core.Player:
        """The one native player for this board's game and rules."""
        game = game_of(self)
        players: dict[object, _core.Player]
        players = self.__dict__.setdefault("_players", {}) if game is None else game.players
        key = (type(board), board.game, describe(board).rules_key(board))
        if key not in players:
            players[key] = self._player(board)
        return players[key]

    def _search(
        self, board: _core.Board, trace: bool, stop: threading.Event | None
    ) -> _core.Report:
        _warn_of_ignored_settings(self)
        watch = watcher(stop)
        player = self._kept_player(board) if self._remembers() else self._player(board)
        stream, seconds = self._next_stream(), getattr(self, "time", None)
        return player.search(board, stream, trace, None if stop is None else watch, seconds)

    def _next_stream(self) -> list[int] | _core.Stream:
        """That of the experiment's game, or else a new one for each call, on whichever thread."""
        game = game_of(self)
        return [self._seed(), self._next_call()] if game is None else game.stream

    def _next_call(self) -> int:
        if (game := game_of(self)) is not None:
            return game.stream.next_seed()
        state = self.__dict__
        call: int = next(state.setdefault("_counter", itertools.count(state.get("_calls", 0))))
        self._set(_calls=call + 1)
        return call

    def search(
        self, board: _core.Board, trace: bool = False, *, stop: threading.Event | None = None
    ) -> SearchResult:
        """Chooses a move, and tells how. With `trace`, the result has the tree that was searched.

        The board is left as it was. Setting `stop` from another thread raises `Cancelled` here.
        """
        board = board_checks.board(board).copy()
        return self._result(self._search(board, self._checked_trace(trace), stop), board, trace)

    def search_many(
        self,
        boards: Iterable[_core.Board],
        *,
        trace: bool = False,
        batch: int = batches.USUAL_BATCH,
        threads: int | None = None,
        stop: threading.Event | None = None,
        progress: bool = True,
    ) -> list[SearchResult]:
        """What `search` finds on each board in turn, but with no tree or table kept between them.

        Args:
            boards: Unfinished boards, which are left as they were.
            trace: As in `search`.
            batch: How many searches share each call of a network.
            threads: By default all cores, or the calling thread alone if Python code takes part.
            stop: Setting this from another thread raises `Cancelled` here.
            progress: False hides the progress bar.
        """
        own = list(board_checks.copies("boards", boards, _MAX_BOARDS))
        for place, board in enumerate(own):
            board_checks.require_unfinished(board, f"boards[{place}]")
        trace, batch = self._checked_trace(trace), batches.checked(batch)
        found: dict[int, SearchResult] = {}
        with Progress(len(own), "positions", enabled=progress) as bar:
            watch = watcher(stop, bar)
            if type(self).search is not Agent.search:
                return _search_in_turn(self, own, trace, (batch, threads), watch)
            _warn_of_ignored_settings(self)
            calls = [self._next_call() for _ in own]
            for places in by_rules(own):
                like = own[places[0]]
                player, count = self._player(like), threads_on(like, [self], threads)
                size = batches.affordable([self], like, batch, count, batches.USUAL_BATCH)
                analysis = Analysis(self._seed(), size, count, trace)
                for chunk in analysis.chunks(places, like):
                    reports = analysis.reports(player, [(own[p], calls[p]) for p in chunk], watch)
                    for place, report in zip(chunk, reports, strict=True):
                        found[place] = self._result(report, own[place], trace)
                    bar.finish_batch(len(chunk))
        return [found[place] for place in range(len(own))]

    def _checked_trace(self, trace: bool) -> bool:
        return checks.flag("trace", trace)

    def _result(self, report: _core.Report, board: _core.Board, trace: bool) -> SearchResult:
        found = search_result(report, board)
        if trace and not found.passes:
            checks.warn(f"trace has no effect: {type(self).__name__} searched no tree")
        return found

    @overload
    def __call__(self, board: _core.RulesBoard) -> Move: ...
    @overload
    def __call__(self, board: _core.Board) -> int: ...
    def __call__(self, board: _core.Board) -> Move:
        """The move that `search` chooses."""
        return self.search(board).move

    def reset(self) -> None:
        """Forgets any tables, and starts the random stream again."""
        self._set(_players={}, _calls=0, _counter=itertools.count())

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__.items()
        return {name: value for name, value in state if name not in ("_players", "_counter")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The extension trusts these settings, and a pickle may be damaged.
        if not isinstance(state, dict):
            raise TypeError(f"a pickled agent holds its settings, not {type(state).__name__}")
        self.__dict__.update(state, _calls=checks.integer("_calls", state.get("_calls", 0), 0))
        self.__post_init__()

    def __repr__(self) -> str:
        def shown(value: object) -> str:
            return agent_name(value) if callable(value) else repr(value)

        arguments = [
            f"{field.name}={shown(getattr(self, field.name))}"
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"


def _search_in_turn(
    agent: Agent,
    boards: list[_core.Board],
    trace: bool,
    options: tuple[int, int | None],
    watch: Callable[[int], None],
) -> list[SearchResult]:
    """For a subclass with a `search` of its own, which need not take `trace`."""
    if options[0] not in (1, batches.USUAL_BATCH) or options[1] not in (1, None):
        checks.warn(f"batch and threads have no effect: {type(agent).__name__} has its own search")
    found = []
    for done, board in enumerate(boards):
        watch(done)
        found.append(agent.search(board, trace=True) if trace else agent.search(board))
    return found


def our_class(agent: Agent) -> type[Agent]:
    """Its class if that is one of ours, or else the nearest of ours that it derives from."""
    # A user's package may be called `plyground_bots`.
    return next(k for k in type(agent).__mro__ if k.__module__.partition(".")[0] == "plyground")


def _warn_of_ignored_settings(agent: Agent) -> None:
    """A dataclass does not look at what a subclass merely assigns in its body."""
    kind = type(agent)
    for field in () if kind is our_class(agent) else dataclasses.fields(agent):
        name, usual = field.name, field.default
        is_assigned = inspect.getattr_static(kind, name, usual) is not usual
        if is_assigned and getattr(agent, name) == usual:
            checks.warn(
                f"{kind.__name__}.{name} is ignored, since settings are arguments: call "
                f"{kind.__name__}({name}=...), or annotate it under @dataclass(frozen=True)"
            )


def check_limits(agent: Any, max_depth: int = _core.MAX_DEPTH) -> None:
    """Checks an agent's `depth`, `time` and `nodes`."""
    agent._set(
        depth=checks.optional_integer("depth", agent.depth, 1, max_depth),
        time=None if agent.time is None else checks.positive("time", agent.time),
        nodes=checks.optional_integer("nodes", agent.nodes, 1),
    )


def limits(agent: Any, default: Limits) -> Limits:
    """An agent's `depth`, `time` and `nodes`, or `default` if it was given none of them."""
    given = (agent.depth, agent.time, agent.nodes)
    return default if given == (None, None, None) else given


def agent_name(agent: object) -> str:
    """What results and errors call an agent: its `name`, its settings or its function's name."""
    if isinstance(name := getattr(agent, "name", None), str):
        return name
    if isinstance(agent, Agent):
        return repr(agent)
    if isinstance(agent, functools.partial):
        return agent_name(agent.func)
    return str(getattr(agent, "__name__", type(agent).__name__))


def is_built_in(agent: object) -> TypeGuard[Agent]:
    """Whether the extension can play it. A subclass that chooses its own moves is Python's."""
    kind = type(agent)
    return issubclass(kind, Agent) and (kind.__call__, kind.search) == (
        Agent.__call__,
        Agent.search,
    )


def warn_of_unused_search(agent: object, caller: str) -> None:
    """For a caller that searches in the extension by an agent's settings, and never asks it."""
    if not is_built_in(agent):
        checks.warn(
            f"{caller} uses only the settings of {type(agent).__name__}, and not its own search "
            "or __call__"
        )


class Stoppable:
    """One of our agents that is written in Python, and that an event can cancel."""

    def __call__(self, board: _core.Board) -> int:
        """The agent's move. Raises `Forfeit` if it crashes, hangs, resigns or plays illegally."""
        return self._choose(board, None)

    def _choose(self, board: _core.Board, stop: threading.Event | None) -> int:
        raise NotImplementedError


def watches_stop(agent: object) -> bool:
    """Whether an event cancels its move. A user's own `__call__` watches none."""
    return is_built_in(agent) or type(agent).__call__ is Stoppable.__call__


def calls_python(agent: object) -> bool:
    return not is_built_in(agent) or bool(agent._python_settings())


def _allows_threads(agent: object) -> bool:
    if getattr(agent, "concurrent", False) is True:
        return True
    return is_built_in(agent) and all(map(_allows_threads, agent._python_settings()))


def native_player(agent: AgentLike, board: _core.Board) -> tuple[_core.Player, int]:
    """Any agent as the extension takes it, with its seed."""
    if is_built_in(agent):
        _warn_of_ignored_settings(agent)
        player = agent._player(board)
        if player.game != board.game:
            raise TypeError(f"the agent {agent!r} is for {player.game}, not for {board.game}")
        return player, agent._seed()
    checks.function("an agent", agent)
    if isinstance(agent, Agent):
        for_game = functools.partial(chooser, agent, type(agent).__call__ is Agent.__call__)
        return _core.subclass_player(board, for_game, agent_name(agent)), agent._seed()
    return _core.python_player(board, agent, agent_name(agent)), 0


def threads_for(agents: list[AgentLike], threads: int | None) -> int:
    """The threads for an experiment.

    Python code may not be safe in threads, gains by them only without a GIL, and hears Ctrl-C only
    on the main one. So by default it stays on the calling thread, unless it says
    `concurrent = True`.
    """
    if threads is None and not all(map(_allows_threads, agents)):
        return 1
    return checks.threads(threads)


def usable_threads(board: _core.Board, threads: int | None) -> int | None:
    """The user's `threads`, or 1 with a warning if the game cannot use them."""
    if describe(board).is_native:
        return None if threads is None else checks.threads(threads)
    if threads is not None and checks.threads(threads) > 1:
        checks.warn(
            f"threads={threads} is not used, as {describe(board).title} is written in Python and "
            "plays on one thread: give executor= a process pool instead, or --processes"
        )
    return 1


def threads_on(board: _core.Board, agents: list[AgentLike], threads: int | None) -> int:
    """The threads for these agents in this game."""
    return threads_for(agents, usable_threads(board, threads))


def affordable_batch(
    agents: Sequence[AgentLike], board: _core.Board, batch: int, threads: int, usual: int
) -> int:
    """The batch that these agents can play. Only the built-in ones take part in it."""
    return batches.affordable(list(filter(is_built_in, agents)), board, batch, threads, usual)
