import json
import os
import subprocess
import sys

import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello

FIRST = "def agent(board):\n    return board.legal_moves()[0]\n"
TIC_TAC_TOE = gomoku.Board(size=3, connect=3)
#: Time enough for any move on a loaded machine.
AMPLE = 60

FAULTS = {
    "raises": ("def agent(board):\n    return 1 / 0", "raised ZeroDivisionError: division by zero"),
    "illegal": ("def agent(board):\n    return 'a1'", "played illegally: "),
    "silent": ("def agent(board):\n    pass", "returned None, which is not a move"),
    "exits": ("import sys\ndef agent(board):\n    sys.exit(3)", "raised SystemExit: 3 (line 3,"),
    "dies": ("import os\ndef agent(board):\n    os._exit(7)", "its process exited with status 7"),
    "asks": ("def agent(board):\n    return input()", "raised EOFError"),
    "typo": ("def agent(board)\n    pass", "did not load: SyntaxError"),
    "misnamed": ("def play(board):\n    pass", "did not load: the file defines no function"),
    "spoils": (
        "def agent(board):\n    board.push(board.legal_moves()[0])\n    return -1",
        "played illegally: ",
    ),
}


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    return folder


def moves(result):
    return [[game.moves for game in match.games] for match in result.matches.values()]


def test_each_fault_forfeits_with_its_reason_and_the_rest_go_on(tmp_path):
    write(tmp_path, good=FIRST, **{name: text for name, (text, _) in FAULTS.items()})
    baselines = {"random": pg.Random()}
    result = course.tournament(tmp_path, othello.Board(), 2, time=AMPLE, baselines=baselines)
    assert {rating.name for rating in result.ratings[:2]} == {"good", "random"}
    assert {forfeit.name for forfeit in result.forfeits} == set(FAULTS)
    assert len(result.forfeits) == sum(rating.forfeits for rating in result.ratings)
    for name, opponent, reason, game in result.forfeits:
        assert reason.startswith(FAULTS[name][1])
        assert {name, opponent} == {game.headers["Black"], game.headers["White"]}
    assert all(game.board.is_over() for game in result.matches["good", "random"].games)
    assert "raised ZeroDivisionError: division by zero (line 2, in agent)" in repr(result)


def test_the_games_are_those_of_a_round_robin_in_one_process(tmp_path):
    write(
        tmp_path,
        ada="import plyground as pg\nagent = pg.AlphaBeta(depth=2)",
        bob="from _shared import last\nclass agent:\n    __call__ = staticmethod(last)",
        _shared="def last(board):\n    print('x' * 100_000)\n    return board.legal_moves()[-1]",
    )
    (tmp_path / "._ada.py").write_bytes(b"\0\5\26\7")
    (tmp_path / "notes.txt").write_text("not an agent")
    agents = {"ada": pg.AlphaBeta(depth=2), "bob": lambda board: board.legal_moves()[-1]}
    result = course.tournament(tmp_path, othello.Board(), 4, seed=3, time=AMPLE)
    expected = pg.round_robin(agents, othello.Board(), 4, seed=3)
    assert (result.ratings, result.forfeits) == (expected.ratings, [])
    assert moves(result) == moves(expected)
    assert not (tmp_path / "__pycache__").exists()


def test_a_seed_repeats_and_a_file_may_bear_a_modules_name(tmp_path, monkeypatch):
    text = "import random\ndef agent(board):\n    return random.choice(board.legal_moves())"
    monkeypatch.chdir(write(tmp_path, random=text))
    # As Windows saves it.
    (tmp_path / "Zo\u00eb B.py").write_text(text, encoding="utf-8-sig", newline="\r\n")
    first, second = (course.tournament(".", othello.Board(), 2, time=AMPLE) for _ in range(2))
    assert first.forfeits == []
    assert moves(first) == moves(second)


def test_a_hung_agent_is_killed_and_plays_its_next_game(tmp_path):
    hangs_once = (
        "import os, pathlib, time\n"
        "def agent(board):\n"
        "    if not os.path.exists('pid'):\n"
        "        pathlib.Path('pid').write_text(str(os.getpid()))\n"
        "        time.sleep(1000)\n"
        "    return board.legal_moves()[0]\n"
    )
    write(tmp_path, sleepy=hangs_once)
    result = course.tournament(tmp_path, TIC_TAC_TOE, 2, time=3, baselines={"r": pg.Random()})
    assert [(f.name, f.reason) for f in result.forfeits] == [("sleepy", "took more than 3 s")]
    assert result.matches["sleepy", "r"].games[1].board.is_over()
    if sys.platform != "win32":
        with pytest.raises(ProcessLookupError):
            os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_file_that_hangs_on_loading_forfeits_every_game(tmp_path):
    write(tmp_path, stuck="import time\ntime.sleep(1000)")
    result = course.tournament(
        tmp_path, TIC_TAC_TOE, 4, load_time=0.5, baselines={"r": pg.Random()}
    )
    assert [f.reason for f in result.forfeits] == ["did not load: took more than 0.5 s"] * 4


def test_a_students_words_stay_text(tmp_path):
    write(tmp_path, rude="def agent(board):\n    raise ValueError('<b>\\x1b[2J' * 50_000)")
    result = course.tournament(tmp_path, TIC_TAC_TOE, 2, time=AMPLE, baselines={"r": pg.Random()})
    assert "ValueError: <b>" in repr(result)
    assert "\x1b" not in repr(result)
    assert "<b>" not in result._repr_html_()
    assert len(result.forfeits[0].reason) < 500


def test_bad_arguments_are_refused(tmp_path):
    with pytest.raises(ValueError, match="no agent files"):
        course.tournament(tmp_path, othello.Board())
    write(tmp_path, ada=FIRST)
    with pytest.raises(ValueError, match="one agent file"):
        course.tournament(tmp_path, othello.Board())
    with pytest.raises(ValueError, match="both a student and a baseline"):
        course.tournament(tmp_path, othello.Board(), baselines={"ada": pg.Random()})
    with pytest.raises(TypeError, match="one player"):
        course.tournament(tmp_path, lines.Board())
    with pytest.raises(ValueError, match="time must be more than 0"):
        course.tournament(tmp_path, othello.Board(), time=0)


def command(*arguments):
    line = [sys.executable, "-m", "plyground", "tournament", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True)


def test_the_command(tmp_path):
    write(tmp_path, ada=FIRST, bob=FAULTS["raises"][0])
    options = ["--size", 9, "--games", 2, "--time", AMPLE, "--baseline", "classic", "--json"]
    done = command("gomoku", tmp_path, *options)
    assert (done.returncode, done.stderr) == (0, "")
    result = json.loads(done.stdout)
    assert [rating["name"] for rating in result["ratings"]] == ["classic", "ada", "bob"]
    assert [forfeit["name"] for forfeit in result["forfeits"]] == ["bob"] * 4


def test_the_command_warns_and_reports_mistakes(tmp_path):
    assert "not a security sandbox" in " ".join(command("--help").stdout.split())
    done = command("othello", tmp_path / "missing")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "missing" in done.stderr
