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


@pytest.fixture(scope="session")
def samples():
    """The folder of public game files, which belong to other people and are read in place."""
    default = Path(__file__).parents[2] / "shared" / "samples"
    folder = Path(os.environ.get("PLYGROUND_SAMPLES", default))
    if not folder.is_dir():
        pytest.skip(f"no sample files at {folder}: set PLYGROUND_SAMPLES")
    return folder
