"""Progress bars, shown on a terminal or in a notebook and nowhere else."""

import sys
import threading
import time
from typing import Any, Self

from plyground._support import checks

#: Work that ends sooner than this shows no bar.
DELAY_SECONDS = 0.5


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _is_watched() -> bool:
    return _in_notebook() or bool(getattr(sys.stderr, "isatty", bool)())


def announce(line: str, *, enabled: bool = True) -> None:
    """Prints a line that stays, wherever a progress bar would show."""
    if checks.flag("progress", enabled) and _is_watched():
        print(line, file=sys.stdout if _in_notebook() else sys.stderr, flush=True)


def rough_duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}s"
    return "under two minutes"


class _NotebookLine:
    """A line of a cell's output redrawn in place. Standard error would leave a red stripe."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output = sys.modules["IPython"].display.display({}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if "\r" in text:
            line = text.strip()
            self._output.update({"text/plain": line} if line else {}, raw=True)

    def flush(self) -> None:
        """Each write shows at once."""


class Progress:
    """A progress bar. Call it with how much of the present batch is done.

    Without a total it only counts. The `str` of `note`, if that is set, is shown at its end.
    """

    def __init__(self, total: int | None, unit: str, *, enabled: bool = True) -> None:
        self.note: object = None
        self._total = total
        self._unit = unit
        self._enabled = checks.flag("progress", enabled) and _is_watched()
        self._started = time.monotonic()
        self._before_batch = 0
        self._bar: Any = None

    def __call__(self, done: int) -> None:
        if not self._enabled or time.monotonic() - self._started < DELAY_SECONDS:
            return
        done += self._before_batch
        if self._bar is None:
            from tqdm import tqdm

            # Without its monitor thread, the process stays safe to fork. Its usual lock comes from
            # `multiprocessing`, which would fix the start method.
            bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
            bar.set_lock(threading.RLock())
            self._bar = bar(
                total=self._total,
                initial=done,
                unit=f" {self._unit}",
                leave=False,
                miniters=0,
                file=_NotebookLine() if _in_notebook() else sys.stderr,
            )
        if self.note is not None:
            self._bar.set_postfix_str(str(self.note), refresh=False)
        self._bar.update(done - self._bar.n)

    def finish_batch(self, size: int) -> None:
        self._before_batch += size
        self(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
