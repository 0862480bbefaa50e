"""Each limit of docs/limits.md, reached and passed, under caps on memory and processor time."""

import os
import textwrap

import pytest

from support.fresh_python import PREAMBLE, output_of, run_python
from support.processes import needs_limits

pytestmark = needs_limits

#: OpenBLAS reserves memory for every core.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
SET_UP = """
import itertools, os, tempfile
import numpy as np
from support.caps import Interrupted, cap_memory, cap_time, peak_megabytes
from support.datasets import uniform_network
from support.positions import finished

folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)
RANDOM, OTHELLO, LINES = pg.Random(), othello.Board(), lines.Board()
TINY, HUGE = gomoku.Board(3, connect=3), gomoku.Board(26)

def refused(call):
    try:
        call()
    except (ValueError, RecursionError):
        return
    raise AssertionError("it was not refused")

def nested(levels):
    inner = lambda board: nested(levels - 1) if levels > 1 else 0
    return pg.Minimax(1, inner, width=1).search(OTHELLO).score

def weights_file(size):
    othello.FeatureEvaluator().save("weights.json")
    with open("weights.json", "a") as file:
        file.write(" " * (size - file.tell()))
    return pg.Evaluator.load("weights.json")

def lines_rows(count):
    game = finished(LINES)
    return pg.Dataset.from_games([game] * (count // game.ply))

PLIES = lines_rows(99).arrays("ply")["ply"]
"""

#: A call with a place for a number, the last number that works, and the first that is refused.
EDGES = [
    ("pg.AlphaBeta(1)(gomoku.Board({}, connect=3))", 3, 2),
    ("pg.AlphaBeta(1)(gomoku.Board({}))", 26, 27),
    ("pg.Random({0})(lines.Board({0}))", 0, -1),
    ("pg.evaluate(pg.Random({0}), lines.Board({0}), 1, seed={0})", 2**64 - 1, 2**64),
    ("pg.AlphaBeta({})(TINY)", 255, 256),
    ("othello.perft(finished(OTHELLO), {})", 255, 256),
    ("pg.Minimax(1, lambda _: {})(OTHELLO)", 499_999_999.9, 500_000_000),
    ("pg.Expectimax(2, width=1, samples={}, nodes=10**5)(LINES)", 10_000, 10_001),
    ("nested({})", 12, 13),
    ("lines_rows(99).with_columns(**dict.fromkeys(map('x{{}}'.format, range({})), PLIES))", 64, 65),
    ("lines_rows(99).with_columns(x=np.zeros((len(PLIES), {}), bool))", 2**20, 2**20 + 1),
    ("pg.Dataset.concat([lines_rows(99).split(0)[1]] * {})", 100_000, 100_001),
    ("pg.MCTS({}, time=0.01)(OTHELLO)", 10**9, 10**9 + 1),
    ("pg.selfplay(TINY, RANDOM, 1, shard_games={})", 100_000, 100_001),
    ("pg.match(RANDOM, RANDOM, OTHELLO, 2, threads={})", 1024, 1025),
    ("othello.Engine(2, table_mb={})(OTHELLO)", 2**17, 2**17 + 1),
    ("weights_file({})", 64 << 20, (64 << 20) + 1),
]
#: Refusals whose other side takes long, and is in `FULL_SIZE`.
PAST = [
    "pg.Minimax(9).search(OTHELLO, trace=True)",
    "pg.match(RANDOM, RANDOM, OTHELLO, 10**6 + 1)",
    "pg.evaluate(RANDOM, LINES, 10**6 + 1)",
    "pg.round_robin([RANDOM] * 3, OTHELLO, 333_334)",
    "pg.round_robin([RANDOM] * 501, OTHELLO, 2)",
    "pg.selfplay(OTHELLO, RANDOM, 250_001)",
    "pg.selfplay(OTHELLO, RANDOM, 10**9 + 1, out='data')",
    "pg.selfplay(OTHELLO, RANDOM, 10**6 + 1, out='data', shard_games=1)",
    "pg.VecEnv(TINY, 2**20 + 1)",
    "pg.VecEnv(HUGE, 122_183)",
    "othello.label(np.broadcast_to(np.uint64(0), (50_000_001, 2)))",
    "othello.FeatureEvaluator(range(2**24 + 1))",
]
#: Work at a limit, and the most megabytes that the whole process may take over it.
FULL_SIZE = {
    "trace": ("assert pg.Minimax(nodes=999_000).search(HUGE, trace=True).tree", 400),
    "table": ("pg.AlphaBeta(nodes=3 * 10**7)(OTHELLO)", 100),
    "match": ("assert len(pg.match(RANDOM, RANDOM, OTHELLO, 10**6).points) == 10**6", 2000),
    "evaluation": ("assert len(pg.evaluate(RANDOM, LINES, 10**6).scores) == 10**6", 2000),
    "round-robin": ("assert len(pg.round_robin([RANDOM] * 500, TINY, 8).ratings) == 500", 2000),
    "tree": ("pg.MCTS(30_000, uniform_network(HUGE))(HUGE)", 400),
    "self-play": ("assert pg.selfplay(OTHELLO, RANDOM, 250_000).num_games == 250_000", 1500),
    "folder": (
        """
        try:
            with cap_time(60, interrupt_after=15):
                pg.selfplay(OTHELLO, RANDOM, 10**9, out="data")
        except Interrupted:
            assert pg.Dataset.open("data").num_games >= 1000
        """,
        700,
    ),
    "batch": (
        "pg.selfplay(HUGE, pg.MCTS(800, uniform_network(HUGE)), 400, batch=65_536, max_turns=1,"
        " opening_plies=0)",
        4300,
    ),
    "arrays": ("assert lines_rows(228_000).arrays()['policy'].nbytes > 5 << 30", 8700),
    "too many rows": ("refused(lambda: lines_rows(230_000).arrays())", 400),
    "too large a batch": ("refused(lambda: lines_rows(230_000).batches(10**6))", 400),
    "labels": (
        "sides = np.broadcast_to(np.array(OTHELLO.bitboards(), 'u8'), (50_000_000, 2))\n"
        "othello.label(sides, othello.SquareEvaluator(), threads=1)",
        6000,
    ),
    "boards": ("env = pg.VecEnv(OTHELLO, 2**20); env.step(env.reset()[1].argmax(1))", 1700),
    "step": ("env = pg.VecEnv(HUGE, 122_182); env.step(env.reset()[1].argmax(1))", 1700),
}


def test_the_last_value_works_and_the_next_is_refused():
    works = [call.format(last) for call, last, _ in EDGES]
    refusals = [*(call.format(past) for call, _, past in EDGES), *PAST]
    steps = [*works, *(f"refused(lambda: {call})" for call in refusals)]
    code = "".join(f"with cap_time(10): print({step!r}, flush=True); {step}\n" for step in steps)
    ended = run_python("-c", f"{PREAMBLE}{SET_UP}cap_memory(1.5)\n{code}", **ONE_THREAD)
    assert ended.returncode == 0, f"{ended.stdout.splitlines()[-1:]}\n{ended.stderr}"


def peak_of(work, gigabytes):
    code = f"{SET_UP}cap_memory({gigabytes})\nwith cap_time(600):\n"
    code += textwrap.indent(textwrap.dedent(work), "    ")
    return float(output_of(f"{code}\nprint(peak_megabytes())", timeout=1800, **ONE_THREAD))


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", FULL_SIZE)
def test_work_at_a_limit_keeps_within_its_memory(name):
    work, megabytes = FULL_SIZE[name]
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 1.5 * megabytes * 2**20:
        pytest.skip(f"this needs {megabytes} MB")
    # The cap also counts what is reserved and never touched, such as threads' stacks.
    peak = peak_of(work, 2 + 2 * megabytes / 1024)
    print(f"{name}: {peak:.0f} MB")
    assert peak < megabytes


@pytest.mark.slow
def test_the_most_threads_run_or_are_refused():
    work = "pg.match(RANDOM, RANDOM, OTHELLO, 2048, threads=1024)"
    assert peak_of(work, 20) < 1000
    assert peak_of(f"refused(lambda: {work})", 1) < 1000
