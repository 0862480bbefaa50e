"""Shared memory through which workers send batches.

A `DataLoader` would make a new shared file for each tensor of each batch, which takes longer than
making the batch. Here each worker writes many batches at once into one of a few lasting slots.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from plyground.data._rows import Columns

#: A slot is about this large, or less if the ring would pass half of a container's usual 64 MB.
_SLOT_BYTES, _RING_BYTES = 4 << 20, 32 << 20
#: A worker makes about this much at a time, which stays in its cache until it is copied.
_STEP_BYTES = 512 << 10
_ALIGNMENT = 64


class Ticket(NamedTuple):
    """Says which slot holds the batches, and how many rows each has."""

    slot: int
    sizes: list[int]


class Ring:
    """`layout` has an empty array for each key."""

    def __init__(self, layout: Columns, batch_rows: int, workers: int, prefetch: int) -> None:
        self._layout = layout
        # A worker is asked for one more just before the oldest is handed over.
        self._turns = prefetch + 1
        slots = workers * self._turns
        widths = [array.itemsize * math.prod(array.shape[1:]) for array in layout.values()]
        wanted = min(_SLOT_BYTES, _RING_BYTES // slots)
        #: How many batches a slot holds.
        self.group = max(1, wanted // max(1, batch_rows * max(1, sum(widths))))
        self.step = max(1, _STEP_BYTES // max(1, sum(widths)))
        lengths = [-(-self.group * batch_rows * w // _ALIGNMENT) * _ALIGNMENT for w in widths]
        self._offsets = np.cumsum([0, *lengths]).tolist()
        # `share_memory_` would first copy it all. PyTorch's own collating avoids that in this way.
        storage = torch.UntypedStorage._new_shared(max(1, slots * self._offsets[-1]))
        self._memory = torch.empty(0, dtype=torch.uint8, device="cpu")
        self._memory.set_(storage, 0, (slots, self._offsets[-1]))
        #: Persistent workers learn here which epoch has begun.
        self.epoch = torch.zeros((), dtype=torch.int64, device="cpu").share_memory_()

    def arrays(self, ticket: Ticket) -> Columns:
        """Views of a slot's rows."""
        memory, rows = self._memory.numpy()[ticket.slot], sum(ticket.sizes)
        return {
            key: np.ndarray((rows, *like.shape[1:]), like.dtype, memory, offset)
            for (key, like), offset in zip(self._layout.items(), self._offsets, strict=False)
        }

    def write(self, worker: int, turn: int, sizes: list[int], parts: Iterator[Columns]) -> Ticket:
        """Fills the worker's next slot with as many of the parts as these batches take."""
        ticket = Ticket(worker * self._turns + turn % self._turns, sizes)
        views = self.arrays(ticket)
        for start in range(0, sum(sizes), self.step):
            for key, array in next(parts).items():
                views[key][start : start + self.step] = array
        return ticket
