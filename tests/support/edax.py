"""A real Edax, for the slow tests that hold our files and commands to it."""

import os
import subprocess
from pathlib import Path

import pytest

from plyground import formats

_PROGRAM = Path(os.environ.get("PLYGROUND_EDAX", "")).absolute()
EDAX_FOLDER = _PROGRAM.parent
EDAX = [str(_PROGRAM), "-n", "1", "-book-usage", "off", "-ponder", "off"]


def needs_edax(test):
    reason = "PLYGROUND_EDAX does not name Edax's program"
    return pytest.mark.slow(pytest.mark.skipif(not _PROGRAM.is_file(), reason=reason)(test))


def resaved(source, target):
    """The games that Edax writes to `target` after it has loaded `source`."""
    # Edax obeys "quit" ahead of the commands before it, so the end of input stops it.
    commands = f"load {source}\nsave {target}\n"
    subprocess.run(EDAX, input=commands.encode(), cwd=EDAX_FOLDER, capture_output=True, check=True)
    return formats.load(target)
