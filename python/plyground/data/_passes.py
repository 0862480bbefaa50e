"""One pass over a dataset in batches, and how ranks and workers share it out."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from plyground.data._columns import Symmetries
from plyground.data._rows import Array, Columns, Pool, Rows, overlaps
from plyground.data._view import View

#: Up to this many rows, every worker shuffles them all. Each would otherwise mix few blocks.
_FEW_ROWS = 1 << 16


def permutation(count: int, stream: np.random.PCG64) -> Array:
    """It comes from raw draws, which NumPy keeps the same in every release."""
    draws, low = stream.random_raw(count), np.uint64((1 << int(count).bit_length()) - 1)
    # Sorting the draws with their places in the low bits is several times quicker than `argsort`,
    # and gives the same unless two draws differ only there.
    keys = draws & ~low
    keys |= np.arange(count, dtype=np.uint64)
    keys.sort()
    if (keys[1:] ^ keys[:-1]).min(initial=~np.uint64(0)) <= low:
        return np.argsort(draws)
    keys &= low
    places: Array = keys.view(np.int64)
    return places


def substream(seed: int, *name: int) -> np.random.PCG64:
    """An independent stream for each name. With none, it is the seed's own."""
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=name))


@dataclasses.dataclass(frozen=True)
class Pass:
    """The blocks are laid end to end in a seeded order, and each part takes a stretch of that."""

    view: View
    keys: Sequence[str]
    size: int
    shuffle: bool
    augment: bool
    part: tuple[int, int]
    drop_last: bool
    #: The compact rows that are shuffled together. Workers divide it among them.
    pool_bytes: int

    @functools.cached_property
    def _share(self) -> tuple[int, int, int]:
        """The part's first row, its number of rows, and its number of batches."""
        total, (index, parts) = len(self.view), self.part
        start, stop = total * index // parts, total * (index + 1) // parts
        if self.drop_last:
            count = total // parts // self.size
            return start, count * self.size, count
        # Ranks wait for each other, so a part that is a row short has as many batches as the rest.
        return start, stop - start, min(stop - start, -(-total // (parts * self.size)))

    def __len__(self) -> int:
        return self._share[2]

    def edge(self, batch: int) -> int:
        """Where a batch begins, or after the last, where the part ends."""
        start, rows, count = self._share
        batch = min(batch, count)
        return start + min(batch * self.size, rows - (count - batch))

    def _spans(self, group: int, worker: int, workers: int) -> Iterator[tuple[int, int]]:
        firsts = range(worker * group, len(self), workers * group)
        return ((self.edge(first), self.edge(first + group)) for first in firsts)

    def arrays(
        self, seed: int, worker: int = 0, workers: int = 1, group: int = 1, step: int | None = None
    ) -> Iterator[Columns]:
        """A worker's rows. The workers take turns at `group` batches, which come as one dict, or as
        several of at most `step` rows."""

        def sizes(worker: int, workers: int) -> Iterator[int]:
            return (stop - start for start, stop in self._spans(group, worker, workers))

        start, stop = self.edge(0), self.edge(len(self))
        if not self.shuffle:
            rows = self._in_order(self._spans(group, worker, workers))
        elif workers == 1 or stop - start <= _FEW_ROWS:
            every = self._shuffled(seed, start, stop, sizes(0, 1))
            rows = itertools.islice(every, worker, None, workers)
        else:
            start += sum(sum(sizes(earlier, workers)) for earlier in range(worker))
            stop = start + sum(sizes(worker, workers))
            share = dataclasses.replace(self, pool_bytes=self.pool_bytes // workers)
            rows = share._shuffled(seed, start, stop, sizes(worker, workers))
        if step is not None:
            rows = (some.window(at, at + step) for some in rows for at in range(0, len(some), step))
        name = () if (self.part[1], workers) == (1, 1) else (*self.part, worker)
        return self._expanded(rows, substream(seed, *name).jumped())

    def _expanded(self, batches: Iterable[Rows], stream: np.random.PCG64) -> Iterator[Columns]:
        view, symmetries = self.view, Symmetries(self.view.start)
        for rows in batches:
            if not self.augment:
                yield rows.expanded(view.start, self.keys)
                continue
            choices = symmetries.numbers
            turns = choices[stream.random_raw(len(rows)) % np.uint64(len(choices))]
            arrays = rows.expanded(view.start, self.keys, turns)
            for name in view.columns.keys() & arrays.keys():
                arrays[name] = symmetries.turned(arrays[name], view.columns[name], turns)
            yield arrays

    def _in_order(self, spans: Iterable[tuple[int, int]]) -> Iterator[Rows]:
        view = self.view
        read = functools.lru_cache(1)(lambda number: view.rows(view.pieces[number], self.keys))
        for span in spans:
            parts = overlaps(view.ends, *span)
            yield Rows.joined([read(number).span(start, stop) for number, start, stop in parts])

    def _block(self, seed: int, number: int, start: int, stop: int) -> Rows:
        """Some of a piece's rows. Those who share a piece cut the same permutation of it."""
        rows = self.view.rows(self.view.pieces[number], self.keys)
        if stop - start == len(rows):
            return rows
        return rows.take(permutation(len(rows), substream(seed, number))[start:stop])

    def _pooled_bytes(self, rows: Rows) -> int:
        """As if every column were read, so that the keys do not change the order."""
        unread = (column for name, column in self.view.columns.items() if name not in self.keys)
        return rows.nbytes + len(rows) * sum(column.row_bytes for column in unread)

    def _shuffled(self, seed: int, start: int, stop: int, sizes: Iterator[int]) -> Iterator[Rows]:
        """Takes blocks from all over the dataset, and shuffles the rows of many together."""
        pieces, stream = self.view.pieces, substream(seed)
        order = permutation(len(pieces), stream).tolist()
        if stop - start == len(self.view):
            blocks = [(number, 0, pieces[number].size) for number in order]
        else:
            ends = np.cumsum([0, *(pieces[number].size for number in order)])
            blocks = [(order[place], a, b) for place, a, b in overlaps(ends, start, stop)]
            stream = substream(seed, start, stop)
        pool: list[Rows] = []
        pooled_bytes, size = 0, next(sizes, 0)
        for read, block in enumerate(blocks, 1):
            pool.append(self._block(seed, *block))
            pooled_bytes += self._pooled_bytes(pool[-1])
            is_last = read == len(blocks)
            if not is_last and pooled_bytes < self.pool_bytes:
                continue
            mixed, pool = Pool(pool), []
            mixing, done = permutation(len(mixed), stream), 0
            # A short batch waits for the end of the pass.
            while size and done + (size if is_last else max(size, self.size)) <= len(mixed):
                yield mixed.draw(mixing[done : done + size])
                done, size = done + size, next(sizes, 0)
            pool.append(mixed.draw(mixing[done:]).take(np.arange(len(mixed) - done)))
            pooled_bytes = self._pooled_bytes(pool[0])
            del mixed
