import pytest

from support.installing import ROOT, tool


def built(folder, *arguments):
    tool("maturin", *arguments, "--out", folder, cwd=ROOT)
    [product] = folder.iterdir()
    return product


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return built(tmp_path_factory.mktemp("wheel"), "build", "--release", "--locked")


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return built(tmp_path_factory.mktemp("archive"), "sdist")
