"""What the three servers share: reading commands, replying, and asking the agent."""

from __future__ import annotations

import collections
import functools
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, TypeVar

from plyground import _core
from plyground._base.agent import calls_python, is_built_in
from plyground._base.game import choose_move
from plyground._support import browser, checks
from plyground._support.processes import private_stdio, read_lines
from plyground._support.text import shortened
from plyground.agents import AgentLike, AlphaBeta, agent_name
from plyground.agents._engines import TableEngine
from plyground.protocols._thinking import AgentFailed, Limits, Thinker, limited

_T = TypeVar("_T")

#: Past this many commands read ahead, the manager blocks on its pipe.
_MAX_WAITING_LINES = 1024
#: Stands for a line past the limit. No protocol has such a command.
_TOO_LONG = "(a line that is too long)"
_EXIT_SECONDS = 0.2
#: Plays for an agent that has run out of time.
_STAND_IN = AlphaBeta(depth=1)

#: What a bad command or a failed agent raises, to become the protocol's error.
REFUSALS = (ValueError, AgentFailed)


def first_word(text: str) -> tuple[str, str]:
    """The first word and the rest, either of which may be empty."""
    word, rest, *_ = *text.split(maxsplit=1), "", ""
    return word, rest


class Recalled(Exception):
    """The manager no longer wants what it asked for."""


class Server:
    """One conversation with a manager."""

    #: A position of the server's game.
    _EXAMPLE: _core.Board

    def __init__(self, agent: AgentLike | None, commands: IO[bytes], replies: IO[bytes]) -> None:
        if agent is not None:
            checks.function("an agent", agent)
        self._use(self._default_agent() if agent is None else agent)
        if is_built_in(self._agent):
            # An agent for another game is refused now, and its weights load before the clock runs.
            self._agent._player(self._EXAMPLE)
        self._is_default = agent is None
        self._name = "plyground" if agent is None else shortened(agent_name(agent))
        self._commands, self._replies = commands, replies
        #: Commands read ahead; None ends them.
        self._waiting: collections.deque[str | None] = collections.deque()
        #: When the newest command came, and when work on the present one began.
        self._heard_at = self._obeying_since = 0.0
        self._changed = threading.Condition()
        self._thinker = Thinker()

    def _use(self, agent: AgentLike) -> None:
        self._agent = agent
        self._last_limited: tuple[Limits, AgentLike] = (Limits(), agent)

    def _default_agent(self) -> AgentLike:
        raise NotImplementedError

    def _obey(self, line: str) -> bool:
        """Carries out a command, and says whether to go on."""
        raise NotImplementedError

    def _patience(self, waiting: list[str | None]) -> float:
        """How many more seconds the agent may think, with these commands waiting."""
        return math.inf

    @classmethod
    def serve_stdio(cls, agent: AgentLike | None) -> None:
        with private_stdio() as streams:
            cls(agent, *streams).serve()

    def serve(self) -> None:
        browser.refuse("a protocol server", "threads")
        ended: Future[None] = Future()
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._converse, args=[ended], daemon=True).start()
        self._thinker.work()
        ended.result()

    def _read(self) -> None:
        try:
            for line in read_lines(self._commands):
                with self._changed:
                    self._changed.wait_for(lambda: len(self._waiting) < _MAX_WAITING_LINES)
                    self._waiting.append(_TOO_LONG if line is None else line.strip("\ufeff \t"))
                    self._heard_at = time.monotonic()
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._waiting.append(None)
                self._changed.notify_all()

    def _next_line(self) -> str | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            self._changed.notify_all()
            self._obeying_since = time.monotonic()
            return self._waiting.popleft()

    def _converse(self, ended: Future[None]) -> None:
        try:
            while (line := self._next_line()) is not None and self._obey(line):
                pass
            ended.set_result(None)
        except BaseException as error:
            ended.set_exception(error)
        if not self._thinker.finish(_EXIT_SECONDS):
            # The manager has gone, and nothing else can end an agent that ignores interruption.
            os._exit(0)

    def _say(self, *lines: str) -> None:
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        while data:
            data = data[self._replies.write(data) :]

    def _recall(self) -> Callable[[], bool]:
        """A test of whether the manager's patience with one piece of work has run out."""
        deadline = math.inf

        def is_recalled() -> bool:
            nonlocal deadline
            with self._changed:
                waiting = list(self._waiting)
            deadline = min(deadline, time.monotonic() + self._patience(waiting))
            return time.monotonic() >= deadline

        return is_recalled

    def _think(
        self,
        work: Callable[[threading.Event], _T],
        cutoff: float = math.inf,
        recall: Callable[[], bool] | None = None,
    ) -> _T | None:
        """The result of `work(stop)`, or None if time ran out. `Recalled` means patience did."""
        deadline, is_recalled = time.monotonic() + cutoff, recall or self._recall()
        result = self._thinker.run(work, lambda: is_recalled() or time.monotonic() >= deadline)
        if is_recalled():
            raise Recalled
        return result

    def _limited(self, limits: Limits) -> AgentLike:
        """The agent under these limits. It keeps its tables while those suit them."""
        earlier_limits, earlier = self._last_limited
        if limits == earlier_limits:
            return earlier
        agent = limited(self._agent, limits)
        if (
            isinstance(agent, TableEngine)
            and isinstance(earlier, TableEngine)
            and limits.suits_table_for(earlier_limits)
        ):
            agent._share_table(earlier)
        else:
            self._last_limited = limits, agent
        return agent

    def _move_in_time(self, board: _core.Board, limits: Limits) -> int:
        """The agent's move, or a quick one in its place if it overruns."""
        if len(legal := board.legal_moves()) == 1:
            return legal[0]
        agent = self._limited(limits)
        # A native search that is late was kept waiting for the processor, as any other would be.
        keeps_time = not calls_python(agent) and hasattr(agent, "time")
        work = functools.partial(choose_move, agent, board.copy())
        move: int | None = self._think(work, math.inf if keeps_time else limits.cutoff)
        if move is None:
            move = _STAND_IN(board)
            self._remark(f"{self._name} ran out of time, so a one-ply search moved for it")
        return move

    def _remark(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)
