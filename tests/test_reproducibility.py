"""A seed fixes the result, on every machine and instruction set."""

import ast

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support.fingerprint import fingerprint
from support.fresh_python import output_of, run_python
from support.platforms import LEVELS

PERFT = [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288]


# Users store keys and seeds, so a change to any pinned value here breaks their data.
def test_keys_are_pinned():
    assert othello.Board().key() == 0xDA7AE78AFBB93609
    assert gomoku.Board().key() == 0xCD9DD5DF5CC659EA
    assert lines.Board().key() == 0x4CD663344B014130
    assert lines.Board(seed=1, show_cells=True).key() == 0xBF17B467ADE83D52


def test_the_first_deal_is_pinned():
    board = lines.Board(seed=0)
    assert np.flatnonzero(board.cells).tolist() == [26, 33, 36, 40, 58]
    assert (board.cells[board.cells != 0].tolist(), board.preview) == ([7, 7, 2, 1, 2], (6, 4, 3))


def test_seeded_games_are_pinned():
    found = fingerprint()
    del found["searches"]
    assert found == {
        "othello": "f550bbca19948cc2",
        "gomoku": "694bc7bed27c4f6d",
        "lines": "74b8485b8a465731",
        "match": "2cfbe0ac07a8f8eb",
        "evaluate": "77582060953ba6ea",
    }


@pytest.mark.parametrize("level", LEVELS)
def test_every_instruction_set_gives_the_same_results(level):
    code = """
        from support.fingerprint import fingerprint
        counts = [othello.perft(othello.Board(), depth) for depth in range(10)]
        print((pg.simd(), counts, fingerprint()))
    """
    used, counts, found = ast.literal_eval(output_of(code, PLYGROUND_SIMD=level))
    if LEVELS.index(used) < LEVELS.index(level) > LEVELS.index(pg.simd()):
        pytest.skip(f"this processor has no {level}")
    assert (used, counts, found) == (level, PERFT, fingerprint())


def test_an_unknown_instruction_set_warns_and_uses_portable_code():
    finished = run_python("-c", "import plyground; print(plyground.simd())", PLYGROUND_SIMD="sse")
    assert (finished.returncode, finished.stdout) == (0, "scalar\n")
    assert "RuntimeWarning: unknown PLYGROUND_SIMD" in finished.stderr
