import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "plyground",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("plyground")


def pytest_runtest_setup(item):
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
