"""The engine's network: its symmetries, its files and its training."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground.cli import main
from support.positions import stones

MIDDLE = gomoku.Board.from_moves("h8i8i9g7g9h9j7f10")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def stored(version):
    return gzip.decompress((FIXTURES / f"gomoku-network-v{version}.bin.gz").read_bytes())


@pytest.fixture
def retrain(tmp_path):
    def run(name, *options):
        out = tmp_path / name
        assert main(["retrain", "gomoku", f"--out={out}", "--nodes=30", *map(str, options)]) == 0
        return gomoku.NetworkEvaluator.load(out)

    return run


def test_the_network_is_an_ordinary_evaluator_that_knows_no_direction(tmp_path):
    network = gomoku.NetworkEvaluator()
    assert len({network(MIDDLE.transformed(k)) for k in range(8)}) == 1
    assert network(stones("g8 h8 h9", "a1 o15 a15")) > 200
    assert network(stones("g8 h8 h9", "a1 o15 a15", turn=pg.WHITE)) < -200
    assert MIDDLE.is_legal(pg.AlphaBeta(2, network)(MIDDLE))

    halved = network.with_weights(network.weights / 2)
    halved.save(tmp_path / "half.bin")
    assert pg.evaluators.Evaluator.load(tmp_path / "half.bin") == halved != network
    assert pickle.loads(pickle.dumps(halved)) == halved


@pytest.mark.parametrize("weight", [-1e9, 1e9])
def test_the_most_extreme_weights_still_play(weight):
    network = gomoku.NetworkEvaluator(np.full_like(gomoku.NetworkEvaluator().weights, weight))
    assert MIDDLE.is_legal(gomoku.Engine(3, network)(MIDDLE))


@pytest.mark.parametrize(("version", "offset", "value"), [(1, 15, 6), (2, 17, -3)])
def test_a_file_of_each_format_plays_and_is_saved_as_it_was(tmp_path, version, offset, value):
    (path := tmp_path / "network.bin").write_bytes(stored(version))
    network = gomoku.NetworkEvaluator.load(path)
    assert np.array_equal(network.weights, (np.arange(len(network.weights)) % 37 - offset) / 256)
    assert network(MIDDLE) == value
    assert MIDDLE.is_legal(gomoku.Engine(3, network)(MIDDLE))
    gomoku.NetworkEvaluator(network.weights).save(path)
    assert path.read_bytes() == stored(version)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:-1], "bytes"),
        (lambda content: content[:8] + b"\2" + content[9:], "bytes"),
        (lambda content: content[:8] + b"\3" + content[9:], "format 3"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, spoil, words):
    (tmp_path / "network.bin").write_bytes(spoil(stored(1)))
    with pytest.raises(pg.ParseError, match=f"network.bin: .*{words}"):
        gomoku.NetworkEvaluator.load(tmp_path / "network.bin")


def test_retraining_learns_and_a_seed_fixes_it(retrain, tmp_path):
    barely, again = (retrain(n, "--generations=1", "--games=2", f"--threads={n}") for n in "12")
    assert barely == again
    better = retrain("3", "--generations=3", "--games=60", "--start", tmp_path / "1")
    players = (gomoku.Engine(evaluator=network, nodes=30) for network in (better, barely))
    assert pg.match(*players, gomoku.Board(), 200).score_interval[0] > 0.5


def test_training_goes_on_from_a_file_of_format_1(retrain, tmp_path):
    (tmp_path / "old").write_bytes(stored(1))
    old = gomoku.NetworkEvaluator.load(tmp_path / "old")
    new = retrain("new", "--generations=1", "--games=2", "--rate=1e-9", "--start", tmp_path / "old")
    # Format 2 looks only near stones, which on these boards is everywhere.
    boards = [gomoku.Board.from_moves("c3g7c7g3e5d4"[:n], size=9) for n in (8, 10, 12)]
    assert [new(board) for board in boards] == [old(board) for board in boards] != [0, 0, 0]
    assert (tmp_path / "new").read_bytes()[:12] == stored(2)[:12]


def test_games_that_were_kept_are_datasets_and_teach_a_later_run(retrain, tmp_path):
    data = tmp_path / "games"
    gomoku.NetworkEvaluator().save(tmp_path / "teacher")
    retrain("a", "--generations=1", "--games=150", "--data", data, "--start", tmp_path / "teacher")
    kept = [pg.data.Dataset.open(path) for path in sorted(data.iterdir())]
    assert sum(len(list(each.games())) for each in kept) == 150
    assert {each.start.rule for each in kept} == set(gomoku.RULES)

    options = "--generations=1", "--games=1", "--epochs=10"
    pupils = retrain("b", *options, "--data", data), retrain("c", *options)
    players = (gomoku.Engine(evaluator=network, nodes=30) for network in pupils)
    assert pg.match(*players, gomoku.Board(), 200).score_interval[0] > 0.5


def test_the_command_names_mistakes_before_it_trains(tmp_path, capsys):
    pg.selfplay(othello.Board(), pg.Random(), 1).save(tmp_path / "other" / "games-000001")
    (tmp_path / "file").touch()
    mistakes = {
        "--rate": ["--rate=9"],
        "--window": ["--window=0"],
        "--epochs": ["--epochs=-1"],
        "does not hold games of Gomoku": ["--data", tmp_path / "other"],
        "not a folder": ["--data", tmp_path / "file"],
    }
    for words, options in mistakes.items():
        assert main(["retrain", "gomoku", f"--out={tmp_path / 'new'}", *map(str, options)]) == 2
        assert words in capsys.readouterr().err
