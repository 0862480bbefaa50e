"""Running jobs side by side, in an order that does not depend on the number of threads."""

import heapq
import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

#: Waiting in short spells lets Ctrl-C through on every platform.
_SPELL_SECONDS = 0.05


class Job(NamedTuple):
    run: Callable[[], None]
    #: It starts only once every earlier job that needs one of these has ended.
    needs: Collection[Hashable] = ()
    #: For the user's own code, which may not be safe on another thread and hears no Ctrl-C there.
    on_calling_thread: bool = False


class _Queue:
    """List scheduling: a free thread takes the first job that waits for no other."""

    def __init__(self, jobs: Sequence[Job], stop: threading.Event) -> None:
        self._jobs, self._stop, self._left = jobs, stop, len(jobs)
        self._changed = threading.Condition()
        self._followers: list[list[int]] = [[] for _ in jobs]
        self._awaited = [0] * len(jobs)
        #: The jobs that can start on any thread, and those for the calling one.
        self._ready: tuple[list[int], list[int]] = [], []
        self.errors: list[BaseException] = []
        latest: dict[Hashable, int] = {}
        for index, job in enumerate(jobs):
            for earlier in {latest[need] for need in job.needs if need in latest}:
                self._followers[earlier].append(index)
                self._awaited[index] += 1
            latest |= dict.fromkeys(job.needs, index)
            self._offer(index)

    def _offer(self, index: int) -> None:
        if not self._awaited[index]:
            heapq.heappush(self._ready[self._jobs[index].on_calling_thread], index)

    def _take(self, is_calling_thread: bool) -> int | None:
        with self._changed:
            while self._left and not self._stop.is_set():
                if ready := (is_calling_thread and self._ready[True]) or self._ready[False]:
                    return heapq.heappop(ready)
                self._changed.wait(_SPELL_SECONDS)
        return None

    def _finish(self, index: int) -> None:
        with self._changed:
            self._left -= 1
            for follower in self._followers[index]:
                self._awaited[follower] -= 1
                self._offer(follower)
            self._changed.notify_all()

    def work(self, is_calling_thread: bool = False) -> None:
        try:
            while (index := self._take(is_calling_thread)) is not None:
                self._jobs[index].run()
                self._finish(index)
        except BaseException as error:
            self.errors.append(error)
            self._stop.set()


def run(jobs: Sequence[Job], threads: int, stop: threading.Event) -> None:
    """The first exception sets `stop`, which the jobs must watch, and is raised once all end."""
    queue = _Queue(jobs, stop)
    workers = [
        threading.Thread(target=queue.work, name="plyground-job", daemon=True)
        for _ in range(min(threads, len(jobs)) - 1)
    ]
    for worker in workers:
        worker.start()
    queue.work(is_calling_thread=True)
    for worker in workers:
        worker.join()
    if queue.errors:
        raise queue.errors[0]
