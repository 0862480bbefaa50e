"""What the files of the engine's two evaluators share."""

import gzip
from pathlib import Path

import pytest

import plyground as pg
from plyground import othello

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:-1], "expected .* bytes"),
        (lambda content: content[:9], "not a file of"),
        (lambda content: content[:8] + b"\x02" + content[9:], "format 2"),
        (lambda content: content[:12] + b"\xff" * 4 + content[16:], "not finite"),
    ],
)
@pytest.mark.parametrize(
    ("kind", "fixture"),
    [
        (othello.PatternEvaluator, "patterns-v1.bin.gz"),
        (othello.NetworkEvaluator, "othello-network-v1.bin.gz"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, kind, fixture, spoil, words):
    (tmp_path / "bad").write_bytes(spoil(gzip.decompress((FIXTURES / fixture).read_bytes())))
    with pytest.raises(pg.ParseError, match=f"bad: .*{words}"):
        kind.load(tmp_path / "bad")
