"""The engine's network: its symmetries, its files and its training."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import lines, othello
from plyground.evaluators import Evaluator
from support.fresh_python import run_python
from support.positions import balls, finished, played

Network = lines.NetworkEvaluator
FIXTURES = Path(__file__).parents[1] / "fixtures"


def stored(version):
    return gzip.decompress((FIXTURES / f"lines-network-v{version}.bin.gz").read_bytes())


def retrain(*options, **variables):
    return run_python("-m", "plyground", "retrain", "lines", *map(str, options), **variables)


def test_neither_symmetries_nor_the_names_of_colours_change_a_value():
    network, chance = Network(), np.random.default_rng(0)
    for seed in range(25):
        board = played(lines.Board(seed=seed), seed, seed)
        names = np.array([0, *chance.permutation(7) + 1])
        renamed = lines.Board.from_array(names[board.cells], preview=names[list(board.preview)])
        values = [network(renamed.transformed(k)) for k in range(8)]
        assert values == pytest.approx([network(board)] * 8, abs=1e-3)


def test_room_falls_as_the_board_fills():
    game = finished(lines.Board(seed=1))
    rooms = [Network()(game.rewound(ply)) for ply in (0, 12, 18, game.ply)]
    assert 81 > rooms[0] > rooms[1] > rooms[2] > rooms[3] == 0


def test_it_sees_whether_a_ball_can_reach_the_gap():
    rest = ("", "1.......1", "", "23.456.72", "56.723.45", "72.345.67", "34.567.23")
    free, shut = (Network()(balls("1111.2", row, *rest)) for row in (".....3", "....3."))
    assert free > shut + 0.5


def test_it_serves_the_teaching_search():
    board = played(lines.Board(), 10)
    result = pg.Expectimax(1, Network()).search(board)
    after = board.afterstate(result.move)
    assert result.score == pytest.approx(Network()(after) + after.score - board.score)


def test_weights_survive_files_and_pickles(tmp_path):
    trained = Network()
    halved = trained.with_weights(trained.weights / 2)
    assert np.allclose(halved.weights, trained.weights / 2)
    halved.save(tmp_path / "half")
    assert (tmp_path / "half").stat().st_size < 4_000_000
    assert Evaluator.load(tmp_path / "half") == pickle.loads(pickle.dumps(halved)) == halved
    assert halved != trained == Network(trained.weights)


@pytest.mark.parametrize(
    ("version", "rooms", "moves"),
    [
        (1, [8.28872, 8.4267, 8.3262], [2945, 2740, 3363]),
        (2, [6.476143, 3.720671, 4.013708], [2938, 2650, 3035]),
    ],
)
def test_a_file_of_each_format_keeps_its_meaning(tmp_path, version, rooms, moves):
    """Its weights run from -8 to 8 in 128ths, over and over."""
    (tmp_path / "old").write_bytes(stored(version))
    network = Network.load(tmp_path / "old")
    assert np.array_equal(network.weights, (np.arange(len(network.weights)) % 17 - 8) / 128)
    boards = [played(lines.Board(seed=2), plies) for plies in (0, 10, 20)]
    assert [network(board) for board in boards] == pytest.approx(rooms)
    assert [lines.Engine(1, network, nodes=1)(board) for board in boards] == moves
    Network(network.weights).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == stored(version)


def test_training_goes_on_from_a_file_of_format_1(tmp_path):
    (tmp_path / "old").write_bytes(stored(1))
    retrain("--out", tmp_path / "new", "--start", tmp_path / "old", "--turns", 1, "--rate", 1e-9)
    assert (tmp_path / "new").read_bytes()[:12] == stored(2)[:12]
    assert Network.load(tmp_path / "new")(lines.Board(seed=2)) == pytest.approx(8.28872, abs=1e-3)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:-1], "expected .* bytes"),
        (lambda content: content + b"\0", "expected .* bytes"),
        (lambda content: content[:9], "not a file of"),
        (lambda content: content[:8] + b"\x02" + content[9:], "expected .* bytes"),
        (lambda content: content[:8] + b"\x03" + content[9:], "format 3"),
        (lambda content: content[:5000] + b"\x01" + content[5001:], "damaged"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, spoil, words):
    (tmp_path / "bad").write_bytes(spoil(stored(1)))
    with pytest.raises(pg.ParseError, match=f"bad: .*{words}"):
        Network.load(tmp_path / "bad")


def test_bad_weights_are_refused():
    weights = Network().weights
    for bad in ([1, 2], weights * np.nan, weights + 1e300, np.zeros((2, 2))):
        with pytest.raises(ValueError, match="weight"):
            Network(bad)


def test_the_command_learns_from_nothing(tmp_path):
    def turns(name):
        agent = lines.Engine(1, Network.load(tmp_path / name))
        return pg.evaluate(agent, lines.Board(), games=30).turns_interval

    retrain("--out", tmp_path / "first", "--turns", 1)
    done = retrain("--out", tmp_path / "next", "--turns", 150_000, "--start", tmp_path / "first")
    assert done.stdout.count("games lost") == 20, done.stderr
    assert turns("next")[0] > 1.5 * turns("first")[1]


def test_a_seed_fixes_the_training_on_every_instruction_set(tmp_path):
    for name, seed, simd, threads in (("a", 1, "", 2), ("b", 1, "scalar", 1), ("c", 2, "", 2)):
        options = "--turns", 4000, "--seed", seed, "--threads", threads
        retrain("--out", tmp_path / name, *options, PLYGROUND_SIMD=simd)
    first, again, other = (Network.load(tmp_path / name) for name in "abc")
    assert first == again != other


def test_the_command_names_mistakes_before_it_trains(tmp_path):
    othello.SquareEvaluator().save(tmp_path / "squares")
    mistakes = {
        "--turns": ["--turns", 0],
        "--rate": ["--rate", "nan"],
        "--explore": ["--explore", 2],
        "not NetworkEvaluator": ["--start", tmp_path / "squares"],
        "not a folder": ["--out", tmp_path / "missing" / "new"],
        "takes a file": ["--out", tmp_path],
    }
    for words, options in mistakes.items():
        done = retrain("--out", tmp_path / "new", *options)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert words in done.stderr


def test_another_games_network_is_refused_by_its_game(tmp_path):
    pg.gomoku.NetworkEvaluator().save(tmp_path / "other")
    with pytest.raises(pg.ParseError, match=r"gomoku\.network, not \w+ \(lines\.network\)"):
        Network.load(tmp_path / "other")
    words = r"only a NetworkEvaluator .*of its own game, not NetworkEvaluator \(gomoku\.network\)"
    for engine in (lines.Engine, othello.Engine):
        with pytest.raises(TypeError, match=words):
            engine(evaluator=pg.gomoku.NetworkEvaluator())
