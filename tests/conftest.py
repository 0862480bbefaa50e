import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import platforms

settings.register_profile(
    "plyground",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("plyground")

# The terminal app needs a terminal and threads.
collect_ignore = ["tui"] if platforms.RUNTIME == "Pyodide" else []


def pytest_configure(config):
    if platforms.RUNTIME == "Pyodide":
        config.pluginmanager.register(platforms.SkipWhatABrowserLacks())


def pytest_addoption(parser):
    parser.addoption("--part", default="1/1", help="such as 2/3: run one share of the tests")


def pytest_collection_modifyitems(config, items):
    number, parts = map(int, config.getoption("part").split("/"))
    items[:] = items[number - 1 :: parts]


def pytest_runtest_setup(item):
    for mark in item.iter_markers("not_under"):
        if platforms.RUNTIME in mark.args:
            pytest.skip(f"under {platforms.RUNTIME}, {mark.kwargs['reason']}")
    if item.get_closest_marker("torch") and importlib.util.find_spec("torch") is None:
        pytest.skip("needs PyTorch: see `make test-torch`")


@pytest.fixture(scope="session")
def samples():
    """The folder of public game files, which belong to other people and are read in place."""
    default = Path(__file__).parents[2] / "shared" / "samples"
    folder = Path(os.environ.get("PLYGROUND_SAMPLES", default))
    if not folder.is_dir():
        pytest.skip(f"no sample files at {folder}: set PLYGROUND_SAMPLES")
    return folder
