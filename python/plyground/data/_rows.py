"""Rows in their compact form: a dict of columns, as the extension makes and takes them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground import _core

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]

#: These hold `policy_lengths[i]` entries for row i, end to end. The others hold one.
RAGGED = ("policy_moves", "policy_shares")

#: What `arrays` and `batches` give by default, and what they give on request.
DEFAULT_KEYS = (
    *("observation", "legal", "policy", "value", "action", "game", "ply", "opening"),
    *("score", "margin", "truncated"),
)
KEYS = (*DEFAULT_KEYS, "position")
#: No extra column may have one of these names.
RESERVED = (*KEYS, *RAGGED, "policy_lengths", "seed", "cells", "turn", "canonical_key")
_EXPANDED = {"observation", "legal", "policy", "action", "position"}


class Rows:
    """Some rows, which can be picked out in any order."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self._policy_starts = np.cumsum(columns["policy_lengths"]) - columns["policy_lengths"]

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
        if not _EXPANDED.isdisjoint(keys):
            turns = np.zeros(len(self), np.uint8) if symmetries is None else symmetries
            arrays = arrays | _core.expand_rows(like, self.columns, turns, list(keys))
        return {key: arrays[key] for key in keys}


def no_rows(like: _core.Board) -> Rows:
    return Rows(_core.rows_of_games(like, []))
