"""Rows in their compact form: a dict of columns, as the extension makes and takes them."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base.registry import describe

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]

#: These hold `policy_lengths[i]` entries for row i, end to end. The others hold one.
RAGGED = ("policy_moves", "policy_shares")

#: What `arrays` and `batches` give by default, and what they give on request.
DEFAULT_KEYS = (
    *("observation", "legal", "policy", "value", "action", "game", "ply", "opening"),
    *("score", "margin", "truncated"),
)
KEYS = (*DEFAULT_KEYS, "position", "cells", "turn", "canonical_key")
#: No extra column may have one of these names.
RESERVED = (*KEYS, *RAGGED, "policy_lengths", "seed", "history")
#: These come from the position, and change with its symmetry.
EXPANDED = {"observation", "legal", "policy", "action", *KEYS[len(DEFAULT_KEYS) :]}
#: How a position of a game written in Python begins.
_HEADER = np.dtype([("canonical_key", "<u8"), ("turn", "i1")])


class Rows:
    """Some rows, which can be picked out in any order.

    Given `policy_starts`, their policies lie at those places of longer `RAGGED` columns.
    """

    def __init__(self, columns: Columns, policy_starts: Array | None = None) -> None:
        self.columns = columns
        if policy_starts is not None:
            self._policy_starts = policy_starts

    @functools.cached_property
    def _policy_starts(self) -> Array:
        lengths = self.columns["policy_lengths"]
        starts: Array = np.cumsum(lengths, dtype=np.int64) - lengths
        return starts

    def __len__(self) -> int:
        return len(self.columns["game"])

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    @property
    def extra_names(self) -> list[str]:
        return [name for name in self.columns if name not in RESERVED]

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        names = parts[0].columns
        return Rows(
            {name: np.concatenate([part.columns[name] for part in parts]) for name in names}
        )

    def span(self, start: int, stop: int) -> "Rows":
        """The rows from `start` up to `stop`, at least one. They share this one's memory."""
        first = self._policy_starts[start]
        entries = slice(first, first + self.columns["policy_lengths"][start:stop].sum())
        return Rows(
            {
                name: column[entries if name in RAGGED else slice(start, stop)]
                for name, column in self.columns.items()
            }
        )

    def window(self, start: int, stop: int) -> "Rows":
        """As `span`, but with all the policies left where they lie."""
        columns = {n: c if n in RAGGED else c[start:stop] for n, c in self.columns.items()}
        return Rows(columns, self._policy_starts[start:stop])

    def take(self, indices: Array) -> "Rows":
        lengths = self.columns["policy_lengths"][indices]
        shifts = self._policy_starts[indices] - (np.cumsum(lengths) - lengths)
        entries = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return Rows(
            {
                name: column.take(entries if name in RAGGED else indices, axis=0)
                for name, column in self.columns.items()
            }
        )

    def expanded(
        self, like: _core.Board, keys: Sequence[str], symmetries: Array | None = None
    ) -> Columns:
        """The arrays that `keys` names, with each row under its symmetry."""
        arrays = self.columns
        if not EXPANDED.isdisjoint(keys):
            turns = np.zeros(len(self), np.uint8) if symmetries is None else symmetries
            compact = self.columns | {"policy_starts": self._policy_starts}
            arrays = arrays | _core.expand_rows(like, compact, turns, list(keys))
        for key in {"canonical_key", "turn"}.intersection(keys):
            if not describe(like).is_native:
                header = self.columns["position"][:, : _HEADER.itemsize].copy().view(_HEADER)
                arrays[key] = header[key][:, 0].copy()
        return {key: arrays[key] for key in keys}


class Pool:
    """Rows to draw at random. Each is one record, so drawing it costs one miss of the cache, and
    not one for each column."""

    def __init__(self, parts: Sequence[Rows]) -> None:
        columns = {name: column for name, column in parts[0].columns.items() if name not in RAGGED}
        self._names = list(columns)
        fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
        self._records = np.empty(sum(map(len, parts)), [(" start", np.int64), *fields])
        self._ragged = {n: np.concatenate([part.columns[n] for part in parts]) for n in RAGGED}
        done = entries = 0
        for part in parts:
            records = self._records[done : done + len(part)]
            records[" start"] = part._policy_starts + entries
            for name in self._names:
                records[name] = part.columns[name]
            done, entries = done + len(part), entries + len(part.columns["policy_moves"])

    def __len__(self) -> int:
        return len(self._records)

    def draw(self, indices: Array) -> Rows:
        """Those rows, with their policies left in the pool."""
        records = self._records.take(indices)
        columns = {name: records[name].copy() for name in self._names}
        return Rows(columns | self._ragged, records[" start"].copy())


def ragged(policy: Array) -> Columns:
    """The columns that store a dense policy."""
    rows, moves = np.nonzero(policy)
    return {
        "policy_lengths": np.bincount(rows, minlength=len(policy)).astype(np.int32),
        "policy_moves": moves.astype(np.uint16),
        "policy_shares": policy[rows, moves],
    }


def overlaps(ends: Array, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """Each block that a span of rows meets, and the span within it. `ends` begins with 0."""
    while start < stop:
        block = int(np.searchsorted(ends, start, side="right")) - 1
        first, end = int(ends[block]), min(stop, int(ends[block + 1]))
        yield block, start - first, end - first
        start = end


def no_rows(like: _core.Board) -> Rows:
    return Rows(_core.rows_of_games(like, []))
