"""Students' files of the kinds that a class hands in."""

import io
import json
import textwrap
import zipfile
from pathlib import Path

import plyground.course

COURSE = Path(plyground.course.__file__).parent
EXAMPLE = COURSE / "assignment" / "assignment.toml"
#: Full marks for the example assignment.
SOLUTION = "\n".join(
    [
        *(
            (COURSE / "solutions" / name).read_text()
            for name in ("01_boards.py", "03_alpha_beta.py")
        ),
        "legal_moves = othello_moves",
        "def evaluate(board):",
        "    return float((othello.TEXTBOOK_SQUARES * board.cells).sum() * board.turn)",
        "agent = pg.AlphaBeta(3)",
        "",
    ]
)


def notebook(*cells):
    code = [{"cell_type": "code", "source": textwrap.dedent(c).splitlines(True)} for c in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# def agent"}, *code]})


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def write_all(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
