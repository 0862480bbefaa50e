"""Every way to install the package works on every supported Python."""

import pytest

from support.installing import PROJECT, ROOT, Environment, find_python, run
from support.notebooks import NOTEBOOKS, read

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

CLASSIFIER = "Programming Language :: Python :: 3."
PYTHONS = [line.split()[-1] for line in PROJECT["classifiers"] if line.startswith(CLASSIFIER)]
#: pip's PyTorch takes gigabytes, so `make test-torch` stands in for that extra.
EXTRAS = {
    name: needs
    for name, needs in PROJECT["optional-dependencies"].items()
    if name not in ("all", "torch")
}
#: The tests that lean hardest on other libraries.
LIBRARY_TESTS = [
    "_base/test_boards.py",
    "_support/test_files.py",
    "arena/test_statistics.py",
    "cli/test_cluster.py",
    "data/test_composing.py",
    "data/test_datasets.py",
    "data/test_executors.py",
    "data/test_storage.py",
    "envs/test_environments.py",
    "envs/test_registered.py",
    "envs/test_vector.py",
    "evaluators/test_evaluators.py",
    "tune/test_checkpoint.py",
    "tune/test_cmaes.py",
    "formats/test_encodings.py",
    "tune/test_fit.py",
    "tune/test_python_games.py",
    "viz/test_play.py",
    "viz/test_plots.py",
]


@pytest.fixture
def url(request):
    if request.param == "git":
        return f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT)}"
    return request.getfixturevalue(request.param).as_uri()


@pytest.mark.parametrize("version", PYTHONS)
@pytest.mark.parametrize("url", ["wheel", "archive", "git"], indirect=True)
def test_it_works_with_no_extras_and_then_with_all(url, version, tmp_path):
    environment = Environment(tmp_path, find_python(version))
    assert environment.run("--version").startswith(f"Python {version}.")
    environment.install_and_tour(url)
    environment.install_and_tour(url, "all")


@pytest.mark.parametrize("extra", EXTRAS)
def test_each_extra_works_alone(extra, wheel, tmp_path):
    Environment(tmp_path, find_python(PYTHONS[-1])).install_and_tour(wheel.as_uri(), extra)


def test_a_notebooks_first_cell_installs_it_on_colab(wheel, tmp_path):
    """Only as far as IPython can stand for Colab, which cannot be run here."""
    (source,) = {read(path).cells[1].source for path in NOTEBOOKS}
    environment = Environment(tmp_path, find_python(PYTHONS[1]))
    environment.install("ipython", "pip")
    cell = source.replace("--quiet plyground", f"--quiet {wheel.as_uri()}")
    script = tmp_path / "cell.ipy"
    script.write_text(f"import sys; sys.modules['google.colab'] = sys\n{cell}", encoding="utf-8")
    environment.run("-m", "IPython", script)
    environment.run("-c", "import plyground as pg; pg.viz.BoardWidget(pg.othello.Board())")


def oldest(requirements):
    return [requirement.replace(">=", "==") for requirement in requirements]


def test_the_oldest_declared_libraries_work(wheel, tmp_path):
    environment = Environment(tmp_path, find_python(PYTHONS[0]))
    pins = oldest(PROJECT["dependencies"])
    environment.install(*pins)
    environment.install_and_tour(wheel.as_uri())
    pins += [pin for needs in EXTRAS.values() for pin in oldest(needs)]
    environment.install(*pins, "--group", f"{ROOT / 'pyproject.toml'}:test")
    environment.install_and_tour(wheel.as_uri(), "all")
    tests = [ROOT / "tests" / name for name in LIBRARY_TESTS]
    environment.run("-m", "pytest", "-q", "-p", "no:cacheprovider", *tests)
    environment.install(*pins, "--check")
