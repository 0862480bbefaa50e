"""Memcheck finds no fault in the `unsafe` code. Valgrind cannot run AVX-512."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import plyground as pg
from support.fresh_python import environment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(sys.platform != "linux", reason="Valgrind needs Linux"),
]

READ_A_FREED_VIEW = """
import ctypes, plyground
address = plyground.gomoku.Board().cells.ctypes.data
ctypes.string_at(address, 225)
"""


def memcheck(folder, *arguments, **variables):
    """What Python prints, and the faults that touch the extension's code or its memory."""
    if not shutil.which("valgrind"):
        pytest.fail("valgrind is missing: install it with your package manager", pytrace=False)
    report = folder / "report.xml"
    options = f"--xml=yes --xml-file={report} --num-callers=24 --fair-sched=yes --leak-check=full"
    printed = subprocess.check_output(
        ["valgrind", *options.split(), "--show-leak-kinds=definite", sys.executable, *arguments],
        env=environment(PYTHONMALLOC="malloc", OPENBLAS_NUM_THREADS="1", **variables),
        text=True,
    )
    return printed.strip(), list(filter(is_ours, ElementTree.parse(report).iter("error")))


def is_ours(error):
    """Python and the loader have reports of their own, and never free what an import makes."""
    is_leak = error.findtext("kind").startswith("Leak")
    frames = error.findall("stack/frame")
    if is_leak and any("PyModule_ExecDef" in frame.findtext("fn", "") for frame in frames):
        return False
    return any(frame.findtext("obj") == pg._core.__file__ for frame in frames)


def described(error):
    what = error.findtext("what") or error.findtext("xwhat/text")
    return " <- ".join([what, *(frame.findtext("fn", "?") for frame in error.iter("frame"))])


@pytest.mark.parametrize("simd", ["scalar", "avx2"])
def test_the_unsafe_code_is_clean(simd, tmp_path):
    if simd == "avx2" and pg.simd() == "scalar":
        pytest.skip("this processor lacks AVX2")
    chosen, faults = memcheck(tmp_path, "-m", "support.unsafe_paths", PLYGROUND_SIMD=simd)
    assert chosen == simd
    assert list(map(described, faults)) == []


def test_a_fault_would_be_seen(tmp_path):
    _, faults = memcheck(tmp_path, "-c", READ_A_FREED_VIEW)
    assert {fault.findtext("kind") for fault in faults} == {"InvalidRead"}
