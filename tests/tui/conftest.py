import sys
import types

import pytest

from plyground.tui._screens import table
from plyground.tui._store import Store


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """A data folder of the test's own, for this process and its children."""
    monkeypatch.setenv("PLYGROUND_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    return Store()


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    monkeypatch.setattr(table, "PACE_SECONDS", 0)
    monkeypatch.setattr(table, "TICK_SECONDS", 0.02)
    # The pilot naps this long, several times over, after each key.
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.004, raising=False)


@pytest.fixture
def student(monkeypatch):
    module = types.ModuleType("student")
    monkeypatch.setitem(sys.modules, "student", module)
    return module
