"""Where a dataset's rows are kept, in memory or on disk, as a sequence of small blocks."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyground._core import ParseError
from plyground.data import _folder, _manifest, _shard
from plyground.data._manifest import Manifest
from plyground.data._python_games import Starts
from plyground.data._rows import Array, Rows


class Block(NamedTuple):
    size: int
    rows: Callable[[], Rows]
    games: Callable[[], Array]


class GameIndex(NamedTuple):
    """Each game's number, first row and number of rows, in order."""

    numbers: Array
    firsts: Array
    lengths: Array


def _part(rows: Rows, start: int, stop: int) -> Rows:
    return rows.take(np.arange(start, stop))


def _memory_blocks(rows: Rows) -> Iterable[Block]:
    size = _shard.group_rows(rows)
    for start in range(0, len(rows), size):
        stop = min(start + size, len(rows))
        games = rows.columns["game"][start:stop]
        yield Block(stop - start, functools.partial(_part, rows, start, stop), games.copy)


class Source:
    #: For a game written in Python, where its rules are at hand.
    starts: Starts | None = None

    def __init__(
        self, manifest: Manifest, blocks: list[Block], path: Path | None, missing: list[int]
    ) -> None:
        self.manifest, self.blocks, self.path, self.missing = manifest, blocks, path, missing
        self.start = manifest.start()
        self.ends = np.cumsum([0, *(block.size for block in blocks)])
        self._last_read: tuple[int, Rows] | None = None

    @staticmethod
    def in_memory(manifest: Manifest, shards: Iterable[Rows]) -> "Source":
        return Source(manifest, [b for rows in shards for b in _memory_blocks(rows)], None, [])

    @staticmethod
    def on_disk(folder: Path) -> "Source":
        if folder.is_dir() and not (folder / _manifest.FILE_NAME).exists():
            raise ParseError(f"{folder}: not a dataset: it has no {_manifest.FILE_NAME}")
        if folder.is_file():
            raise ParseError(f"{folder}: not a dataset, which is a folder")
        manifest = Manifest.read(folder)
        return Source.of_shards(manifest, folder, _folder.shards(folder.absolute(), manifest))

    @staticmethod
    def of_shards(manifest: Manifest, folder: Path, shards: dict[int, _shard.Shard]) -> "Source":
        blocks = [
            Block(size, functools.partial(shard.rows, group), functools.partial(shard.games, group))
            for shard in shards.values()
            for group, size in enumerate(shard.group_sizes)
            if size
        ]
        missing = [number for number in range(manifest.shard_count) if number not in shards]
        return Source(manifest, blocks, folder, missing)

    @functools.cached_property
    def index(self) -> GameIndex:
        numbers, firsts, last = [np.empty(0, np.int64)], [np.empty(0, np.int64)], -1
        for block, start in zip(self.blocks, self.ends, strict=False):
            games = block.games()
            changes = np.flatnonzero(np.diff(games, prepend=last))
            numbers.append(games[changes])
            firsts.append(start + changes)
            last = games[-1]
        starts = np.concatenate(firsts)
        return GameIndex(np.concatenate(numbers), starts, np.diff(starts, append=self.ends[-1]))

    def span(self, start: int, stop: int) -> Rows:
        """The rows from `start` up to `stop`. Nearby calls read the disk once."""
        parts = []
        while start < stop:
            block = int(np.searchsorted(self.ends, start, side="right")) - 1
            read = self._last_read
            if read is None or read[0] != block:
                read = self._last_read = block, self.blocks[block].rows()
            first, end = self.ends[block], min(stop, self.ends[block + 1])
            parts.append(_part(read[1], start - first, end - first))
            start = end
        return Rows.joined(parts)
