"""Writing files whole or not at all, and reading our own versioned JSON.

Every game loads this module, so `json` and `pathlib` wait until they are needed.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, BinaryIO, TypeAlias

from plyground._core import ParseError

StrPath: TypeAlias = str | os.PathLike[str]

#: The ending of a file that is still being written. A killed process may leave one behind.
PARTIAL_SUFFIX = ".partial"


@contextlib.contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk."""
    from pathlib import Path

    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        # A device or a pipe cannot be replaced, and a folder raises its own clear error.
        with open(path, "wb") as device:
            yield device
        return
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        os.replace(partial, target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_bytes(path: StrPath, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def read_bytes(path: StrPath, limit: int) -> bytes:
    with open(os.fspath(path), "rb") as file:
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
