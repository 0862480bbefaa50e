"""What the name of a submitted file tells: whose it is, and of what kind."""

import os
import re
import unicodedata
from pathlib import PurePosixPath
from typing import NamedTuple

from plyground.formats._archives import LITTER

#: How Canvas, Moodle and Blackboard name the files of a download.
_SYSTEMS = (
    r"(?P<name>.+?)_(?:late_)?(?P<id>\d{3,})_\d{3,}_(?P<file>.+?)(?:-(?P<copy>\d+))?(?P<end>\..+)?",
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    r".+?_(?P<name>[^_]+)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})_?(?P<file>.*)",
)
#: What Python and its installers leave in a project's folder.
_GENERATED = re.compile(r"__pycache__|site-packages|venv|~\$.*")
#: Notepad adds ".txt".
_CODE = re.compile(r"(\.py|\.ipynb)(?:\.txt)?$", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:zip|7z|rar|tgz|tar(?:\.\w+)?)$", re.IGNORECASE)


class Origin(NamedTuple):
    """What a course system wrote in a file's name."""

    student: str
    #: Tells apart two students of one name.
    identifier: str
    #: The name that the student gave the file. A folder of a student's files has none.
    file: str
    #: Of two attempts only the later counts, and of two copies of one file the higher.
    attempt: str
    copy: int


def as_text(name: str) -> str:
    """The same on every system: macOS keeps accents as separate letters."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def origin(name: str) -> Origin | None:
    matches = (re.fullmatch(pattern, name, re.IGNORECASE) for pattern in _SYSTEMS)
    if (found := next(filter(None, matches), None)) is None:
        return None
    part = found.groupdict("").get
    file, copy = part("file", "") + part("end", ""), int(part("copy") or 0)
    return Origin(found["name"], part("id", ""), file, part("attempt", ""), copy)


def is_litter(path: PurePosixPath) -> bool:
    return any(LITTER.fullmatch(part) or _GENERATED.fullmatch(part) for part in path.parts)


def is_code(name: str) -> bool:
    return _CODE.search(name) is not None


def is_archive(name: str) -> bool:
    return _ARCHIVE.search(name) is not None


def importable(name: str) -> str:
    """The name with an ending that Python knows, as `Max.py` for `Max.PY`."""
    return _CODE.sub(lambda ending: ending[1].lower(), name)


def stem(name: str) -> str:
    """The name of code or of an archive, without its ending."""
    return _ARCHIVE.sub("", _CODE.sub("", name))
