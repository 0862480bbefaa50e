"""What has no effect is reported, for the callables that no test of a package sweeps."""

import warnings

import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello


def annotated(**records):
    game = othello.Game(board=othello.Board.from_moves("f5 d6"))
    for name, values in records.items():
        getattr(game, name).update(values)
    return game


def minimax(board, depth, evaluate):
    return pg.Minimax(depth, evaluate).search(board).score


class Contrary(gomoku.ClassicScorer):
    def marks(self, board):
        return -super().marks(board)


def subclass_with(*methods):
    members = dict.fromkeys(methods, lambda self, board: 0)
    return type("Mine", (gomoku.PatternEvaluator,), members)


def dumped_as_pos(**rules):
    return pg.formats.dumps(gomoku.Board.from_moves("h8", **rules), "pos")


# Each has the words of its warning, a call that earns it, and a near one that does not.
CASES = [
    (
        "iterative=False has no effect",
        lambda: pg.AlphaBeta(nodes=50, iterative=False)(othello.Board()),
        lambda: pg.AlphaBeta(2, iterative=False)(othello.Board()),
    ),
    (
        "width and samples have no effect at depth 1",
        lambda: pg.Expectimax(samples=2)(lines.Board()),
        lambda: pg.Expectimax(2, samples=2)(lines.Board()),
    ),
    (
        "Random searched no tree",
        lambda: pg.Random().search(othello.Board(), trace=True),
        lambda: pg.Random().search(othello.Board()),
    ),
    (
        "color is not used: Color Lines has one player",
        lambda: lines.Game().resign(pg.WHITE),
        lambda: lines.Game().resign(),
    ),
    (
        "Contrary.marks does not change its play",
        lambda: Contrary()(gomoku.Board()),
        lambda: Contrary().marks(gomoku.Board()),
    ),
    (
        "Mine.features does not change its scores",
        lambda: subclass_with("features"),
        lambda: subclass_with("features", "__call__"),
    ),
    (
        "belong to no move are left out of 1 game",
        lambda: pg.formats.dumps(annotated(comments={3: "late"})),
        lambda: pg.formats.dumps(annotated(comments={0: "first", 2: "last"})),
    ),
    (
        "belong to no move are left out of 1 game",
        lambda: pg.formats.dumps(annotated(times={2: 1.0})),
        lambda: pg.formats.dumps(annotated(times={0: 1.0, 1: 1.0})),
    ),
    (
        "pos cannot hold the size or rule of 1 game",
        lambda: dumped_as_pos(rule="renju"),
        lambda: dumped_as_pos(),
    ),
    (
        "the check stops at depth 2, not 3",
        lambda: course.check_minimax(minimax, gomoku.Board(), depth=3),
        lambda: course.check_minimax(minimax, gomoku.Board(), depth=1),
    ),
]


@pytest.mark.parametrize(("words", "unused", "used"), CASES, ids=[case[0] for case in CASES])
def test_only_what_is_unused_is_reported(words, unused, used):
    with pytest.warns(UserWarning, match=words) as said:
        unused()
    assert [warning.filename for warning in said] == [__file__]
    with warnings.catch_warnings(action="error"):
        used()


def test_a_game_asks_a_users_agent_only_through_its_call():
    class Helped:
        def _choose(self, moves):
            return moves[0]

        def __call__(self, board):
            return self._choose(board.legal_moves())

    class Overruled(pg.protocols.GtpAgent):
        def __call__(self, board):
            return board.legal_moves()[-1]

    game = othello.Game(Helped(), Overruled("never-started"))
    assert [game.board.move_name(game.step()) for _ in range(2)] == ["d3", "c5"]
