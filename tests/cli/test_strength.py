"""The `sprt` command, and `--checkpoint`."""

import json
from pathlib import Path

import pytest

import plyground as pg
from plyground import othello

SPRT = "sprt othello alphabeta:depth=2 alphabeta:depth=1 --size 6"


def test_sprt_equals_the_function_and_draws_its_plot(run):
    flags = "--elo0 -5 --elo1 40 --alpha 0.02 --beta 0.1 --model normalized --seed 3"
    status, output, errors = run(f"{SPRT} {flags} --json --plot llr.png")
    agents = pg.AlphaBeta(2), pg.AlphaBeta(1), othello.Board(size=6)
    expected = pg.sprt(*agents, -5, 40, 0.02, 0.1, model="normalized", seed=3)
    printed = json.loads(output)
    assert (status, errors, printed["decision"]) == (0, "", "H1")
    assert (printed["llr"], printed["points"]) == (expected.llr, expected.points)
    assert Path("llr.png").read_bytes().startswith(b"\x89PNG")
    assert "No decision" in run(f"{SPRT} --games 4")[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--elo1 -1", "elo0 must be less than elo1"),
        ("--batch 0", "batch must be at least 1"),
        ("--plot llr.txt", "must end in .png"),
        ("--plot absent/llr.png", "absent/llr.png"),
        ("--plot run.svg --checkpoint run.svg", "different files"),
        ("--checkpoint absent/run.jsonl", "absent/run.jsonl"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(run, flags, message):
    status, output, errors = run(f"{SPRT} {flags}")
    assert (status, output, errors.count("\n"), list(Path().iterdir())) == (2, "", 1, [])
    assert message in errors


@pytest.mark.parametrize(
    "command", [SPRT, "match gomoku random random --size 7", "evaluate lines random"]
)
def test_the_same_command_resumes_its_checkpoint_and_no_other_touches_it(run, command):
    command += " --games 6 --json --checkpoint run.jsonl --tag v1"
    first = run(command)
    content = Path("run.jsonl").read_bytes()
    # The times are the same only if no game was played again.
    assert run(command) == first == (0, first[1], "")
    assert "it has seed 0, not 1" in run(f"{command} --seed 1")[2]
    pg.save([othello.Board()], "games.json")
    assert run("convert games.json run.jsonl --to json")[0] == 2
    assert Path("run.jsonl").read_bytes() == content
