"""CMA-ES gives one run on every processor, and its checkpoints replay or say that they cannot."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.tune import _checkpoint
from plyground.tune._cma import SymmetricCMA
from support.fresh_python import output_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
ONES = othello.SquareEvaluator(np.ones(64))
#: The first weights of the fixtures' run, unbroken, under release 0.1.0.
RELEASED = [2.07, 0.9391, 1.64, -0.1128]


def tuned(checkpoint=None, **options):
    options |= {"depth": 1, "games": 120, "test_games": 8, "method": "cmaes"}
    return pg.tune.by_play(ONES, othello.Board(), checkpoint=checkpoint, **options).weights.tolist()


@pytest.fixture
def change_processor(monkeypatch):
    """From then on, eigenvectors are other ones that are just as right."""
    usual = np.linalg.eigh

    def eigh(matrix):
        values, vectors = usual(matrix)
        return values[::-1], -vectors[:, ::-1]

    return lambda: monkeypatch.setattr(np.linalg, "eigh", eigh)


def test_many_weights_give_one_run_on_any_processor(change_processor):
    here = tuned(ties=False)
    change_processor()
    assert tuned(ties=False) == here


@pytest.mark.slow
def test_so_do_the_kernels_of_openblas():
    code = """
        ones = othello.SquareEvaluator([1] * 64)
        options = dict(depth=1, games=1000, test_games=0, method="cmaes", ties=False)
        print(pg.tune.by_play(ones, othello.Board(), **options).weights.tolist())
    """
    assert len({output_of(code, OPENBLAS_CORETYPE=kind) for kind in ("Haswell", "Nehalem")}) == 1


def test_the_samples_have_the_covariance():
    covariance = np.array([[4, 1.5, 0], [1.5, 1, 0], [0, 0, 9]])
    cma = SymmetricCMA(np.arange(3.0), 0.5, cov=covariance, seed=0)
    points = np.array([cma.ask() for _ in range(4000)])
    np.testing.assert_allclose(points.mean(axis=0), np.arange(3), atol=0.1)
    np.testing.assert_allclose(np.cov(points.T), 0.25 * covariance, atol=0.1)


def test_results_stay_with_their_candidates(tmp_path, change_processor):
    here = tuned(tmp_path / "run.json")
    change_processor()
    assert tuned() != here
    assert tuned(tmp_path / "run.json") == here


@pytest.mark.parametrize(("name", "version"), [("tuning-v1-cmaes", 1), ("tuning-v2", 2)])
@pytest.mark.not_under("Pyodide", reason="NumPy's eigenvectors have other signs")
def test_each_version_resumes_to_the_released_result(name, version, tmp_path):
    path = Path(shutil.copy(FIXTURES / f"{name}.json", tmp_path))
    assert tuned(path)[:4] == RELEASED
    stored = json.loads(path.read_text())
    assert (stored["version"], len(stored["rounds"])) == (version, 3)


def test_an_old_checkpoint_that_cannot_be_replayed_says_so(tmp_path, monkeypatch, change_processor):
    path = tmp_path / "run.json"
    with monkeypatch.context() as old:
        old.setattr(_checkpoint, "_VERSION", 1)
        released = tuned(path, ties=False)
    assert tuned(path, ties=False) == released
    written = path.read_bytes()
    change_processor()
    with pytest.raises(ValueError, match=r"run\.json cannot be replayed here"):
        tuned(path, ties=False)
    assert path.read_bytes() == written


@pytest.mark.parametrize("candidates", [None, [], [[1], [2]]])
def test_damaged_candidates_are_refused(candidates, tmp_path):
    document = json.loads((FIXTURES / "tuning-v2.json").read_text()) | {"candidates": candidates}
    (tmp_path / "run.json").write_text(json.dumps(document))
    with pytest.raises(pg.ParseError, match="candidates"):
        tuned(tmp_path / "run.json")
