"""Every public callable survives misuse. `support/misuse` finds them, and runs under caps."""

import io
import json
import subprocess
import sys

import numpy as np
import pytest

from support.fresh_python import environment
from support.processes import needs_limits

pytestmark = needs_limits

#: These draw, tune or start processes, so each call takes a hundred times as long.
COSTLY = r"\.(viz|course|tune)\."
CHEAP = f"^(?!.*{COSTLY})"


def misuse(folder, *arguments):
    trail = folder / "trail"
    command = [sys.executable, "-m", "support.misuse", *arguments, "--trail", trail]
    env = environment(OPENBLAS_NUM_THREADS="1")
    ended = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, f"died in {trail.read_text().strip()}\n{ended.stderr}"
    report = json.loads(ended.stdout)
    assert report["faults"] == {}
    assert report["calls"] > 100


def test_a_share_of_every_kind_of_misuse(tmp_path):
    misuse(tmp_path, "--examples=2")


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    ("scenario", "examples", "only"),
    [
        ("sweep", 1000, CHEAP),
        ("sweep", 60, COSTLY),
        ("arguments", 200, CHEAP),
        ("arguments", 40, COSTLY),
        ("positions", 100, ""),
        ("pickles", 100, ""),
        ("files", 60, ""),
        ("threads", 50, ""),
    ],
)
def test_misuse_at_length(scenario, examples, only, tmp_path):
    misuse(tmp_path, scenario, f"--examples={examples}", f"--only={only}", "--seed=1")


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("call", "is_fault"),
    [
        (lambda: int("x"), False),
        (spin, False),
        (lambda: {}["x"], True),
        (lambda: bool(np.zeros(2)), True),
        (lambda: bytes(2**62), True),
    ],
    ids=["refusal", "long work", "KeyError", "obscure", "MemoryError"],
)
def test_the_judge_tells_a_refusal_from_a_fault(call, is_fault):
    from support.misuse.judge import Judge

    judge = Judge(io.BytesIO())
    judge.attempt("a call", call)
    assert bool(judge.faults) == is_fault


def test_work_that_is_deaf_to_ctrl_c_is_killed():
    code = "from support.caps import *\nwith cap_time(0.5, interrupt_after=0.1): sum(range(10**12))"
    ended = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True)
    assert ended.returncode < 0
