"""Ten times the work takes about ten times the CPU time, and no more than that in memory."""

import json
import subprocess
import sys

import pytest

from support.fresh_python import environment
from support.jobs import JOBS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc"),
]

SCALE = 10
#: Caches explain this much. A busy machine can add more, so a slow pair is measured again.
MAX_GROWTH, ATTEMPTS = 1.5 * SCALE, 3
#: Tables and buffers of a fixed size, which a small job does not fill.
SLACK_MB = 64


def measured(name, scale, folder):
    command = [sys.executable, "-m", "support.jobs", name, str(scale)]
    variables = environment(OPENBLAS_NUM_THREADS="1")
    return json.loads(subprocess.check_output(command, cwd=folder, env=variables))


@pytest.mark.parametrize("name", JOBS)
def test_cost_grows_no_faster_than_the_work(name, tmp_path):
    for _ in range(ATTEMPTS):
        seconds, memory = measured(name, 1, tmp_path)
        more_seconds, more_memory = measured(name, SCALE, tmp_path)
        if more_seconds <= MAX_GROWTH * seconds:
            break
    print(
        f"{name}: {seconds:.2f} s and {memory:.0f} MB, then {more_seconds:.2f} s "
        f"({more_seconds / seconds:.1f} times) and {more_memory:.0f} MB"
    )
    assert more_seconds <= MAX_GROWTH * seconds
    assert more_memory <= (1 if JOBS[name].streams else SCALE) * memory + SLACK_MB
