"""The neural evaluator: its arithmetic, its accuracy, its files and its training."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import cli, othello
from plyground.evaluators import Evaluator
from support import plain_network
from support.fresh_python import run_python
from support.positions import endgame_error, played

Network = othello.NetworkEvaluator
FIXTURE = Path(__file__).parents[1] / "fixtures" / "othello-network-v1.bin.gz"
BOARDS = [played(othello.Board(), plies, plies) for plies in range(0, 58, 3)]


def retrain(path, *options):
    return cli.main(["retrain", "othello", "--out", str(path), "--depth=1", *map(str, options)])


def test_it_computes_what_the_manual_describes():
    network = Network()
    weights = network.weights
    for board in BOARDS:
        assert network(board) == pytest.approx(plain_network.margin(weights, board), abs=0.14)


def test_it_is_the_same_under_every_symmetry():
    network = Network()
    for board in BOARDS:
        assert len({network(board.transformed(symmetry)) for symmetry in range(8)}) == 1


def test_it_is_nearer_the_exact_margin_than_the_patterns():
    assert endgame_error(Network()) < 0.9 * endgame_error(othello.PatternEvaluator())


def test_the_engine_plays_better_with_it_than_with_the_patterns():
    engines = othello.Engine(2), othello.Engine(2, othello.PatternEvaluator())
    assert pg.match(*engines, othello.Board(), games=200).score_interval[0] > 0.6


def test_weights_survive_files_and_pickles(tmp_path):
    trained = Network()
    halved = trained.with_weights(trained.weights / 2)
    assert np.abs(halved.weights - trained.weights / 2).max() <= 1 / 128
    halved.save(tmp_path / "half")
    assert Evaluator.load(tmp_path / "half") == pickle.loads(pickle.dumps(halved)) == halved
    assert halved != trained == Network(trained.weights)


def test_a_file_of_the_first_format_keeps_its_meaning(tmp_path):
    """Its weights run from -4 to 6 64ths, over and over."""
    (tmp_path / "old").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    network = Network.load(tmp_path / "old")
    weights = (np.arange(len(network.weights)) % 11 - 4) / 64
    assert np.array_equal(network.weights, weights)
    for board in BOARDS:
        assert network(board) == pytest.approx(plain_network.margin(weights, board), abs=0.14)


def test_fitting_learns_from_self_play():
    data = pg.selfplay(othello.Board(), othello.Engine(1, endgame=6), games=1500, explore=0.1)
    result = pg.tune.fit(Network.untrained(), data, target="score", test_games=0)
    assert endgame_error(result.evaluator) < 0.7 * endgame_error(Network.untrained())


def test_the_command_trains_from_nothing_and_goes_on_from_a_file(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert not retrain(first, "--model=network", "--generations=2", "--games=1500")
    assert not retrain(second, "--start", first, "--generations=2", "--games=1500", "--seed=1")
    errors = [endgame_error(Network.load(path)) for path in (first, second)]
    assert errors[1] < errors[0] < 0.8 * endgame_error(Network.untrained())


def test_a_seed_fixes_training_on_any_threads_and_instruction_set(tmp_path):
    Network().save(tmp_path / "start")
    options = ["--start", str(tmp_path / "start"), "--generations=1", "--games=1000"]
    assert not retrain(tmp_path / "here", *options, "--threads=3")
    assert Network.load(tmp_path / "here") != Network()
    for simd in ("scalar", "avx2"):
        command = ["-m", "plyground", "retrain", "othello", "--out", str(tmp_path / simd)]
        run_python(*command, *options, "--depth=1", "--threads=1", PLYGROUND_SIMD=simd)
        assert (tmp_path / simd).read_bytes() == (tmp_path / "here").read_bytes()


def test_the_random_opening_is_not_learnt_from(tmp_path):
    """The last two heads are for the positions of the first seven plies."""
    heads = slice(-2 * plain_network.HEAD_SIZE, None)
    Network().save(tmp_path / "start")
    options = "--start", tmp_path / "start", "--generations=1", "--games=1000", "--rate=4"
    for plies, learns in ((4, True), (7, False)):
        path = tmp_path / str(plies)
        assert not retrain(path, *options, f"--opening-plies={plies}")
        moved = Network.load(path).weights[heads] != Network().weights[heads]
        assert moved.any() == learns


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--rate=0.5", "--rate is for --model network"),
        ("--endgame=0", "--endgame must be at least"),
        ("--opening-plies=51", "--opening-plies must be at most"),
        ("--model=network --rate=5", "at most 4"),
        ("--model=network --start=patterns", "not NetworkEvaluator"),
        ("--start=squares", "not the Othello engine's"),
    ],
)
def test_the_command_refuses_options_that_do_not_fit(tmp_path, monkeypatch, capsys, options, words):
    monkeypatch.chdir(tmp_path)
    othello.PatternEvaluator().save("patterns")
    othello.SquareEvaluator().save("squares")
    assert retrain("new", *options.split())
    assert words in capsys.readouterr().err
