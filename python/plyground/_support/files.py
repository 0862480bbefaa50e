"""Writing files whole or not at all, and reading our own versioned JSON.

Every game loads this module, so `json` and `pathlib` wait until they are needed.
"""

import contextlib
import errno
import itertools
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from typing import Any, BinaryIO, TypeAlias

from plyground._core import ParseError
from plyground._support import checks
from plyground._support.text import shortened

StrPath: TypeAlias = str | os.PathLike[str]

#: The ending of a file that is still being written. A killed process may leave one behind.
PARTIAL_SUFFIX = ".partial"
#: How much of a name a partial file or a copy repeats. Most file systems allow 255 bytes.
_NAME_BYTES = 100
_MAX_LINKS = 40
#: Exponential backoff, over five seconds.
_REPLACE_PAUSES = [0.01 * 2**attempt for attempt in range(9)]
#: One letter is a drive. `Path` leaves only one of the two slashes, and fsspec chains with "::".
_URL = r"(\w+::)*(?P<scheme>[A-Za-z][A-Za-z0-9+.-]+:)(?P<slashes>//?)"
_DESCRIPTOR = r"/(?:dev|proc/(?:self|thread-self|{pid}(?:/task/\d+)?))/fd/(\d+)"


def local(path: StrPath) -> str:
    """The path as text. A URL is refused, as it would be taken for a folder such as `s3:`."""
    text = os.fsdecode(path)
    url = re.match(_URL, text.replace(os.sep, "/"))
    if url is None or (url["slashes"] == "/" and os.path.isdir(url["scheme"])):
        return text
    raise ValueError(
        f"{shortened(text)} is a URL, but plyground reads and writes only paths: mount the "
        "storage as a folder, or use a local path and copy with the storage's own tool"
    )


def _descriptor(path: str) -> int | None:
    """The number of this process's open file that a path such as /dev/stdout stands for."""
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        if found := re.fullmatch(_DESCRIPTOR.format(pid=os.getpid()), path):
            return int(found[1])
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return None


def is_stream(path: StrPath) -> bool:
    """Whether it is a pipe, a device or an open file such as /dev/stdout: none can be replaced."""
    path = local(path)
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or _descriptor(path) is not None


def is_same(first: StrPath, second: StrPath) -> bool:
    """Whether two paths lead to one file, which need not exist yet."""
    first, second = local(first), local(second)
    with contextlib.suppress(OSError):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def _start_of(name: str) -> str:
    return os.fsencode(name)[:_NAME_BYTES].decode(sys.getfilesystemencoding(), "ignore")


def _stream(path: str) -> BinaryIO:
    if (number := _descriptor(path)) is None:
        return open(path, "wb")
    # Opening it anew would erase a file that the shell is appending to.
    for printed in filter(None, (sys.stdout, sys.stderr)):
        printed.flush()
    return open(number, "wb", closefd=False)


def sync(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        # Some network file systems do not offer it.
        if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            raise


@contextlib.contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk.

    A stream is written as it is, and may not allow seeking.
    """
    path = local(path)
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    partial = os.path.join(folder, f".{_start_of(name)}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        # A folder raises its own clear error.
        if is_stream(path) or os.path.isdir(target):
            with _stream(path) as file:
                yield file
            return
        with open(partial, "xb") as file:
            # There may be no old file, and some file systems have no modes to set.
            with contextlib.suppress(OSError):
                os.chmod(partial, stat.S_IMODE(os.stat(target).st_mode))
            yield file
            sync(file)
        _replace(partial, target)
    except OSError as error:
        if error.filename in (None, partial):
            error.filename = path
        raise
    finally:
        with contextlib.suppress(OSError):
            os.unlink(partial)


def _replace(partial: str, target: str) -> None:
    """Windows replaces no file that is open, as a new one briefly is in a virus scanner."""
    for pause in _REPLACE_PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(partial, target)
        time.sleep(pause)
    folder, name = os.path.split(target)
    stem, extension = os.path.splitext(name)
    rescued = unused_name(os.path.join(folder, f"{_start_of(stem)}.new"), extension)
    os.rename(partial, rescued)
    raise PermissionError(
        errno.EACCES,
        f"it is read-only or open in another program, so {rescued} was written instead",
    )


def holds_something(path: StrPath) -> bool:
    """Whether replacing it would lose anything."""
    return not is_stream(path) and os.path.isfile(path) and os.path.getsize(path) > 0


def unused_name(before: str, after: str) -> str:
    """The first free path with a number from 1 between the two parts."""
    names = (f"{before}{number}{after}" for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextlib.contextmanager
def keeping_old(path: StrPath) -> Iterator[None]:
    """Surrounds the writing of a file. If that changes it, the old one stays as a copy."""
    import filecmp
    import shutil

    if not holds_something(path):
        yield
        return
    folder, name = os.path.split(local(path))
    copy = unused_name(os.path.join(folder, f"{_start_of(name)}."), ".bak")
    with open(path, "rb") as old, replacing(copy) as file:
        shutil.copyfileobj(old, file)
    try:
        yield
    finally:
        if filecmp.cmp(path, copy, shallow=False):
            os.unlink(copy)
        else:
            checks.warn(f"{path} was replaced, and the old one is kept as {copy}")


def write_bytes(path: StrPath, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def read_bytes(path: StrPath, limit: int) -> bytes:
    with open(local(path), "rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise ParseError(f"{path}: the file is over the limit of {limit:,} bytes")
    return content


def write_document(path: StrPath, kind: str, version: int, fields: dict[str, Any]) -> None:
    import json

    document = {"format": kind, "version": version, **fields}
    write_bytes(path, (json.dumps(document, indent=2, allow_nan=False) + "\n").encode())


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's members. `json` alone would keep the last of two with one name."""
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise ParseError(f"{name[:40]!r} is given twice")
        members[name] = value
    return members


def parse_document(content: bytes, place: StrPath, kind: str, version: int) -> dict[str, Any]:
    """A JSON object, in any Unicode encoding, of format `kind` and at most this `version`."""
    import json

    if not content:
        raise ParseError(f"{place}: not a {kind} file: it is empty")
    try:
        document = json.loads(content, object_pairs_hook=without_repeats)
    except ParseError as error:
        raise ParseError(f"{place}: {error}") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise ParseError(f"{place}: {where}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise ParseError(f"{place}: not a {kind} file: it is not readable as JSON") from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise ParseError(f'{place}: not a {kind} file: it lacks "format": "{kind}"')
    found = document.get("version")
    if type(found) is not int or found < 1:
        raise ParseError(f'{place}: "version" must be a whole number from 1')
    if found > version:
        raise ParseError(f"{place}: format version {found} needs a newer plyground")
    return document
