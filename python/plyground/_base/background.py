"""An agent's thinking, off the interface's thread."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any

from plyground._base.agent import AgentLike, calls_python, is_built_in, watches_stop
from plyground._base.game import choose_move
from plyground._core import Board
from plyground._support.browser import IS_BROWSER
from plyground._support.cancellation import Cancelled

#: An interrupted agent has this long to clean up, before the next search starts beside it.
_CLEANUP_SECONDS = 0.5


class BackgroundSearch:
    """One search, begun at once. When `done` is set, there is a `move` or an `error`.

    It waits for the search given as `after`, so that no agent is entered twice, unless that one was
    cancelled and hangs. `then` is called at the end, on the search's thread.
    """

    def __init__(
        self,
        agent: AgentLike,
        board: Board,
        after: BackgroundSearch | None = None,
        then: Callable[[BackgroundSearch], None] | None = None,
    ) -> None:
        self.move: Any = None
        self.error: BaseException | None = None
        self.seconds = 0.0
        self.done, self.cancelled = threading.Event(), threading.Event()
        self._agent, self._after = agent, after
        self._guard, self._in_agent = threading.Lock(), False
        #: Set once the next search may start.
        self._released = threading.Event()
        # A daemon, so that an agent which never returns cannot hold up the exit.
        self.thread = threading.Thread(target=self._think, args=(board.copy(), then), daemon=True)
        if not IS_BROWSER:
            self.thread.start()

    def run_if_in_line(self) -> None:
        """A browser has no threads, so there the search begins and ends within this call."""
        if IS_BROWSER:
            self.thread.run()

    def _think(self, board: Board, then: Callable[[BackgroundSearch], None] | None) -> None:
        try:
            if self._after is not None:
                self._after._released.wait()
                self._after = None
            started = time.monotonic()
            try:
                with self._guard:
                    if self.cancelled.is_set():
                        return
                    self._in_agent = True
                self.move = choose_move(self._agent, board, self.cancelled)
            finally:
                with self._guard:
                    self._in_agent = False
            self.seconds = time.monotonic() - started
        except BaseException as error:
            self.error = error
        finally:
            self.done.set()
            self._released.set()
        if then is not None:
            then(self)

    def cancel(self, grace: float = 0) -> None:
        """Calls the search off. Code that watches no event is interrupted after `grace` seconds."""
        with self._guard:
            is_running = self._in_agent and not self.cancelled.is_set()
            self.cancelled.set()
        # A built-in agent watches the event, but may hang in an evaluator of the user's.
        agent = self._agent
        if is_running and (calls_python(agent) if is_built_in(agent) else not watches_stop(agent)):
            threading.Thread(target=self._interrupt, args=(grace,), daemon=True).start()

    def _interrupt(self, grace: float) -> None:
        self.done.wait(grace)
        with self._guard:
            if self._in_agent:
                thread = ctypes.c_ulong(self.thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Cancelled))
        # No exception reaches a thread that sleeps or waits, so such a one is left behind.
        self.done.wait(_CLEANUP_SECONDS)
        self._released.set()
