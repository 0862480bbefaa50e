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
