"""Getting a move from any agent within a manager's limits.

The agent stays on the thread that called the server, normally the main one, where a user's code
expects to run and where a signal can interrupt it. The protocol runs on another thread, so it can
answer on time whatever the agent does.
"""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import math
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any, Generic, NamedTuple, TypeVar, cast

from plyground._base.agent import Agent, AgentLike, is_built_in, our_class
from plyground._support.cancellation import Cancelled
from plyground.agents._mcts import DEFAULT_SIMULATIONS

_T = TypeVar("_T")
_AgentT = TypeVar("_AgentT", bound=AgentLike)
_BuiltInT = TypeVar("_BuiltInT", bound=Agent)

_SPELL_SECONDS = 0.005
_IDLE_SPELL_SECONDS = 0.05
#: What is kept back from a limit for pipes, scheduling and the move that stands in.
_RESERVE_SECONDS, _RESERVE_SHARE = 0.015, 0.05
#: A search aims at this share of the time that is left after that, to stop by itself.
_TARGET_SHARE = 0.85
#: "Move at once" cannot be taken to the letter.
_MIN_TARGET, _MIN_LIMIT = 0.001, 0.05
#: On a game clock, a move may run to this many times its share, and never past half the clock.
_MAX_SHARES = 3
#: What even the quickest move takes off the clock, and the least share of it left for thinking.
_MOVE_OVERHEAD, _MIN_SPARE_SHARE = 0.004, 0.05
#: An engine's table is sized for its time, and serves up to this many times as long a search.
_MAX_TABLE_STRETCH = 3

#: Python and NumPy take 32 MB before any search, and 56 MB if Python is free-threaded.
BASE_MEMORY = (64 if "free-threading" in sys.version else 40) << 20
#: Alpha-beta's table at its largest, and while it grows to that.
_TABLE_MEMORY = 36 << 20
#: An engine's weights, and the slack around its table.
_ENGINE_MEMORY = 12 << 20
#: What one MCTS simulation may add to the tree on a large board.
_SIMULATION_MEMORY = 8 << 10


class Limits(NamedTuple):
    """What a manager allows for one move. Times are in seconds, and memory is in bytes."""

    target: float | None = None
    cutoff: float = math.inf
    depth: int | None = None
    nodes: int | None = None
    memory: int | None = None

    def suits_table_for(self, earlier: Limits) -> bool:
        """Whether only the time has changed, as on a game clock, and is not far longer."""
        return (
            self.target is not None
            and earlier.target is not None
            and self.target <= _MAX_TABLE_STRETCH * earlier.target
            and self._replace(target=earlier.target, cutoff=earlier.cutoff) == earlier
        )


def time_limits(
    for_move: float, on_clock: float = math.inf, moves_left: int = 1, max_moves_left: int = 0
) -> Limits:
    """The time to aim at, and the time at which to cut the agent off.

    The clock is shared among `moves_left`, but must also last if the game goes to its very end.
    """
    spare = on_clock - _MOVE_OVERHEAD * max(moves_left, max_moves_left)
    share = max(spare, _MIN_SPARE_SHARE * on_clock) / moves_left
    allowed = min(for_move, _MAX_SHARES * share, on_clock / 2)
    if allowed == math.inf:
        return Limits()
    cutoff = max(allowed / 2, allowed * (1 - _RESERVE_SHARE) - _RESERVE_SECONDS)
    target = max(_MIN_TARGET, _TARGET_SHARE * min(share, cutoff))
    return Limits(target, _MIN_LIMIT if for_move <= 0 else cutoff)


def limited(agent: _AgentT, limits: Limits) -> _AgentT:
    """A built-in agent with the tighter of its own limits and the manager's; any other as it is."""
    if not is_built_in(agent):
        return agent
    own = {field.name: getattr(agent, field.name) for field in dataclasses.fields(our_class(agent))}
    given: dict[str, Any] = {"time": limits.target, "depth": limits.depth, "nodes": limits.nodes}
    if limits.memory is not None:
        spare = limits.memory - BASE_MEMORY
        given["table"] = spare >= _TABLE_MEMORY
        given["table_mb"] = max(1, (spare - _ENGINE_MEMORY) >> 20)
        if limits.target is not None or own.get("time") or own.get("simulations"):
            given["simulations"] = max(1, spare // _SIMULATION_MEMORY)
    if own.get("gumbel") and own["simulations"] is None:
        # It plans its simulations ahead, so a time cannot take the place of their usual number.
        given["simulations"] = min(given.get("simulations", math.inf), DEFAULT_SIMULATIONS)
    changes = {
        name: value if own[name] is None else min(value, own[name])
        for name, value in given.items()
        if value is not None and name in own
    }
    if all(own[name] == value for name, value in changes.items()):
        return cast(_AgentT, agent)
    return cast(_AgentT, with_settings(agent, **changes))


def with_settings(agent: _BuiltInT, **changes: Any) -> _BuiltInT:
    """A copy with other settings. A subclass's constructor may take other arguments than those."""
    twin = copy.copy(agent)
    twin._set(**changes, _calls=0)
    twin.__post_init__()
    return twin


class AgentFailed(Exception):
    """The agent raised an exception, or gave no legal move."""


class _Interrupt(BaseException):
    """Unwinds the agent's code, past its own `except Exception`."""


class _Job(Generic[_T]):
    def __init__(self, work: Callable[[threading.Event], _T]) -> None:
        self.work = work
        self.stop = threading.Event()
        self.outcome: Future[_T] = Future()


class Thinker:
    """Runs jobs on the thread that calls `work`, for another thread that calls `run`."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[_Job[Any] | None] = queue.SimpleQueue()
        self._running: _Job[Any] | None = None
        self._can_interrupt = False

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def run(self, work: Callable[[threading.Event], _T], is_late: Callable[[], bool]) -> _T | None:
        """The result of `work(stop)`, or None if it had to be stopped."""
        self._jobs.put(job := _Job(work))
        while not wait([job.outcome], _SPELL_SECONDS).done:
            if is_late():
                job.stop.set()
                self._interrupt()
                return None
        return job.outcome.result()

    def finish(self, patience: float) -> bool:
        """Lets `work` return. False if the agent's code will not stop."""
        self._jobs.put(None)
        deadline = time.monotonic() + patience
        while self.is_busy and time.monotonic() < deadline:
            self._interrupt()
            time.sleep(_IDLE_SPELL_SECONDS)
        return not self.is_busy

    def work(self) -> None:
        with self._interruptible():
            while True:
                try:
                    job = self._jobs.get(timeout=_IDLE_SPELL_SECONDS)
                except queue.Empty:
                    continue
                if job is None:
                    return
                self._do(job)

    def _do(self, job: _Job[Any]) -> None:
        try:
            try:
                self._running = job
                result = None if job.stop.is_set() else job.work(job.stop)
            finally:
                self._running = None
        except (_Interrupt, Cancelled):
            self._running = result = None
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}".partition("\n")[0]
            job.outcome.set_exception(AgentFailed(f"the agent failed: {cause}"))
            traceback.print_exc()
            return
        job.outcome.set_result(result)

    @contextlib.contextmanager
    def _interruptible(self) -> Iterator[None]:
        def on_signal(*_: object) -> None:
            if self._running is not None and self._running.stop.is_set():
                raise _Interrupt

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = signal.signal(_SIGNAL, on_signal)
        self._can_interrupt = True
        try:
            yield
        finally:
            self._can_interrupt = False
            signal.signal(_SIGNAL, previous or signal.SIG_DFL)

    def _interrupt(self) -> None:
        if not self._can_interrupt:
            return
        if sys.platform == "win32":
            from plyground._support import windows

            windows.signal_main_thread(_SIGNAL)
        else:
            # A real signal also wakes code that sleeps or waits.
            signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)


if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK
else:
    # Nothing else uses it, and one that comes late is ignored by default.
    _SIGNAL = signal.SIGURG
