"""Choosing the games of a validation set."""

import numpy as np

from plyground._support import checks
from plyground.data._passes import permutation, substream
from plyground.data._rows import Array


def _filling(sizes: Array, wanted: int) -> Array:
    """A mask of groups, taken in order, that come near `wanted` games and leave some out."""
    is_taken: Array = np.cumsum(sizes) <= wanted
    lacking, place = wanted - int(sizes[is_taken].sum()), int(is_taken.sum())
    while lacking > 0 and place < len(sizes):
        if sizes[place] < 2 * lacking:
            is_taken[place], lacking = True, lacking - sizes[place]
        place += 1
    if is_taken.all() or not is_taken.any():
        is_taken[sizes.argmin()] ^= True
    return is_taken


def held_out(keys: Array, share: float, seed: int) -> Array:
    """A mask of about that share of the games. Games with one key are all in it or all out."""
    count = len(keys)
    _, firsts, groups, sizes = np.unique(keys, True, True, True)
    if len(sizes) < 2:
        if count:
            games = "one game" if count == 1 else f"{count:,} copies of one game"
            checks.warn(f"{games} cannot be split, so one of the two datasets is empty")
        return np.full(count, bool(round(share)))
    order = np.argsort(permutation(count, substream(seed))[firsts])
    is_held = np.empty(len(sizes), np.bool_)
    is_held[order] = _filling(sizes[order], min(max(round(share * count), 1), count - 1))
    mask: Array = is_held[groups]
    return mask
