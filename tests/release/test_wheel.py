"""The wheel is whole, and works when pip installs it. CI runs this on every commit."""

import sys
import zipfile

import pytest

from support.installing import ROOT, Environment, run, tool

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

MAX_BYTES = 15_000_000


def test_the_wheel_is_small_and_holds_only_the_package_and_the_course(wheel):
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes")
    assert wheel.stat().st_size < MAX_BYTES
    assert "-cp311-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    listing = run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT / "python"
    )
    [extension] = [name for name in shipped if name.endswith((".so", ".pyd"))]
    notebooks = run("git", "ls-files", "notebooks", cwd=ROOT)
    assert shipped == {extension, *listing.splitlines(), *notebooks.splitlines()}
    assert {"plyground/py.typed", "plyground/_core.pyi"} < shipped


def test_the_wheel_works_with_no_extras_and_then_with_all(wheel, tmp_path):
    environment = Environment(tmp_path, sys.executable)
    tool("pip", "--python", environment.python, "install", "--no-compile", wheel)
    environment.tour()
    environment.install_and_tour(wheel.as_uri(), "all")
