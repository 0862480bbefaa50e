"""Shared memory through which workers send batches.

A `DataLoader` would make a new shared file for each tensor of each batch, which takes longer than
making the batch. Here each worker writes many batches at once into one of a few lasting slots.
"""

import math
from typing import NamedTuple

import numpy as np
import torch

from plyground.data._rows import Columns

#: A slot is about this large, or less if the ring would pass half of a container's usual 64 MB.
_SLOT_BYTES, _RING_BYTES = 4 << 20, 32 << 20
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
        lengths = [-(-self.group * batch_rows * w // _ALIGNMENT) * _ALIGNMENT for w in widths]
        self._offsets = np.cumsum([0, *lengths]).tolist()
        self._memory = torch.empty(slots, self._offsets[-1], dtype=torch.uint8, device="cpu")
        self._memory.share_memory_()
        #: Persistent workers learn here which epoch has begun.
        self.epoch = torch.zeros((), dtype=torch.int64, device="cpu").share_memory_()

    def arrays(self, ticket: Ticket) -> Columns:
        """Views of a slot's rows."""
        memory, rows = self._memory.numpy()[ticket.slot], sum(ticket.sizes)
        return {
            key: np.ndarray((rows, *like.shape[1:]), like.dtype, memory, offset)
            for (key, like), offset in zip(self._layout.items(), self._offsets, strict=False)
        }

    def write(self, worker: int, turn: int, arrays: Columns, sizes: list[int]) -> Ticket:
        ticket = Ticket(worker * self._turns + turn % self._turns, sizes)
        for key, view in self.arrays(ticket).items():
            view[...] = arrays[key]
        return ticket
