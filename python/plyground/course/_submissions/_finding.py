"""Telling whose each file in a class's folder is."""

import collections
import contextlib
import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.text import printable
from plyground.course._submissions import _names, _unpacking
from plyground.course._submissions._names import Origin
from plyground.course._submissions._submission import Submission

MAX_STUDENTS = 5000


def _entries(folder: Path, ignored: Collection[files.StrPath]) -> dict[str, Path]:
    """What is in the folder, by name, with plain scripts before the rest."""
    entries: dict[str, Path] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (path.suffix != ".py", path.name)):
        name = _names.as_text(path.name)
        is_ignored = any(files.is_same(path, other) for other in ignored)
        if not (is_ignored or _names.is_litter(PurePosixPath(name))):
            while name in entries:  # Names may differ only in how their accents are stored.
                name = f"2 {name}"
            entries[name] = path
    return entries


def _class_folder(path: Path, scratch: Path) -> Path:
    if path.is_dir():
        return path
    os.stat(path)
    if not _names.is_archive(path.name):
        raise ValueError(f"{path} is not a folder of submissions, or a zip of one")
    try:
        folder = _unpacking.unpacked(path, scratch, _unpacking.MAX_CLASS_BYTES)
    except ParseError as error:
        raise ParseError(f"{path} cannot be unpacked: {error}") from None
    match list(_entries(folder, ()).items()):
        case [(name, inner)] if inner.is_dir() and _names.origin(name) is None:
            return inner
    return folder


def _from_system(entries: list[tuple[Origin, Path]], scratch: Path) -> Submission:
    """The files that a course system has named as one student's."""
    submission = Submission(entries[0][0].student)
    attempt, taken = max(origin.attempt for origin, _ in entries), set()
    for origin, path in sorted(entries, key=lambda entry: -entry[0].copy):
        if origin.attempt < attempt or (origin.file and origin.file in taken):
            submission.left_out[_names.as_text(path.name)] = "a later one was handed in"
        else:
            is_nameless = not (path.is_dir() or origin.file.rpartition(".")[0])
            name = _names.as_text(path.name) if is_nameless else origin.file
            submission.add(PurePosixPath(name), path, scratch)
            taken.add(origin.file)
    return submission


def _from_entry(name: str, path: Path, scratch: Path) -> Submission:
    """A file or a folder that bears its student's name."""
    if path.is_dir():
        submission, place = Submission(name), PurePosixPath()
    else:
        script = path if name.endswith(".py") else None
        submission, place = Submission(_names.stem(name), script=script), PurePosixPath(name)
    submission.add(place, path, scratch)
    return submission


def _is_library(submission: Submission) -> bool:
    """Whether a folder that another student's code names is there for that alone."""
    return not submission.code or PurePosixPath("__init__.py") in submission.files


def _with_distinct_names(found: list[tuple[Submission, str]]) -> list[Submission]:
    """The second submission of a name goes by the longer name that comes with it."""
    named: dict[str, Submission] = {}
    for submission, longer in found:
        if (name := submission.student) in named:
            while longer in named:
                longer += " 2"
            checks.warn(
                printable(f"two submissions are named {name}, so one is listed as {longer}")
            )
            submission.student = longer
        named[submission.student] = submission
    return sorted(named.values(), key=lambda each: (each.student.casefold(), each.student))


def _sorted_out(entries: dict[str, Path], scratch: Path) -> list[Submission]:
    by_student = collections.defaultdict(list)
    loose: dict[str, Path] = {}
    own: dict[str, Submission] = {}
    for name, path in entries.items():
        if origin := _names.origin(name):
            by_student[origin.student, origin.identifier].append((origin, path))
            continue
        loose[name] = path
        if name[0] != "_" and (path.is_dir() or _names.is_code(name) or _names.is_archive(name)):
            own[name] = _from_entry(name, path, scratch)
    checks.integer("the number of submissions", len(own) + len(by_student), 0, MAX_STUDENTS)
    named = [(_from_system(each, scratch), " ".join(key)) for key, each in by_student.items()]
    shared = {
        name: path
        for name, path in loose.items()
        if name not in own or own[name].script or (path.is_dir() and _is_library(own[name]))
    }
    used: set[str] = set()
    for submission in [*own.values(), *(submission for submission, _ in named)]:
        submission.borrow(shared)
        used |= {place.parts[0] for place in submission.borrowed}
    students = [(each, name) for name, each in own.items() if each.script or name not in used]
    if unused := [n for n in loose if n not in own and _names.importable(n) not in used]:
        checks.warn(printable(f"not used, as no submission names it: {', '.join(unused)}"))
    return _with_distinct_names(students + named)


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="plyground-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextlib.contextmanager
def collected(
    path: files.StrPath, ignored: Collection[files.StrPath] = ()
) -> Iterator[list[Submission]]:
    """Every student's submission in a folder or a zip, in the order of their names.

    `ignored` has the teacher's own files and folders, which may lie among them.
    """
    with _scratch() as scratch:
        folder = _class_folder(Path(files.local(path)).absolute(), scratch)
        yield _sorted_out(_entries(folder, ignored), scratch)


@contextlib.contextmanager
def handed_in(path: files.StrPath, ignored: Collection[files.StrPath] = ()) -> Iterator[Submission]:
    """One student's file, zip or folder."""
    os.stat(files.local(path))
    place = Path(os.path.abspath(path))
    with _scratch() as scratch:
        submission = _from_entry(_names.as_text(place.name), place, scratch)
        for at, file in list(submission.files.items()):
            if any(file.resolve().is_relative_to(Path(other).resolve()) for other in ignored):
                del submission.files[at]
        neighbours = _entries(place.parent, ignored) if place.is_file() else {}
        submission.borrow(neighbours)
        yield submission
