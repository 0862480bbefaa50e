"""The files that a path stands for: itself, or those in a folder or an archive."""

import bz2
import functools
import gzip
import io
import itertools
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, NamedTuple, TypeAlias

from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.text import printable

BLOCK_BYTES = 2**16
#: An archive may unpack to this many bytes, or to this many times its size if that is more.
FREE_BYTES, MAX_RATIO = 2**26, 200
#: An archive may hold archives, but those may not.
MAX_DEPTH = 2

_Opener: TypeAlias = Callable[[], IO[bytes]]
#: Gives the bytes, up to a limit, of a file that goes with the games, or None if it is absent.
Companions: TypeAlias = Callable[[str, int], bytes | None]

_ZIP = re.compile(rb"PK(?:\x03\x04|\x05\x06)")
_COMPRESSIONS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](?:1AY|\x17rE)", bz2.open),
    ".xz": (rb"\xfd7zXZ", lzma.open),
}
_UNREAD = {
    "7-Zip": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "tar": rb"(?s:.{257})ustar",
}
#: What the standard library raises for a damaged archive, or for one that needs a password.
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile),
)
_DOCUMENT = re.compile(r"read.?me|licen[cs]e|copying", re.IGNORECASE)
LITTER = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)


class Member(NamedTuple):
    """One file's content.

    Attributes:
        place: What messages call it; empty for bytes that came from no file.
        name: Its own name, without the ending of any compression.
        is_found: Whether it lay in a folder or an archive, among files of any kind.
    """

    place: str
    name: PurePath
    blocks: Iterator[bytes]
    companions: Companions
    is_found: bool = False


def no_companions(name: str, limit: int) -> None:
    return None


def in_any_case(folder: Path, name: str) -> Path:
    """The file of that name in the folder, which may have been saved in other letters."""
    if (folder / name).exists():
        return folder / name
    any_case = "".join(f"[{letter.upper()}{letter.lower()}]" for letter in name)
    return min(folder.glob(any_case), default=folder / name)


def beside(path: Path, name: str, limit: int) -> bytes | None:
    found = in_any_case(path.parent, name)
    return files.read_bytes(found, limit) if found.exists() else None


def _natural_order(path: PurePath) -> list[tuple[str, int]]:
    """Puts game2 before game10, on every system."""
    runs = re.findall(r"([^0-9]*)([0-9]{0,18})", path.as_posix())
    return [(words, int(digits or -1)) for words, digits in runs]


def _at(place: str, cause: object) -> ParseError:
    return ParseError(f"{place}: {cause}" if place else str(cause))


class _TooLarge(ParseError):
    def __str__(self) -> str:
        return (
            f"the archive unpacks to over {FREE_BYTES >> 20} MB and {MAX_RATIO} times its own "
            "size, which is the limit: if it is sound, unpack it first"
        )


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(functools.partial(stream.read, BLOCK_BYTES), b"")


def _unpacked(opener: _Opener, packed_bytes: Callable[[], int]) -> Iterator[bytes]:
    """The blocks of a compressed stream, which may not outgrow what has been read of its file."""
    total = 0
    try:
        with opener() as stream:
            for block in _blocks(stream):
                total += len(block)
                if total > FREE_BYTES and total > MAX_RATIO * packed_bytes():
                    break
                yield block
            else:
                return
    except DAMAGE as error:
        if isinstance(error, ParseError):
            raise
        raise ParseError(f"the compressed data cannot be read: {error}") from None
    raise _TooLarge()


class _Blocks(io.RawIOBase):
    """Blocks as a file, which counts the bytes that are taken from it."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest, self._taken = blocks, b"", 0

    def read(self, size: int = -1) -> bytes:
        self._rest = self._rest or next(self._blocks, b"")
        part, self._rest = self._rest[:size], self._rest[size:]
        self._taken += len(part)
        return part

    def tell(self) -> int:
        return self._taken


class Walk:
    """Goes through folders and archives.

    Args:
        extensions: Those of the files to read there, or None for every file.
        companions: The names of files that a reader may ask for, in capitals.
    """

    def __init__(self, extensions: Collection[str] | None, companions: Collection[str]) -> None:
        self._extensions, self._companions = extensions, companions

    def path(self, path: Path, *, is_found: bool = False) -> Iterator[Member]:
        if not path.is_dir():
            with open(path, "rb") as file:
                member = Member(str(path), path, iter(()), functools.partial(beside, path))
                yield from self.file(file, member._replace(is_found=is_found))
            return
        for name in self._chosen(str(path), _files_under(path)):
            yield from _in_turn(self.path(path / name, is_found=True))

    def file(self, file: IO[bytes], member: Member, depth: int = 0) -> Iterator[Member]:
        """The members of an open file. `member` describes that file, but for its blocks."""
        return self._content(member._replace(blocks=_blocks(file)), file, depth)

    def _content(self, member: Member, file: IO[bytes] | None, depth: int) -> Iterator[Member]:
        """`file`, if there is one, holds the same bytes and may allow seeking."""
        try:
            start = next(member.blocks, b"")
        except ParseError as error:
            raise _at(member.place, error) from None
        member = member._replace(blocks=itertools.chain([start], member.blocks))
        file = file if file is not None and file.seekable() else None
        for name, mark in _UNREAD.items():
            if re.match(mark, start):
                raise _at(member.place, f"a {name} archive is not read: unpack it first")
        ending = next((e for e, (mark, _) in _COMPRESSIONS.items() if re.match(mark, start)), None)
        if not (ending or _ZIP.match(start)):
            yield member
        elif depth == MAX_DEPTH:
            raise _at(member.place, f"archives are nested over the limit of {MAX_DEPTH} deep")
        elif ending:
            yield from self._content(_decompressed(member, file, ending), None, depth + 1)
        else:
            yield from self._zip(member, file or _spooled(member), depth + 1)

    def _zip(self, outer: Member, file: IO[bytes], depth: int) -> Iterator[Member]:
        size = file.seek(0, os.SEEK_END)
        try:
            archive = zipfile.ZipFile(file)
        except DAMAGE as error:
            raise _at(outer.place, f"the zip archive cannot be read: {error}") from None
        with archive:
            if sum(i.file_size for i in archive.infolist()) > max(FREE_BYTES, MAX_RATIO * size):
                raise _at(outer.place, _TooLarge())
            entries = {
                PurePosixPath(info.filename): info
                for info in archive.infolist()
                if info.filename and not info.is_dir()
            }
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                raise _at(outer.place, "this is an office document: save it as CSV or as text")

            def blocks(name: PurePath) -> Iterator[bytes]:
                info = entries[PurePosixPath(name)]
                return _unpacked(functools.partial(archive.open, info), lambda: size)

            def companion(games: PurePath, name: str, limit: int) -> bytes | None:
                found = [path for path in entries if path.name.upper() == name]
                if not found:
                    return outer.companions(name, limit)
                nearest = min(found, key=lambda path: (path.parent != games.parent, path))
                if entries[nearest].file_size > limit:
                    raise ParseError(f"{name} is over the limit of {limit:,} bytes")
                return b"".join(blocks(nearest))

            for name in self._chosen(outer.place, list(entries)):
                place = _within(outer.place, name)
                member = Member(place, name, blocks(name), functools.partial(companion, name), True)
                yield from _in_turn(self._content(member, None, depth))

    def _chosen(self, place: str, names: list[PurePosixPath]) -> list[PurePosixPath]:
        """The files to read, with a warning for the rest. A file that is alone is always read."""
        names = [
            name
            for name in sorted(names, key=_natural_order)
            if not any(map(LITTER.fullmatch, name.parts))
            and name.name.upper() not in self._companions
        ]
        chosen = [name for name in names if len(names) == 1 or self._may_hold_games(name)]
        for name in sorted({*names} - {*chosen}, key=_natural_order):
            checks.warn(f"{_within(place, name)} is not read, since its name is no game file's")
        return chosen

    def _may_hold_games(self, name: PurePath) -> bool:
        if _DOCUMENT.match(name.name):
            return False
        known = self._extensions
        return known is None or name.suffix.lower() in (*known, *_COMPRESSIONS, ".zip")


def _in_turn(members: Iterator[Member]) -> Iterator[Member]:
    """A bad archive among other files fails only when it is read, so that it can be left out."""

    def failing(error: ParseError) -> Iterator[bytes]:
        yield from ()
        raise error

    try:
        yield from members
    except ParseError as error:
        yield Member("", PurePath(), failing(error), no_companions, is_found=True)


def _within(place: str, name: PurePath) -> str:
    return os.path.join(place, printable(str(name)))


def _files_under(folder: Path) -> list[PurePosixPath]:
    def refuse(error: OSError) -> None:
        raise error

    names = []
    for parent, folders, children in os.walk(folder, onerror=refuse):
        folders[:] = itertools.filterfalse(LITTER.fullmatch, folders)
        names += [Path(parent, child).relative_to(folder).as_posix() for child in children]
        for link in filter(os.path.islink, (os.path.join(parent, name) for name in folders)):
            checks.warn(f"{link} is not read, since it is a link to a folder")
    return list(map(PurePosixPath, names))


def _decompressed(member: Member, file: IO[bytes] | None, ending: str) -> Member:
    def blocks(packed: Iterator[bytes]) -> Iterator[bytes]:
        raw = _Blocks(packed)
        return _unpacked(functools.partial(_COMPRESSIONS[ending][1], raw), raw.tell)

    unpacked = blocks(member.blocks)
    if file is not None:
        # A first pass refuses an outsized archive before any of its games takes memory.
        file.seek(0)
        try:
            for _ in itertools.islice(blocks(_blocks(file)), FREE_BYTES // BLOCK_BYTES + 1):
                pass
        except _TooLarge as error:
            raise _at(member.place, error) from None
        except ParseError:
            pass  # Damage is reported when it is reached, after the games before it.
        file.seek(0)
        unpacked = blocks(_blocks(file))
    name = member.name
    return member._replace(
        name=name.with_suffix("") if name.suffix.lower() == ending else name, blocks=unpacked
    )


def _spooled(member: Member) -> IO[bytes]:
    """A zip is read from its end, so one that arrives as a stream is first held in memory."""
    try:
        content = b"".join(itertools.islice(member.blocks, FREE_BYTES // BLOCK_BYTES))
        if next(member.blocks, b""):
            raise ParseError(
                f"a zip of over {FREE_BYTES >> 20} MB is read only as a file of its own"
            )
    except ParseError as error:
        raise _at(member.place, error) from None
    return io.BytesIO(content)
