"""Loading users' files: their neighbours, their settings and their errors."""

import json
import sys

import pytest

import plyground as pg
from plyground import cli, othello
from support.positions import names

#: Ways for a bot to reach `pick` in the helper beside it, by where the helper lies.
BOTS = {
    "import": ("helper.py", "import helper\ndef play(b): return helper.pick(b)"),
    "from": ("helper.py", "from helper import pick as play"),
    "late": ("helper.py", "def play(b):\n    import helper\n    return helper.pick(b)"),
    "dynamic": ("helper.py", "import importlib\nplay = importlib.import_module('helper').pick"),
    "pickle": ("helper.py", "import pickle\nplay = pickle.loads(b'chelper\\npick\\n.')"),
    "indirect": ("helper.py", "from middle import play"),
    "package": ("kit/helper.py", "import kit.helper\nplay = kit.helper.pick"),
    "namespace": ("parts/helper.py", "from parts.helper import pick as play"),
    "sys.path": (
        "lib/helper.py",
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
        "from helper import pick as play",
    ),
}


def picking(index):
    return f"def pick(board): return board.legal_moves()[{index}]"


def expected_games(first, second):
    agents = (lambda board, i=index: board.legal_moves()[i] for index in (first, second))
    result = pg.match(*agents, othello.Board(), 2)
    return [names(game.board, game.moves) for game in result.games]


def played(run, agents, warning=""):
    status, output, errors = run(f"match othello {agents} --games 2 --json")
    assert (status, bool(errors)) == (0, bool(warning)), errors
    assert warning in errors
    return json.loads(output)["games"]


def write_versions(write, way):
    helper, bot = BOTS[way]
    for folder, index in (("new", 0), ("old", -1)):
        write({f"{folder}/{helper}": picking(index), f"{folder}/bot.py": bot})
        write({f"{folder}/middle.py": BOTS["late"][1], f"{folder}/kit/__init__.py": ""})


@pytest.mark.parametrize("way", BOTS)
def test_each_files_neighbours_are_its_own(way, run, write):
    write_versions(write, way)
    assert played(run, "new/bot.py:play old/bot.py:play") == expected_games(0, -1)
    assert not {"bot", "helper", "kit"} & sys.modules.keys()


@pytest.mark.parametrize("way", ["import", "late", "dynamic"])
def test_a_neighbour_comes_before_the_current_folder(way, run, write):
    write_versions(write, way)
    write({"helper.py": picking(0)})
    assert played(run, "helper:pick old/bot.py:play") == expected_games(0, -1)
    assert played(run, "old/bot.py:play helper.py:pick") == expected_games(-1, 0)


@pytest.mark.parametrize("way", ["import", "late", "dynamic"])
def test_a_module_that_another_folder_imports_keeps_its_neighbours(way, run, write):
    write({"helper.py": picking(0), "common.py": BOTS[way][1], "old/helper.py": picking(-1)})
    bot = """
        import plyground as pg, common, helper
        board = pg.othello.Board()
        assert common.play(board) != helper.pick(board)
        play = helper.pick
    """
    write({"old/bot.py": bot})
    assert played(run, "old/bot.py:play common:play") == expected_games(-1, 0)


def test_evaluators_have_their_own_neighbours_too(run, write):
    for folder, sign in (("new", 1), ("old", -1)):
        judge = "from helper import SIGN\ndef f(b): return SIGN * b.turn * b.margin()"
        write({f"{folder}/helper.py": f"SIGN = {sign}", f"{folder}/judge.py": judge})
    agents = [pg.Minimax(1, othello.FeatureEvaluator({"discs": sign})) for sign in (1, -1)]
    expected = [names(g.board, g.moves) for g in pg.match(*agents, othello.Board(), 2).games]
    both = (f"minimax:depth=1,evaluator={folder}/judge.py:f" for folder in ("new", "old"))
    assert played(run, " ".join(both)) == expected


def test_another_folders_module_is_borrowed_with_a_warning(run, write, tmp_path):
    write_versions(write, "import")
    (tmp_path / "old/helper.py").unlink()
    games = played(run, "new/bot.py:play old/bot.py:play", "old has no module helper")
    assert games == expected_games(0, 0)


def test_a_file_never_hides_a_library(run, write):
    bot = "import random, numpy\nrandom.Random, numpy.ones\n" + picking(0)
    write({"a/random.py": bot, "a/numpy.py": "1 / 0", "a/my.bot-2.py": bot})
    games = played(run, "a/random.py:pick a/my.bot-2.py:pick", "numpy.py is not imported")
    assert games == expected_games(0, 0)


def test_a_file_that_plays_both_sides_has_globals_for_each(run, write):
    code = """
        INDEX = []
        def pick(board, index):
            INDEX.append(index)
            return board.legal_moves()[INDEX[0]]
        first, last = (lambda board: pick(board, 0)), (lambda board: pick(board, -1))
    """
    write({"bot.py": code})
    assert played(run, "bot.py:first bot.py:last") == expected_games(0, -1)


@pytest.mark.parametrize(
    "command", ["match othello bot.py:Bot random --games 2", "play othello --white bot.py:Bot"]
)
def test_a_subclass_that_is_a_context_manager_is_entered_and_left(command, run, write, tmp_path):
    code = """
        import pathlib, plyground as pg
        class Bot(pg.Random):
            def __enter__(self): pathlib.Path("entered").touch()
            def __exit__(self, *_): pathlib.Path("left").touch()
    """
    write({"bot.py": code})
    assert run(command)[0] == 0
    assert (tmp_path / "entered").exists()
    assert (tmp_path / "left").exists()


def test_a_class_takes_settings(run, write):
    code = """
        import dataclasses
        @dataclasses.dataclass
        class Bot:
            index: "int" = 0
            def __call__(self, board): return board.legal_moves()[self.index]
    """
    write({"bot.py": code})
    assert played(run, "bot.py:Bot bot:Bot:index=-1") == expected_games(0, -1)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\ndef play(board:\n", "bot.py, line 2: SyntaxError"),
        ("\nimport absent_module", "bot.py, line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(0)", "bot.py, line 2: SystemExit"),
        ("\nopen('absent.bin')", "bot.py, line 2: FileNotFoundError"),
        ("import json\ndef play(b): json.loads('')", "bot.py, line 2: JSONDecodeError"),
        ("import plyground as pg\nplay = pg.AlphaBeta(0)", "bot.py, line 2: ValueError: depth"),
        ("class play:\n    def __init__(self): int('x')", "bot.py, line 2: ValueError"),
        ("class play:\n    def __init__(self, depth): ...", "error: bot.py:play: "),
        ("play = 3", "error: bot.py:play is not callable"),
    ],
)
def test_a_users_error_has_its_file_and_line(code, message, run, tmp_path):
    (tmp_path / "bot.py").write_text(code)
    status, output, errors = run("match othello bot.py:play random --games 2")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_whole_paths_with_spaces_name_agents_evaluators_and_games(run, write, tmp_path, capsys):
    """On Windows they also hold a drive letter's colon, and backslashes."""
    rules = "from plyground.examples import Nim"
    write({"My work/a b.py": f"{rules}\n{picking(0)}\ndef judge(board): return 0"})
    file, weights = tmp_path / "My work" / "a b.py", tmp_path / "My work" / "my weights.json"
    othello.SquareEvaluator().save(weights)
    matches = [
        ("othello", f"{file}:pick", f"alphabeta:depth=1,evaluator={weights}"),
        ("othello", f"alphabeta:depth=1,evaluator={file}:judge", "random"),
        (f"{file}:Nim:heaps=1,2", f"{file}:pick", "random"),
    ]
    for arguments in matches:
        assert cli.main(["match", *arguments, "--games=2", "--json"]) == 0
        assert len(json.loads(capsys.readouterr().out)["games"]) == 2
    assert cli.main(["match", "othello", str(file), "random"]) == 2
    assert f"as in {file}:agent" in capsys.readouterr().err
