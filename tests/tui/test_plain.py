"""The command's flags, and the line-by-line game."""

import concurrent.futures
import io
import os
import subprocess
import sys

import pytest

import plyground as pg
from plyground import cli, lines
from support.terminal import GOMOKU_FIVE, OTHELLO_TO_PASS, OTHELLO_WIPEOUT, PATIENCE

COMMAND = [sys.executable, "-m", "plyground", "play"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@pytest.fixture
def play(monkeypatch, capsys):
    def run(flags, *typed, status=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        assert cli.main(["play", *flags.split()]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


def test_a_whole_game_of_othello_and_another(play):
    output = play("othello --players people", *OTHELLO_WIPEOUT, "y", *OTHELLO_WIPEOUT, "n", "f5")
    assert output.startswith("Welcome")
    assert "Legal: d3(1) c4(1) f5(1) e6(1)" in output
    assert "Black wins, 13 to 0. Black 2, drawn 0, White 0." in output
    assert output.endswith("Another game? [y/n] n\nThanks for playing. Goodbye!\n")


def test_a_whole_game_of_gomoku_chosen_from_the_list(play):
    output = play("--players people --size 18", "chess", "2", *GOMOKU_FIVE)
    assert "Gomoku, 18x18 freestyle" in output
    assert "Winning line: h8 i8 j8 k8 l8" in output


def test_a_whole_game_of_color_lines(play):
    game = lines.Game(pg.Random(), lines.Board(4))
    game.play()
    output = play("lines --seed 4", *map(game.board.move_name, game.moves), "scores")
    assert f"Game over: {game.result} points in {len(game.moves)} moves." in output
    assert "Color Lines, balls scoring\n  1." in output


def test_agents_play_to_the_end_without_input(play):
    game = pg.othello.Game(pg.othello.StabilityPlayer(1), pg.Minimax(1))
    game.play()
    output = play("othello --black novice --white minimax:depth=1")
    assert f"{max(game.board.counts())} to {min(game.board.counts())}." in output


def test_lines_as_people_type_them_and_refusals(play):
    typed = ["\ufeff F5 \r", "", "a1", "\x1b[2J", "d6", "B", "hint", "moves", "help", "q", "d6"]
    output = play("othello --players people --hint minimax:depth=1", *typed)
    hint = pg.Minimax(1)(pg.othello.Board.from_moves("f5"))
    assert "Refused: a1 is illegal: it flips no disc." in output
    assert "Took back d6." in output
    assert f"Try {pg.othello.Board().move_name(hint)}." in output
    assert "  1. f5\n" in output
    assert "\x1b" not in output


def test_a_pass_is_announced(play):
    assert "Black has no move and must pass." in play("othello --players people", *OTHELLO_TO_PASS)


def test_a_students_agent_plays_and_a_saved_file_resumes(play, tmp_path):
    (tmp_path / "pupil.py").write_text("def first(board):\n    return board.legal_moves()[0]\n")
    assert "White plays a15." in play("gomoku --level pupil.py:first", "h8", "save my game")
    assert "White plays b15." in play("--resume gomoku", "h9")
    assert len(pg.load(tmp_path / "my game.json")[0].moves) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("othello --size 9", "size is 4, 6, 8 or 10, not 9"),
        ("othello --rule caro", "--rule does not apply to othello"),
        ("othello --level 99", "unknown level '99': choose from random, novice"),
        ("othello --level classic", "there is no classic agent for othello"),
        ("gomoku --connect 4 --level classic", "needs connect=5"),
        ("gomoku --rule renju --first white", "Black moves first in Renju"),
        ("--size 99", "26"),
        ("--black random", "name the game"),
        ("lines --host 0", "--host does not go with lines"),
        ("othello --host 0 --level 2", "--level does not go with --host"),
        ("othello --host 0 --code abc", "a code has 6 to 64 characters"),
        ("othello --host port", "expected [ADDRESS:]PORT"),
        ("othello --code ABCDEF", "--code needs --host or --join"),
        ("othello --seed -1", "seed must be at least 0"),
        ("--resume", "there is no unfinished game"),
        ("--resume missing.json", "missing.json"),
    ],
)
def test_a_mistake_gets_one_line(play, flags, message):
    error = play(flags, status=2)
    assert message in error
    assert error.count("\n") == 1


def test_a_killed_game_resumes(play):
    with subprocess.Popen([*COMMAND, "othello", "--players", "people"], **PIPES) as process:
        process.stdin.write("f5\nd6\n")
        process.stdin.flush()
        assert any("White plays d6" in line for line in process.stdout)
        process.kill()
    assert "  1. f5     d6\n" in play("--resume", "moves")


def test_two_processes_play_over_loopback():
    with subprocess.Popen([*COMMAND, "gomoku", "--host", "0"], **PIPES) as host:
        try:
            told = (line.split()[1] for line in host.stdout if line.startswith(("Hosting", "Code")))
            address, code = next(told), next(told)
            host.stdin.write("\n".join([*GOMOKU_FIVE[::2], "n\n"]))
            host.stdin.flush()
            # On Windows a pipe holds only a few boards, so the host is heard meanwhile.
            heard = concurrent.futures.ThreadPoolExecutor(1).submit(host.stdout.read)
            guest = subprocess.check_output(
                [*COMMAND, "gomoku", "--join", address],
                input="\n".join([code, *GOMOKU_FIVE[1::2], "n\n"]),
                text=True,
                timeout=PATIENCE * 2,
            )
            assert "Black wins in 9 moves." in guest
            assert "Black wins in 9 moves." in heard.result()
        finally:
            host.kill()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_without_the_extra_gets_the_plain_game():
    program = (
        "import sys; sys.modules.update(textual=None, rich=None, platformdirs=None)\n"
        "from plyground.cli import main; sys.exit(main(['play', 'othello']))"
    )
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"f5\nq\n")
        done = subprocess.run(
            [sys.executable, "-c", program],
            stdin=terminal,
            stdout=terminal,
            stderr=subprocess.PIPE,
            env=os.environ | {"TERM": "xterm"},
            timeout=PATIENCE * 2,
        )
        os.close(terminal)
        shown = b""
        while b"Goodbye" not in shown:
            shown += os.read(keyboard, 1 << 16)
    finally:
        os.close(keyboard)
    assert done.returncode == 0
    assert b'pip install "plyground[play]"' in done.stderr
    assert b"Black plays f5.\a" in shown


@pytest.mark.parametrize("level", ["history", "champion"])
def test_othello_is_played_on_another_size(play, level):
    output = play(f"othello --size 4 --level {level}", "b1", "hint", "quit")
    assert "Othello 4x4, standard opening" in output
    assert "Try " in output
