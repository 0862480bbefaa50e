"""Registering, timing and reporting benchmarks."""

import contextlib
import importlib
import math
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).parents[1]
#: A timed game has a core to itself.
GAMES_AT_ONCE = min(2, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else 1
SCALING_ROUNDS = 20


@dataclass
class Row:
    """One line of the report. The figures are text, with their units."""

    work: str
    ours: str
    peer: str
    result: str
    target: str
    #: None without a target.
    met: bool | None

    def __str__(self) -> str:
        cells = [self.work, self.ours, self.peer, self.result, self.target]
        verdict = "" if self.met is None else "met" if self.met else "SHORT"
        return f"| {' | '.join(cells)} | {verdict} |"


class Unavailable(Exception):
    """A peer or a file that a benchmark needs is absent, so the benchmark is left out."""


Benchmark = Callable[[], Iterable[Row]]

BENCHMARKS: dict[str, Benchmark] = {}
ON_REQUEST: set[Benchmark] = set()


def benchmark(function: Benchmark) -> Benchmark:
    """Registers a function that yields rows, under the name `module.function`."""
    BENCHMARKS[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = function
    return function


def on_request(function: Benchmark) -> Benchmark:
    """Registers a benchmark so long that it runs only when a word picks it."""
    ON_REQUEST.add(function)
    return benchmark(function)


def faster(work: str, ours: float, peer: str, theirs: float, target: float, unit: str) -> Row:
    """A row that compares two rates, where more is better."""
    ratio = ours / theirs
    rates = f"{ours:,.0f} {unit}", f"{peer}: {theirs:,.0f}"
    return Row(work, *rates, f"{ratio:.2f}x", f"{target:g}x", ratio >= target)


def above_floor(work: str, costs: Sequence[str], ratio: float) -> Row:
    """A row that sets a cost beside its floor. Its target is in the comparison with a baseline."""
    return Row(work, *costs, f"{ratio:.2f}x", "", None)


def points_row(work: str, points: list[float], seconds: Sequence[float], target: float) -> Row:
    # A baseline's interpreter imports this module too, and private names differ between releases.
    from plyground.arena._statistics import score_interval

    score, (low, high) = sum(points) / len(points), score_interval(points)
    result = f"{score:.1%} ({low:.1%} to {high:.1%})"
    times = (f"{each:.3f} s a move" for each in seconds)
    return Row(f"{work}, {len(points)} games", *times, result, f"{target:.0%}", score >= target)


def elo_row(work: str, result: Any, target: int) -> Row:
    """A row for the result of a match."""
    assert result.forfeits == (0, 0)
    low, high = result.elo_interval
    return Row(
        f"{work}: {result.wins} won, {result.draws} drawn, {result.losses} lost",
        *(f"{seconds:.3f} s a move" for seconds in result.seconds_per_move),
        f"{result.elo:+.0f} Elo ({low:+.0f} to {high:+.0f})",
        f"{target:+}",
        result.elo >= target,
    )


def cold_start_row(game: str) -> Row:
    """What an engine's first move takes in a new process, when it is given no time to think."""
    code = (
        f"import time; from plyground import {game} as game; started = time.perf_counter();"
        "game.Engine(depth=1)(game.Board()); print(time.perf_counter() - started)"
    )
    seconds = statistics.median(float(run_python(code)) for _ in range(5))
    return Row(
        f"The first move at {game}", f"{seconds * 1e3:.0f} ms", "", "", "100 ms", seconds < 0.1
    )


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def best_times(*works: Callable[[], Any], repeats: int = 5) -> list[float]:
    """Each work's shortest time. They take turns, so that a slow spell falls on all alike."""
    best = [math.inf] * len(works)
    for _ in range(repeats):
        best = [min(seconds, timed(work)[0]) for seconds, work in zip(best, works, strict=True)]
    return best


def two_threads(
    work: str, run: Callable[[int], Any], amount: int, unit: str, target: float = 1.8
) -> Row:
    """Compares `run(2)` with `run(1)`, which each do `amount` of the same work, by mean times.

    A virtual core has fast and slow spells. One thread often meets a fast one and two seldom both
    do, so best times would understate the gain. The one thread takes each core in turn.
    """
    one = two = 0.0
    for turn in range(SCALING_ROUNDS):
        with one_core(turn):
            one += timed(lambda: run(1))[0]
        two += timed(lambda: run(2))[0]
    total = amount * SCALING_ROUNDS
    return faster(work, total / two, "one thread", total / one, target, unit)


@contextlib.contextmanager
def one_core(which: int = -1) -> Iterator[None]:
    """Pins this thread, and the threads and processes that it starts, where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(cores)[which % len(cores)]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def run_python(code: str, **environment: str) -> str:
    """What `code` prints in a new interpreter."""
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, cwd=ROOT, text=True)


def peer_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise Unavailable(f"{name} is not installed") from None


def peer_program(variable: str) -> Path:
    """The native engine that an environment variable names."""
    found = shutil.which(os.environ.get(variable, ""))
    if found is None:
        raise Unavailable(f"{variable} does not name a program")
    return Path(found).resolve()


def samples() -> Path:
    folder = Path(os.environ.get("PLYGROUND_SAMPLES", ROOT.parent / "shared" / "samples"))
    if not folder.is_dir():
        raise Unavailable("PLYGROUND_SAMPLES does not name a folder")
    return folder
