import pytest

import plyground as pg
from plyground import lines, othello, viz
from plyground.examples import Nim

CALLS = {
    "a pass has no cell": lambda: viz.board(othello.Board(), highlight=["pass"]),
    "until a ball is highlighted": lambda: viz.board(lines.Board(), hints=True),
    "names d3 twice": lambda: viz.heatmap({"d3": 1, 19: 2}, othello.Board()),
    "color has no effect": lambda: viz.BoardWidget(othello.Board(), color=pg.WHITE),
    "without an opponent who": lambda: viz.BoardWidget(lines.Board(), pg.Random(), color=pg.BLACK),
    "hints=False has no effect": lambda: viz.BoardWidget(Nim().board(), hints=False),
    "has one player": lambda: viz.tree(pg.MCTS(2).search(lines.Board(), trace=True), view="mover"),
    "'b' has no searches": lambda: viz.plot_nodes({"a": {1: 5}, "b": []}),
}


@pytest.mark.parametrize("words", CALLS)
def test_what_is_not_used_is_reported(words):
    with pytest.warns(UserWarning, match=words):
        CALLS[words]()
