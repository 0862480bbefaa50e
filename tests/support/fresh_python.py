"""Running code in a new interpreter, where a hang or a crash cannot take the suite with it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

PREAMBLE = "import plyground as pg\nfrom plyground import gomoku, lines, othello\n"
#: An emulator's script raises it, with pytest's own limit.
TIMEOUT_SECONDS = max(120, float(os.environ.get("PYTEST_TIMEOUT", "0")))


def environment(**variables):
    """This process's variables, with a path on which the support modules are found."""
    folders = [str(Path(__file__).parents[1]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    path = os.pathsep.join(os.path.abspath(folder) for folder in folders if folder)
    return {**os.environ, "PYTHONPATH": path, **variables}


def run_python(*arguments, timeout=TIMEOUT_SECONDS, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )


def output_of(code, **variables):
    """What code prints, with the package already imported. It has to succeed."""
    finished = run_python("-c", PREAMBLE + textwrap.dedent(code), **variables)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()
