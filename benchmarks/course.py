"""A class of 120: marking it, and its Swiss tournament."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, Row, benchmark, on_request, timed
from plyground import course, othello

sys.path.append(str(ROOT / "tests"))

STUDENTS, SECONDS_A_MOVE = 120, 0.05
SIMULATIONS = 40

#: A search in Python, as a student writes one.
OWN_AGENT = """
def agent(board):
    def score(move):
        board.push(move)
        value = -alphabeta(board, 1, evaluate)
        board.pop()
        return value
    return max(board.legal_moves(), key=score)
"""
#: Each fault, with the part that it must cost.
FAULTS = [
    (("-beta, -alpha, ply + 1, order", "-math.inf, -alpha, ply + 1, order"), "Alpha-beta"),
    (("if alpha >= beta:", "if False:"), "Alpha-beta"),
    (("        board.pop()  # Before", "        while True: pass  # Before"), "Alpha-beta"),
    (("if othello_squares(board, -board.turn) else []", ""), "Moves"),
    (("    return float((othello", "    return -float((othello"), "Evaluation"),
    (("    return max(board.legal", "    while True: pass\n    return max(board.legal"), "Agent"),
    (("import math\n", "import math, time\ntime.sleep(1000)\n"), "total"),
    (("import math\n", "import math\nheld = [bytearray(1 << 20) for _ in range(9999)]\n"), "total"),
]
#: It thinks until its time is up, and plays at random with a probability of its own.
BUSY_AGENT = """
import random, time
import plyground as pg
search = pg.AlphaBeta(3)
def agent(board):
    end = time.perf_counter() + {seconds}
    move = random.choice(board.legal_moves()) if random.random() < {noise} else search(board)
    while time.perf_counter() < end:
        pass
    return move
"""


def minutes_row(work: str, seconds: float, target: int) -> Row:
    result = f"{seconds / 60 / target:.0%} of the time"
    return Row(work, f"{seconds / 60:.1f} min", "", result, f"{target} min", seconds <= 60 * target)


@on_request
def marking() -> Iterator[Row]:
    """The example assignment, with a fault in one submission in five."""
    from support.submissions import EXAMPLE, SOLUTION, notebook, write_all, zipped

    files, faulty = {}, {}
    for number in range(STUDENTS):
        name, code = f"student {number}", SOLUTION + OWN_AGENT
        if number % 5 == 0:
            (old, new), faulty[name] = FAULTS[number // 5 % len(FAULTS)]
            assert old in code
            code = code.replace(old, new)
        files |= [
            {f"{name}.py": code},
            {f"{name}.zip": zipped({"hw/main.py": code})},
            {f"{name}/agent.py": code},
            {
                f"{name}.py" if name in faulty else f"{name}.ipynb": code
                if name in faulty
                else notebook(code)
            },
        ][number % 4]
    with tempfile.TemporaryDirectory() as folder:
        write_all(Path(folder, "class"), files)
        command = [sys.executable, "-m", "plyground", "grade", EXAMPLE, "class"]
        seconds, _ = timed(lambda: subprocess.check_output(command, cwd=folder))
        with open(Path(folder, "marks", "marks.csv"), encoding="utf-8-sig", newline="") as file:
            marks = {row.pop("student"): row for row in csv.DictReader(file)}
    right = marks["student 1"]
    assert len(marks) == STUDENTS
    assert float(right["total"]) > 14
    for name, row in marks.items():
        assert row[faulty[name]] == "0" if name in faulty else row == right, (name, row)
    yield minutes_row(f"Marking {STUDENTS} submissions in four parts", seconds, 15)


@on_request
def swiss() -> Iterator[Row]:
    from support.swiss import rank_correlation

    noises = np.random.default_rng(0).permutation(np.linspace(0, 1, STUDENTS))
    with tempfile.TemporaryDirectory() as folder:
        for number, noise in enumerate(noises):
            code = BUSY_AGENT.format(seconds=SECONDS_A_MOVE, noise=noise)
            Path(folder, f"{number}.py").write_text(code)
        options = {"swiss": True, "time": SECONDS_A_MOVE, "out": Path(folder, "site")}
        seconds, result = timed(lambda: course.tournament(folder, othello.Board(), **options))
    assert (len(result.matches), result.forfeits) == (9 * STUDENTS // 2, [])
    yield minutes_row(f"Swiss rounds of {STUDENTS} agents at {SECONDS_A_MOVE} s", seconds, 30)
    order = [-noises[int(rating.name)] for rating in result.ratings]
    found = rank_correlation(order, -np.arange(STUDENTS))
    yield Row("Its ranks against the agents' accuracy", "", "", f"{found:.3f}", "", None)


@benchmark
def simulated_ranks() -> Iterator[Row]:
    from support.swiss import rank_correlation, simulated

    for spread in (200, 300, 400):
        correlations, covered = [], []
        for seed in range(100, 100 + SIMULATIONS):
            strengths = np.random.default_rng(seed).normal(0, spread, STUDENTS)
            fit, truth = simulated(strengths, seed), strengths - strengths.mean()
            correlations.append(rank_correlation(fit.elos, truth))
            covered.append((fit.lows <= truth) & (truth <= fit.highs))
        work, mean = (
            f"Swiss ranks of a class with a deviation of {spread} Elo",
            np.mean(correlations),
        )
        coverage = f"intervals hold {np.mean(covered):.1%}"
        yield Row(work, coverage, "", f"{mean:.3f}", "0.9", mean >= 0.9)
