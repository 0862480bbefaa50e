"""A dataset as a `DataLoader`."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from plyground._support import checks
from plyground.data._passes import Pass, substream
from plyground.data._rows import Array, Columns
from plyground.torch._ring import Ring, Ticket

Batch = dict[str, torch.Tensor]

#: PyTorch can do little with unsigned integers wider than a byte. A `uint64` keeps its bits.
_SIGNED = {"u2": np.int32, "u4": np.int64, "u8": np.int64}
_MAX_WORKERS = checks.MAX_THREADS


def _signed(array: Array) -> Array:
    return array.astype(_SIGNED.get(array.dtype.str[1:], array.dtype), copy=False)


def _batch(arrays: Columns) -> Batch:
    return {key: torch.from_numpy(_signed(array)) for key, array in arrays.items()}


def _copies(array: Array, sizes: list[int], is_pinned: bool) -> Sequence[torch.Tensor]:
    """A tensor for each of the batches that lie end to end in shared memory."""
    array = _signed(array)
    if is_pinned:
        return [part.pin_memory() for part in torch.from_numpy(array).split(sizes)]
    if array.ndim == 1:
        # Making a tensor takes longer than copying so few numbers, so these share a storage. With
        # `split`, changing one in place would make autograd refuse the others.
        return tuple(torch.from_numpy(array.copy()).unsafe_split_with_sizes(sizes))
    edges = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return [torch.from_numpy(array[start:stop].copy()) for start, stop in edges]


def _unchanged(item: Any) -> Any:
    return item


class Batches(IterableDataset):  # type: ignore[misc]
    """The batches of an epoch. It also serves the loaders that training frameworks build anew."""

    def __init__(self, one_pass: Pass, seed: int) -> None:
        self._pass, self._seed, self._epoch = one_pass, checks.seed(seed), 0
        #: Only the workers of a `Loader` have one.
        self._ring: Ring | None = None

    def set_epoch(self, epoch: int) -> None:
        self._epoch = checks.integer("epoch", epoch, 0, 2**62)

    def __len__(self) -> int:
        return len(self._pass)

    def __iter__(self) -> Iterator[Batch | Ticket]:
        info, ring = get_worker_info(), self._ring
        worker, workers = (0, 1) if info is None else (info.id, info.num_workers)
        epoch = self._epoch if ring is None else int(ring.epoch)
        seed = int(substream(self._seed, epoch).random_raw()) if epoch else self._seed
        if ring is None:
            return map(_batch, self._pass.arrays(seed, worker, workers))
        return self._tickets(ring, seed, worker, workers)

    def _tickets(self, ring: Ring, seed: int, worker: int, workers: int) -> Iterator[Ticket]:
        parts = self._pass.arrays(seed, worker, workers, ring.group, ring.step)
        for turn, first in enumerate(range(worker * ring.group, len(self), workers * ring.group)):
            batches = range(first, min(first + ring.group, len(self)) + 1)
            edges = itertools.pairwise(map(self._pass.edge, batches))
            yield ring.write(worker, turn, [stop - start for start, stop in edges], parts)


class Loader(DataLoader):  # type: ignore[misc]
    """Takes its workers' batches out of a `Ring`, and begins a new epoch with each pass."""

    def __init__(self, dataset: Batches, batch_size: None = None, **options: Any) -> None:
        checks.integer("num_workers", options.get("num_workers", 0), 0, _MAX_WORKERS)
        checks.optional_integer("prefetch_factor", options.get("prefetch_factor"), 1, _MAX_WORKERS)
        if options.get("generator") is not None:
            checks.warn("generator has no effect on the batches, which come from seed=")
        self._finish = options.pop("collate_fn", None) or _unchanged
        checks.function("collate_fn", self._finish)
        self._lasting_ring: Ring | None = None
        super().__init__(dataset, batch_size, collate_fn=_unchanged, **options)

    def set_epoch(self, epoch: int) -> None:
        """Chooses the epoch of the next pass, as when training resumes."""
        self.dataset.set_epoch(epoch)

    def __iter__(self) -> Iterator[Any]:
        dataset: Batches = self.dataset
        batches = self._from_workers() if self.num_workers else super().__iter__()
        dataset.set_epoch(dataset._epoch + 1)
        return batches if self._finish is _unchanged else map(self._finish, batches)

    def _new_ring(self) -> Ring:
        one_pass = self.dataset._pass
        view, keys = one_pass.view, one_pass.keys
        layout = view.no_rows(keys).expanded(view.start, keys)
        # Out of order, the last worker to finish is given the others' requests too.
        ahead = self.prefetch_factor * (1 if getattr(self, "in_order", True) else self.num_workers)
        return Ring(layout, min(one_pass.size, len(view)), self.num_workers, ahead)

    def _from_workers(self) -> Iterator[Batch]:
        ring = self._lasting_ring or self._new_ring()
        self._lasting_ring = ring if self.persistent_workers else None
        ring.epoch.fill_(self.dataset._epoch)
        # The workers copy the dataset as they start.
        self.dataset._ring = ring
        try:
            return self._unpacked(super().__iter__(), ring)
        finally:
            self.dataset._ring = None

    def _unpacked(self, tickets: Iterator[Ticket], ring: Ring) -> Iterator[Batch]:
        is_pinned = self.pin_memory and getattr(torch, "accelerator", torch.cuda).is_available()

        for ticket in tickets:
            # All are copied now, as a new pass may fill the slot while the caller has one.
            arrays = ring.arrays(ticket)
            columns = [_copies(array, ticket.sizes, is_pinned) for array in arrays.values()]
            for place in range(len(ticket.sizes)):
                yield {key: column[place] for key, column in zip(arrays, columns, strict=True)}
