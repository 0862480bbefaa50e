import json
import subprocess
import sys
import time

import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello
from support.processes import interruptible, is_running, stop

FIRST = "def agent(board):\n    return board.legal_moves()[0]\n"
TIC_TAC_TOE = gomoku.Board(size=3, connect=3)
#: Time enough for any move on a loaded machine.
AMPLE = 60

FAULTS = {
    "raises": ("def agent(board):\n    return 1 / 0", "raised ZeroDivisionError: division by zero"),
    "illegal": ("def agent(board):\n    return 'a1'", "played illegally: "),
    "silent": ("def agent(board):\n    pass", "returned None, which is not a move"),
    "exits": ("import sys\ndef agent(board):\n    sys.exit(3)", "raised SystemExit: 3 (line 3,"),
    "asks": ("def agent(board):\n    return input()", "raised EOFError"),
    "typo": ("def agent(board)\n    pass", "did not load: SyntaxError"),
    "misnamed": ("def play(board):\n    pass", "did not load: the file defines no function"),
    "result": (
        "import plyground as pg\nagent = pg.AlphaBeta(1).search",
        "returned a SearchResult, which is not a move: return its .move",
    ),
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
    assert [r.name for r in result.ratings if r.score or r.wins or r.draws] == [
        r.name for r in result.ratings[:2]
    ]
    assert repr(result).count("result forfeited") == repr(result).count("illegal forfeited") == 1


def test_the_games_are_those_of_a_round_robin_in_one_process(tmp_path):
    write(
        tmp_path,
        ada="import plyground as pg\nagent = pg.AlphaBeta(depth=2)",
        bob="from _shared import last\nclass agent:\n    __call__ = staticmethod(last)",
        _shared="def last(board):\n    print('x' * 100_000)\n    return board.legal_moves()[-1]",
    )
    (tmp_path / "._ada.py").write_bytes(b"\0\5\26\7")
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
    assert not is_running((tmp_path / "pid").read_text())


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
    with pytest.raises(ValueError, match="one player, so no Swiss rounds"):
        course.tournament(tmp_path, lines.Board(), swiss=True)
    with pytest.raises(ValueError, match="rounds must be at least 3"):
        course.tournament(tmp_path, othello.Board(), rounds=2)
    with pytest.raises(ValueError, match="holds the submissions"):
        course.tournament(tmp_path, othello.Board(), out=tmp_path)
    with pytest.raises(NotADirectoryError):
        course.tournament(tmp_path, othello.Board(), out=tmp_path / "ada.py" / "site")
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


def test_a_process_that_dies_and_an_evaluator_that_overflows_give_whole_reasons(tmp_path):
    write(
        tmp_path,
        dies="import os\ndef agent(board):\n    os._exit(7)",
        huge="import plyground as pg\nagent = pg.AlphaBeta(1, lambda board: float('inf'))",
    )
    result = course.tournament(tmp_path, othello.Board(), 2, time=AMPLE)
    assert {(f.name, f.reason) for f in result.forfeits} == {
        ("dies", "its process exited with status 7"),
        (
            "huge",
            "raised ValueError: the evaluator gave inf, but a score must be finite and under "
            "WIN / 2 in size",
        ),
    }


def test_two_files_that_do_not_load_get_nothing_from_each_other(tmp_path):
    write(tmp_path, one="import missing", other="def agent(")
    result = course.tournament(tmp_path, othello.Board(), 2)
    assert [r[3:] for r in result.ratings] == [(0, 0, 0, 2, 2)] * 2
    assert (result.matches["one", "other"].wins, result.matches["one", "other"].losses) == (0, 0)


def test_a_baseline_that_forgets_to_pass_forfeits_under_its_name(tmp_path):
    def never_passes(board):
        return [move for move in board.legal_moves() if move != othello.PASS][0]  # noqa: RUF015

    write(tmp_path, ada="import plyground as pg\nagent = pg.AlphaBeta(3)")
    result = course.tournament(
        tmp_path, othello.Board(), 6, time=AMPLE, baselines={"mine": never_passes}
    )
    assert {(f.name, f.reason[:17]) for f in result.forfeits} == {("mine", "raised IndexError")}


@pytest.mark.not_under("Pyodide", reason="there are no threads")
def test_a_waiting_agent_does_not_run(tmp_path):
    write(
        tmp_path,
        busy="import threading, time\n"
        "def spin():\n"
        "    while True:\n"
        "        with open('ticks', 'a') as file: file.write('.')\n"
        "threading.Thread(target=spin, daemon=True).start()\n"
        "time.sleep(0.1)\n" + FIRST,
    )
    growth = []

    def watching(board):
        time.sleep(0.1)
        before = (tmp_path / "ticks").stat().st_size
        time.sleep(0.05)
        growth.append((tmp_path / "ticks").stat().st_size - before)
        return board.legal_moves()[0]

    course.tournament(tmp_path, TIC_TAC_TOE, 2, time=AMPLE, baselines={"watching": watching})
    assert set(growth) == {0}


RANDOM = "import random\ndef agent(board):\n    return random.choice(board.legal_moves())"


def test_swiss_rounds_are_the_same_on_any_threads_and_when_resumed(tmp_path):
    (folder := tmp_path / "class").mkdir()
    write(folder, ada=RANDOM, bob=RANDOM, cy=FIRST)
    baselines = {f"depth {depth}": pg.AlphaBeta(depth) for depth in range(1, 5)}
    calls = []

    def flaky(board):
        calls.append(board)
        if len(calls) == 70:
            raise KeyboardInterrupt
        return board.legal_moves()[-1]

    def run(**options):
        entered = baselines | {"flaky": flaky, "random": pg.Random()}
        return course.tournament(
            folder, othello.Board(), swiss=True, time=AMPLE, baselines=entered, **options
        )

    stored = {"checkpoint": tmp_path / "games", "tag": "one"}
    with pytest.raises(KeyboardInterrupt):
        run(threads=3, **stored)
    resumed, before = run(threads=2, **stored), len(calls)
    whole = run(threads=1)
    assert before - 70 < len(calls) - before
    assert (moves(resumed), resumed.ratings) == (moves(whole), whole.ratings)
    assert [len(pairs) for pairs in whole.rounds] == [4] * 4
    assert len(whole.matches) == 16
    assert repr(whole).startswith("4 Swiss rounds of 9 agents, 2 games a pair")
    write(folder, bob=FIRST)
    with pytest.raises(ValueError, match="another run: it has the code of bob"):
        run(**stored)


def test_files_that_never_play_come_last_in_swiss_rounds(tmp_path):
    write(tmp_path, **{f"broken{number}": "(" for number in range(5)})
    baselines = {f"depth {depth}": pg.AlphaBeta(depth) for depth in range(1, 5)}
    result = course.tournament(tmp_path, othello.Board(), swiss=True, baselines=baselines)
    assert {rating.name for rating in result.ratings[:4]} == set(baselines)
    assert len({(rating.elo, rating.score) for rating in result.ratings[4:]}) == 1


def test_too_few_agents_for_swiss_rounds_all_play_all(tmp_path):
    write(tmp_path, ada=FIRST)
    baselines = {"a": pg.Random(), "b": pg.Random(1)}
    with pytest.warns(UserWarning, match="too few for 3 Swiss rounds"):
        result = course.tournament(tmp_path, TIC_TAC_TOE, swiss=True, baselines=baselines)
    assert (len(result.matches), result.rounds) == (3, ())


def test_color_lines_gives_all_the_deals_that_evaluate_does(tmp_path):
    write(
        tmp_path,
        ada="import plyground as pg\nagent = pg.Expectimax(1)",
        bob=FIRST,
        cy="def agent(b):\n    return b.legal_moves()[0] if (b.cells > 0).sum() < 12 else None",
    )
    result = course.tournament(tmp_path, lines.Board(), 3, time=AMPLE, max_turns=40, seed=5)
    expected = pg.evaluate(lambda b: b.legal_moves()[0], lines.Board(), 3, max_turns=40, seed=5)
    assert [g.board for g in result.evaluations["bob"].games] == [g.board for g in expected.games]
    assert result.ratings[0].name == "ada"
    assert [(f.name, f.game.board.ply) for f in result.forfeits] == [("cy", 3)] * 3
    assert "cy forfeited 3: returned None" in repr(result)
    assert json.loads(json.dumps(result.to_dict()))["ratings"][0]["name"] == "ada"


def test_a_student_cannot_see_the_balls_to_come(tmp_path):
    write(
        tmp_path,
        seer="def agent(board):\n"
        "    move = board.legal_moves()[0]\n"
        "    board.push(move)\n"
        "    print(board.key(), file=open('keys', 'a'))\n"
        "    return move",
    )
    result = course.tournament(tmp_path, lines.Board(), 1, time=AMPLE, max_turns=5)
    board = result.evaluations["seer"].games[0].board
    foreseen = set(map(int, (tmp_path / "keys").read_text().split()))
    assert len(foreseen) == 5
    assert foreseen.isdisjoint(board.rewound(ply).key() for ply in range(6))


def test_the_command_estimates_first_and_resumes_after_ctrl_c(tmp_path):
    (folder := tmp_path / "class").mkdir()
    slow = (
        "import time\ndef agent(board):\n    time.sleep(0.003)\n    return board.legal_moves()[0]"
    )
    write(folder, ada=slow, bob=slow)
    site = tmp_path / "site"
    arguments = ["othello", folder, "--games", 8, "--time", AMPLE, "--out", site]
    estimate = command(*arguments, "--estimate").stdout
    assert estimate.startswith("A round-robin of 2 agents: 8 games, 1 at a time.")
    assert "about 8 hours" in estimate
    assert not site.exists()
    line = [sys.executable, "-m", "plyground", "tournament", *map(str, arguments)]
    with interruptible(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as first:
        assert first.stdout.readline() == estimate
        while '"number"' not in (site / "games.jsonl").read_text():
            time.sleep(0.01)
        stop(first, "ctrl-c")
        assert (first.wait(), first.stderr.read()) == (130, "Stopped. The same command resumes.\n")
    done = command(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert "are already played" in done.stdout
    assert (site / "games.jsonl").read_text().count('"number"') == 8
    assert (site / "games" / "1.html").exists()
