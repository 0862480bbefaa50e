"""A dataset's own copy of a user's array, which is kept on disk if it is large."""

import contextlib
import functools
import math
import mmap
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from plyground.data._rows import Array

_MAX_BYTES_IN_MEMORY = 32 << 20
_CHUNK_BYTES = 4 << 20


def _release(array: Array) -> None:
    """Gives back the pages of a mapped file, which would otherwise count as memory in use."""
    base: Any = array
    while isinstance(base, np.ndarray):
        # In the mode "c", the pages hold changes that the file does not.
        if isinstance(base.base, mmap.mmap) and getattr(base, "mode", "c") != "c":
            # Windows has no such advice, and locked pages refuse it.
            with contextlib.suppress(AttributeError, OSError):
                base.base.madvise(mmap.MADV_DONTNEED)
        base = base.base


def chunks(array: Array, dtype: str) -> Iterator[Array]:
    """The array's rows in that type, a few megabytes at a time."""
    step = max(1, _CHUNK_BYTES // (array.itemsize * math.prod(array.shape[1:])))
    for start in range(0, len(array), step):
        with np.errstate(over="ignore"):
            chunk = np.array(array[start : start + step], dtype, order="C")
        _release(array)
        yield chunk


class Snapshot:
    def __init__(self, parts: Iterable[Array], shape: tuple[int, ...], dtype: str) -> None:
        self._shape, self._dtype = shape, dtype
        self._row_bytes = np.dtype(dtype).itemsize * math.prod(shape[1:])
        self._array: Array | None = None
        if shape[0] * self._row_bytes <= _MAX_BYTES_IN_MEMORY:
            self._array = np.concatenate([np.empty((0, *shape[1:]), dtype), *parts])
            return
        # The file has no name, so it goes however the process ends.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for part in parts:
            self._file.write(part.data)
        self._file.flush()

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, ([self._read(0, self._shape[0])], self._shape, self._dtype)

    def _read(self, start: int, stop: int) -> Array:
        if self._array is not None:
            return self._array[start:stop]
        # Forked workers share the file's offset, which a mapping does not use.
        shape = (stop - start, *self._shape[1:])
        return np.array(np.memmap(self._file, self._dtype, "r", start * self._row_bytes, shape))

    def reader(self, start: int, stop: int) -> Callable[[], Array]:
        """What gives those rows, which nobody may write to."""
        return functools.partial(self._read, start, stop)
