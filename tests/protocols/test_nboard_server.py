import math
import re
import sys

import pytest

from plyground import othello
from plyground.protocols import _nboard_clock, _othello
from plyground.protocols._thinking import time_limits
from support.protocols import (
    BEFORE_A_PASS,
    STARTS_WITH_A_PASS,
    engine,
    managing,
    student,
    transcript,
)

START = "-" * 27 + "O*------*O" + "-" * 27 + " *"


def set_game(moves="", extra="", start=START, clock="TI[5:00]"):
    names = re.findall("..", moves)
    played = "".join(f"{'BW'[ply % 2]}[{name}]" for ply, name in enumerate(names))
    return f"set game (;GM[Othello]PC[NBoard]RE[?]{clock}TY[8]BO[8 {start}]{played}{extra};)"


def replies(*lines, agent=()):
    said = transcript(engine("nboard", *agent), "nboard 2", "set depth 3", *lines).splitlines()
    assert said[0].startswith("set myname ")
    return [line for line in said[1:] if not line.startswith("nodestats")]


def test_a_final_pass_in_the_game_is_kept():
    moves = "F5D6C5F4D3E3F2C6G5B5A5B4B3C4C3A6A7A3F3E6C7B6D7D8B8E7F7E8C8A8A4F8A2B7"
    [answer] = replies(set_game(moves, "B[PA//3.107]"), "go")
    board = othello.Board.from_moves(moves + "pa")
    assert re.fullmatch(r"=== [A-H][1-8]/-?\d+\.\d\d/\d+\.\d+", answer)
    assert board.is_legal(answer[4:6])


def test_go_does_not_play_its_move_and_move_does():
    first, again, white = replies(set_game(BEFORE_A_PASS), "go", "go", "move PA/0.00/1.2", "go")
    assert first == again == "=== PA"
    assert white[4:6] in ("C3", "G3", "B4")


@pytest.mark.parametrize("agent", [(), ("random",)])
def test_hints_are_the_best_moves_with_the_movers_scores(agent):
    board = othello.Board.from_string(STARTS_WITH_A_PASS)
    game = set_game(start=STARTS_WITH_A_PASS.replace("X", "*"))
    lines = replies(game, "hint 1", "move pa", "hint 9", agent=agent)
    assert lines[0].startswith("search PA")
    assert lines[0].endswith(" -48.00 0 100%")
    assert lines[1].endswith(" 48.00 0 100%")
    board.push("pass")
    assert sorted(board.parse_move(line[7:9]) for line in lines[1:]) == board.legal_moves()


def test_a_hint_is_a_legal_line_at_each_depth_up_to_the_one_set():
    lines = [line.split() for line in replies(set_game("f5"), "hint 2")]
    assert [line[3:] for line in lines] == [["0", depth] for depth in "112233"]
    assert all(othello.Board.from_moves(f"f5 {line[1]}".replace("-", " ")) for line in lines)


def test_analysis_counts_passes():
    lines = replies(set_game(BEFORE_A_PASS + "PAc3"), "analyze")
    assert [int(line.split()[1]) for line in lines] == list(range(18, -1, -1))


def test_unknown_lines_are_ignored_and_bad_ones_change_nothing():
    bad = ["set depth deep", "set game (;GM[", "set game", set_game("a1"), "move a1", "hint 0"]
    bad.append("set game (;GM[Othello]TY[6];)")
    lines = replies(set_game(BEFORE_A_PASS), "fly", "", "set contempt 0", *bad, "go", "learn")
    assert [line.startswith("status error in ") for line in lines[:-2]] == [True] * len(bad)
    assert lines[-2:] == ["=== PA", "learned"]


@pytest.mark.parametrize("command", ["go", "hint 3", "analyze"])
def test_ping_stops_the_thinking(command):
    with managing(engine("nboard")) as manager:
        answer = manager.ask("set depth 60", command, "ping 1")
        while command == "hint 3" and answer.startswith("search "):
            answer = manager.hear()
        assert answer == "pong 1"
        assert manager.ask("set depth 1", "hint 1").startswith("search ")


def test_ping_stops_a_students_function(tmp_path):
    body = "print('=== A1')\nwhile not board.ply: time.sleep(600)\nreturn 'd6'"
    with managing(engine("nboard", student(tmp_path, body))) as manager:
        assert manager.ask("go", "ping 5") == "pong 5"
        assert manager.ask("move F5", "go") == "=== D6"


def test_hints_come_while_a_deep_search_goes_on():
    with managing(engine("nboard")) as manager:
        said = [manager.ask("set depth 60", set_game("f5"), "hint 1"), manager.hear()]
        assert [line.split()[-1] for line in said] == ["1", "2"]
        manager.send("quit")


def test_analysis_is_from_blacks_side():
    game = set_game(start=STARTS_WITH_A_PASS.replace("X", "*"))
    assert replies(game, "move PA", "analyze") == ["analysis 1 -48.00", "analysis 0 -48.00"]
    assert replies(set_game("e6f4e3f6g5d6e7f5c5"), "analyze")[:2] == [
        "analysis 9 64.00",
        "analysis 8 64.00",
    ]


def test_version_1_sends_bare_moves_and_has_no_clock(tmp_path):
    agent = student(tmp_path, "time.sleep(1)\nreturn 'g3'")
    game = set_game(BEFORE_A_PASS[:-4], clock="TI[0.1]")
    said = transcript(engine("nboard", agent), "nboard 1", game, "G8", "f8/0.00/1.5", "PA", "go")
    assert said.splitlines()[1:] == ["=== G3"]


@pytest.mark.parametrize(
    "lines",
    [
        [set_game(clock="TI[2//0]")],
        [set_game("f5", clock="TB[99:00:00]TW[2]")],
        [set_game(extra="B[F5//35998]W[D6]", clock="TI[10:00:00]")],
        [set_game(clock="TI[10:00:00]"), "move F5//35998", "move D6"],
    ],
)
def test_go_keeps_to_the_games_clock(lines):
    # The search would be dropped without a move if it were still running 2 s after quit.
    [answer] = replies("set depth 40", *lines, "go", "quit")
    assert answer.startswith("=== ")


def test_a_function_that_overruns_the_clock_is_answered_for(tmp_path):
    agent = [student(tmp_path, "time.sleep(600)")]
    [answer] = replies(set_game(clock="TI[2//0]"), "go", "quit", agent=agent)
    assert othello.Board().is_legal(answer[4:])


@pytest.mark.parametrize(
    ("clock", "left"),
    [
        ("", math.inf),
        ("TI[0]", math.inf),
        ("TI[05:00//02:00]", 290),
        ("TI[1:00/5]", 55),
        ("TI[1.00:00:30]", 86420),
        ("TI[10,5]", 0.5),
        ("TI[4]", 114),
        ("TI[4//0]", 0),
        ("TI[9]TB[30]", 20),
    ],
)
def test_the_time_left_is_counted_as_nboard_counts_it(clock, left):
    game = _othello.from_ggf(f"(;GM[Othello]{clock}B[F5//10]W[D6//3];)")
    assert _nboard_clock.limits(game) == time_limits(math.inf, left, 31)


def test_replies_keep_to_the_characters_that_nboard_takes():
    [complaint] = replies("move 祁é")
    assert "?é" in complaint


def test_hints_deepen_with_a_subclass_that_has_a_constructor_of_its_own():
    script = (
        "from plyground import othello, protocols\n"
        "class Mine(othello.Engine):\n"
        "    def __init__(self): super().__init__(depth=3)\n"
        "protocols.serve_nboard(Mine())"
    )
    said = transcript([sys.executable, "-c", script], "hint 1").splitlines()
    assert [line.split()[-1] for line in said] == ["1", "2", "3"]
