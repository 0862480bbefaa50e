"""An agent's thinking, off the interface's thread."""

import ctypes
import threading
import time

from plyground._base.agent import watches_stop
from plyground._base.game import choose_move
from plyground._core import Board
from plyground._support.cancellation import Cancelled
from plyground.agents import AgentLike


class BackgroundSearch:
    """One search, begun at once. When `done` is set, there is a `move` or an `error`.

    It waits for the search given as `after` to end, so that no agent is entered twice.
    """

    def __init__(
        self, agent: AgentLike, board: Board, after: "BackgroundSearch | None" = None
    ) -> None:
        self.move: int | None = None
        self.error: BaseException | None = None
        self.seconds = 0.0
        self.done = threading.Event()
        self._agent, self._after = agent, after
        self._stop, self._guard, self._in_agent = threading.Event(), threading.Lock(), False
        # A daemon, so that an agent which never returns cannot hold up the exit.
        self._thread = threading.Thread(target=self._think, args=(board.copy(),), daemon=True)
        self._thread.start()

    def _think(self, board: Board) -> None:
        try:
            if self._after is not None:
                self._after.done.wait()
                self._after = None
            started = time.monotonic()
            try:
                with self._guard:
                    if self._stop.is_set():
                        return
                    self._in_agent = True
                self.move = choose_move(self._agent, board, self._stop)
            finally:
                with self._guard:
                    self._in_agent = False
            self.seconds = time.monotonic() - started
        except BaseException as error:
            self.error = error
        finally:
            self.done.set()

    def cancel(self) -> None:
        is_python = not watches_stop(self._agent)
        with self._guard:
            if self._in_agent and is_python and not self._stop.is_set():
                # A user's function watches no event, so `Cancelled` is raised inside it.
                thread = ctypes.c_ulong(self._thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Cancelled))
            self._stop.set()
