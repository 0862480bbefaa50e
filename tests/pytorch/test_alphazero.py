"""The AlphaZero example."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.torch

EXAMPLE = Path(__file__).parents[2] / "examples" / "alphazero.py"


def run(folder, *flags):
    command = [sys.executable, "-W", "error::UserWarning", EXAMPLE, folder, *map(str, flags)]
    return subprocess.check_output(command, text=True)


def test_it_is_short():
    assert len(EXAMPLE.read_text("utf-8").splitlines()) < 150


def test_a_run_that_was_stopped_goes_on_as_if_it_had_not_been(tmp_path):
    whole = run(tmp_path / "whole", "--games", 64, "--generations", 2)
    run(tmp_path / "parts", "--games", 64, "--generations", 1)
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "parts").rglob("*.p[at]*")}
    resumed = run(tmp_path / "parts", "--games", 64, "--generations", 2)
    assert resumed.splitlines()[:4] == whole.splitlines()[:4]
    assert kept == {path: path.stat().st_mtime_ns for path in kept} != {}
    assert (tmp_path / "parts" / "progress.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_its_network_beats_a_thousand_playouts(tmp_path):
    printed = run(tmp_path, "--generations", 35, "--minutes", 55)
    print(printed)
    assert float(re.search(r"Score ([\d.]+)%", printed)[1]) >= 85
