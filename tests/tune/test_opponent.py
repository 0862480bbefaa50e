"""`by_play` against a fixed opponent, and on an executor."""

import concurrent.futures
import json
import multiprocessing

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.arena import _playing, _statistics
from plyground.cli import main
from plyground.tune import by_play
from support.positions import first_move

ONES = othello.SquareEvaluator(np.ones(64))
OPPONENT = pg.AlphaBeta(1)


def tuned(evaluator=ONES, board=None, **options):
    options = {"depth": 1, "games": 80, "test_games": 8} | options
    return by_play(evaluator, board or othello.Board(), **options)


def summary(result):
    matches = {name: getattr(result, name) for name in ("match", "start_match")}
    return result.to_dict() | {name: each and each.points for name, each in matches.items()}


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_weights_improve_against_the_opponent_as_other_matches_confirm(method):
    result = tuned(games=2000, test_games=200, method=method, opponent=OPPONENT)
    before, after = (
        pg.match(pg.AlphaBeta(1, each), OPPONENT, othello.Board(), 1000)
        for each in (ONES, result.evaluator)
    )
    assert after.elo_interval[0] > before.elo_interval[1]
    assert 0 < result.gain_interval[0] < after.elo - before.elo < result.gain_interval[1]
    assert result.gain == result.match.elo - result.start_match.elo
    assert (result.match.names, len(result.match.points)) == (("tuned", repr(OPPONENT)), 200)
    assert f"against {OPPONENT!r}, and the start" in str(result)


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_the_opponent_plays_every_game_with_both_colours_at_each_depth(method, monkeypatch):
    sides, play = [], _playing.play_each

    def spy(agents, pairings, *rest, **options):
        sides.extend((agents[pairing.black], agents[pairing.white]) for pairing in pairings)
        play(agents, pairings, *rest, **options)

    monkeypatch.setattr(_playing, "play_each", spy)
    monkeypatch.setattr("plyground.tune._by_play._probed_rounds", lambda optimizer: set())
    opponent, start = gomoku.ClassicScorer(), gomoku.PatternEvaluator()
    options = {"games": 2000 if method == "cmaes" else 80, "test_games": 0, "depth": (1, 2)}
    tuned(
        lambda w: start,
        gomoku.Board(size=6),
        weights=[1],
        opponent=opponent,
        method=method,
        **options,
    )
    assert all((black is opponent) != (white is opponent) for black, white in sides)
    met = {
        (black is opponent, (white if black is opponent else black).depth) for black, white in sides
    }
    assert met == {(False, 1), (False, 2), (True, 1), (True, 2)}


@pytest.mark.parametrize(
    ("old", "new", "games"), [(0.5, 0.5, 40), (0.1, 0.7, 40), (0.02, 0.3, 200)]
)
def test_the_interval_of_a_gain_against_an_opponent_covers_the_truth(old, new, games):
    generator, covered = np.random.default_rng(0), 0
    truth = 400 * np.log10(new / (1 - new) * (1 - old) / old)
    for _ in range(400):
        leads = []
        for share in (new, old):
            points = (generator.random(games) < share).astype(float).tolist()
            interval = _statistics.elo_interval(_statistics.score_interval(points))
            leads += [_statistics.elo(np.mean(points), games), interval]
        low, high = _statistics.elo_difference_interval(*leads)
        covered += low <= truth <= high
    assert covered / 400 >= 0.92


@pytest.fixture(scope="module")
def pool():
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize(
    "options",
    [
        {"depth": (1, 2)},
        {"method": "cmaes", "opponent": pg.MCTS(4)},
        {"opponent": pg.Random()},
        {"evaluator": lines.WindowEvaluator(), "board": lines.Board(), "max_turns": 6, "games": 32},
    ],
    ids=["self-play", "cmaes", "spsa", "lines"],
)
def test_an_executor_changes_nothing(options, pool, monkeypatch):
    alone, tasks, submit = summary(tuned(**options)), [], pool.submit
    monkeypatch.setattr(pool, "submit", lambda *task: tasks.append(task) or submit(*task))
    assert summary(tuned(executor=pool, **options)) == alone
    assert sum(len(task[2]) for task in tasks) > options.get("games", 80)


def test_a_checkpoint_knows_its_opponent(tmp_path):
    path = tmp_path / "run.json"
    whole = summary(tuned(opponent=OPPONENT, checkpoint=path))
    document = json.loads(path.read_text())
    path.write_text(
        json.dumps(document | {name: document[name][:4] for name in ("rounds", "probes")})
    )
    for other in (None, pg.AlphaBeta(2)):
        with pytest.raises(ValueError, match="another run: it has opponent"):
            tuned(opponent=other, checkpoint=path)
    assert summary(tuned(opponent=OPPONENT, checkpoint=path)) == whole
    with pytest.raises(ValueError, match="needs tag="):
        tuned(opponent=first_move, checkpoint=tmp_path / "new.json")


def test_what_cannot_be_an_opponent_is_refused():
    with pytest.raises(ValueError, match="one player, so it takes no opponent"):
        tuned(lines.WindowEvaluator(), lines.Board(), opponent=pg.Random())
    for opponent, message in (
        (ONES, "must be an agent"),
        (gomoku.ClassicScorer(), "gomoku"),
        (pg.Random, "opponent is the class"),
    ):
        with pytest.raises(TypeError, match=message):
            tuned(opponent=opponent)


def test_the_command_takes_an_opponent_and_processes(capsys):
    line = "tune othello --start squares --weights 1 --depth 1 --games 80 --test-games 8 --json"
    assert main([*line.split(), "--opponent", "alphabeta:depth=1", "--processes", "1"]) == 0
    printed, expected = json.loads(capsys.readouterr().out), tuned(opponent=OPPONENT)
    assert printed["weights"] == expected.weights.tolist()
    assert printed["start_match"]["points"] == expected.start_match.points
