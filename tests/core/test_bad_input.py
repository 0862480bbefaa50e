"""Whatever a public callable is given, it works or raises one of the promised errors."""

import contextlib
import inspect
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import plyground as pg
from plyground import arena, gomoku, lines, othello
from plyground.evaluators import LinearEvaluator
from support.fresh_python import output_of
from support.positions import STARTS, finished, first_move, played

PROMISED = (ValueError, TypeError)

BOARDS = [played(STARTS[name](), 4) for name in ("othello", "tic-tac-toe", "renju", "lines-98")]
BOARDS += [finished(board) for board in BOARDS]

EDGES = [-1, 0, 1, 2, 3, 8, 64, 65, 255, 256, 2**16, 2**31, 2**32, 2**63, 2**64, -(2**63), 10**400]
WORDS = ["", "f5", "pass", "a1-e5", "h8i9", "renju", "klines", "ring", "\ud800", "\0", "\u0130"]
SCALARS = st.one_of(
    st.sampled_from([None, True, b"f5", 1j, object(), int, np.float32(2), np.uint64(2**64 - 1)]),
    st.sampled_from(EDGES),
    st.sampled_from(WORDS),
    st.floats(),
    st.text("ahipsXO-019. ;\n\u00e9\u0663", max_size=12),
)
ARRAYS = st.builds(
    np.full,
    st.sampled_from([(), (0,), (2,), (64,), (3, 3), (8, 8), (9, 9), (27, 27), (2, 8, 8)]),
    st.sampled_from([0, 1, -1, 7, 0.5, np.nan, np.float32(1), True, "X", None, 1j]),
)
JUNK = st.one_of(
    SCALARS,
    ARRAYS,
    st.sampled_from(BOARDS).map(lambda board: board.copy()),
    st.lists(SCALARS, max_size=3),
    st.tuples(SCALARS, SCALARS),
    st.dictionaries(st.sampled_from(["a1", "mobility", 1]), SCALARS, max_size=2),
)

RANDOM, OTHELLO, LINES = pg.Random(), othello.Board(), lines.Board()
#: Each callable, with good values for the arguments that it needs.
CALLS = [
    (othello.Board, {}),
    (othello.Board.from_moves, {"moves": "f5"}),
    (othello.Board.from_string, {"text": OTHELLO.to_string()}),
    (othello.Board.from_array, {"cells": OTHELLO.cells}),
    (gomoku.Board, {}),
    (gomoku.Board.from_moves, {"moves": "a1"}),
    (gomoku.Board.from_array, {"cells": np.zeros((5, 5))}),
    (lines.Board, {}),
    (lines.Board.from_moves, {"moves": ""}),
    (lines.Board.from_array, {"cells": LINES.cells, "show_cells": True}),
    (othello.perft, {"board": finished(OTHELLO), "depth": 2}),
    (othello.Game, {}),
    (lines.Game, {}),
    (pg.Game.from_board, {"board": OTHELLO}),
    (othello.SquareEvaluator, {}),
    (othello.FeatureEvaluator, {}),
    (gomoku.PatternEvaluator, {}),
    (lines.WindowEvaluator().features, {"board": LINES}),
    (gomoku.ClassicScorer().marks, {"board": gomoku.Board()}),
    (pg.Random, {}),
    (pg.Minimax, {}),
    (pg.AlphaBeta, {}),
    (pg.Expectimax, {}),
    (gomoku.ClassicScorer, {}),
    (othello.StabilityPlayer, {}),
    (othello.HistoryPlayer, {}),
    (pg.AlphaBeta(1).search, {"board": OTHELLO}),
    (pg.match, {"a": RANDOM, "b": first_move, "board": OTHELLO, "games": 1}),
    (pg.evaluate, {"agent": RANDOM, "board": LINES, "games": 1}),
    (pg.round_robin, {"agents": [RANDOM, RANDOM], "board": OTHELLO, "games": 1}),
    (arena.openings, {"board": OTHELLO, "count": 1}),
]


def is_a_large_order(name, value):
    """Thousands of games or threads are good input, and only slow."""
    return name in ("games", "count", "threads") and type(value) is int and 8 < value < 2**31


def assert_is_sound(board):
    assert np.flatnonzero(board.legal_mask()).tolist() == board.legal_moves()
    assert pickle.loads(pickle.dumps(board)) == board
    assert repr(board).startswith(f"<{board.game}.Board")
    if board.legal_moves():
        board.push(pg.Random()(board))


@pytest.mark.filterwarnings("ignore:.*share only")
@pytest.mark.parametrize(
    ("function", "good"), CALLS, ids=[getattr(call, "__qualname__", "call") for call, _ in CALLS]
)
@settings(max_examples=60)
@given(junk=JUNK)
def test_any_argument_of_a_function(function, good, junk):
    function(**good)
    for name in inspect.signature(function).parameters:
        if is_a_large_order(name, junk):
            continue
        try:
            made = function(**{**good, name: junk})
        except PROMISED:
            continue
        if isinstance(made, pg.Board):
            assert_is_sound(made)


def public_methods(owner):
    kind = type(owner)
    names = (name for name in dir(kind) if not name.startswith(("_", "from_")))
    return [getattr(owner, name) for name in names if callable(getattr(kind, name))]


@pytest.mark.parametrize("original", BOARDS, ids=repr)
@given(junk=JUNK)
def test_any_argument_of_a_boards_or_a_games_method(original, junk):
    game = pg.Game.from_board(original)
    for method in public_methods(game.board) + public_methods(game):
        for name in inspect.signature(method).parameters:
            before = game.board.copy()
            try:
                method(**{name: junk})
            except PROMISED:
                assert (game.board, game.moves) == (before, before.moves)
    assert_is_sound(game.board)


@pytest.mark.parametrize("original", BOARDS[:4], ids=repr)
@given(place=st.integers(0, 10**6), byte=st.integers(0, 255), moves=st.lists(SCALARS, max_size=1))
def test_any_damage_to_a_pickled_position(original, place, byte, moves):
    packed, seed, _ = original.__reduce__()[2]
    damaged, board = bytearray(packed), original.copy()
    damaged[place % len(packed)] = byte
    for state in (bytes(damaged), packed[: place % len(packed)]):
        with contextlib.suppress(*PROMISED):
            board.__setstate__((state, seed, moves))
        assert_is_sound(board)


@settings(max_examples=150)
@given(
    st.sampled_from(["othello", *gomoku.RULES, "lines"]),
    arrays.arrays(np.int8, (9, 9), elements=st.integers(-1, 1)),
    st.sampled_from([1, -1]),
)
def test_every_agent_copes_with_any_arrangement(kind, cells, turn):
    try:
        if kind == "othello":
            board = othello.Board.from_array(cells[:8, :8], turn)
            agents = [othello.StabilityPlayer(2), othello.HistoryPlayer(2, endgame=6)]
        elif kind == "lines":
            board = lines.Board.from_array(cells % 3, show_cells=turn == 1)
            agents = [pg.Expectimax(nodes=3000)]
        else:
            board = gomoku.Board.from_array(cells, turn, kind)
            agents = [gomoku.ClassicScorer(), pg.AlphaBeta(2), pg.Minimax(3, width=2)]
    except ValueError:
        return
    assert board.is_over() == (not board.legal_moves())
    for agent in [] if board.is_over() else agents:
        assert board.is_legal(agent.search(board, trace=True).move)
    assert_is_sound(board)


@given(junk=JUNK)
def test_any_answer_of_a_callback(junk):
    game = othello.Game(lambda _: junk)
    with contextlib.suppress(*PROMISED):
        game.step()
    assert game.moves in ([], [19], [26], [37], [44])
    with contextlib.suppress(*PROMISED):
        assert abs(pg.Minimax(1, lambda _: junk).search(OTHELLO).score) < pg.WIN / 2


@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta])
def test_the_greatest_depth_follows_a_line_to_its_end(kind):
    board = gomoku.Board(size=26, rule="caro")
    found = kind(depth=255, evaluator=gomoku.PatternEvaluator({}), width=1).search(board, True)
    board.push_moves(found.pv)
    assert (board.is_over(), found.tree.size) == (True, board.ply + 1)


def test_an_evaluator_that_searches_without_end_is_a_recursion_error():
    output = output_of("""
        agent = pg.AlphaBeta(50, lambda _: agent.search(othello.Board()).score, iterative=False)
        try:
            agent(othello.Board())
        except RecursionError:
            print("caught")
    """)
    assert output == "caught"


@pytest.mark.parametrize(
    "call",
    [
        lambda: pg.Random().search(othello.Board(), stop=5),
        lambda: pg.Agent()(othello.Board()),
        lambda: pg.Evaluator()(othello.Board()),
        LinearEvaluator,
        lambda: pg.Game({}, None),
        lambda: othello.Game().resign(reason=3),
        lambda: othello.SquareEvaluator().with_weights(None),
        lambda: pg.match(first_move, first_move, othello.Board(), 2, progress="no"),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()
