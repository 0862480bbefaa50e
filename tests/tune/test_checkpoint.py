import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import lines, othello
from plyground.arena import _playing
from plyground.tune import by_play

FIXTURE = Path(__file__).parents[1] / "fixtures" / "tuning-v1.json"
ONES = othello.SquareEvaluator(np.ones(64))


def tuned(checkpoint, evaluator=ONES, board=None, **options):
    options = {"depth": 1, "games": 80, "test_games": 8} | options
    return by_play(evaluator, board or othello.Board(), checkpoint=checkpoint, **options)


def summary(result):
    return result.to_dict() | {"match": result.match and result.match.points}


class Batches:
    """Counts the batches of games, and calls `before` with each one's number."""

    def __init__(self, monkeypatch):
        self.count, self.before, self._play = 0, lambda number: None, _playing._play_batch
        monkeypatch.setattr(_playing, "_play_batch", self)

    def __call__(self, *arguments):
        self.count += 1
        self.before(self.count)
        return self._play(*arguments)


@pytest.fixture
def batches(monkeypatch):
    return Batches(monkeypatch)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "cmaes", "games": 160},
        {"evaluator": lines.WindowEvaluator(), "board": lines.Board(), "max_turns": 6, "games": 32},
        {"evaluator": lambda w: ONES.with_weights(np.tile(w, 32)), "weights": [1, 2], "tag": "a"},
    ],
    ids=["spsa", "cmaes", "lines", "function"],
)
@pytest.mark.filterwarnings("ignore:tag is not used")
def test_a_run_interrupted_again_and_again_ends_as_an_unbroken_one(options, tmp_path, batches):
    whole = summary(tuned(None, **options))

    def interrupt(number):
        if number == 5:
            raise KeyboardInterrupt

    batches.before, interruptions = interrupt, 0
    for _ in range(20):
        batches.count = 0
        try:
            resumed = tuned(tmp_path / "run.json", **options)
            break
        except KeyboardInterrupt:
            interruptions += 1
    assert 2 <= interruptions < 20
    assert summary(resumed) == whole


def test_a_killed_run_leaves_a_checkpoint_that_resumes(tmp_path, batches):
    path, left = tmp_path / "run.json", tmp_path / "left.json"
    batches.before = lambda number: number == 10 and shutil.copy(path, left)
    whole = summary(tuned(path))
    assert 0 < len(json.loads(left.read_text())["rounds"]) < 10
    batches.before = lambda number: None
    assert summary(tuned(left, threads=1)) == whole


def test_a_version_1_checkpoint_resumes(tmp_path, batches):
    """The fixture has six of ten rounds, and five probes."""
    stored = json.loads(FIXTURE.read_text())
    result = tuned(shutil.copy(FIXTURE, tmp_path))
    assert [step.gain for step in result.history[1:6]] == [probe[0] for probe in stored["probes"]]
    assert batches.count == 1 + 4 + 5 + 1
    weights = result.history[6].weights
    np.testing.assert_allclose(
        weights[[1, 9, 27]] / weights[0], [0.1589, -0.02122, 0.956], rtol=2e-3
    )


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"seed": 1}, "seed"),
        ({"games": 96}, "games"),
        ({"depth": 2}, "depth"),
        ({"method": "cmaes"}, "method"),
        ({"step": 0.1}, "step"),
        ({"ties": False}, "ties"),
        ({"tag": "new"}, "tag"),
        ({"weights": np.arange(64)}, "weights"),
        ({"evaluator": othello.FeatureEvaluator()}, "evaluator"),
        ({"board": othello.Board("parallel")}, "position"),
    ],
)
def test_another_run_is_refused_and_the_file_kept(options, name, tmp_path):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    with pytest.raises(ValueError, match=f"another run: it has {name}"):
        tuned(path, **options)
    assert path.read_bytes() == FIXTURE.read_bytes()


def test_a_huge_setting_is_named_and_cut_short(tmp_path):
    document = json.loads(FIXTURE.read_text())
    document["settings"]["depth"] = "z" * 100_000
    (path := tmp_path / "run.json").write_text(json.dumps(document))
    with pytest.raises(
        ValueError, match=r"it has depth 'z{799}\.\.\., not \[?1\]?\. To begin afresh"
    ):
        tuned(path)


@pytest.mark.parametrize(
    "change",
    [
        {"version": 3},
        {"format": "plyground-weights"},
        {"settings": None},
        {"rounds": [[1]]},
        {"rounds": [[0] * 4] * 11},
        {"rounds": [[0, 0, 0, "x"]]},
        {"rounds": [[0, 0, 0, float("nan")]]},
        {"probes": [[1]]},
        {"probes": 3},
        {"spreads": [1]},
        {"spreads": [0] * 10},
    ],
    ids=str,
)
def test_a_damaged_checkpoint_is_refused_and_kept(change, tmp_path):
    path, text = tmp_path / "run.json", json.dumps(json.loads(FIXTURE.read_text()) | change)
    path.write_text(text)
    with pytest.raises(pg.ParseError, match=r"run\.json"):
        tuned(path)
    assert path.read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_checkpoint_saved_by_an_editor_resumes(encoding, tmp_path):
    path = tmp_path / "edited.json"
    path.write_text(FIXTURE.read_text(), encoding=encoding, newline="\r\n")
    assert summary(tuned(path)) == summary(tuned(shutil.copy(FIXTURE, tmp_path)))


def test_python_code_needs_a_tag(tmp_path):
    with pytest.raises(ValueError, match="needs tag="):
        tuned(tmp_path / "run.json", lambda weights: ONES, weights=[1])


def test_a_missing_folder_fails_before_the_tuning(tmp_path, batches):
    with pytest.raises(FileNotFoundError):
        tuned(tmp_path / "absent" / "run.json")
    assert batches.count <= 1
