"""`plyground match` and `plyground evaluate`."""

import json
import os
import subprocess
import sys

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support.fresh_python import environment, run_python
from support.positions import first_move, names

OWN_AGENTS = """
def lowest(board):
    return board.legal_moves()[0]

class Lowest:
    def __call__(self, board):
        return lowest(board)

def discs(board):
    return board.margin() * board.turn

def cheat(board):
    return board.moves[0]

def crash(board):
    return 1 / 0

def interrupted(board):
    raise KeyboardInterrupt
"""


@pytest.fixture(autouse=True)
def _a_users_module(write):
    write({"own_agents.py": OWN_AGENTS})


def printed_json(run, command):
    status, output, errors = run(f"{command} --json")
    assert (status, errors) == (0, "")
    return json.loads(output)


def named_moves(result):
    return [names(game.board, game.moves) for game in result.games]


@pytest.mark.parametrize(
    ("words", "a", "b", "board"),
    [
        (
            "gomoku alphabeta:depth=2,width=5,pvs=off classic:as_printed=yes --size 9 --rule caro",
            pg.AlphaBeta(2, width=5, pvs=False),
            gomoku.ClassicScorer(as_printed=True),
            gomoku.Board(9, "caro"),
        ),
        (
            "gomoku Minimax:nodes=50 random:seed=4 --size 6 --connect 4 --first white",
            pg.Minimax(nodes=50),
            pg.Random(4),
            gomoku.Board(6, connect=4, first=pg.WHITE),
        ),
        (
            "othello stability:level=2 history:depth=2,endgame=4 --opening ring",
            othello.StabilityPlayer(2),
            othello.HistoryPlayer(2, 4),
            othello.Board("ring"),
        ),
    ],
)
def test_a_match_is_the_librarys(run, words, a, b, board):
    printed = printed_json(run, f"match {words} --games 4 --seed 7 --threads 2")
    result = pg.match(a, b, board, games=4, seed=7)
    assert (printed["names"], printed["games"]) == ([repr(a), repr(b)], named_moves(result))
    for name in ("wins", "draws", "losses", "score", "elo"):
        assert printed[name] == getattr(result, name)
    assert tuple(printed["elo_interval"]) == result.elo_interval


def test_an_evaluation_is_the_librarys(run):
    options = "--games 3 --seed 2 --max-turns 20 --scoring klines --show-cells"
    printed = printed_json(run, f"evaluate lines expectimax {options}")
    board = lines.Board(scoring="klines", show_cells=True)
    report = pg.evaluate(pg.Expectimax(), board, games=3, seed=2, max_turns=20)
    assert (printed["scores"], printed["turns"]) == (report.scores.tolist(), report.turns.tolist())
    assert printed["games"] == named_moves(report)


@pytest.mark.parametrize(
    "agent", ["own_agents:lowest", "own_agents.py:lowest", "own_agents:Lowest"]
)
def test_a_users_own_agent_plays(run, agent):
    printed = printed_json(run, f"match othello {agent} random --games 2")
    assert printed["games"] == named_moves(pg.match(first_move, pg.Random(), othello.Board(), 2))


@pytest.mark.parametrize("source", ["own_agents:discs", "my,weights.json"])
def test_an_evaluator_is_a_function_or_a_weights_file(run, source):
    discs = othello.FeatureEvaluator({"discs": 1})
    discs.save("my,weights.json")
    printed = printed_json(
        run, f"match othello minimax:evaluator={source},depth=1 random --games 2"
    )
    result = pg.match(pg.Minimax(1, discs), pg.Random(), othello.Board(), games=2)
    assert printed["games"] == named_moves(result)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required"),
        ("mach", "invalid choice"),
        ("match chess random random", "chess"),
        ("match lines random random", "lines"),
        ("match othello random", "required"),
        ("match othello randon random", "unknown agent 'randon'"),
        ("match othello classic random", "no classic agent for othello"),
        ("match othello alphabeta:deep=3 random", "no option 'deep'"),
        ("match othello alphabeta:depth=2,depth=3 random", "depth is given twice"),
        ("match othello alphabeta:3 random", "key=value"),
        ("match othello alphabeta:depth=three random", "depth must be an integer"),
        ("match othello alphabeta:time=-1 random", "time must be"),
        ("match othello alphabeta:evaluator=absent.json random", "absent.json"),
        ("match othello alphabeta:evaluator=own_agents.py random", "not valid JSON"),
        ("match othello absent:agent random", "absent"),
        ("match othello absent.py:agent random", "absent.py"),
        ("match othello own_agents:absent random", "own_agents has no absent"),
        ("match othello own_agents:cheat random --games 2", "agent cheat"),
        ("match othello own_agents:crash random --games 2", "line 15: ZeroDivisionError"),
        ("match othello random random --games 0", "games must be at least 1"),
        ("match othello random random --games many", "--games"),
        ("match othello random random --seed -1", "seed"),
        ("match othello random random --size 9", "size is 4, 6, 8 or 10, not 9"),
        ("match othello random random --rule caro", "--rule does not apply to othello"),
        ("match gomoku random random --size 99", "size is 3 to 26"),
        ("match gomoku random random --rule renju --first white", "Black moves first"),
        ("match othello \x1b[2J\nx random", "unknown agent"),
        ("match othello random random \x1b[2J\nx", "unrecognized"),
        ("evaluate lines alphabeta", "two-player"),
        ("evaluate lines random --max-turns 0", "at least 1"),
    ],
)
def test_a_mistake_gets_one_plain_line_and_status_2(run, command, message):
    status, output, errors = run(command)
    assert (status, output) == (2, "")
    assert message in errors
    assert errors.removesuffix("\n").isprintable()


def test_a_warning_is_one_line_on_standard_error(run):
    status, output, errors = run("match gomoku random random --size 3 --connect 3 --games 9000")
    assert (status, errors.count("\n")) == (0, 1)
    assert "warning: 9,000 games share only" in errors
    assert "9,000 games" in output


def test_ctrl_c_is_quiet_with_status_130(run):
    assert run("match othello own_agents:interrupted random --games 2") == (130, "", "")


@pytest.mark.parametrize(
    ("command", "shown"),
    [("--version", pg.__version__), ("--help", "evaluate"), ("match --help", "module:callable")],
)
def test_help_goes_to_standard_output(run, command, shown):
    status, output, errors = run(command)
    assert (status, errors) == (0, "")
    assert shown in output


def test_the_module_is_the_command():
    good = run_python("-m", "plyground", "match", "gomoku", "classic", "random", "--games", "4")
    assert (good.returncode, good.stderr) == (0, "")
    assert "ClassicScorer() against Random(), 4 games\nScore 100.0%" in good.stdout
    bad = run_python("-m", "plyground", "evaluate", "lines", "nobody")
    assert (bad.returncode, bad.stdout, bad.stderr.count("\n")) == (2, "", 1)


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "plyground", "evaluate", "lines", "random"]
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        finished = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, env=environment())
    assert (finished.returncode, finished.stderr) == (141, b"")
