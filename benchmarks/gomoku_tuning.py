"""Tunes the margins and reductions of Gomoku's engine by play, and tests the result by an SPRT."""

import dataclasses
from collections.abc import Iterator, Mapping

import numpy as np

import plyground as pg
from benchmarks.harness import Row, on_request
from plyground import _core, gomoku

NODES = 5_000
GAMES = 10_000


@dataclasses.dataclass(frozen=True, repr=False)
class ChangedEngine(gomoku.Engine):
    """The engine, with other values for some of the parameters in `parameters.rs`."""

    changes: Mapping[str, int] = dataclasses.field(default_factory=dict, hash=False)

    def _native(self, board: _core.Board) -> _core.GomokuEngine:
        values = dict(_core.GomokuEngine.parameters()) | dict(self.changes)
        return super()._native(board).with_parameters(list(values.values()))


def changed(weights: np.ndarray) -> ChangedEngine:
    names = (name for name, _ in _core.GomokuEngine.parameters())
    return ChangedEngine(nodes=NODES, changes=dict(zip(names, map(round, weights), strict=True)))


@on_request
def search_parameters() -> Iterator[Row]:
    start = dict(_core.GomokuEngine.parameters())
    board, weights = gomoku.Board(), list(start.values())
    tuned = pg.tune.by_play(changed, board, games=GAMES, weights=weights, test_games=0).evaluator
    for name, value in tuned.changes.items():
        yield Row(name, str(value), f"now: {start[name]}", "", "", None)
    test = pg.sprt(tuned, gomoku.Engine(nodes=NODES), board, 0, 20, seed=1)
    yield Row("The tuned values against the present ones", "", "", str(test), "", None)
