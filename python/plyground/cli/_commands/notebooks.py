"""Copy the course's notebooks into a folder, leaving alone any that are already there."""

import argparse
import importlib.util
from pathlib import Path

from plyground._support.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="it is made if need be")
    parser.add_argument("--solutions", action="store_true", help="copy the solutions too")
    parser.add_argument("--assignment", action="store_true", help="copy an example assignment too")


def run(arguments: argparse.Namespace) -> None:
    from plyground.course._material import copy_notebooks, material

    wanted = {"solutions": arguments.solutions, "assignment": arguments.assignment}
    written = copy_notebooks(arguments.folder, **wanted)
    for place in material(**wanted):
        path = arguments.folder / place
        print("wrote" if path in written else "kept ", printable(str(path)))
    if importlib.util.find_spec("jupyterlab") is None:
        print('To run them: pip install "plyground[notebook]"')
    print(f'Open them with: jupyter lab "{printable(str(arguments.folder))}"')
