"""Searching many boards in one call of the extension."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from plyground import _core
from plyground._base.registry import describe

_T = TypeVar("_T")

#: Boards are handed over in chunks, so that converting them never delays Ctrl-C for long. A chunk
#: has this many, unless their arrays would have more elements than this.
_CHUNK_BOARDS, _CHUNK_ELEMENTS = 4096, 1 << 22


class Analysis(NamedTuple):
    """What to find out about each board. With a board's number, `seed` names its random stream."""

    seed: int
    batch: int
    threads: int
    trace: bool = False
    all_moves: bool = False

    def chunks(
        self, items: Iterable[_T], like: _core.Board, most: int = _CHUNK_BOARDS
    ) -> Iterator[list[_T]]:
        """Lists that each hold a whole number of batches, but for the last."""
        elements = like.num_actions if describe(like).is_native else 1
        boards, rest = min(most, _CHUNK_BOARDS, _CHUNK_ELEMENTS // elements), iter(items)
        while chunk := list(itertools.islice(rest, max(1, boards // self.batch) * self.batch)):
            yield chunk

    def reports(
        self,
        player: _core.Player,
        boards: Sequence[tuple[_core.Board, int]],
        watch: Callable[[int], object] | None = None,
    ) -> list[_core.Report]:
        """A report on each numbered board. All are unfinished, and under the same rules."""
        return _core.search_many(player, boards, self._asdict(), self.threads, watch)


def by_rules(boards: Sequence[_core.Board]) -> Iterator[list[int]]:
    """The places of the boards under each set of rules."""
    groups: list[tuple[Any, list[int]]] = []
    for place, board in enumerate(boards):
        rules = board.game, board.rules
        places = next((places for known, places in groups if known == rules), None)
        if places is None:
            groups.append((rules, [place]))
        else:
            places.append(place)
    return (places for _, places in groups)
