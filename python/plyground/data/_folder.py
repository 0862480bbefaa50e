"""A dataset's folder: finding its shards, and claiming it to write more."""

import contextlib
import dataclasses
import fnmatch
import os
from collections.abc import Iterator
from pathlib import Path

from plyground import _core
from plyground._core import ParseError
from plyground._support import files, locks
from plyground._support.text import mismatch, shortened
from plyground.data import _manifest, _shard
from plyground.data._manifest import Manifest
from plyground.data._shard import Shard

_LOCK = ".plyground-lock"
#: What operating systems, file servers and notebooks leave in a folder, in lower case.
_LITTER = (
    # macOS
    *("._*", ".ds_store", ".appledouble", ".fseventsd", ".localized", ".spotlight-v100"),
    *(".temporaryitems", "__macosx", "icon\r"),
    # Ours, if another program held the manifest open
    "_manifest.new*.json",
    # Windows
    *("$recycle.bin", "*:zone.identifier", "*thumbs.db", "desktop.ini"),
    "system volume information",
    # Linux, and network file systems
    *(".directory", ".fuse_hidden*", ".nfs*", ".smbdelete*", ".snapshot", ".trash*", "@eadir"),
    *("lost+found", ".ipynb_checkpoints"),
)
#: Releases whose seeded games this one plays again, move for move.
_SAME_PLAY = ("0.1.0", _core.__version__)


def shards(folder: Path, manifest: Manifest) -> dict[int, Shard]:
    """The shards that are there, by their numbers, in order."""
    found: dict[int, Shard] = {}
    run, extras = manifest.run, manifest.columns
    for path in sorted(folder.glob("shard-*.parquet")):
        name = _shard.NAME.fullmatch(path.name)
        if name is None or int(name[1]) >= manifest.shard_count:
            raise ParseError(f"{path}: not the name of a shard of this dataset")
        if int(name[1]) in found:
            raise ParseError(f"{path}: {found[int(name[1])].path.name} holds the same games")
        found[int(name[1])] = Shard(path, run, int(name[1]), extras)
    return found


def _is_leftover(name: str) -> bool:
    ours = (".shard-", f".{_manifest.FILE_NAME}")
    return name.startswith(ours) and name.endswith(files.PARTIAL_SUFFIX)


def _is_litter(name: str) -> bool:
    return any(fnmatch.fnmatchcase(name.lower(), pattern) for pattern in _LITTER)


def begun(out: files.StrPath | None) -> Manifest | None:
    """The manifest of the run that has been begun in a folder, if one has."""
    if out is None or not Path(files.local(out), _manifest.FILE_NAME).is_file():
        return None
    manifest = Manifest.read(Path(out))
    return None if manifest.is_saved else manifest


def _difference(key: str, before: object, now: object) -> str:
    if key == "sample_games":
        return "the code of its rules gave other positions or utilities"
    return f"its {shortened(key)} is {mismatch(before, now)}"


def check_holds_only_data(folder: Path) -> None:
    names = sorted(os.listdir(folder)) if folder.exists() else []
    has_manifest = _manifest.FILE_NAME in names
    for name in names:
        is_data = has_manifest and (name == _manifest.FILE_NAME or _shard.NAME.fullmatch(name))
        if not (is_data or name.startswith(_LOCK) or _is_leftover(name) or _is_litter(name)):
            raise ValueError(f"{folder} holds {name!r}, which is no part of a dataset")


def _stored_manifest(folder: Path, wanted: Manifest) -> Manifest | None:
    """The folder's manifest, or None if it is still empty. Anything else in it is refused."""
    check_holds_only_data(folder)
    if not (folder / _manifest.FILE_NAME).exists():
        return None
    stored = Manifest.read(folder)
    if (stored.is_saved or wanted.is_saved) and stored.run != wanted.run:
        raise ValueError(f"{folder} holds another dataset: choose a new folder, or delete that one")
    before, now = ({**each.settings, "version": each.version} for each in (stored, wanted))
    for key in before | now:
        if before.get(key) != now.get(key):
            difference = _difference(key, before.get(key), now.get(key))
            raise ValueError(f"{folder} holds a dataset with other settings: {difference}")
    return stored


@contextlib.contextmanager
def claimed(folder: Path, manifest: Manifest, part: tuple[int, int] | None) -> Iterator[list[int]]:
    """Holds the folder, or one part of it, and gives the numbers of the shards still to write."""
    _stored_manifest(folder, manifest)
    folder.mkdir(parents=True, exist_ok=True)
    index, parts = part or (0, 1)
    with contextlib.ExitStack() as held:
        if locks.take(folder / _LOCK, folder, held, shared=part is not None) and part is not None:
            locks.take(folder / f"{_LOCK}-{index}-of-{parts}", folder, held)
        # Another run may have come and gone since the first look.
        stored = _stored_manifest(folder, manifest)
        present = shards(folder, manifest)
        own = range(index, manifest.shard_count, parts)
        for number in present.keys() & own:
            present[number].verify()
        missing = [number for number in own if number not in present]
        if stored is None:
            manifest.write(folder)
        elif missing and not stored.is_saved and stored.written_by not in _SAME_PLAY:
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
