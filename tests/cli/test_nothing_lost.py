"""No command destroys an input or earlier training, or leaves a flag unused in silence."""

import io
import os
import re
import sys
from pathlib import Path

import pytest

import plyground as pg
from plyground import cli, formats, othello

TUNE = "tune othello --depth 1 --games 16 --test-games 40"
RETRAIN = "retrain lines --turns 1"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _files(run, write):
    for name, moves in (("a", "f5d6"), ("b", "d3c5"), ("c", "c4")):
        pg.save(othello.Board.from_moves(moves), f"{name}.ggf")
    write({"two.txt": "f5d6\nf5f6\n", "empty.txt": "", "old.bin": "hours of training"})
    write({"renju.sgf": "(;GM[4]RU[renju]RE[W+R];B[hh]C[Solid];W[ig])"})
    othello.FeatureEvaluator().save("w.json")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert a.ggf b.ggf --to pgn", "b.ggf looks like an input"),
        ("convert a.ggf a.ggf", "a.ggf is an input"),
        ("convert a.ggf two.txt ./two.txt --game 1", "two.txt is an input"),
        ("convert a.ggf - --to dataset", "a dataset is a folder"),
        ("convert a.ggf s3://bucket/a.pgn", "is a URL"),
        ("show a.ggf --svg a.ggf", "which is a game file"),
        ("show a.ggf --svg b.ggf", "which is a game file"),
        (f"{RETRAIN} --out old.bin", "old.bin exists: go on from it with --start"),
        (f"{RETRAIN} --out s3://bucket/w.bin", "is a URL"),
        ("tune othello --start w.json --checkpoint w.json", "which is --start"),
        ("tune othello --start s3://bucket/w.json", "is a URL"),
        ("tune othello --out s3://bucket/w.json", "is a URL"),
        ("tune gomoku --start w.json", "is for othello, not for gomoku"),
        ("notebooks s3://bucket/course", "is a URL"),
        ("tournament othello s3://bucket/class", "is a URL"),
        ("match othello s3://bucket/bot.py:play random", "is a URL"),
        ("selfplay othello random --out s3://bucket/run", "is a URL"),
    ],
)
def test_a_refusal_changes_nothing(command, message, run):
    before, names = contents(), sorted(os.listdir())
    status, _, errors = run(command)
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert (contents(), sorted(os.listdir())) == (before, names)


def test_a_dataset_is_for_its_own_game_and_is_not_written_over(run):
    pg.selfplay(othello.Board(), pg.Random(), 4, out="data")
    before = contents()
    assert "games of othello, not of gomoku" in run("tune gomoku --data data --start w.json")[2]
    assert "part of --data" in run("tune othello --data data --out data/_manifest.json")[2]
    assert contents() == before


@pytest.mark.parametrize("command", ["convert t.txt {} --to json", "show t.txt --svg {}"])
def test_games_are_not_written_over_training(command, run, write, tmp_path):
    write({"t.txt": "f5d6"})
    run("selfplay othello random --games 2 --out made")
    run("tune othello --games 8 --depth 1 --out tuned.json --checkpoint log.json")
    othello.PatternEvaluator.untrained().save("patterns.bin")
    dataset = [f"made/{path.name}" for path in (tmp_path / "made").glob("[!.]*")]
    for name in ("tuned.json", "log.json", "patterns.bin", *dataset):
        before = (tmp_path / name).read_bytes()
        status, _, errors = run(command.format(name))
        assert (status, (tmp_path / name).read_bytes() == before) == (2, True)
        assert "holds training" in errors


def test_the_last_file_of_a_glob_is_kept(run):
    old = Path("c.ggf").read_bytes()
    status, _, errors = run("convert a.ggf b.ggf c.ggf")
    assert (status, Path("c.ggf.1.bak").read_bytes()) == (0, old)
    assert "warning: c.ggf was replaced, and the old one is kept as c.ggf.1.bak" in errors
    assert run("convert a.ggf b.ggf c.ggf") == (0, "", "2 games written\n")
    assert not Path("c.ggf.2.bak").exists()


@pytest.mark.parametrize(
    "command",
    ["a.ggf out.pgn", "a.ggf out.txt --to pgn", "all.json a.ggf all.json", "a.ggf b.ggf --force"],
)
def test_an_ordinary_conversion_can_be_repeated(command, run):
    Path("all.json").write_text(formats.dumps(pg.load("a.ggf")))
    for _ in range(2):
        status, _, errors = run(f"convert {command}")
        assert (status, "warning" in errors) == (0, False)


def test_weights_that_lost_do_not_replace_their_start(run):
    start = Path("w.json").read_bytes()
    status, output, errors = run(f"{TUNE} --step 5 --start w.json --out w.json")
    assert (status, "over the start: -" in output) == (0, True)
    assert "they are in w.tuned-1.json" in errors
    assert Path("w.json").read_bytes() == start
    assert run(f"{TUNE} --step 5 --start w.json --out w.json --force")[::2] == (0, "")
    assert Path("w.json").read_bytes() == Path("w.tuned-1.json").read_bytes()


def test_earlier_training_is_copied_before_it_is_replaced(run):
    old = Path("w.json").read_bytes()
    assert "kept as w.json.1.bak" in run(f"{TUNE} --out w.json")[2]
    assert Path("w.json.1.bak").read_bytes() == old != Path("w.json").read_bytes()
    assert run(f"{RETRAIN} --out old.bin --force")[::2] == (0, "")
    old = Path("old.bin").read_bytes()
    assert run("retrain lines --turns 50 --start old.bin --out old.bin")[0] == 0
    assert Path("old.bin.1.bak").read_bytes() == old != Path("old.bin").read_bytes()


def test_saving_a_game_keeps_the_file_that_it_replaces(run):
    old = Path("two.txt").read_bytes()
    _, _, errors = run("play --resume two.txt", "save two.txt", "e6", "save two.txt")
    assert "holds 2 games, and the last one is resumed" in errors
    assert [path.read_bytes() for path in Path().glob("*.bak")] == [old]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match othello random random --opening ring --openings two.txt", "--opening is not used"),
        ("selfplay othello random --games 2 --out d --first white --openings two.txt", "--first"),
        ("show two.txt --list --ply 1", "--ply is not used"),
        ("show two.txt --svg one.svg", "only the first game is drawn"),
        ("show two.txt --rule renju --format transcript", "game 1 is othello, so rule='renju'"),
        ("show renju.sgf --rule caro", "game 1 has the rule renju, so rule='caro' is not used"),
        ("convert empty.txt a.ggf out.pgn", "empty.txt: no games found"),
        ("convert renju.sgf out.pos", "pos cannot hold the comments of 1 game"),
        ("convert renju.sgf out.pos", "pos cannot hold the recorded result of 1 game"),
        ("solve empty.txt", "no positions found"),
        (f"{TUNE} --tag mine", "tag is not used"),
        (f"{TUNE} --force", "--force is not used"),
        ("play othello --black person --white random --level 2", "--level is not used"),
        ("play othello --white random --level 2", "--level is not used"),
        ("play othello --black person --white person --players watch", "--players is not used"),
        ("play othello --players people --colour white", "--colour is not used"),
        ("play othello --players people --seed 0", "--seed is not used"),
        ("play gomoku --players people --hide-flips", "--hide-flips is not used"),
        ("play lines --players people", "--players is not used"),
    ],
)
def test_what_is_not_used_is_reported(command, message, run):
    status, _, errors = run(command)
    assert status == 0, errors
    assert any(
        line.startswith("plyground: warning: ") and message in line for line in errors.splitlines()
    )


@pytest.mark.parametrize(
    "command",
    [
        "match othello random random --size 8 --openings two.txt",
        "show two.txt --game 2 --svg one.svg",
        "show renju.sgf --rule renju --size 15",
        "play othello --level random --seed 0 --colour black --hide-flips",
        "play othello --black person --level 2",
        "play lines --seed 0",
    ],
)
def test_what_is_used_is_not(command, run):
    assert run(command)[::2] == (0, "")


def test_the_librarys_unused_arguments_are_reported():
    with pytest.warns(UserWarning, match="already decoded"):
        formats.loads("f5", encoding="latin-1")
    pg.save(pg.load("a.ggf"), "a.wtb")
    with pytest.warns(UserWarning, match="binary format"):
        pg.load("a.wtb", encoding="latin-1")
    with pytest.warns(UserWarning, match="a stream has none"):
        pg.save(pg.load("a.ggf"), os.devnull, format="wthor")
    with pytest.warns(UserWarning, match="forfeits at timeout=1"):
        pg.protocols.GomocupAgent("engine", time=2, timeout=1)


def test_a_tournament_uses_or_names_every_file_even_on_a_western_console(
    write, monkeypatch, capsys
):
    others = ["Max.PY", "ned.py.txt", "pam.ipynb", "zoe/agent.py", "notes.txt", "_common.py"]
    write(
        {
            f"class/{name}": "def agent(b): return b.legal_moves()[0]"
            for name in ["李明.py", *others]
        }
    )
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", console)
        command = "tournament othello class --games 2 --baseline random --baseline random"
        assert cli.main(command.split()) == 0
    assert rb"\u674e\u660e" in console.buffer.getvalue()
    errors = capsys.readouterr().err
    assert "no submission names it: _common.py, notes.txt\n" in errors
    assert re.findall(rb"(?m)^(Max|ned|pam|zoe) forfeited", console.buffer.getvalue()) == [b"pam"]
    assert len(re.findall(rb"(?m)^(Max|ned|pam|zoe)  ", console.buffer.getvalue())) == 4
    assert "given twice plays once" in errors
