import re
import shutil

import pytest

from support.installing import ROOT, run


@pytest.mark.slow
def test_actionlint_accepts_the_workflows():
    if not shutil.which("actionlint"):
        pytest.fail("actionlint is missing: install it and put it on PATH", pytrace=False)
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    run("actionlint", *workflows, cwd=ROOT)


def test_the_tests_for_the_oldest_libraries_exist():
    """They run only before a release, when one that has moved would be found late."""
    listed = re.findall(r'"([\w/]+\.py)"', (ROOT / "tests/release/test_installs.py").read_text())
    assert listed
    assert [name for name in listed if not (ROOT / "tests" / name).exists()] == []
