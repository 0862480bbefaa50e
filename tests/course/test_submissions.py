"""Whose each file is, which file of a submission runs, and what runs of a notebook."""

import unicodedata
import warnings
from pathlib import Path

import pytest

import plyground as pg
from plyground.course._running import _loading, _notebook
from plyground.course._submissions import _unpacking, collected
from support.submissions import notebook, write_all, zipped


def found(path):
    """Each student's files with what they borrow or why none can run, and the warnings."""
    with warnings.catch_warnings(record=True, action="always") as said, collected(path) as all_:
        table = {
            each.student: each.problem or sorted(map(str, each.files | each.borrowed))
            for each in all_
        }
    return table, [str(warning.message) for warning in said]


def test_scripts_notebooks_zips_and_folders_in_any_case_and_script(tmp_path):
    write_all(
        tmp_path,
        {
            "Max.PY": "import _common, random",
            "ned.py.txt": "open('weights.npy')",
            "pam.IPYNB": notebook("from lib import x"),
            "zoe/Agent.Py": "",
            "zoe/.venv/x.py": "",
            "zoe/__pycache__/agent.pyc": "",
            "李明.ZIP": zipped({"hw\\agent.py": "", "__MACOSX/._a.py": "", "../up.py": ""}),
            unicodedata.normalize("NFD", "Zoë.py"): "",
            "random.py": "",
            "_common.py": "",
            "lib/__init__.py": "",
            "weights.npy": "",
            "essay/essay.pdf": "",
            "torn.zip": b"PK",
            "rar.rar": "",
            "notes.txt": "",
            ".DS_Store": "",
        },
    )
    assert found(tmp_path) == (
        {
            "essay": "it has no Python file or notebook",
            "Max": ["Max.py", "_common.py"],
            "ned": ["ned.py", "weights.npy"],
            "pam": ["lib/__init__.py", "pam.ipynb"],
            "random": ["random.py"],
            "rar": "rar.rar: it cannot be unpacked: only a zip is unpacked",
            "torn": "torn.zip: it cannot be unpacked: File is not a zip file",
            "zoe": ["Agent.py"],
            "Zoë": ["Zoë.py"],
            "李明": ["李明/hw/agent.py", "李明/up.py"],
        },
        ["not used, as no submission names it: notes.txt"],
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "kimlee_101_9001_agent.py kimlee_101_9002_agent-1.py kimlee_101_9003_helper-2.py "
            "ada_LATE_102_9004_my_hw.ipynb ada_103_9005_hw.py",
            {"ada": ["hw.py"], "ada 102": ["my_hw.ipynb"], "kimlee": ["agent.py", "helper.py"]},
        ),
        (
            "Zoë_71_assignsubmission_file_/a.py Zoë_71_assignsubmission_onlinetext_/t.html "
            "Bo_72_assignsubmission_file_b.py",
            {"Bo": ["b.py"], "Zoë": ["a.py", "t.html"]},
        ),
        (
            "HW_1_ab12_attempt_2026-01-02-10-00-00_old.py "
            "HW_1_ab12_attempt_2026-01-03-09-00-00_new_one.py",
            {"ab12": ["new_one.py"]},
        ),
        ("team_1_2_final.py ada.py ada.ipynb", None),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "none"],
)
def test_a_course_systems_download(tmp_path, names, expected):
    (tmp_path / "all.zip").write_bytes(zipped({f"hw/{name}": "" for name in names.split()}))
    plain = {"ada": ["ada.py"], "ada.ipynb": ["ada.ipynb"], "team_1_2_final": ["team_1_2_final.py"]}
    table, said = found(tmp_path / "all.zip")
    assert table == (expected or plain)
    assert any("two submissions are named ada" in each for each in said) == ("ada" in table)


def test_the_later_copy_counts_and_the_earlier_is_reported(tmp_path):
    write_all(tmp_path, {"kim_101_901_agent.py": "old", "kim_101_902_agent-1.py": "new"})
    with collected(tmp_path) as (kim,):
        assert [path.read_text() for path in kim.files.values()] == ["new"]
        assert kim.unused({"agent.py"}) == ["kim_101_901_agent.py (a later one was handed in)"]


def test_names_in_zips_from_macos_and_windows(tmp_path):
    plain = zipped({"Zo__.py": ""})
    write_all(tmp_path, {"mac.zip": plain.replace(b"Zo__", "Zoë".encode())})
    write_all(tmp_path, {"windows.zip": plain.replace(b"Zo__", "Zoëy".encode("cp437"))})
    assert found(tmp_path)[0] == {"mac": ["mac/Zoë.py"], "windows": ["windows/Zoëy.py"]}


def test_an_outsized_zip_is_not_unpacked(tmp_path):
    write_all(tmp_path, {"big.zip": zipped({"a.py": "#" * (2 << 20)})})
    with pytest.raises(pg.ParseError, match="over 1 MB"):
        _unpacking.unpacked(tmp_path / "big.zip", tmp_path, 1 << 20)
    assert [path.name for path in tmp_path.iterdir()] == ["big.zip"]


@pytest.mark.parametrize(
    "files",
    [
        {"z.py": "def agent(b): ...", "agent.py": "import z"},
        {"z.py": "from a import agent as base\nagent = base", "a.py": "class agent: ..."},
        {"z.py": "agent: object = 1", "old/agent.py": "agent = 1"},
        {"z.py": "def agent(b) oops", "test.py": "from z import agent"},
        {"z.py": "agent = 1", "z.ipynb": notebook("agent = 1")},
        {"a.ipynb": notebook("%%writefile z.py\nagent = 1")},
    ],
)
def test_the_file_that_defines_the_name_is_chosen(tmp_path, files):
    write_all(tmp_path, files)
    assert _loading.main_file([tmp_path / name for name in files], "agent") == tmp_path / "z.py"


def test_only_what_a_name_needs_of_a_notebook_runs(tmp_path):
    cells = notebook(
        "%matplotlib inline\n!pip install plyground\nimport math, missing_library",
        "%%bash\necho hello",
        "import math\nTABLE, ORDER = {}, []\nmath.floor?",
        "def fill():\n    TABLE[1] = 10\nfill()\nORDER.append(2)\nTABLE[2] = 20",
        "def push(items):\n    items.append(3)\npush(ORDER)",
        "def f():\n    return 0",
        "this is no Python",
        "%%time\ndef f():\n    board = [TABLE, ORDER]\n    return board, math.pi > SCALE",
        "%time SCALE = 3",
        "board = RAN.append('a local has this name')\nresult = RAN.append(f())\nf()",
        "for _ in range(3):\n    print(RAN.append(f()))",
    )
    namespace = {"RAN": []}
    errors = _notebook.run(write_all(tmp_path, {"n.ipynb": cells}) / "n.ipynb", "f", namespace)
    assert (namespace["f"](), namespace["RAN"]) == (([{1: 10, 2: 20}, [2, 3]], True), [])
    assert errors == [
        "SyntaxError: invalid syntax (n.ipynb, cell 8, line 1)",
        "ModuleNotFoundError: No module named 'missing_library' "
        "(n.ipynb, cell 2, line 3, in <module>)",
    ]


def test_a_notebook_of_the_course_gives_its_function_without_its_checks():
    namespace = {}
    assert (
        _notebook.run(
            Path(__file__).parents[2] / "notebooks/03_alpha_beta.ipynb", "alphabeta", namespace
        )
        == []
    )
    assert callable(namespace["alphabeta"])
    assert len(namespace) < 12
