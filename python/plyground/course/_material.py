"""Copying the course out of the package."""

import os
from pathlib import Path

from plyground._support import checks, files

_COURSE = Path(__file__).parent


def _notebooks() -> Path:
    """A wheel installs the folder beside the package, and a checkout has it beside `python`."""
    beside = _COURSE.parents[1]
    is_checkout = (beside.parent / "Cargo.toml").is_file() and beside.name == "python"
    return (beside.parent if is_checkout else beside) / "notebooks"


def material(solutions: bool, assignment: bool = False) -> dict[Path, Path]:
    """Each file of the course, by its place in a student's folder."""
    # The solutions name the notebooks, whose folder another distribution may share.
    solved = sorted(_COURSE.glob("solutions/*.py"))
    notebooks = [_notebooks() / f"{path.stem}.ipynb" for path in solved]
    places = {Path(path.name): path for path in notebooks}
    if solutions:
        places |= {path.relative_to(_COURSE): path for path in solved}
    if assignment:
        example = sorted(path for path in _COURSE.glob("assignment/*.*"))
        places |= {path.relative_to(_COURSE): path for path in example}
    return places


def copy_notebooks(
    folder: files.StrPath, *, solutions: bool = False, assignment: bool = False
) -> list[Path]:
    """Copies the course into `folder`, which is made if need be, and returns the new files.

    A file that is already there is never touched. `solutions` and `assignment`, which is an example
    for `plyground grade`, each add a folder of that name.
    """
    written, folder = [], files.local(folder)
    wanted = checks.flag("solutions", solutions), checks.flag("assignment", assignment)
    for place, source in material(*wanted).items():
        target = Path(folder) / place
        if os.path.lexists(target.parent) and not target.parent.is_dir():
            raise NotADirectoryError(f"{target.parent} is not a folder")
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write_bytes(target, source.read_bytes())
            written.append(target)
    return written
