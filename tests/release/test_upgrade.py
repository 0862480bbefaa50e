"""What was written against release 0.1.0 runs, unchanged, on the new wheel."""

import sys

import pytest

from support.installing import ROOT, Environment, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

RELEASE = "a14a52b"


@pytest.fixture(scope="module")
def upgraded(wheel, tmp_path_factory):
    """An environment with the new wheel, in a folder with the files of the release."""
    environment = Environment(tmp_path_factory.mktemp("upgraded"), sys.executable)
    environment.install(f"plyground[all] @ {wheel.as_uri()}")
    run("git", "archive", "--output", environment.folder / "old.tar", RELEASE, cwd=ROOT)
    environment.run("-m", "tarfile", "--extract", "old.tar", "old")
    return environment


def test_its_tour(upgraded):
    tour = upgraded.folder / "old" / "tests" / "support" / "tour.py"
    # It counts the notebooks, of which there are now more.
    tour.write_text(tour.read_text("utf-8").replace("))) == 9", "))) >= 9"), "utf-8")
    upgraded.run(tour, "all")


def test_its_notebooks(upgraded):
    notebooks = sorted(upgraded.folder.glob("old/notebooks/*.ipynb"))
    assert len(notebooks) == 9
    run(upgraded.python.with_name("jupyter"), "execute", *notebooks, cwd=upgraded.folder)


@pytest.mark.parametrize("game", ["othello", "gomoku", "lines"])
def test_the_weights_that_it_shipped_still_play(upgraded, game):
    (weights,) = upgraded.folder.glob(f"old/src/{game}/**/*.bin")
    code = f"""if True:
        import sys, plyground as pg
        old, board = pg.Evaluator.load(sys.argv[1]), pg.{game}.Board()
        engine = pg.{game}.Engine(evaluator=old, nodes=2000)
        if "{game}" == "lines":
            assert pg.evaluate(engine, board, games=2, max_turns=200).truncated.all()
        else:
            assert pg.match(engine, pg.AlphaBeta(2), board, games=20).score >= 0.8
    """
    upgraded.run("-c", code, weights)
