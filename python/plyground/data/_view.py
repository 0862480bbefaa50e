"""The rows that a dataset shows: a flat list of its sources' blocks, each filtered and overlaid.

Every operation makes a new list from the old one, so no view reads through another.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground import _core
from plyground.data import _columns, _rows, _shard
from plyground.data._columns import Column
from plyground.data._rows import Array, Rows
from plyground.data._source import GameIndex, Reader, Source

#: Gives an entry for each of a view's rows from a start up to a stop.
Spans: TypeAlias = Callable[[int, int], Array]


class Selection(NamedTuple):
    """Which of `total` rows are kept, as a bit for each. Without bits, all are."""

    total: int
    size: int
    bits: bytes | None = None

    def indices(self) -> Array:
        if self.bits is None:
            return np.arange(self.total)
        return np.flatnonzero(np.unpackbits(np.frombuffer(self.bits, np.uint8)))

    def of(self, values: Array) -> Array:
        return values if self.bits is None else values[self.indices()]

    def narrowed(self, chosen: Array | slice) -> Selection:
        """Only the chosen ones among the kept rows."""
        kept, mask = self.indices()[chosen], np.zeros(self.total, np.bool_)
        mask[kept] = True
        bits = None if len(kept) == self.total else np.packbits(mask).tobytes()
        return Selection(self.total, len(kept), bits)


class Overlay(NamedTuple):
    """A column that the user gave, for the rows that a piece had then."""

    read: Callable[[], Array]
    kept: Selection


class Piece(NamedTuple):
    """Some of the rows of one block."""

    source: Source
    block: int
    kept: Selection
    #: A new number for each game of the block; None where they keep their own.
    numbers: Array | None
    overlays: Mapping[str, Overlay]

    @property
    def size(self) -> int:
        return self.kept.size

    @property
    def _bounds(self) -> tuple[int, int]:
        return int(self.source.ends[self.block]), int(self.source.ends[self.block + 1])

    @property
    def block_places(self) -> slice:
        """Where the block's games stand among the source's."""
        return self.source.index.between(*self._bounds)

    @property
    def block_numbers(self) -> Array:
        if self.numbers is None:
            return self.source.index.numbers[self.block_places]
        return self.numbers

    def spread(self, values: Array) -> Array:
        """From a value for each game of the block, a value for each row of the piece."""
        return self.kept.of(self.source.index.spread(values, *self._bounds))

    def narrowed(self, chosen: Array | slice) -> Piece:
        overlays = {
            name: Overlay(read, kept.narrowed(chosen))
            for name, (read, kept) in self.overlays.items()
        }
        return self._replace(kept=self.kept.narrowed(chosen), overlays=overlays)

    def overlaid(self, name: str, read: Callable[[], Array]) -> Piece:
        overlay = Overlay(read, Selection(self.size, self.size))
        return self._replace(overlays={**self.overlays, name: overlay})


def cut(pieces: Iterable[Piece], row_bytes: int) -> Iterator[Piece]:
    """The pieces that have rows, cut where columns this wide would make one too large to hold."""
    size = _shard.rows_at_once(row_bytes)
    for piece in pieces:
        for start in range(0, piece.size, size):
            yield piece if piece.size <= size else piece.narrowed(slice(start, start + size))


@dataclasses.dataclass(frozen=True, eq=False)
class View:
    pieces: Sequence[Piece]
    #: The starting position; for a game written in Python, a stand-in with its shapes.
    start: _core.Board
    #: As a manifest has them, with the extra columns.
    settings: dict[str, Any]
    complete: bool
    #: The source that it all came from, unless there were several.
    origin: Source | None
    reader: Reader = dataclasses.field(default_factory=Reader, init=False)

    @staticmethod
    def of(source: Source) -> View:
        pieces = [
            Piece(source, number, Selection(block.size, block.size), None, {})
            for number, block in enumerate(source.blocks)
        ]
        return View(pieces, source.start, source.manifest.settings, not source.missing, source)

    @functools.cached_property
    def columns(self) -> dict[str, Column]:
        return _columns.declared(self.settings.get("columns", {}))

    @functools.cached_property
    def ends(self) -> Array:
        """Each piece's first row, and then the number of rows."""
        return np.cumsum([0, *(piece.size for piece in self.pieces)])

    def __len__(self) -> int:
        return int(self.ends[-1])

    @property
    def sources(self) -> list[Source]:
        found = [*filter(None, [self.origin]), *(piece.source for piece in self.pieces)]
        return list(dict.fromkeys(found))

    def spans(self) -> Iterator[tuple[Piece, int, int]]:
        """Each piece, with the rows of the view that it holds."""
        ends = self.ends.tolist()
        return zip(self.pieces, ends, ends[1:], strict=False)

    @functools.cached_property
    def games(self) -> GameIndex:
        """The games that have rows here. Their numbers ascend."""
        return GameIndex.of(p.spread(p.block_numbers) for p in self.pieces if p.size)

    def game_starts(self, start: int, stop: int) -> Array:
        """Where games begin among these rows, counted from the first."""
        firsts = self.games.firsts
        return firsts[slice(*np.searchsorted(firsts, [start, stop]))] - start

    def game_keys(self) -> Array:
        """For each game, a key that its copies and mirror images share."""
        keys = [
            piece.spread(piece.source.game_keys[piece.block_places])[self.game_starts(start, stop)]
            for piece, start, stop in self.spans()
            if piece.size
        ]
        return np.concatenate([np.empty(0, np.uint64), *keys])

    def stored_row(self, row: int) -> tuple[Source, int]:
        """The source of a row, and its place there."""
        [(number, within, _)] = _rows.overlaps(self.ends, row, row + 1)
        source, block, kept, *_ = self.pieces[number]
        return source, int(source.ends[block] + kept.indices()[within])

    def no_rows(self, keys: Collection[str]) -> Rows:
        rows = _rows.no_rows(self.start)
        for name in self.columns.keys() & keys:
            column = self.columns[name]
            rows.columns[name] = np.empty((0, *column.shape), column.dtype)
        return rows

    def rows(self, piece: Piece, keys: Collection[str]) -> Rows:
        """A piece's rows, with the extra columns among `keys`. Nobody may write to them."""
        if not piece.size:
            return self.no_rows(keys)
        extras = [name for name in self.columns if name in keys]
        stored = self.reader(piece.source.blocks[piece.block].rows).columns
        rows = Rows({n: stored[n] for n in stored if n in _rows.RESERVED or n in extras})
        if piece.kept.bits is not None:
            rows = rows.take(piece.kept.indices())
        columns = rows.columns
        if piece.numbers is not None:
            columns["game"] = piece.spread(piece.numbers)
        for name, (read, kept) in piece.overlays.items():
            if name == "policy":
                columns |= _rows.ragged(kept.of(read()))
            elif name in _rows.RESERVED or name in extras:
                columns[name] = kept.of(read())
        for name in extras:
            columns[name] = columns[name].astype(self.columns[name].dtype, copy=False)
        return Rows(columns)

    def blocks(self, keys: Collection[str] = ()) -> Iterator[Rows]:
        """All the rows in order, in blocks that are not empty."""
        return (self.rows(piece, keys) for piece in self.pieces if piece.size)

    def taken(self, indices: Array, keys: Collection[str]) -> Iterator[Rows]:
        """The rows at these indices, which ascend, in blocks."""
        numbers = np.searchsorted(self.ends, indices, side="right") - 1
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        for number, some in zip(numbers[starts], np.split(indices, starts[1:]), strict=False):
            yield self.rows(self.pieces[number], keys).take(some - self.ends[number])

    def selected(self, mask: Spans) -> View:
        """The rows where the mask is set. A piece stays in its place even if it has none left."""
        pieces = [p.narrowed(mask(start, stop)) if p.size else p for p, start, stop in self.spans()]
        return dataclasses.replace(self, pieces=pieces)

    def filtered(self, mask: Array) -> View:
        """The rows where the mask is set. Sources that have none left are let go."""
        pieces = self.selected(lambda start, stop: mask[start:stop]).pieces
        return dataclasses.replace(self, pieces=[piece for piece in pieces if piece.size])

    def of_games(self, is_chosen: Array) -> View:
        """The rows of the games for which the mask is set."""
        games = self.games
        return self.selected(lambda a, b: games.spread(is_chosen[games.between(a, b)], a, b))


def with_columns(settings: Mapping[str, Any], columns: Mapping[str, Column]) -> dict[str, Any]:
    """The settings, with these as the extra columns."""
    others = {key: value for key, value in settings.items() if key != "columns"}
    return {**others, "columns": _columns.described(columns)} if columns else others
