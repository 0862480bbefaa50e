"""`checkpoint=` in matches, round-robins, sequential tests and games for one."""

import concurrent.futures
import json
import os
import shutil
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.arena import _checkpoint, _openings, _playing
from plyground.examples import ConnectFour, Nim, Pig
from support.fresh_python import PREAMBLE, environment
from support.positions import first_move, give_up
from support.processes import eventually, interruptible, stop

FIXTURE = Path(__file__).parents[1] / "fixtures" / "match-v1.jsonl"
BOARD = othello.Board(size=6)
A, B = pg.MCTS(6), pg.Random()

RUNS = {
    "match": lambda **options: pg.match(A, B, BOARD, 40, **options),
    "round_robin": lambda **options: pg.round_robin([A, B, give_up], BOARD, 12, **options),
    "sprt": lambda **options: pg.sprt(A, B, BOARD, 0, 10, **options),
    "evaluate": lambda **options: pg.evaluate(B, lines.Board(), 40, max_turns=20, **options),
    "python": lambda **options: pg.match(A, B, ConnectFour().board(), 30, max_turns=15, **options),
    "chance": lambda **options: pg.sprt(A, B, Pig(12).board(), games=40, **options),
}


def untimed(data):
    if isinstance(data, dict):
        return {name: untimed(value) for name, value in data.items() if name != "seconds_per_move"}
    return list(map(untimed, data)) if isinstance(data, list) else data


def stored_games(path):
    return sum(b'"moves"' in line for line in path.read_bytes().split(b"\n")[:-1])


def as_in_fixture(path, a=B, b=None, board=BOARD, games=8, **options):
    return pg.match(a, b or pg.Random(seed=1), board, games, checkpoint=path, **options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def handed_out(monkeypatch):
    """The number of each game that is given to be played."""
    numbers, play = [], _playing._play_batch

    def spy(agents, pairings, *rest):
        numbers.extend(pairing.number for pairing in pairings)
        return play(agents, pairings, *rest)

    monkeypatch.setattr(_playing, "_play_batch", spy)
    return numbers


@pytest.mark.parametrize("name", RUNS)
def test_an_interrupted_run_goes_on_to_the_same_result(name, path, monkeypatch, handed_out):
    run, add = RUNS[name], _checkpoint.Checkpoint.add
    whole = untimed(run().to_dict())

    def interrupting(checkpoint, record):
        add(checkpoint, record)
        if stored_games(path) in (7, 12, 21):
            raise KeyboardInterrupt

    monkeypatch.setattr(_checkpoint.Checkpoint, "add", interrupting)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        for options in ({"threads": 1}, {}, {"executor": pool}):
            with pytest.raises(KeyboardInterrupt):
                run(checkpoint=path, tag="v1", **options)
    handed_out.clear()
    resumed = run(checkpoint=path, tag="v1").to_dict()
    assert untimed(resumed) == whole
    assert min(handed_out) == 21

    monkeypatch.setattr(_playing, "_play_batch", None)
    monkeypatch.setattr(_openings.OpeningFilter, "lines", None)
    content = path.read_bytes()
    assert run(checkpoint=path, tag="v1").to_dict() == resumed
    assert path.read_bytes() == content
    assert os.listdir(path.parent) == [path.name]


def test_a_file_cut_at_any_place_after_its_settings_resumes(path):
    whole = untimed(as_in_fixture(path).to_dict())
    content = path.read_bytes()
    ends = [place + 1 for place, byte in enumerate(content) if byte == ord("\n")]
    for length in {*range(ends[0], len(content), 97), *ends, *(end - 1 for end in ends[1:])}:
        path.write_bytes(content[:length])
        assert untimed(as_in_fixture(path).to_dict()) == whole
        assert len(list(map(json.loads, path.read_bytes().splitlines()))) == len(ends)


SLOW_MATCH = """
import sys, time
def slow(board):
    time.sleep(0.001)
    return board.legal_moves()[0]
pg.match(slow, pg.Random(), othello.Board(size=6), 600, checkpoint=sys.argv[1], tag="v1")
"""


@pytest.mark.parametrize("ending", ["kill", "ctrl-c"])
def test_a_process_holds_its_checkpoint_until_it_is_stopped(ending, path, handed_out):
    def slow(board):
        raise ZeroDivisionError

    def resume():
        pg.match(slow, pg.Random(), BOARD, 600, checkpoint=path, tag="v1")

    command = [sys.executable, "-c", PREAMBLE + SLOW_MATCH, path]
    with interruptible(command, env=environment(), stderr=subprocess.DEVNULL) as process:
        try:
            assert eventually(lambda: path.exists() and stored_games(path) >= 3)
            with pytest.raises(ValueError, match=r"run\.jsonl is being written by another run"):
                resume()
        finally:
            stop(process, ending)
    with pytest.raises(ZeroDivisionError):
        resume()
    assert 3 <= handed_out[0] == stored_games(path) < 600


def test_a_version_1_checkpoint_resumes(path, handed_out):
    """The fixture has five of eight games."""
    shutil.copy(FIXTURE, path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*was begun by plyground")
        result = as_in_fixture(path)
    _, openings, *games = (json.loads(line) for line in FIXTURE.read_text().splitlines())
    assert handed_out == [5, 6, 7]
    for number, (_, game) in enumerate(games):
        moves = openings[1]["openings"][number // 2] + game["moves"]
        assert list(result.games[number].moves) == moves
        assert result.games[number].result == np.sign(game["payoff"])


def test_a_test_that_ran_out_of_games_goes_on_with_more(path, handed_out):
    assert RUNS["sprt"](checkpoint=path, games=20).decision is None
    handed_out.clear()
    resumed = RUNS["sprt"](checkpoint=path)
    assert handed_out[0] == 20
    assert untimed(resumed.to_dict()) == untimed(RUNS["sprt"]().to_dict())
    with pytest.raises(ValueError, match=r"it has elo1 10\.0, not 5\.0"):
        pg.sprt(A, B, BOARD, 0, 5, checkpoint=path)


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"games": 10}, "games 8, not 10"),
        ({"max_turns": 5}, "max_turns None, not 5"),
        ({"tag": "new"}, "tag None, not 'new'"),
        ({"names": ("x", "y")}, "names"),
        ({"a": A}, "agent 1 .*Random.*, not .*MCTS"),
        ({"b": pg.Random(seed=2)}, "agent 2"),
        ({"b": first_move}, "agent 2 .*first_move"),
        ({"board": othello.Board()}, "rules"),
        ({"board": othello.Board("parallel", size=6)}, "position"),
        ({"board": gomoku.Board()}, "game 'othello', not 'gomoku'"),
        ({"openings": pg.arena.openings(BOARD, 4)}, "openings"),
    ],
)
def test_another_run_is_refused_and_the_file_kept(options, difference, path):
    shutil.copy(FIXTURE, path)
    with pytest.raises(ValueError, match=f"another run: it has {difference}"):
        as_in_fixture(path, **options)
    assert path.read_bytes() == FIXTURE.read_bytes()


def test_other_openings_weights_and_kinds_of_run_are_told_apart(path):
    def run(kind=pg.match, weight=1, seed=0):
        agent = pg.AlphaBeta(1, othello.SquareEvaluator(np.full(64, weight)))
        starts = pg.arena.openings(othello.Board(), 2, seed=seed)
        return kind(agent, B, othello.Board(), openings=starts, checkpoint=path)

    run()
    for name, options in {
        "run": {"kind": pg.sprt},
        "agent": {"weight": 2},
        "open": {"seed": 1},
    }.items():
        with pytest.raises(ValueError, match=f"it has {name}"):
            run(**options)


def test_rules_in_python_are_told_apart_by_their_settings_and_their_games(path, monkeypatch):
    pg.match(A, B, Nim().board(), 8, checkpoint=path)
    with pytest.raises(ValueError, match="it has rules"):
        pg.match(A, B, Nim((3, 4, 6)).board(), 8, checkpoint=path)
    monkeypatch.setattr(Nim, "utility", lambda self, state, old=Nim.utility: -old(self, state))
    with pytest.raises(ValueError, match="game 0 does not replay"):
        pg.match(A, B, Nim().board(), 8, checkpoint=path)


def test_python_code_resumes_without_a_tag_but_with_a_warning(path):
    with warnings.catch_warnings(action="error"):
        first = as_in_fixture(path, first_move)
    with pytest.warns(UserWarning, match="has 8 games, and the Python code of first_move"):
        assert as_in_fixture(path, first_move).to_dict() == first.to_dict()
    with pytest.warns(UserWarning, match="tag is not used"):
        as_in_fixture(None, tag="v1")


def with_line(number, change):
    lines = FIXTURE.read_bytes().splitlines(keepends=True)
    lines[number - 1] = change(lines[number - 1])
    return b"".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my notes", "not the checkpoint of a match"),
        (b"\xff\0" * 1000 + b"\n", "not the checkpoint of a match"),
        (FIXTURE.with_name("tuning-v2.json").read_bytes(), "not the checkpoint of a match"),
        (with_line(1, lambda line: line.replace(b'"version": 1', b'"version": 2')), "newer"),
        (with_line(4, lambda line: line.replace(b"true", b"false")), "line 4 of the checkpoint"),
        (with_line(4, lambda line: b""), "line 4 of the checkpoint"),
        (with_line(4, lambda line: line * 2), "line 5 of the checkpoint"),
    ],
    ids=["text", "binary", "tuning", "newer", "edited", "line lost", "line repeated"],
)
def test_what_is_no_sound_checkpoint_is_refused_and_kept(content, message, path):
    path.write_bytes(content)
    with pytest.raises(pg.ParseError, match=rf"run\.jsonl.*{message}"):
        as_in_fixture(path)
    assert path.read_bytes() == content


def test_a_damaged_last_line_is_played_again(path):
    whole = untimed(as_in_fixture(path).to_dict())
    *kept, _ = path.read_bytes().splitlines(keepends=True)
    misfit = b"[%d,{}]\n" % zlib.crc32(b"{}", json.loads(kept[-1])[0])
    for last in (b"\0" * 50 + b"\n", misfit):
        path.write_bytes(b"".join(kept) + last)
        with pytest.warns(UserWarning, match="the last line"):
            assert untimed(as_in_fixture(path).to_dict()) == whole


def test_a_place_that_cannot_be_written_fails_before_any_game(path, handed_out):
    with pytest.raises(FileNotFoundError, match=r"absent[/\\]+run\.jsonl'"):
        as_in_fixture(path.parent / "absent" / path.name)
    with pytest.raises(OSError, match=path.parent.name):
        as_in_fixture(path.parent)
    with pytest.raises(TypeError, match="checkpoint must be a path"):
        as_in_fixture(True)
    assert not handed_out
    path.touch()
    assert len(as_in_fixture(path).points) == 8
