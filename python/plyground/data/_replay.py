"""Rebuilding stored games as boards with their moves."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from plyground import _core
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground.data._history import History
from plyground.data._python_games import Starts
from plyground.data._rows import Array
from plyground.data._source import Reader, Source
from plyground.data._view import View


class Replay(NamedTuple):
    """The whole game that a row belongs to, with that row's `ply`, `truncated` and `margin`."""

    end: _core.Board
    history: History
    ply: int
    truncated: bool
    margin: float

    def board(self, ply: int) -> _core.Board:
        """The position of the game's row that has, or had, this `ply`."""
        later = len(self.history.moves) - self.history.lead - ply
        return self.end.rewound(self.end.ply - later)

    def game(self) -> Game[Any]:
        described = describe(self.end)
        game = described.new_game(self.end)
        if self.truncated:
            return game
        if described.players == 1:
            game.result = described.points(self.end)
        elif math.isnan(self.margin):
            # The result was recorded, and the board does not show it.
            game.result = int(np.sign(self.history.value)) * self.board(0).turn
        return game


def _replays(
    source: Source, stored: Array, reader: Reader, starts: Callable[[], Starts]
) -> Iterator[Replay]:
    """The game of each of a source's rows, which ascend and lie close together."""
    index, like = source.index, source.start
    places = np.searchsorted(index.firsts, stored, side="right") - 1
    firsts, lengths = index.firsts[places], index.lengths[places]
    rows = source.span(firsts[0], firsts[-1] + lengths[-1], reader, bare=True)
    names, described = ("seed", "ply", "truncated", "margin"), describe(like)
    facts = zip(*(rows.columns[name][stored - firsts[0]].tolist() for name in names), strict=True)
    histories = source.histories(places, reader, bare=True)
    games = zip(histories, facts, firsts - firsts[0], lengths, strict=True)
    for history, (seed, *rest), first, length in games:
        if source.manifest.is_native:
            end = like._unpacked(history.start)
            end = described.reseeded(end, seed) if described.has_chance else end
            end.push_moves(history.moves.tolist())
        else:
            end = starts().replayed(history, rows.span(first, first + length).columns)
        yield Replay(end, history, *rest)


def of_row(view: View, row: int, starts: Callable[[], Starts]) -> Replay:
    source, stored = view.stored_row(row)
    return next(_replays(source, np.array([stored]), view.reader, starts))


def of_games(view: View, starts: Callable[[], Starts]) -> Iterator[Replay]:
    """Each game that has rows in the view, a block at a time."""
    for piece, start, stop in view.spans():
        if len(firsts := view.game_starts(start, stop)):
            stored = piece.source.ends[piece.block] + piece.kept.indices()[firsts]
            yield from _replays(piece.source, stored, view.reader, starts)
