"""One student's files."""

import contextlib
import hashlib
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from plyground._core import ParseError
from plyground._support import user_code
from plyground.course._submissions import _names, _unpacking
from plyground.course._submissions._unpacking import MAX_BYTES, Files

#: A zip may hold a zip, but that may not.
_MAX_DEPTH = 2
#: How much of a file of code is searched for the names of other files.
_SEARCHED_BYTES = 16 << 20
_IMPORTS = re.compile(r"\b(?:import|from)[ \t]+(\w+(?:[ \t]*,[ \t]*\w+)*)")
_PATH_PARTS = re.compile(r"""["'/\\]([^"'/\\\n]{1,255})(?=["'/\\])""")


@dataclass(eq=False)
class Submission:
    student: str
    files: Files = field(default_factory=dict)
    #: Files that lie beside the submission, and that its code names.
    borrowed: Files = field(default_factory=dict)
    #: Each file that was handed in and cannot be used, with the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    #: Where it lies, if it is one script among the class's files.
    script: Path | None = None

    def add(self, place: PurePosixPath, path: Path, scratch: Path, depth: int = 0) -> None:
        """Takes a file, or all that a folder or a zip holds."""
        if path.is_dir():
            for below, file in _unpacking.listed(path).items():
                self.add(place / below, file, scratch, depth)
        elif _names.is_archive(place.name) and depth < _MAX_DEPTH:
            try:
                folder = _unpacking.unpacked(path, scratch)
            except ParseError as error:
                self.left_out[str(place)] = f"it cannot be unpacked: {error}"
            else:
                self.add(place.parent / _names.stem(place.name), folder, scratch, depth + 1)
        elif not path.is_file():
            self.left_out[str(place)] = "it is not a file that can be read"
        elif path.stat().st_size > MAX_BYTES:
            self.left_out[str(place)] = f"it is over {MAX_BYTES >> 20} MB"
        else:
            renamed = place.with_name(_names.importable(place.name))
            has_twin = renamed != place and path.with_name(renamed.name).exists()
            is_twin = has_twin and not path.with_name(renamed.name).samefile(path)
            self.files[place if is_twin and self.script is None else renamed] = path

    @property
    def code(self) -> list[str]:
        return [str(place) for place in self.files if place.suffix in (".py", ".ipynb")]

    @property
    def problem(self) -> str | None:
        """Why nothing of it can run."""
        if self.code:
            return None
        reasons = [f"{name}: {reason}" for name, reason in self.left_out.items()]
        return "; ".join(reasons) or "it has no Python file or notebook"

    def borrow(self, neighbours: dict[str, Path]) -> None:
        """Takes those of the neighbours that its code imports or names, and those that they do."""
        own = {_names.stem(part) for place in self.files for part in place.parts}
        unread, taken = list(self.files.items()), set[str]()
        while unread:
            for name in sorted(_named_in(*unread.pop(), own) & neighbours.keys() - taken):
                path, place = neighbours[name], PurePosixPath(_names.importable(name))
                below = _unpacking.listed(path) if path.is_dir() else {PurePosixPath(): path}
                found = {place / rest: file for rest, file in below.items()}
                found = {at: file for at, file in found.items() if at not in self.files}
                self.borrowed |= found
                unread += found.items()
                taken.add(name)

    def copy_to(self, folder: Path) -> None:
        for place, path in (self.borrowed | self.files).items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / place)

    def digest(self) -> str:
        """Changes with its code. Not with its other files, which the code may write."""
        digest = hashlib.sha256()
        for place, path in sorted((self.borrowed | self.files).items()):
            with contextlib.suppress(OSError):
                if _names.is_code(place.name):
                    digest.update(f"{place}\0".encode() + path.read_bytes())
        return digest.hexdigest()[:16]

    def unused(self, opened: Collection[str]) -> list[str]:
        """What was handed in and played no part, with the reason if there is more to say."""
        left_out = [f"{name} ({reason})" for name, reason in self.left_out.items()]
        places = (str(place) for place in self.files if place.name != "__init__.py")
        return [*(place for place in places if place not in opened), *left_out]


def _named_in(place: PurePosixPath, path: Path, own: Collection[str]) -> set[str]:
    """The files and folders that code may mean by its imports and its strings."""
    text = ""
    if _names.is_code(place.name):
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_SEARCHED_BYTES)
    imported = {name.strip() for names in _IMPORTS.findall(text) for name in names.split(",")}
    modules = {name for name in imported if name not in own and not user_code.is_library(name)}
    strings = {part for part in _PATH_PARTS.findall(text) if _names.stem(part) not in own}
    return modules | {f"{name}.py" for name in modules} | strings
