import io
import math
import os
import re
import subprocess
import sys
import sysconfig
import time
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plyground as pg
from plyground import gomoku, othello
from plyground.protocols._gomocup_server import GomocupServer
from plyground.protocols._thinking import Limits, limited, time_limits
from support.processes import eventually, watched
from support.protocols import managing, student, transcript

PBRAIN = [sys.executable, "-m", "plyground.cli._pbrain"]
POINT = re.compile(r"\d+,\d+")


def replies(*lines, agent="alphabeta:depth=2", end="\r\n", **options):
    return transcript([*PBRAIN, *filter(None, [agent])], *lines, end=end, **options).splitlines()


def cell(point, size=15):
    column, row = map(int, point.split(","))
    return row * size + column


def board_command(board):
    owners = [1 + (board.ply - ply) % 2 for ply in range(board.ply)]
    stones = zip(board.moves, owners, strict=True)
    return ["BOARD", *(f"{at % 15},{at // 15},{owner}" for at, owner in stones), "DONE"]


def test_the_launcher_has_the_name_that_piskvork_needs():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert project["scripts"]["pbrain-plyground"] == "plyground.cli._pbrain:main"


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_it_opens_a_game_either_way(end):
    commands = ["START 15", "INFO timeout_turn 0", "BEGIN", "start 20 20", "board", "done"]
    said = replies(*commands, agent="", end=end)
    assert said[::2] == ["OK", "OK"]
    assert [bool(POINT.fullmatch(line)) for line in said[1::2]] == [True, True]


def test_each_command_gets_one_reply_and_the_engine_goes_on(tmp_path):
    exchanges = [
        (["TURN 1,1"], "ERROR START must come first"),
        (["RESTART"], "ERROR START must come first"),
        (["BOARD", "1,1,2", "DONE"], "ERROR START must come first"),
        (["START"], "ERROR boards are square"),
        (["START 4"], "ERROR boards are square"),
        (["START 27"], "ERROR boards are square"),
        (["RECTSTART 15,20"], "ERROR boards are square"),
        (["INFO folder C:\\my games", "INFO evaluate 1,1", "INFO", "", "RECTSTART 9,9"], "OK"),
        (["INFO timeout_turn soon"], "MESSAGE ignored"),
        (["FLY \udcff\x1b"], "UNKNOWN"),
        (["x" * 100_000], "UNKNOWN"),
        (["ABOUT"], f'name="choose", version="{pg.__version__}"'),
        (["TURN 9,0"], "ERROR 9,0 is off the board"),
        (["TURN -1,0"], "ERROR -1,0 is off the board"),
        (["TURN a,b"], "ERROR expected x,y"),
        (["TURN 1,0"], "0,0"),
        (["TURN 0,0"], "ERROR 0,0 is occupied"),
        (["BEGIN"], "ERROR the game has already begun"),
        (["BOARD", "5,5,2", "5,5,1", "junk", "DONE"], "ERROR 5,5 is occupied"),
        (["BOARD", "5,5", "DONE"], "ERROR expected x,y,1 or x,y,2"),
        (["TURN 5, 5"], "2,0"),
        (["TAKEBACK 8,8"], "ERROR there is no stone"),
        (["TAKEBACK 0,0"], "OK"),
        (["PLAY 7,7"], "7,7"),
        (["TURN 6,6"], "0,0"),
        (["SWAP2BOARD", "1,1", "DONE"], "ERROR SWAP2BOARD takes"),
        (["BOARD", *(f"{x},0,2" for x in range(5)), "DONE"], "ERROR the game is over"),
        (["RESTART"], "OK"),
        (["INFO rule 2", "BEGIN"], "ERROR continuous games"),
        (["INFO rule 0", "INFO max_memory 1000", "BEGIN"], "ERROR max_memory"),
        (["INFO max_memory 0", "BEGIN"], "0,0"),
    ]
    sent = [line for lines, _ in exchanges for line in lines]
    agent = student(tmp_path, "print('7,7')\nreturn board.legal_moves()[0]")
    said = replies(*sent, "END", "ABOUT", agent=agent)
    for line, (_, expected) in zip(said, exchanges, strict=True):
        assert line.startswith(expected)


@pytest.mark.parametrize(
    ("bits", "rule"), {0: "freestyle", 1: "standard", 4: "renju", 9: "caro"}.items()
)
def test_the_agent_sees_the_rule_its_colour_and_the_history(tmp_path, bits, rule):
    body = "open('seen', 'a').write(f'{board.rule} {board.turn.name} {board.moves};')\nreturn 224"
    boards = ["BOARD", "1,0,2", "2,0,2", "0,1,1", "DONE", "BOARD", "1,0,2", "2,0,2", "DONE"]
    commands = [f"INFO rule {bits}", "START 15", *boards, "RESTART", "BEGIN"]
    replies(*commands, agent=student(tmp_path, body), cwd=tmp_path)
    seen = f"{rule} WHITE [1, 15, 2];{rule} WHITE [];{rule} BLACK [];"
    assert (tmp_path / "seen").read_text() == seen


@pytest.mark.parametrize(("rule", "best"), [(0, "f8"), (1, "e1"), (4, "e1")])
def test_an_overline_comes_before_a_block_only_where_it_wins(rule, best):
    board = gomoku.Board.from_moves("c8 a1 d8 b1 e8 c1 g8 a15 h8 d1")
    _, move = replies("START 15", f"INFO rule {rule}", *board_command(board))
    assert cell(move) == board.parse_move(best)


def test_it_moves_when_the_only_block_is_forbidden():
    board = gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju")
    *_, move = replies("START 15", "INFO rule 4", *board_command(board), agent="")
    assert board.is_legal(cell(move))


def test_swap2_proposes_three_stones_and_play_resumes():
    _, proposal = replies("START 15", "INFO rule 1", "SWAP2BOARD", "DONE")
    assert gomoku.Board.from_moves(map(cell, proposal.split())).ply == 3


@pytest.mark.parametrize(
    ("stones", "swaps"),
    [
        ("7,7 0,0 8,7", True),
        ("0,0 7,7 14,14", False),
        ("7,7 0,0 8,7 0,14 8,8", True),
        ("0,0 7,7 14,14 8,7 0,14", False),
    ],
)
def test_swap2_takes_the_better_side(stones, swaps):
    _, choice, move = replies("START 15", "SWAP2BOARD", *stones.split(), "DONE", "TURN 14,0")
    assert (choice == "SWAP") == swaps
    played = [*stones.split(), *([] if swaps else [choice]), "14,0", move]
    assert gomoku.Board.from_moves(map(cell, played)).ply == len(played)


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "time.sleep(600)",
        "import plyground\nreturn plyground.Minimax(depth=30)(board)",
        "while True:\n    try: time.sleep(600)\n    except BaseException: pass",
    ],
)
def test_a_function_that_overruns_is_answered_for_and_cannot_hold_up_the_end(tmp_path, body):
    commands = ["START 15", "INFO timeout_turn 200", "TURN 7,7", "TURN 0,0", "END"]
    said = replies(*commands, agent=student(tmp_path, body))
    assert all("ran out of time" in line for line in said[1::2])
    assert gomoku.Board.from_moves(map(cell, ["7,7", said[2], "0,0", said[4]])).ply == 4


def test_a_function_plays_again_after_it_was_interrupted(tmp_path):
    agent = student(tmp_path, "while board.ply == 1: pass\nreturn 224")
    with managing([*PBRAIN, agent]) as manager:
        assert manager.ask("START 15") == "OK"
        assert manager.ask("INFO time_left 1000", "TURN 7,7").startswith("MESSAGE")
        manager.hear()
        assert manager.ask("INFO timeout_match 0", "TURN 0,0") == "14,14"


def test_a_native_search_that_was_kept_waiting_still_gives_its_own_move():
    with managing(PBRAIN) as manager:
        manager.ask("START 15")
        manager.send("INFO timeout_turn 300", "TURN 7,7")
        for pause, action in [(0.1, "suspend"), (0.4, "resume")]:
            time.sleep(pause)
            getattr(watched(manager.pid), action)()
        assert POINT.fullmatch(manager.hear())


def test_end_stops_a_long_search():
    assert replies("START 15", "INFO timeout_turn 9999999", "TURN 7,7", "END", agent="") == ["OK"]


@pytest.mark.parametrize("before", [[], ["INFO time_left 5000"]])
def test_nothing_is_said_after_an_end_that_comes_during_a_search(tmp_path, before):
    # The agent is ready to move as soon as END has been sent.
    body = "open('began', 'w')\nwhile not os.path.exists('ended'): time.sleep(0.01)\nreturn 0"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PBRAIN, student(tmp_path, body)], cwd=tmp_path, **pipes) as brain:
        print("START 15", "TURN 7,7", sep="\n", file=brain.stdin, flush=True)
        assert eventually((tmp_path / "began").exists, 120)
        time.sleep(0.3)
        print(*before, "END", sep="\n", file=brain.stdin, flush=True)
        time.sleep(0.3)
        (tmp_path / "ended").touch()
        assert brain.communicate(timeout=120)[0] == "OK\n"


@pytest.mark.parametrize(
    ("moves", "best"),
    [
        # Six win even between two of the opponent's stones.
        ("c8 b8 d8 i8 e8 a1 g8 a15 h8 o1", "f8"),
        ("b8 c8 i8 d8 a1 e8 a15 g8 o1 h8", "f8"),
        ("k12 c8 l12 d8 m12 e8 n12 g8 o1 h8", "j12 o12"),
    ],
)
def test_under_rule_8_an_overline_is_made_or_blocked_unless_a_five_wins_first(
    tmp_path, moves, best
):
    board, agent = gomoku.Board.from_moves(moves, rule="caro"), student(tmp_path, "return 1")
    commands = ["START 15", "INFO rule 8", *board_command(board)]
    _, under_8, under_9 = replies(*commands, "INFO rule 9", *commands[2:], agent=agent)
    assert board.move_name(cell(under_8)) in best.split()
    assert cell(under_9) == 1


@pytest.mark.parametrize("bits", [3, 6, 12, 13, 16])
def test_a_rule_that_cannot_be_played_is_an_error(bits):
    assert replies("START 15", f"INFO rule {bits}", "BEGIN")[1].startswith("ERROR ")


@given(st.floats(0.001, 100), st.floats(0.001, 1000), st.integers(1, 40))
def test_the_time_for_a_move_is_within_both_limits(for_move, on_clock, moves_left):
    assert 0 < time_limits(for_move, on_clock, moves_left).cutoff < min(for_move, on_clock)
    assert time_limits(math.inf) == Limits()


@pytest.mark.parametrize(("clock", "moves"), [(0.5, 113), (1, 113), (2, 338), (180, 200)])
def test_the_clock_lasts_until_the_board_is_full(clock, moves):
    for moves_left in range(moves, 0, -1):
        clock -= time_limits(0.05, clock, 20, moves_left).target + 0.002
        assert clock > 0


def test_the_engine_keeps_its_table_as_the_clock_runs_down():
    server = GomocupServer(gomoku.Engine(depth=12), io.BytesIO(), io.BytesIO())
    board = gomoku.Board.from_moves("h8i8i9g7g9h9j7f10")
    nodes = [server._limited(Limits(seconds)).search(board).nodes for seconds in (60, 59, 900)]
    assert nodes[1] < nodes[0] == nodes[2]


def test_the_tighter_of_two_limits_holds():
    assert limited(pg.AlphaBeta(3, time=9), Limits(1, depth=5)) == pg.AlphaBeta(3, time=1)
    assert limited(othello.Engine(), Limits(depth=5)) == othello.Engine(5)
    assert limited(pg.MCTS(), Limits(memory=1 << 30)) == pg.MCTS()
    assert limited(pg.AlphaBeta(table=False), Limits(memory=1 << 30)).table is False
    assert limited(pg.Random(), Limits(1)) == pg.Random()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.not_under("qemu", reason="a process holds the emulator's memory too")
@pytest.mark.parametrize(
    ("agent", "megabytes"),
    [("alphabeta:nodes=3000000", 48), ("mcts:simulations=40000", 48), ("engine:nodes=900000", 64)],
)
def test_the_memory_limit_holds(agent, megabytes):
    limit = (megabytes + (24 if sysconfig.get_config_var("Py_GIL_DISABLED") else 0)) << 20
    with managing([*PBRAIN, agent]) as manager:
        manager.ask("START 20")
        board = ["BOARD", "3,3,1", "9,9,2", "15,15,1", "3,15,2", "DONE"]
        assert POINT.fullmatch(manager.ask(f"INFO max_memory {limit}", *board))
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{manager.pid}/status").read_text())
    assert int(peak[1]) << 10 < limit


def test_prints_are_dropped_if_the_manager_joins_both_outputs(tmp_path):
    agent = student(tmp_path, "print('1,1', flush=True)\nreturn 0", top="print('2,2')")
    done = subprocess.run(
        PBRAIN,
        input=b"START 15\nBEGIN\n",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "PLYGROUND_PBRAIN": agent},
    )
    assert done.stdout.split() == [b"OK", b"0,0"]
