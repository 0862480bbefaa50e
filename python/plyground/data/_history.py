"""A whole game, which outlasts the rows that are filtered out of it."""

import struct
from typing import NamedTuple

import numpy as np

from plyground.data._rows import Array

#: The game's key, then `value` and `lead`.
_HEADER = struct.Struct("<QfI")
_MOVE = np.dtype("<u2")


class History(NamedTuple):
    #: The packed position before the first move.
    start: bytes
    moves: Array
    #: How many of the moves were on the board before the game's first row.
    lead: int
    #: That row's `value` as it was played, which tells a result that the board does not show.
    value: float

    def encoded(self, key: int) -> bytes:
        """The bytes of a shard's `history` column."""
        header = _HEADER.pack(key, self.value, self.lead)
        return header + self.start + self.moves.astype(_MOVE, copy=False).tobytes()

    @staticmethod
    def decoded(content: bytes, position_bytes: int) -> "History":
        _, value, lead = _HEADER.unpack_from(content)
        end = _HEADER.size + position_bytes
        moves = np.frombuffer(content, _MOVE, offset=end)
        return History(content[_HEADER.size : end], moves, lead, value)


def key_of(content: bytes) -> int:
    return int(_HEADER.unpack_from(content)[0])
