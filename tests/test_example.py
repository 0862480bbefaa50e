import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "train_gomoku.py"


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_trained_network_beats_the_untrained_one():
    printed = subprocess.check_output([sys.executable, EXAMPLE], text=True)
    assert int(re.search(r"(\d+) wins", printed)[1]) >= 160
