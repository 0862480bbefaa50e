"""Commands for our own engines, and a manager's end of the pipe."""

import contextlib
import subprocess
import sys
import time

from plyground._support.processes import LineProcess

#: Black must pass after these moves, and White then has c3, g3 and b4.
BEFORE_A_PASS = "e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8"
#: Black must pass at once, and loses by 48.
STARTS_WITH_A_PASS = "OOOXXXXOOOOOOOOOOOOOOXOXOOOOXOXXOOOOXX-XOOOOOXX-OOXXXOXXOOOOOOOO X"
DRAWN = (
    "f5d6c5f4e3c6d3f6e6d7g3c4e7f7g5c3b4g4g6h4h5h6h3h2f3b3d2b5a3c2a4a5e2a2b6a6c7d8e8c1f2c8b8f8g8d1"
    "g2e1f1b7a8a7a1h1g7g1b2b1"
)


def engine(protocol, *agent):
    return [sys.executable, "-m", "plyground", "engine", protocol, *map(str, agent)]


def student(folder, body, top=""):
    """The command-line name of an agent with this body."""
    path = folder / "student.py"
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    path.write_text(f"import os, sys, time\n{top}\ndef choose(board):\n{indented}")
    return f"{path}:choose"


def transcript(command, *lines, end="\n", **options):
    """What the program says to these lines. It must leave without complaint."""
    sent = "".join(line + end for line in lines).encode(errors="surrogateescape")
    done = subprocess.run(command, input=sent, capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


class Manager(LineProcess):
    def ask(self, *lines):
        self.send(*lines)
        return self.hear()

    def hear(self):
        return self.receive(time.monotonic() + 120)


def managing(command):
    return contextlib.closing(Manager(command))
