"""A dataset's folder: finding its shards, and claiming it to write more."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

from plyground import _core
from plyground._core import ParseError
from plyground._support import files
from plyground._support.text import mismatch, shortened
from plyground.data import _manifest, _shard
from plyground.data._manifest import Manifest
from plyground.data._shard import Shard

_LOCK = ".plyground-lock"
#: What file managers and notebooks leave in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints"}

_held_locks: list[_core.FileLock] = []


def _drop_inherited_locks() -> None:
    """A forked worker that outlived a killed writer would otherwise keep its folder locked."""
    while _held_locks:
        _held_locks.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_inherited_locks)


def shards(folder: Path, manifest: Manifest) -> dict[int, Shard]:
    """The shards that are there, by their numbers, in order."""
    found: dict[int, Shard] = {}
    run = manifest.run
    for path in sorted(folder.glob("shard-*.parquet")):
        name = _shard.NAME.fullmatch(path.name)
        if name is None or int(name[1]) >= manifest.shard_count:
            raise ParseError(f"{path}: not the name of a shard of this dataset")
        if int(name[1]) in found:
            raise ParseError(f"{path}: {found[int(name[1])].path.name} holds the same games")
        found[int(name[1])] = Shard(path, run, int(name[1]))
    return found


def _is_leftover(name: str) -> bool:
    ours = (".shard-", f".{_manifest.FILE_NAME}")
    return name.startswith(ours) and name.endswith(files.PARTIAL_SUFFIX)


def _stored_manifest(folder: Path, wanted: Manifest) -> Manifest | None:
    """The folder's manifest, or None if it is still empty. Anything else in it is refused."""
    names = sorted(os.listdir(folder)) if folder.exists() else []
    has_manifest = _manifest.FILE_NAME in names
    for name in names:
        is_data = has_manifest and (name == _manifest.FILE_NAME or _shard.NAME.fullmatch(name))
        if not (is_data or name in _LITTER or name.startswith(_LOCK) or _is_leftover(name)):
            raise ValueError(f"{folder} holds {name!r}, which is no part of a dataset")
    if not has_manifest:
        return None
    stored = Manifest.read(folder)
    for key in stored.settings | wanted.settings:
        before, now = stored.settings.get(key), wanted.settings.get(key)
        if before != now:
            difference = f"its {shortened(key)} is {mismatch(before, now)}"
            raise ValueError(f"{folder} holds a dataset with other settings: {difference}")
    return stored


@contextlib.contextmanager
def _locked(path: Path, *, shared: bool) -> Iterator[None]:
    lock = _core.FileLock.acquire(path, shared)
    if lock is None:
        raise ValueError(f"{path.parent} is being written by another run")
    _held_locks.append(lock)
    try:
        yield
    finally:
        lock.close()
        with contextlib.suppress(ValueError):
            _held_locks.remove(lock)


@contextlib.contextmanager
def claimed(folder: Path, manifest: Manifest, part: tuple[int, int] | None) -> Iterator[list[int]]:
    """Holds the folder, or one part of it, and gives the numbers of the shards still to write."""
    _stored_manifest(folder, manifest)
    folder.mkdir(parents=True, exist_ok=True)
    index, parts = part or (0, 1)
    with contextlib.ExitStack() as locks:
        locks.enter_context(_locked(folder / _LOCK, shared=part is not None))
        if part is not None:
            locks.enter_context(_locked(folder / f"{_LOCK}-{index}-of-{parts}", shared=False))
        # Another run may have come and gone since the first look.
        stored = _stored_manifest(folder, manifest)
        present = shards(folder, manifest)
        own = range(index, manifest.shard_count, parts)
        for number in present.keys() & own:
            present[number].verify()
        missing = [number for number in own if number not in present]
        if stored is None:
            manifest.write(folder)
        elif missing and stored.written_by != manifest.written_by:
            raise ValueError(
                f"{folder} was begun by plyground {stored.written_by}, whose agents may play "
                "differently: finish it with that version"
            )
        mine = tuple(f".{_shard.prefix(number)}" for number in own) if part else (".",)
        for name in os.listdir(folder):
            if _is_leftover(name) and name.startswith(mine):
                (folder / name).unlink()
        yield missing
        stored = Manifest.read(folder)
        if not stored.complete and len(list(folder.glob("shard-*.parquet"))) == stored.shard_count:
            dataclasses.replace(stored, complete=True).write(folder)
