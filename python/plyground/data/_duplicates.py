"""Finding the positions and the games that are alike, also under a symmetry."""

from collections.abc import Iterable

import numpy as np

from plyground import _core
from plyground._base.registry import describe
from plyground._support.progress import Progress
from plyground.data._columns import Symmetries
from plyground.data._rows import Array, Rows

#: Keys are sorted about this many at a time, so that Ctrl-C never waits long.
_BUCKET_KEYS = 1 << 18
#: The one value of a byte that names no bucket.
_REPEATED = 255
#: Positions are turned this many at a time, for the same reason.
_TURNED_ROWS = 1024


def _mixed(words: Array) -> Array:
    """SplitMix64's finalizer. Saved datasets hold keys that are made with it."""
    words = words + np.uint64(0x9E37_79B9_7F4A_7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58_476D_1CE4_E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D0_49BB_1331_11EB)
    mixed: Array = words ^ (words >> np.uint64(31))
    return mixed


def _digests(positions: Array) -> Array:
    """A hash of each row of bytes."""
    count, width = positions.shape
    words = np.zeros((count, -(-width // 8)), "<u8")
    words.view(np.uint8)[:, :width] = positions
    salts = _mixed(np.arange(words.shape[1], dtype=np.uint64))
    digests: Array = _mixed(words ^ salts).sum(axis=1)
    return digests


def _expanded(rows: Rows, like: _core.Board, key: str, symmetry: int = 0) -> Array:
    starts = range(0, len(rows), _TURNED_ROWS)
    parts = (rows.span(start, start + _TURNED_ROWS) for start in starts)
    return np.concatenate(
        [part.expanded(like, [key], np.full(len(part), symmetry, np.uint8))[key] for part in parts]
    )


def _position_keys(rows: Rows, like: _core.Board) -> Array:
    if describe(like).is_native:
        return _expanded(rows, like, "canonical_key")
    # A state that cannot be hashed is keyed by its moves, which games from other starts may share.
    return _digests(rows.columns["position"])


def first_rows(blocks: Iterable[Rows], count: int, like: _core.Board) -> Array:
    """A mask of the first row of each position, among `count` rows in blocks that have some."""
    bucket_count = min(_REPEATED, 1 + count // _BUCKET_KEYS)
    keys, buckets = np.empty(count, np.uint64), np.full(count, _REPEATED, np.uint8)
    done = 0
    with Progress(count, "rows") as bar:
        for rows in blocks:
            # Dropping a block's own repeats keeps a common position from filling its bucket.
            distinct, firsts = np.unique(_position_keys(rows, like), return_index=True)
            keys[done + firsts] = distinct
            buckets[done + firsts] = distinct % np.uint64(bucket_count)
            done += len(rows)
            bar(done)
    is_first = np.zeros(count, np.bool_)
    for bucket in range(bucket_count):
        members = np.flatnonzero(buckets == bucket)
        is_first[members[np.unique(keys[members], return_index=True)[1]]] = True
    return is_first


def _row_terms(rows: Rows, like: _core.Board, symmetries: Symmetries) -> Array:
    """A hash of each row under each symmetry: of its ply and move, and any position that they
    leave open. Without chance, only a game's first position is."""
    plies, game = rows.columns["ply"], describe(like)
    is_open = (plies == 0) | game.has_chance | (not game.is_native)
    opened = rows.take(np.flatnonzero(is_open))
    # Most games share their first position, which need then be turned only once.
    digests = _digests(opened.columns["position"])
    _, firsts, places = np.unique(digests, return_index=True, return_inverse=True)
    distinct, salts, terms = opened.take(firsts), _mixed(plies.astype(np.uint64)), []
    for symmetry, moves in symmetries.action_maps.items():
        words = moves.take(rows.columns["action"], mode="clip").astype(np.uint64) ^ salts
        if len(distinct):
            words[is_open] ^= _digests(_expanded(distinct, like, "position", symmetry))[places]
        terms.append(_mixed(words))
    return np.stack(terms)


def game_keys(blocks: Iterable[Rows], like: _core.Board) -> Array:
    """A key for each of the whole games in these blocks, the same for it under every symmetry."""
    symmetries = Symmetries(like)
    keys: list[Array] = []
    unfinished = np.empty((len(symmetries.numbers), 0), np.uint64)
    for rows in blocks:
        terms = np.concatenate([unfinished, _row_terms(rows, like, symmetries)], axis=1)
        starts = np.flatnonzero(np.append(np.zeros(unfinished.shape[1]), rows.columns["ply"]) == 0)
        sums = np.add.reduceat(terms, starts, axis=1)
        keys.append(sums[:, :-1].min(axis=0))
        # The block's last game may go on in the next.
        unfinished = sums[:, -1:]
    return np.concatenate([*keys, unfinished.min(axis=0)])
