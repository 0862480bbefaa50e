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
    """Some rows, which can be picked out in any order."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns

    @functools.cached_property
    def _policy_starts(self) -> Array:
        lengths = self.columns["policy_lengths"]
        starts: Array = np.cumsum(lengths) - lengths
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
            arrays = arrays | _core.expand_rows(like, self.columns, turns, list(keys))
        for key in {"canonical_key", "turn"}.intersection(keys):
            if not describe(like).is_native:
                header = self.columns["position"][:, : _HEADER.itemsize].copy().view(_HEADER)
                arrays[key] = header[key][:, 0].copy()
        return {key: arrays[key] for key in keys}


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
