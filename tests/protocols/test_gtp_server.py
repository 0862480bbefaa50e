import math
import subprocess
import sys

import pytest

import plyground as pg
from plyground import othello
from plyground.protocols._gtp_server import _Clock
from support.protocols import BEFORE_A_PASS, DRAWN, STARTS_WITH_A_PASS, engine, student, transcript


def replies(*lines, agent="alphabeta:depth=1", **options):
    said = transcript(engine("gtp", *filter(None, [agent])), *lines, **options)
    assert said.endswith("\n\n")
    return [reply.strip() for reply in said.split("\n\n")[:-1]]


def plays(moves):
    """The commands for a game, without its passes."""
    board = othello.Board.from_moves(moves)
    return [
        f"play {board.rewound(ply).turn.name} {board.move_name(move)}"
        for ply, move in enumerate(board.moves)
        if move != othello.PASS
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_command_gets_its_reply_and_the_engine_goes_on(end):
    exchanges = [
        ("\ufeff7 protocol_version # why not", "=7 2"),
        ("\tversion\x01", f"= {pg.__version__}"),
        ("known_command genmove", "= true"),
        ("known_command fly", "= false"),
        ("3 fly", "?3 unknown command"),
        ("4", "?4 unknown command"),
        ("\udcff\udcfe", "? unknown command"),
        ("x" * 100_000, "? unknown command"),
        ("boardsize 19", "? unacceptable size"),
        ("boardsize eight", "? syntax error"),
        ("boardsize 8", "="),
        ("komi -0.5", "="),
        ("komi nan", "? syntax error"),
        ("set_game Go", "? unsupported game"),
        ("list_games", "= Othello"),
        ("undo", "? cannot undo"),
        ("play", "? syntax error"),
        ("play red f5", "? syntax error"),
        ("play b z9", "? syntax error"),
        ("play b a1", "? illegal move"),
        ("play b pass", "? illegal move"),
        ("play w f4", "? illegal move: black is to move"),
        ("genmove w", "? illegal move: black is to move"),
        ("time_settings 1 -1 1", "? syntax error"),
        ("final_score", "? cannot score"),
        ("play B F5", "="),
        ("showboard", f"= \n{othello.Board.from_moves('f5')}"),
        ("quit", "="),
    ]
    sent, expected = zip(*exchanges, strict=True)
    assert replies("", "# a comment", *sent, "name", end=end) == list(expected)


def test_genmove_plays_and_reg_genmove_does_not():
    start, peek, same, move, after, _, undone = replies(
        "showboard", "reg_genmove b", "showboard", "genmove b", "showboard", "undo", "showboard"
    )
    assert start == same == undone
    assert peek == move
    assert after == f"= \n{othello.Board.from_moves(move[2:])}"


@pytest.mark.parametrize("told", [[], ["play b pass"], ["genmove b"], ["play w a1"]])
def test_a_forced_pass_may_be_told_or_left_out(told):
    *_, before, last = replies(*plays(BEFORE_A_PASS), *told, "genmove w")
    assert last in ("= c3", "= g3", "= b4")
    assert (before == "= pass") == (told == ["genmove b"])


def test_a_finished_game_is_scored_and_both_sides_pass():
    answers = replies(*plays(DRAWN), "genmove b", "genmove w", "play b pass", "final_score")
    assert answers[-4:] == ["= pass", "= pass", "=", "= 0"]
    assert set(answers[:-4]) == {"="}


def test_the_default_engine_plays_out_a_set_up_position_perfectly():
    turns = ["genmove b", "genmove w"] * 3
    answers = replies(f"grhino-setup_board {STARTS_WITH_A_PASS}", *turns, "final_score", agent="")
    assert (answers[1], answers[-1]) == ("= pass", "= W+48")


def test_loadsgf_stops_before_the_move_named(tmp_path):
    (tmp_path / "a.sgf").write_text("(;GM[2]SZ[8];B[f5];W[d6];B[c3])")
    missing, _, shown = replies("loadsgf b.sgf", "loadsgf a.sgf 3", "showboard", cwd=tmp_path)
    assert missing.startswith("? cannot load file")
    assert shown == f"= \n{othello.Board.from_moves('f5d6')}"


def test_a_students_output_and_input_do_not_touch_the_protocol(tmp_path):
    body = "print('= a1\\n')\nos.write(1, b'? no\\n\\n')\nsys.stdin.read()\nreturn 'f5'"
    agent = student(tmp_path, body, top="print('= loading\\n')")
    assert replies("genmove b", "name", agent=agent) == ["= f5", "= choose"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("sys.exit(3)", "SystemExit"), ("return 'a1'", "a1")],
)
def test_a_students_mistake_is_an_error_reply(tmp_path, body, cause):
    failure, next_reply = replies("genmove b", "play b f5", agent=student(tmp_path, body))
    assert failure.startswith("? the agent failed")
    assert cause in failure
    assert next_reply == "="


@pytest.mark.parametrize("agent", ["engine:depth=60", "alphabeta:depth=60", "history:depth=40"])
def test_a_search_that_would_never_end_stops_for_the_clock(agent):
    *_, first, _, second = replies(
        "time_settings 0 0.1 1", "genmove b", "time_left w 2 0", "genmove w", agent=agent
    )
    assert othello.Board.from_moves(first[2:] + second[2:]).ply == 2


@pytest.mark.parametrize(
    ("timing", "allowed"),
    [((60, 0, 0), 60), ((0, 10, 5), 60), ((0, 1, 1), 30), ((10, 5, 10), 25)],
)
def test_a_clock_is_mostly_used_and_never_overdrawn(timing, allowed):
    clock, used = _Clock(*timing), 0
    for moves_left in range(32, 2, -1):
        limits = clock.limits(moves_left)
        assert limits.target < limits.cutoff < clock.left + clock.period
        clock.charge(limits.target)
        used += limits.target
    assert allowed / 2 < used < allowed
    assert _Clock().limits(30).cutoff == math.inf


@pytest.mark.parametrize("agent", ["classic", "mcts:playouts=none", "nosuch", "nosuch.py:f"])
def test_an_agent_that_cannot_play_is_refused_in_one_line(agent):
    done = subprocess.run(engine("gtp", agent), input="name\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_script_can_serve_its_own_function():
    script = "from plyground import protocols; protocols.serve_gtp(lambda board: print(1) or 'd3')"
    assert transcript([sys.executable, "-c", script], "genmove b") == "= d3\n\n"


def test_the_default_agent_plays_every_size_and_the_size_outlasts_a_game():
    sizes = ["boardsize 4", "genmove b", "clear_board", "showboard", "boardsize 10", "play b g6"]
    said = replies(*sizes, "genmove w", "boardsize 6.5", "boardsize 8", "genmove b", agent=None)
    assert othello.Board(size=4).is_legal(said[1][2:])
    assert said[3] == f"= \n{othello.Board(size=4)}"
    assert othello.Board.from_moves("g6", size=10).is_legal(said[6][2:])
    assert said[7] == "? unacceptable size"
    assert othello.Board().is_legal(said[9][2:])


def test_an_agent_for_one_size_refuses_the_others(tmp_path):
    small = f"grhino-setup_board {othello.Board(size=4).to_string()}"
    assert replies("boardsize 6", small, agent="engine") == ["? unacceptable size"] * 2
    othello.SquareEvaluator(size=6).save(tmp_path / "six.json")
    agent = "alphabeta:depth=1,evaluator=six.json"
    said = replies("boardsize 8", "boardsize 6", "genmove b", agent=agent, cwd=tmp_path)
    assert said == ["? unacceptable size", "=", "= c2"]
