"""Finding and running the file of a submission that defines a name."""

import contextlib
import difflib
import importlib
import os
import re
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plyground._core import ParseError
from plyground._support import user_code
from plyground.course._running import _notebook

#: Not the file's own name, which may be that of a module that the student imports.
_MODULE = "contestant"
_USUAL_STEMS = ("agent", "main", "solution", "submission")


class NotLoaded(Exception):
    """The submission ran without an error, and has nothing of that name."""


def _text(path: Path) -> str:
    with contextlib.suppress(ParseError):
        if path.suffix == ".ipynb":
            return "\n".join(_notebook.cells(path).values())
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _is_imported(stem: str, text: str) -> bool:
    return re.search(rf"(?m)^\s*(?:from|import)\s[\w., ]*\b{re.escape(stem)}\b", text) is not None


def main_file(paths: Sequence[Path], name: str) -> Path:
    """The file that defines the name. Of several, it is the one that the others serve."""
    paths = list(paths)
    for path in [path for path in paths if path.suffix == ".ipynb"]:
        with contextlib.suppress(ParseError):
            paths += [each for each in _notebook.write_files(path) if each.suffix == ".py"]
    texts = {path: _text(path) for path in paths}
    defines = rf"(?m)^(?:(?:def|class) +{name}\b|{name} *(?::[^=\n]+)?=|from .* as {name}\b)"
    found = [path for path in paths if re.search(defines, texts[path])]
    found = found or [path for path in paths if re.search(rf"\b{name}\b", texts[path])] or paths

    def rank(path: Path) -> tuple[object, ...]:
        serves = any(_is_imported(path.stem, texts[other]) for other in found if other != path)
        is_usual = path.stem.lower() in (name, *_USUAL_STEMS)
        return serves, len(path.parts), not is_usual, path.suffix != ".py", len(path.name), path

    return min(found, key=rank)


def _run_script(path: Path) -> types.ModuleType:
    if path.name == "__init__.py":
        return user_code.load_file(path.parent, name=_MODULE)
    if re.search(r"(?m)^\s*from +\.", _text(path)):
        user_code.load_file(path.parent, name=_MODULE)
        return importlib.import_module(f"{_MODULE}.{path.stem}")
    return user_code.load_file(path, name=_MODULE)


def load(path: Path, name: str, root: Path) -> tuple[Any, list[str]]:
    """What the file calls `name`, and any errors that a notebook's cells raised on the way."""
    os.chdir(path.parent)
    sys.argv[:] = [str(path)]
    sys.path += [str(folder) for folder in path.parents if folder.is_relative_to(root)]
    errors = []
    if path.suffix == ".ipynb":
        module = user_code.new_module(_MODULE, path.parent)
        errors = _notebook.run(path, name, vars(module))
    else:
        module = _run_script(path)
    if callable(found := getattr(module, name, None)):
        return found, errors
    if errors:
        raise NotLoaded(errors[0])
    defined = re.findall(r"(?m)^(?:def|class) +(\w+)", _text(path))
    others = {other.lower(): other for other in defined if other != name}
    close = difflib.get_close_matches(name.lower(), others, 1)
    advice = f", but one called {others[close[0]]}" if close else ""
    raise NotLoaded(f"the file defines no function called {name}{advice}")
