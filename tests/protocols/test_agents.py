import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground._base.game import choose_move
from plyground.protocols import GomocupAgent, GtpAgent, NBoardAgent, _outside
from support.edax import EDAX, EDAX_FOLDER, needs_edax
from support.processes import IS_WINDOWS, all_gone, eventually, interruptible, python, stop
from support.protocols import BEFORE_A_PASS, STARTS_WITH_A_PASS, engine

#: Speaks just enough of all three protocols. It logs its pid and commands, and its moves are code.
FAKE = """
import os, sys, time
log, action = open(sys.argv[1], "a", buffering=1), sys.argv[2]
print("pid", os.getpid(), file=log)
print("A banner")
for line in sys.stdin:
    print(line.strip(), file=log)
    word = line.split()[0]
    form = {"genmove": "= %s\\n", "go": "=== %s 0.00 0.0"}.get(word, "%s")
    say = lambda move: print(form % move)
    if word in ("genmove", "go", "BEGIN", "TURN", "DONE", "PLAY"): exec(action)
    elif word in ("boardsize", "clear_board", "play") or "time_" in word: print("=\\n")
    elif word in ("grhino-setup_board", "name"): print("? unknown command\\n")
    elif word == "START": print("OK")
    elif word == "RESTART": print("UNKNOWN")
"""
KINDS = [(GtpAgent, othello.Board), (NBoardAgent, othello.Board), (GomocupAgent, gomoku.Board)]
OURS = {GtpAgent: "gtp", NBoardAgent: "nboard", GomocupAgent: "gomocup"}
each_kind = pytest.mark.parametrize(("kind", "board"), KINDS, ids=OURS.values())


class Fake:
    def __init__(self, folder):
        self.log = folder / "log"
        self.log.touch()

    def command(self, action):
        return python(FAKE, self.log, action)

    def heard(self):
        return self.log.read_text().splitlines()

    def pids(self):
        return [int(line[4:]) for line in self.heard() if line.startswith("pid ")]


@pytest.fixture
def fake(tmp_path):
    return Fake(tmp_path)


def served(kind, agent="minimax:depth=1"):
    """Our own engine, with time enough that its moves never depend on the machine."""
    options = {"time": 60} if kind is GomocupAgent else {}
    return kind(engine(OURS[kind], agent), timeout=120, **options)


def random_boards(start, count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        board = start.copy()
        for _ in range(rng.integers(0, 59)):
            board.push(rng.choice(board.legal_moves()))
            if board.is_over():
                board.pop()
                break
        yield board


@each_kind
def test_a_match_through_the_protocol_equals_the_same_match_without_it(kind, board):
    opponent = pg.Random(seed=1)
    with served(kind) as outside:
        result = pg.match(outside, opponent, board(), games=6, threads=2)
    direct = pg.match(pg.Minimax(depth=1), opponent, board(), games=6)
    assert [game.moves for game in result.games] == [game.moves for game in direct.games]


@pytest.mark.parametrize("kind", [GtpAgent, NBoardAgent])
def test_unrelated_othello_positions_in_turn(kind):
    starts = [othello.Board(name, first) for name in othello.OPENINGS for first in pg.Color]
    boards = [board for seed, at in enumerate(starts) for board in random_boards(at, 2, seed)]
    boards += [othello.Board.from_string(board.to_string()) for board in boards[:4]]
    boards += [othello.Board.from_moves(BEFORE_A_PASS + last) for last in ("", "pa", "c3")]
    boards += [othello.Board.from_string(STARTS_WITH_A_PASS), othello.Board()]
    direct = pg.Minimax(depth=1)
    with served(kind) as outside:
        for board in boards:
            after = board.copy()
            after.push(outside(board))
            # A mirrored game may break a tie the other way.
            worth = -othello.FeatureEvaluator()(after)
            assert after.is_over() or worth == pytest.approx(direct.search(board).score)


def test_unrelated_gomoku_positions_in_turn():
    starts = [
        gomoku.Board(size, rule) for size, rule in zip((9, 15, 15, 20), gomoku.RULES, strict=True)
    ]
    boards = [board for start in starts for board in [*random_boards(start, 4, 0), start]]
    boards += [gomoku.Board.from_array(b.cells, b.turn, b.rule) for b in boards[10:15]]
    boards += [*random_boards(gomoku.Board(first=pg.WHITE), 3, 0)]
    boards += [gomoku.Board.from_array(np.diag([1, 1, 1, 1, 0, 0, 0]), turn) for turn in pg.Color]
    with served(GomocupAgent) as outside:
        assert list(map(outside, boards)) == list(map(pg.Minimax(depth=1), boards))


@pytest.mark.parametrize(("kind", "board"), KINDS[::2])
def test_one_engine_plays_both_sides_of_a_game_and_of_self_play(kind, board):
    with served(kind) as outside:
        game = pg.Game.from_board(board())
        game.players = dict.fromkeys(pg.Color, outside)
        game.play()
        data = pg.selfplay(board(), outside, games=2)
    assert game.board.is_over()
    assert all(data.game(index).board.is_over() for index in range(2))


def test_an_agent_that_is_running_can_be_sent_to_an_executor():
    context = multiprocessing.get_context("spawn")
    with served(GtpAgent) as outside, ProcessPoolExecutor(1, context) as executor:
        here = pg.match(outside, pg.Random(), othello.Board(), games=2)
        there = pg.match(outside, pg.Random(), othello.Board(), games=2, executor=executor)
        assert repr(pickle.loads(pickle.dumps(outside))) == repr(outside)
    assert [game.moves for game in here.games] == [game.moves for game in there.games]


@each_kind
@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("sys.exit('no weights')", "fake exited with status 1: no weights"),
        ("print('Hmm'); time.sleep(600)", "fake did not answer within 0.5 s"),
        ("while True: print('MESSAGE thinking')", "fake did not answer within 0.5 s"),
        ("say('a1' if word.islower() else '99,0')", "fake played an illegal move"),
    ],
)
def test_a_faulty_engine_forfeits_and_leaves_nothing(
    fake, monkeypatch, kind, board, action, reason
):
    hangs = "within" in reason
    monkeypatch.setattr(_outside, "_MIN_STARTUP_SECONDS", 0)
    agent = kind(fake.command(action), timeout=0.5 if hangs else 60, name="fake")
    result = pg.match(agent, pg.Random(), board(), openings=[board()])
    assert (result.losses, result.forfeits) == (2, (2, 0))
    assert all(reason in game.headers["Termination"] for game in result.games)
    assert all_gone(fake.pids())


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("say('resign')", "resigned"),
        ("say('pass')", "illegal move"),
        ("say('banana')", "illegal move.*banana"),
        ("print('? tired\\n')", 'refused "genmove black": tired'),
    ],
)
def test_other_gtp_answers_forfeit(fake, action, reason):
    with pytest.raises(pg.Forfeit, match=reason):
        GtpAgent(fake.command(action))(othello.Board())


def test_a_renju_foul_forfeits_by_name(fake):
    board = gomoku.Board.from_moves("c8 a1 d8 c1 e8 e1 g8 a15 h8 c15", rule="renju")
    with pytest.raises(pg.Forfeit, match="overline"):
        GomocupAgent(fake.command("say('5,7')"))(board)


def test_what_a_brain_is_told(fake):
    action = "say(line[5:].strip() if word == 'PLAY' else 'SUGGEST %d,0' % (word == 'TURN'))"
    board = gomoku.Board.from_moves("h8", rule="caro")
    with GomocupAgent(fake.command(action), time=0.25, memory_mb=1) as agent:
        board.push_moves([agent(board), "b14"])
        assert agent(board) == 1
        # This brain does not know RESTART, so it is started again.
        assert agent(board.rewound()) == 0
    clock = "INFO time_left 2147483647"
    start = ["START 15", clock, "INFO rule 9", "INFO timeout_turn 250", "INFO timeout_match 0"]
    start.append("INFO max_memory 1048576")
    assert [line for line in fake.heard() if not line.startswith("pid")] == [
        *(*start, "BOARD", "7,7,2", "DONE", "PLAY 0,0", clock, "TURN 1,1", "PLAY 1,0"),
        *("RESTART", "END", *start, "BEGIN", "PLAY 0,0", "END"),
    ]


def test_a_brain_is_restarted_before_it_is_given_another_position(fake):
    with GomocupAgent(fake.command("say('0,0')")) as agent:
        agent(gomoku.Board.from_moves("h8"))
        agent(gomoku.Board.from_moves("i9"))
    assert [line for line in fake.heard() if line in ("BOARD", "RESTART")] == [
        "BOARD",
        "RESTART",
        "BOARD",
    ]


def test_a_gtp_engine_hears_only_the_new_moves_and_whole_seconds(fake):
    with pytest.warns(UserWarning, match="whole seconds"):
        agent = GtpAgent(
            fake.command("say('C3' if 'd6' in open(log.name).read() else 'F5')"), time=0.5
        )
    with agent:
        agent(othello.Board())
        agent(othello.Board.from_moves("f5d6"))
    move = ["time_left black 1 1", "genmove black"]
    start = ["boardsize 8", "time_settings 1 1 1", "clear_board"]
    assert fake.heard()[1:] == [*start, *move, "play white d6", *move, "quit"]


def test_an_nboard_engine_is_given_a_clock_that_does_not_bind(fake):
    with NBoardAgent(fake.command("say('D6')")) as agent:
        agent(othello.Board.from_moves("f5"))
    rows = "-------- " * 3 + "---O*--- ---*O--- " + "-------- " * 3
    assert f"set game (;GM[Othello]TI[24:00:00]TY[8]RE[?]BO[8 {rows}*]B[F5];)" in fake.heard()


@needs_edax
def test_edax_takes_the_time_that_it_is_given():
    board = othello.Board.from_moves("f5d6c3d3c4")
    with GtpAgent([*EDAX, "-gtp"], time=3, cwd=EDAX_FOLDER) as agent:
        agent(othello.Board.from_moves("e6f4e3f6g5d6e7f5"))
        started = time.monotonic()
        agent(board)
    assert 1 < time.monotonic() - started < 6


@needs_edax
@pytest.mark.parametrize(("kind", "flag"), [(GtpAgent, "-gtp"), (NBoardAgent, "-nboard")])
def test_edax_plays_after_a_pass_and_from_a_set_up_position(kind, flag):
    boards = [
        othello.Board.from_moves(BEFORE_A_PASS),
        othello.Board.from_string(STARTS_WITH_A_PASS),
    ]
    with kind([*EDAX, "-level", "2", flag], cwd=EDAX_FOLDER) as agent:
        for board in boards:
            board.push("pass")
            assert board.is_legal(agent(board))


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_ends_a_match_and_its_engines_while_they_think(fake, threads):
    script = (
        "import signal, sys, plyground as pg\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "agent = pg.protocols.GtpAgent(sys.argv[1:], timeout=9999)\n"
        f"pg.match(agent, pg.Random(), pg.othello.Board(), games=6, threads={threads})"
    )
    command = [sys.executable, "-c", script, *fake.command("time.sleep(600)")]
    with interruptible(command, stderr=subprocess.PIPE) as match:
        try:
            assert eventually(lambda: fake.log.read_text().count("genmove") == threads, 120)
            stop(match, "ctrl-c")
            assert match.communicate(timeout=60)[1].rstrip().endswith(b"KeyboardInterrupt")
        finally:
            match.kill()
    assert len(fake.pids()) == threads
    assert all_gone(fake.pids())


def test_an_interface_can_stop_the_engine(fake):
    event = threading.Event()
    threading.Timer(0.1, event.set).start()
    with pytest.raises(pg.Cancelled):
        choose_move(NBoardAgent(fake.command("time.sleep(600)")), othello.Board(), event)


def test_the_command_line_takes_a_command_and_no_shell_reads_it(tmp_path):
    command = " ".join(f'"{word}"' for word in engine("gtp", "alphabeta:depth=1"))
    spec = f"gtp:name=ours,command={command}"
    line = [sys.executable, "-m", "plyground", "match", "othello", spec, "random", "--games=2"]
    result = json.loads(subprocess.check_output([*line, "--json"]))
    assert (result["names"][0], result["forfeits"]) == ("ours", [0, 0])
    assert GtpAgent('a "b c"; rm $HOME').command == ("a", "b c;", "rm", "$HOME")


def test_a_program_is_found_from_here_or_from_its_own_folder(tmp_path, monkeypatch):
    name = "brain.bat" if IS_WINDOWS else "brain"
    program = tmp_path / "my engines" / name
    program.parent.mkdir()
    script = "#!/bin/sh\npwd >&2\nexit 1"
    program.write_text("@cd 1>&2\n@exit 1" if IS_WINDOWS else script)
    program.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    for command in (program, f"my engines/{name}", [f"./{name}"]):
        with pytest.raises(pg.Forfeit, match=r"status 1: .*my engines$"):
            GomocupAgent(command, cwd="my engines")(gomoku.Board())


def test_the_users_mistakes_are_errors_and_not_forfeits(fake):
    command = fake.command("say('0,0')")
    black_twice = gomoku.Board.from_array(np.diag([1] + [0] * 14), pg.BLACK, "renju")
    for error, message, call in [
        (FileNotFoundError, "no such program", lambda: GtpAgent("no-such")(othello.Board())),
        (ValueError, "empty", lambda: GtpAgent("")),
        (TypeError, "command", lambda: GtpAgent(3)),
        (ValueError, "time", lambda: GomocupAgent(command, time=0)),
        (ValueError, "depth", lambda: NBoardAgent(command, depth=0)),
        (TypeError, "plays othello", lambda: GtpAgent(command)(gomoku.Board())),
        (ValueError, "set-up", lambda: GtpAgent(command)(othello.Board("parallel"))),
        (ValueError, "connect", lambda: GomocupAgent(command)(gomoku.Board(3, connect=3))),
        (ValueError, "counting", lambda: GomocupAgent(command)(black_twice)),
    ]:
        with pytest.raises(error, match=message):
            call()


@pytest.fixture
def rhino():
    try:
        program = _outside._find_program("gtp-rhino", None)
    except FileNotFoundError:
        if os.environ.get("CI"):
            raise
        pytest.skip("needs gtp-rhino, from Debian's package grhino")
    with GtpAgent([program, "--level=1", "--book=0"]) as agent:
        yield agent


def test_whole_games_against_grhino(rhino):
    with served(GtpAgent, "engine:depth=4") as ours:
        result = pg.match(ours, rhino, othello.Board(), games=10, threads=2)
    assert all(game.board.is_over() for game in result.games)
    assert result.wins > result.losses


def test_grhino_follows_passes_and_set_up_positions(rhino):
    openings = [othello.Board(name, first) for name in othello.OPENINGS[:4] for first in pg.Color]
    openings += [othello.Board.from_moves(BEFORE_A_PASS)]
    openings += [othello.Board.from_string(STARTS_WITH_A_PASS)]
    result = pg.match(rhino, pg.Random(), othello.Board(), openings=openings)
    assert all(game.board.is_over() for game in result.games)
    assert any(othello.PASS in game.moves for game in result.games[:16])


def test_a_gtp_engine_follows_changes_of_size():
    starts = [othello.Board(size=4), othello.Board("mirrored", size=6), othello.Board()]
    with served(GtpAgent) as agent:
        for start in [*starts, othello.Board("ring", size=10), othello.Board(size=4)]:
            game = othello.Game(agent, pg.Random(3), board=start)
            game.play()
            assert game.board.is_over()
            assert "Termination" not in game.headers


@pytest.mark.parametrize(("kind", "words"), [(GtpAgent, "not play on 6x6"), (NBoardAgent, "8x8")])
def test_a_size_that_the_engine_lacks_is_an_error_and_not_a_forfeit(kind, words):
    with served(kind, "engine") as agent, pytest.raises(ValueError, match=words):
        pg.match(agent, pg.Random(), othello.Board(size=6), games=2)
