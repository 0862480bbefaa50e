"""Listing the files of a folder, and unpacking a zip."""

import os
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from plyground._core import ParseError
from plyground.course._submissions import _names
from plyground.formats._archives import DAMAGE

#: Where each file is on the disk, by its place in a submission.
Files: TypeAlias = dict[PurePosixPath, Path]

#: The most of one student's, and of a whole class's.
MAX_BYTES, MAX_CLASS_BYTES = 512 << 20, 16 << 30
MAX_FILES = 100_000


def listed(folder: Path) -> Files:
    """Every ordinary file in the folder and below it, but litter."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if not _names.is_litter(PurePosixPath(n)))
        for path in (Path(parent, name) for name in sorted(names)):
            place = PurePosixPath(_names.as_text(path.relative_to(folder).as_posix()))
            if path.is_file() and not _names.is_litter(place):
                found[place] = path
    return found


def _opened(path: Path) -> zipfile.ZipFile:
    # macOS writes names in UTF-8 without saying so, and Windows in an older code page.
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def unpacked(path: Path, scratch: Path, max_bytes: int = MAX_BYTES) -> Path:
    """A new folder in `scratch`, with the zip's files. The ParseError has only the cause."""
    if path.suffix.lower() != ".zip":
        raise ParseError("only a zip is unpacked")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with _opened(path) as archive:
            for member in archive.infolist():  # PowerShell writes backslashes.
                member.filename = member.filename.replace("\\", "/")
            members = [
                member
                for member in archive.infolist()
                if not _names.is_litter(PurePosixPath(member.filename.replace("../", "")))
            ]
            if len(members) > MAX_FILES or sum(each.file_size for each in members) > max_bytes:
                raise ValueError(f"it holds over {max_bytes >> 20:,} MB or {MAX_FILES:,} files")
            if any(member.flag_bits & 1 for member in members):
                raise ValueError("it has a password")
            archive.extractall(folder, members)
    except DAMAGE as error:
        shutil.rmtree(folder)
        raise ParseError(getattr(error, "strerror", None) or str(error)) from None
    return folder
