"""Where a dataset's rows are kept, in memory or on disk, as a sequence of small blocks."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plyground._base.registry import describe
from plyground._core import ParseError
from plyground._support.progress import Progress
from plyground.data import _duplicates, _folder, _history, _manifest, _shard
from plyground.data._history import History
from plyground.data._manifest import Manifest
from plyground.data._python_games import Starts
from plyground.data._rows import Array, Rows, overlaps

_T = TypeVar("_T")

#: Enough for a game that spans two blocks, and for its history.
_RECENT_READS = 3


class Block(NamedTuple):
    size: int
    rows: Callable[[], Rows]
    games: Callable[[], Array]
    #: Only a saved dataset has them.
    histories: Callable[[], list[bytes]] = list
    #: A quicker way to `rows` for replays, which need no policies and no extra columns.
    bare_rows: Callable[[], Rows] | None = None


class GameIndex(NamedTuple):
    """Each game's number, first row and number of rows, in order."""

    numbers: Array
    firsts: Array
    lengths: Array

    @staticmethod
    def of(blocks: Iterable[Array]) -> "GameIndex":
        """From the `game` column, in blocks that are not empty."""
        numbers, firsts, last, done = [np.empty(0, np.int64)], [np.empty(0, np.int64)], -1, 0
        for games in blocks:
            changes = np.flatnonzero(np.diff(games, prepend=last))
            numbers.append(games[changes])
            firsts.append(done + changes)
            last, done = games[-1], done + len(games)
        starts = np.concatenate(firsts)
        return GameIndex(np.concatenate(numbers), starts, np.diff(starts, append=done))

    def between(self, start: int, stop: int) -> slice:
        """The places of the games that have rows from `start` up to `stop`."""
        first = int(np.searchsorted(self.firsts, start, side="right")) - 1
        return slice(first, int(np.searchsorted(self.firsts, stop)))

    def spread(self, values: Array, start: int, stop: int) -> Array:
        """For each of those rows, the value of its game. There is a value for each such game."""
        firsts = np.maximum(self.firsts[self.between(start, stop)], start)
        return np.repeat(values, np.diff(firsts, append=stop))


class Reader:
    """Remembers the last few blocks, so that nearby calls read the disk once. Nobody may write to
    what it gives."""

    def __init__(self) -> None:
        self._recent: list[tuple[object, Any]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, ()

    def __call__(self, read: Callable[[], _T]) -> _T:
        recent = self._recent
        found = next((each for each in recent if each[0] is read), None) or (read, read())
        self._recent = [found, *(each for each in recent if each is not found)][:_RECENT_READS]
        answer: _T = found[1]
        return answer


def _part(rows: Rows, start: int, stop: int) -> Rows:
    return rows.span(start, stop)


def _memory_blocks(rows: Rows) -> Iterable[Block]:
    size = _shard.group_rows(rows)
    for start in range(0, len(rows), size):
        stop = min(start + size, len(rows))
        games = rows.columns["game"][start:stop]
        yield Block(stop - start, functools.partial(_part, rows, start, stop), games.copy)


class Source:
    #: For a game written in Python, where its rules are at hand.
    starts: Starts | None = None
    #: The path as it resolved at first. The sources in the pickles of 0.1.0 have none.
    folder: Path | None = None

    def __init__(
        self, manifest: Manifest, blocks: list[Block], path: Path | None, missing: list[int]
    ) -> None:
        self.manifest, self.blocks, self.path, self.missing = manifest, blocks, path, missing
        self.start = manifest.start()
        self.ends = np.cumsum([0, *(block.size for block in blocks)])
        self.folder = path and path.resolve()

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
            Block(
                size,
                functools.partial(shard.rows, group),
                functools.partial(shard.games, group),
                functools.partial(shard.histories, group),
                functools.partial(shard.rows, group, bare=True),
            )
            for shard in shards.values()
            for group, size in enumerate(shard.group_sizes)
            if size
        ]
        missing = [number for number in range(manifest.shard_count) if number not in shards]
        return Source(manifest, blocks, folder, missing)

    @functools.cached_property
    def index(self) -> GameIndex:
        return GameIndex.of(block.games() for block in self.blocks)

    def _watched(self) -> Iterator[Block]:
        with Progress(int(self.ends[-1]), "rows") as bar:
            for block in self.blocks:
                yield block
                bar.finish_batch(block.size)

    @functools.cached_property
    def game_keys(self) -> Array:
        """For each game, a key that its copies and mirror images share."""
        if not self.manifest.is_saved:
            return _duplicates.game_keys((block.rows() for block in self._watched()), self.start)
        stored = (content for block in self._watched() for content in block.histories())
        return np.fromiter(map(_history.key_of, stored), np.uint64)

    def span(self, start: int, stop: int, reader: Reader, *, bare: bool = False) -> Rows:
        """The rows from `start` up to `stop`, which nobody may write to.

        `bare` is for a caller that needs only what a replay does, and reads no whole rows besides.
        """
        spans = []
        for number, first, end in overlaps(self.ends, start, stop):
            block = self.blocks[number]
            read = block.bare_rows if bare and block.bare_rows else block.rows
            spans.append(reader(read).span(first, end))
        return spans[0] if len(spans) == 1 else Rows.joined(spans)

    def histories(self, places: Array, reader: Reader, *, bare: bool = False) -> Iterator[History]:
        """The games in these places, which ascend and lie close together."""
        firsts, lengths = self.index.firsts[places], self.index.lengths[places]
        if self.manifest.is_saved:
            width = len(self.start._packed())
            blocks = np.searchsorted(self.ends, firsts, side="right") - 1
            within = places - np.searchsorted(self.index.firsts, self.ends[blocks])
            for block, place in zip(blocks.tolist(), within.tolist(), strict=True):
                yield History.decoded(reader(self.blocks[block].histories)[place], width)
            return
        columns = self.span(firsts[0], firsts[-1] + lengths[-1], reader, bare=bare).columns
        for first, length in zip((firsts - firsts[0]).tolist(), lengths.tolist(), strict=True):
            moves = columns["action"][first : first + length]
            yield self._with_lead(
                History(columns["position"][first].tobytes(), moves, 0, columns["value"][first])
            )

    def _with_lead(self, history: History) -> History:
        """Puts the moves of the starting board in front of a game that goes on from it."""
        start = self.start
        if not start.ply or describe(start).has_chance or history.start != start._packed():
            return history
        moves = np.concatenate([start.moves, history.moves])
        return History(start.rewound()._packed(), moves, start.ply, history.value)
