"""Our side of the benchmarks against another release, which has an interpreter of its own.

The two take short turns on one core, in the order ABBA, so that slow spells and drift fall on both
alike. A process's layout in memory makes it a little faster or slower for its whole life, so the
work is spread over several pairs of processes, and the interval comes from how those pairs differ.
"""

import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks._workloads import WORKLOADS
from benchmarks.harness import ROOT, Row, Unavailable

PROCESS_PAIRS = 10
#: Student's t for a 95% interval of the mean of that many.
T_95 = 2.262
#: How long a pair of processes keeps taking turns at each workload.
SECONDS = 0.6
#: What counts as no slower: at most 1.03 times the time.
MIN_GAIN = 1 / 1.03


class Interpreter:
    """A process that runs workloads by name."""

    def __init__(self, python: str, environment: dict[str, str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [python, "-m", "benchmarks._workloads"]
        self.process = subprocess.Popen(command, cwd=ROOT, env=environment, **pipes)
        self.version, self.folder = self.reply()

    def reply(self) -> list:
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"{self.process.args[0]} could not run the workloads")
        return json.loads(line)

    def use_cores(self, count: int, first: int) -> None:
        if hasattr(os, "sched_setaffinity"):
            cores = sorted(os.sched_getaffinity(0))
            chosen = {cores[(first + place) % len(cores)] for place in range(count)}
            os.sched_setaffinity(self.process.pid, chosen)

    def run(self, work: str) -> tuple[float, str]:
        """The cost, and a digest of the answer."""
        print(work, file=self.process.stdin, flush=True)
        cost, answer = self.reply()
        if cost is None:
            raise Unavailable(answer)
        return cost, answer


@contextlib.contextmanager
def interpreters(baseline: str) -> Iterator[tuple[Interpreter, Interpreter]]:
    # PYTHONPATH could lead the other interpreter to our package.
    apart = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ours, theirs = Interpreter(sys.executable, dict(os.environ)), Interpreter(baseline, apart)
    with ours.process, theirs.process:
        yield ours, theirs


class Comparison:
    """What is known of one workload."""

    def __init__(self, work: str) -> None:
        self.work, self.workload = work, WORKLOADS[work]
        self.costs: tuple[list[float], list[float]] = [], []
        #: One for each pair of processes.
        self.log_ratios: list[float] = []
        self.answers: set[str] = set()

    def _run(self, pair: tuple[Interpreter, Interpreter], side: int) -> float:
        cost, answer = pair[side].run(self.work)
        self.costs[side].append(cost)
        self.answers.add(answer)
        return cost

    def measure(self, pair: tuple[Interpreter, Interpreter], number: int) -> None:
        if self.workload.is_steady:
            if not self.log_ratios:
                self.log_ratios.append(math.log(self._run(pair, 1) / self._run(pair, 0)))
            return
        order = (0, 1) if number % 2 else (1, 0)
        for side in order:
            pair[side].use_cores(self.workload.threads, number // 2)
            # The first run sets up, and fills the caches.
            pair[side].run(self.work)
        log_ratios, end = [], time.monotonic() + SECONDS
        while len(log_ratios) % 2 or time.monotonic() < end:
            costs = {side: self._run(pair, side) for side in order}
            log_ratios.append(math.log(costs[1] / costs[0]))
            order = order[::-1]
        self.log_ratios.append(statistics.median(log_ratios))

    def row(self) -> Row:
        unit = self.workload.unit or "s"
        scale, unit = (1e3, "ms") if unit == "s" else (1, unit)
        costs = (f"{scale * statistics.median(costs):,.1f} {unit}" for costs in self.costs)
        mean = statistics.fmean(self.log_ratios)
        result = f"{math.exp(mean):.3f}x"
        if len(self.log_ratios) == PROCESS_PAIRS:
            margin = T_95 * statistics.stdev(self.log_ratios) / math.sqrt(PROCESS_PAIRS)
            result += f" ({math.exp(mean - margin):.3f} to {math.exp(mean + margin):.3f})"
        agree = len(self.answers) == 1
        result += "" if agree else ", but THE ANSWERS DIFFER"
        target = self.workload.gain or MIN_GAIN
        return Row(self.work, *costs, result, f"{target:.3g}x", agree and math.exp(mean) >= target)


def compare(baseline: str, benchmarks: list[str]) -> None:
    """Prints a row for each workload of these benchmarks. It fails if any answers differ."""
    covered = {work: set(each.benchmarks.split()) for work, each in WORKLOADS.items()}
    comparisons = [Comparison(work) for work in WORKLOADS if covered[work] & set(benchmarks)]
    if others := [name for name in benchmarks if not any(name in c for c in covered.values())]:
        print(f"Not compared, having no workload: {', '.join(others)}", file=sys.stderr)
    for number in range(PROCESS_PAIRS):
        print(f"Pair of processes {number + 1} of {PROCESS_PAIRS}", file=sys.stderr, flush=True)
        with interpreters(baseline) as pair:
            for comparison in list(comparisons):
                try:
                    comparison.measure(pair, number)
                except Unavailable as reason:
                    print(f"{comparison.work} is left out: {reason}", file=sys.stderr)
                    comparisons.remove(comparison)
    ours, theirs = pair
    print(f"{ours.version} in {ours.folder}, against {theirs.version} in {theirs.folder}\n")
    print("| Work | This build | Baseline | Gain (95% interval) | Target | |")
    print("|---|---|---|---|---|---|", *(each.row() for each in comparisons), sep="\n")
    if differing := [each.work for each in comparisons if len(each.answers) > 1]:
        sys.exit(f"the answers differ in: {'; '.join(differing)}")
