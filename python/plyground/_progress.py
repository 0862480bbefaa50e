"""Progress bars, shown on a terminal or in a notebook and nowhere else."""

import sys
import time
from typing import Any, Self

from plyground import _checks

#: Work that ends sooner than this shows no bar.
DELAY_SECONDS = 0.5


def _is_watched() -> bool:
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return in_notebook or bool(getattr(sys.stderr, "isatty", bool)())


class Progress:
    """A bar on standard error. Call it with how much of the present batch is done."""

    def __init__(self, total: int, unit: str, *, enabled: bool = True) -> None:
        self._total = total
        self._unit = unit
        self._enabled = _checks.flag("progress", enabled) and _is_watched()
        self._started = time.monotonic()
        self._before_batch = 0
        self._bar: Any = None

    def __call__(self, done: int) -> None:
        if not self._enabled or time.monotonic() - self._started < DELAY_SECONDS:
            return
        done += self._before_batch
        if self._bar is None:
            from tqdm import tqdm

            # Without its monitor thread, the process stays safe to fork.
            bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
            self._bar = bar(
                total=self._total, initial=done, unit=f" {self._unit}", leave=False, miniters=0
            )
        self._bar.update(done - self._bar.n)

    def finish_batch(self, size: int) -> None:
        self._before_batch += size
        self(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
