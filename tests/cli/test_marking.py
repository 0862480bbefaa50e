"""`plyground grade` and `plyground check`."""

import csv
import gc
import json
import sys
from pathlib import Path

import pytest

import plyground as pg
from plyground import gomoku, lines
from support.platforms import RUNTIME
from support.submissions import EXAMPLE, SOLUTION, notebook, write_all, zipped

#: Windows allows no angle brackets in the name of a file.
ZOE = "Zoë _i_&" if sys.platform == "win32" else "Zoë <i>&"
MOVES = "def moves(board):\n    return board.legal_moves()\n"
AGENT = "def agent(board):\n    return board.legal_moves()[0]\n"
GAME = 'game = "gomoku"\nsize = 3\nconnect = 3\n'
CHECK = '[[part]]\nname = "Moves"\ncheck = "moves"\npoints = 4\n'
PLAY = '[[part]]\nname = "=Agent"\nagent = "agent"\ngames = 2\nscore = [0, 1]\npoints = 6\n'


def marks(path="marks/marks.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {name: rest for name, *rest in csv.reader(file)}


def page(name):
    return Path(f"marks/feedback/{name}.html").read_text(encoding="utf-8")


def first_move_points():
    board = gomoku.Board(size=3, connect=3)
    return 6 * pg.match(lambda b: b.legal_moves()[0], pg.Random(), board, 2).score


def test_a_class_is_marked_and_no_failure_touches_another(run, tmp_path):
    both = MOVES + AGENT
    submissions = {
        "=1+1.py": both,
        f"{ZOE}.PY": "print('x' * 10**6)\n" + both,
        "李明.zip": zipped(
            {
                "hw/main.py": "from helper import moves, agent as agent",
                "hw/helper.py": both,
                "hw/report.pdf": "",
            }
        ),
        "pam.ipynb": notebook("%pip install x", both, "input()"),
        "pkg/__init__.py": "",
        "pkg/agent.py": "from .helper import moves\n" + AGENT,
        "pkg/helper.py": MOVES,
        "wrong.py": both.replace("legal_moves()\n", "legal_moves()[1:]\n").replace("[0]", "[99]"),
        "deletes.py": "import glob, os\nfor f in glob.glob('*'): os.remove(f)\nos._exit(9)",
        "hangs.py": "import time\ntime.sleep(1000)",
        "torn.zip": "PK",
        "notes.txt": "",
    }
    write_all(tmp_path / "class", submissions)
    write_all(tmp_path, {"a.toml": f"load_time = 4\n{GAME}{CHECK}{PLAY}time = 60"})
    status, output, errors = run("grade a.toml class --out marks")
    assert (status, output[:31]) == (0, "Marked 9 submissions out of 10:")
    points = first_move_points()
    right, nothing = ["4", f"{points:g}", f"{4 + points:g}"], ["0"] * 3
    assert marks() == {
        "student": ["Moves", "'=Agent", "total"],
        **dict.fromkeys(["'=1+1", ZOE, "李明", "pam", "pkg"], right),
        **dict.fromkeys(["wrong", "deletes", "hangs", "torn"], nothing),
    }
    assert Path("marks/marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    assert len(list(Path("class").iterdir())) == 10
    assert [line.removeprefix("plyground: warning: ")[:36] for line in errors.splitlines()] == [
        "not used, as no submission names it:",
        "torn: torn.zip: it cannot be unpacke",
        "李明: Not used: 李明/hw/report.pdf",
    ]
    assert "<i>" not in page("Zoë _i_&") + Path("marks/index.html").read_text(encoding="utf-8")
    assert "took more than 4 s" in page("hangs")
    assert page("wrong").count('<img src="data:image/svg+xml') == 2
    assert "You forfeited 2 games: raised IndexError" in page("wrong")
    results = json.loads(Path("marks/gradescope/pam/results.json").read_text())
    assert results["score"] == 4 + points
    assert [(t["name"], t["score"], t["max_score"]) for t in results["tests"]] == [
        ("Moves", 4, 4),
        ("=Agent", points, 6),
    ]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS enforces no limit on memory")
@pytest.mark.not_under("Wine", "qemu", "Pyodide", reason="no limit on memory is enforced")
def test_limits_of_memory_and_time(run, tmp_path):
    write_all(
        tmp_path,
        {
            "a.toml": f"memory = 300\n{GAME}{CHECK}time = 3\n",
            "class/hog.py": "def moves(board):\n    held = bytearray(400 << 20)\n" + MOVES[18:],
            "class/fits.py": "held = bytearray(100 << 20)\n" + MOVES,
            "class/sleeps.py": "import time\ndef moves(board):\n    time.sleep(1000)",
            "marks/marks.csv": "amended by hand",
        },
    )
    assert "the old one is kept" in run("grade a.toml class")[2]
    assert [row[-1] for row in marks().values()] == ["total", "4", "0", "0"]
    assert "MemoryError" in page("hog")
    assert "The check did not finish: took more than 3 s." in page("sleeps")
    assert Path("marks/marks.csv.1.bak").read_text() == "amended by hand"


def test_the_example_gives_the_starter_nothing_and_a_solution_all(run, tmp_path):
    run("notebooks course --assignment")
    assert Path("course/assignment/assignment.toml").read_bytes() == EXAMPLE.read_bytes()
    status, output, _ = run("check course/assignment/assignment.toml course/assignment/starter.py")
    assert (status, output.count("Not attempted"), output[-15:]) == (1, 2, "Total: 0 of 20\n")
    write_all(tmp_path, {"ada.py": SOLUTION})
    status, output, errors = run("check course/assignment/assignment.toml ada.py --out results")
    assert (status, errors) == (0, "")
    assert json.loads(Path("results/results.json").read_text())["score"] == 20
    assert "Total: 20 of 20" in Path("results/feedback.html").read_text()


def test_a_teachers_own_checks_opponent_and_game(run, tmp_path):
    kinds = {"verdict": 1, "asserts": 1, "share": 0.5, "fails": 0, "forgets": 0}
    parts = "".join(
        f'[[part]]\nname = "{kind}"\ncheck = "mine.py:{kind}"\nfunction = "moves"\npoints = 1\n'
        for kind in kinds
    )
    write_all(
        tmp_path / "hw",
        {
            "a.toml": f'game = "nim.py:Small"\n{parts}{PLAY}time = 60\nopponent = "mine.py:broken"',
            "nim.py": "from plyground.examples import Nim\nclass Small(Nim): pass",
            "mine.py": "from plyground import course\n"
            "def verdict(f, board): return course.check_moves(f, board)\n"
            "def asserts(f): assert callable(f)\n"
            "def share(f): return 0.5\n"
            "def fails(f): assert f is None, 'try again'\n"
            "def forgets(f, board): course.check_moves(f, board)\n"
            "def broken(board): return None\n",
            "ada.py": "import nim\n" + MOVES + AGENT,
        },
    )
    status, _, errors = run("grade hw/a.toml hw")
    assert (status, list(marks())) == (0, ["student", "ada"])
    assert list(map(float, marks()["ada"])) == [*kinds.values(), 6, 8.5]
    assert "try again" in page("ada")
    assert "the part forgets may itself be at fault for 1 student, such as ada" in errors
    assert "the opponent forfeited: played illegally" in errors


def test_color_lines_is_marked_by_the_mean_score(run, tmp_path):
    part = '[[part]]\nname = "A"\nagent = "agent"\npoints = 1000\n'
    part += "games = 3\nmax_turns = 30\ntime = 60\n"
    agent = "import plyground as pg\nagent = pg.Expectimax(1)"
    write_all(tmp_path, {"a.toml": f'game = "lines"\n{part}score = [0, 1000]', "ada.py": agent})
    output = run("check a.toml ada.py")[1]
    mean = float(output.partition("moves is ")[2].split()[0].rstrip("."))
    usual = pg.evaluate(pg.Expectimax(1), lines.Board(), 3, max_turns=30).mean_score
    assert usual / 3 < mean < usual * 3
    assert float(output.split()[-3]) == pytest.approx(mean, abs=0.06)


@pytest.mark.skipif(RUNTIME != "Pyodide", reason="each student has a process, which ends")
def test_students_marked_in_line_leave_nothing_behind(run, tmp_path, monkeypatch):
    hooks, functions, add_hook = [], [], sys.addaudithook
    monkeypatch.setattr(sys, "addaudithook", lambda hook: hooks.append(add_hook(hook)))
    monkeypatch.setattr(sys, "functions", functions, raising=False)
    source = f"{MOVES}{AGENT}import sys, weakref\nsys.functions.append(weakref.ref(agent))\n"
    write_all(tmp_path / "class", {f"{name}.py": source for name in ("ada", "bob", "cy")})
    write_all(tmp_path, {"a.toml": f"{GAME}{CHECK}{PLAY}"})
    assert run("grade a.toml class --out marks")[0] == 0
    gc.collect()
    assert len(hooks) <= 1
    assert len(functions) >= 3
    assert not any(function() for function in functions)


def test_check_names_a_file_that_must_be_handed_in_too(run, tmp_path):
    files = {"ada.py": "from helper import moves", "helper.py": MOVES, "other.py": "1 / 0"}
    write_all(tmp_path, {"a.toml": f"\ufeff{GAME}{CHECK}".replace("\n", "\r\n"), **files})
    status, output, _ = run("check a.toml ada.py")
    assert status == 0
    assert "Used, but not part of the submission: helper.py\n" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHECK, "a.toml: game is missing"),
        ('game = "chess"\n' + CHECK, "a.toml: unknown game 'chess'"),
        ("game = othello\n", "not valid TOML: Invalid value (at line 1, column 8)"),
        (GAME, "it has no parts"),
        (GAME + CHECK.replace("[[part]]", "[part]"), "in double brackets"),
        (GAME + "colors = 3\n" + CHECK, "'colors' is not a setting of an assignment"),
        (GAME + CHECK.replace("points", "Points"), "part 1 ('Moves'): 'Points' is not a setting"),
        (GAME + CHECK.replace("4", '"4"'), "points must be a number, not str"),
        (GAME + CHECK.replace("points = 4", ""), "points is missing"),
        (GAME + CHECK + CHECK, "part 2: the name 'Moves' is empty, or heads another column"),
        (GAME + CHECK + 'agent = "a"', "exactly one of check, agent and evaluator"),
        (GAME + CHECK + "games = 3", "'games' is not a setting of the check of moves"),
        (GAME + CHECK.replace('"moves"', '"alpha-beta"'), "check must be moves, minimax"),
        (GAME + CHECK.replace('"moves"', '"no.py:f"'), "no.py"),
        (GAME + PLAY.replace("[0, 1]", "[50, 90]"), "at most 1, not 50"),
        (GAME + PLAY.replace("[0, 1]", "[1, 0]"), "the lower number first"),
        (GAME + PLAY + 'opponent = "alphabeta:dept=2"', "opponent: alphabeta has no option 'dept'"),
        (GAME + PLAY + "depth = 2", "'depth' is not a setting of an agent"),
        ('game = "lines"\n' + CHECK.replace('"moves"', '"minimax"'), "for two players"),
        ((GAME + CHECK).encode("utf-16"), "not UTF-8 text"),
    ],
)
def test_a_mistake_in_the_assignment_is_named_before_any_marking(run, tmp_path, text, message):
    write_all(tmp_path, {"a.toml": text, "class/ada.py": MOVES})
    status, _, errors = run("grade a.toml class")
    assert (status, errors.count("\n"), Path("marks").exists()) == (2, 1, False)
    assert message in errors


def test_the_manuals_assignment_is_read(run, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "marking.md").read_text(encoding="utf-8")
    write_all(tmp_path, {"a.toml": manual.split("```toml\n")[1].split("```")[0], "a.py": SOLUTION})
    assert run("check a.toml a.py")[1].endswith("Total: 10 of 10\n")
