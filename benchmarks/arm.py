"""NEON against the portable code, in instructions executed. Times under qemu would mean nothing."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Row, Unavailable, on_request

TARGET, LINKER, QEMU = "aarch64-unknown-linux-gnu", "aarch64-linux-gnu-gcc", "qemu-aarch64-static"
WORKLOADS = {
    "othello-perft": "Othello perft, 8 plies",
    "othello-engine": "The Othello engine, 10,000 nodes",
    "gomoku-engine": "The Gomoku engine, 2,000 nodes",
}
#: qemu logs each block's instructions when it translates it, and its address at each execution.
ADD_UP = """
    /^IN:/ { is_new = 1; count = 0 }
    /^0x/ { count++ }
    /^Trace/ { if (is_new) size[$3] = count; is_new = 0; total += size[$3] }
    END { printf "%.0f", total }
"""


def built() -> Path:
    if not (shutil.which(LINKER) and shutil.which(QEMU)):
        raise Unavailable("run `make check-arm` first, for the compiler and the emulator")
    folder = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    command = ["cargo", "build", "--quiet", "--release", "--example=arm_workloads"]
    linker = f'--config=target.{TARGET}.linker="{LINKER}"'
    subprocess.run([*command, f"--target={TARGET}", linker], cwd=ROOT, check=True)
    return folder / TARGET / "release" / "examples" / "arm_workloads"


def counted(program: Path, name: str, level: str, rounds: int) -> tuple[int, bytes]:
    """The instructions that it executes, and what it prints."""
    command = [QEMU, "-L", "/usr/aarch64-linux-gnu", "-cpu", "neoverse-n1"]
    command += ["-d", "in_asm,exec,nochain", str(program), name, str(rounds)]
    variables = os.environ | {"PLYGROUND_SIMD": level}
    with tempfile.TemporaryFile() as answer:
        with subprocess.Popen(command, stdout=answer, stderr=subprocess.PIPE, env=variables) as run:
            total = subprocess.check_output(["awk", ADD_UP], stdin=run.stderr)
        assert run.returncode == 0
        answer.seek(0)
        return int(total), answer.read()


@on_request
def instructions() -> Iterator[Row]:
    program = built()
    for name, work in WORKLOADS.items():
        # The second round leaves out the loading of weights and tables.
        counts, answers = {}, set()
        for level in ("neon", "scalar"):
            (once, _), (twice, answer) = (counted(program, name, level, n) for n in (1, 2))
            counts[level] = twice - once
            answers.add(answer)
        assert len(answers) == 1
        neon, portable = counts.values()
        figures = f"{neon:,} instructions", f"portable: {portable:,}", f"{portable / neon:.2f}x"
        yield Row(work, *figures, "1x", neon < portable)
