"""Clean Python environments, outside the checkout, to install the package into."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
_TOUR = Path(__file__).with_name("tour.py")
_LEADS_TO_THE_CHECKOUT = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


def run(*command, cwd=None, **variables):
    """What a command prints. It has to succeed, and inherits no way to import the checkout."""
    kept = {key: value for key, value in os.environ.items() if key not in _LEADS_TO_THE_CHECKOUT}
    finished = subprocess.run(
        list(map(str, command)), cwd=cwd, env=kept | variables, capture_output=True, text=True
    )
    assert finished.returncode == 0, f"{command}\n{finished.stdout}\n{finished.stderr}"
    return finished.stdout.strip()


def tool(name, *arguments, **options):
    return run(sys.executable, "-m", name, *arguments, **options)


def uv(*arguments, **variables):
    """uv builds a source once for all Pythons, as the wheel is abi3, and installs in seconds."""
    return tool("uv", "--system-certs", "--no-python-downloads", *arguments, **variables)


def find_python(version):
    """An interpreter from PATH, pyenv or uv."""
    try:
        return uv("python", "find", "--system", "--no-project", version, PYENV_VERSION=version)
    except AssertionError:
        pytest.fail(
            f"Python {version} is missing: put python{version} on PATH, or install it with "
            f"`pyenv install {version}` or `uv python install {version}`",
            pytrace=False,
        )


class Environment:
    def __init__(self, folder, python):
        self.folder = folder
        run(python, "-m", "venv", "--without-pip", folder / "venv")
        self.python = folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def install(self, *requirements):
        # Builds share their compiled dependencies, and leave the checkout's own build alone.
        target = str(ROOT / "target" / "installs")
        uv("pip", "install", "--python", self.python, *requirements, CARGO_TARGET_DIR=target)

    def run(self, *arguments):
        return run(self.python, "-I", *arguments, cwd=self.folder)

    def tour(self, *extras):
        self.run(_TOUR, *extras)

    def install_and_tour(self, url, *extras):
        self.install(f"plyground[{','.join(extras)}] @ {url}")
        self.tour(*extras)
