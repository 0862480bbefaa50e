"""Every notebook runs, its prose is true of what it computes, and its solutions pass its checks."""

import base64
import itertools
import re
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import pytest

import plyground as pg
from plyground import course
from support.claims import CLAIMS
from support.notebooks import COURSE, NOTEBOOKS, execute, read

SVG = "image/svg+xml"
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def printed(cell):
    """All the text that a cell shows."""
    return "".join(out.get("text") or out.data.get("text/plain", "") for out in cell.outputs)


def embedded(html):
    """The SVG inside an image tag."""
    kind, encoded = ElementTree.fromstring(html).attrib["src"].split(",")
    assert kind == f"data:{SVG};base64"
    return base64.b64decode(encoded).decode()


def test_there_are_eleven_each_with_claims_and_solutions():
    names = [path.stem for path in NOTEBOOKS]
    assert len(names) == 11
    assert names == list(CLAIMS) == sorted(path.stem for path in COURSE.glob("solutions/*.py"))


@each_notebook
def test_it_runs_its_claims_hold_and_its_solutions_pass(path, tmp_path):
    notebook = read(path)
    checks = tagged(notebook, "check")
    solutions = (COURSE / "solutions" / f"{path.stem}.py").read_text(encoding="utf-8")
    new_cell = nbformat.v4.new_code_cell
    claims = {claim: new_cell(f"bool({claim})") for claim in CLAIMS[path.stem]}
    solved = [new_cell(check.source) for check in checks]
    traces = [new_cell(cell.source) for cell in tagged(notebook, "yours")]
    notebook.cells += [*claims.values(), new_cell(solutions), *solved, *traces]
    execute(notebook, tmp_path)

    assert [claim for claim, cell in claims.items() if printed(cell) != "True"] == []
    assert len(checks) == len(tagged(notebook, "exercise")) >= 2
    for before, after in zip(checks, solved, strict=True):
        assert printed(before).startswith("Not attempted")
        assert printed(after).startswith("Passed"), printed(after)
    for before, after in zip(tagged(notebook, "yours"), traces, strict=True):
        assert printed(before).startswith("Write ")
        assert printed(after).startswith("<TreeWidget"), printed(after)
    assert list(tmp_path.iterdir()) == []


def test_the_solution_with_a_table_keeps_bounds_apart_from_scores():
    remembering = runpy.run_path(COURSE / "solutions" / "03_alpha_beta.py")["remembering"]
    empty = pg.gomoku.Board(size=3, connect=3)
    for moves in [(), *itertools.permutations(range(9), 2)]:
        board = empty.copy()
        board.push_moves(moves)
        assert remembering(board, 9, course.piece_lead) == pg.Minimax(9).search(board).score


@each_notebook
def test_it_is_stored_ready_to_read(path):
    notebook, text = read(path), path.read_text(encoding="utf-8")
    nbformat.validate(notebook)
    assert "**Aims.**" in notebook.cells[0].source
    assert "## Exercises" in text
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    kinds = {kind for cell in code for out in cell.outputs for kind in out.get("data", ())}
    assert kinds & {SVG, "image/png"}
    assert kinds <= {SVG, "image/png", "text/html", "text/plain"}
    drawn = [out.data for cell in code for out in cell.outputs if SVG in out.get("data", ())]
    # Sites that show notebooks choose one form or the other, so both must be the same picture.
    assert [embedded(data["text/html"]) for data in drawn] == [data[SVG] for data in drawn]
    assert "widgets" not in notebook.metadata
    assert not re.search(r'[" ]/(tmp|home|Users)/| at 0x', text)
    assert len(text) < 400_000


def test_copying_never_overwrites(tmp_path):
    folder = tmp_path / "new" / "course"
    written = course.copy_notebooks(folder)
    assert sorted(folder.iterdir()) == written
    assert [path.read_bytes() for path in written] == [path.read_bytes() for path in NOTEBOOKS]
    written[0].write_text("my work")
    written[1].unlink()
    assert course.copy_notebooks(folder) == [written[1]]
    assert written[0].read_text() == "my work"
    assert [p.parent.name for p in course.copy_notebooks(folder, solutions=True)] == [
        "solutions"
    ] * 11


def test_the_command(tmp_path):
    def run(folder):
        line = [sys.executable, "-m", "plyground", "notebooks", folder]
        return subprocess.run(line, capture_output=True, text=True)

    mine = tmp_path / NOTEBOOKS[0].name
    mine.write_text("my work")
    done = run(tmp_path)
    assert done.returncode == 0
    assert [line.split()[0] for line in done.stdout.splitlines()[:11]] == ["kept"] + ["wrote"] * 10
    refused = run(mine)
    assert refused.returncode == 2
    assert refused.stderr == f"plyground: error: {mine} is not a folder\n"
    assert mine.read_text() == "my work"
