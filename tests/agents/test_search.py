"""Minimax, alpha-beta and what all built-in agents share."""

import copy
import dataclasses
import itertools
import math
import pickle

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support import plain_search as plain
from support.positions import BEFORE_A_PASS, STARTS, finished, played, stones

SWITCHES = ("ordering", "table", "iterative", "pvs", "history", "killers")
COMBINATIONS = [
    dict(zip(SWITCHES, values, strict=True))
    for values in itertools.product((False, True), repeat=6)
]
PLAIN = COMBINATIONS[0]

SQUARES = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)
FRACTIONS = othello.SquareEvaluator(np.random.default_rng(0).normal(size=64))
TIES = othello.FeatureEvaluator({"corners": 1})
PATTERNS = gomoku.PatternEvaluator(np.arange(16, 0, -1) ** 2 / 7)

#: A board, a depth, an evaluator and a width.
CASES = {
    "start": (othello.Board(), 4, SQUARES, None),
    "midgame": (played(othello.Board(), 21), 3, FRACTIONS, None),
    "ties": (played(othello.Board(), 40, seed=2), 3, TIES, None),
    "pass": (othello.Board.from_moves(BEFORE_A_PASS), 4, SQUARES, None),
    "endgame": (played(othello.Board(), 54), 10, SQUARES, None),
    "wipeout": (othello.Board.from_moves("e6f4e3f6g5d6e7"), 4, SQUARES, None),
    "gomoku": (played(gomoku.Board(), 5), 2, PATTERNS, None),
    "narrow": (played(gomoku.Board(first=pg.WHITE), 12), 5, PATTERNS, 4),
    "renju": (gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju"), 4, PATTERNS, 6),
    "win-in-three": (stones("g8 h8 i8", "a1 a2"), 4, PATTERNS, 5),
    "loss-in-two": (stones("a1 a2", "f8 g8 h8 i8"), 4, PATTERNS, 5),
    "tic-tac-toe": (gomoku.Board.from_moves("b2a1", size=3, connect=3), 9, PATTERNS, None),
}

AGENTS = [pg.Random(seed=1), pg.Minimax(2), pg.AlphaBeta(3), othello.StabilityPlayer(2)]


def assert_the_line_leads_to_the_score(board, found, evaluator):
    board = board.copy()
    for move in found.pv:
        board.push(move)
    assert found.move == found.pv[0]
    assert board.is_over() or len(found.pv) == found.depth
    leaf = plain.leaf_score(board, evaluator, len(found.pv))
    assert found.score == leaf * (-1) ** len(found.pv)


@pytest.mark.parametrize("name", CASES)
def test_minimax_equals_a_students(name):
    board, depth, evaluator, width = CASES[name]
    found = pg.Minimax(depth, evaluator, width=width).search(board)
    expected = plain.minimax(board.copy(), depth, evaluator, width)
    assert (found.score, found.move, found.nodes) == expected
    assert found.depth == depth
    assert_the_line_leads_to_the_score(board, found, evaluator)


@pytest.mark.parametrize("name", CASES)
def test_every_combination_of_switches_returns_the_score_of_minimax(name):
    board, depth, evaluator, width = CASES[name]
    score = plain.minimax(board.copy(), depth, evaluator, width)[0]
    for switches in COMBINATIONS:
        found = pg.AlphaBeta(depth, evaluator, width=width, **switches).search(board)
        assert (found.score, found.depth) == (score, depth), switches
        assert_the_line_leads_to_the_score(board, found, evaluator)


@pytest.mark.parametrize("seed", range(6))
def test_the_switches_keep_the_score_where_positions_recur(seed):
    for board, depth, evaluator, width in (
        (played(othello.Board(), 10 * seed + 2, seed), 6, (FRACTIONS, TIES)[seed % 2], None),
        (played(gomoku.Board(4, connect=3 + seed % 2), 5, seed), 6, PATTERNS, None),
        (played(gomoku.Board(9, gomoku.RULES[seed % 4]), 20, seed), 6, PATTERNS, 5),
    ):
        score = pg.Minimax(depth, evaluator, width=width).search(board).score
        for switches in COMBINATIONS:
            found = pg.AlphaBeta(depth, evaluator, width=width, **switches).search(board)
            assert found.score == score, switches
            assert_the_line_leads_to_the_score(board, found, evaluator)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case[3] is None])
def test_plain_alpha_beta_visits_the_textbooks_nodes(name):
    board, depth, evaluator, _ = CASES[name]
    found = pg.AlphaBeta(depth, evaluator, **PLAIN).search(board)
    assert (found.score, found.nodes) == plain.alpha_beta(board.copy(), depth, evaluator)


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_saves_nodes(switch):
    def nodes(**switches):
        agent = pg.AlphaBeta(7, SQUARES, **{**PLAIN, **switches})
        return sum(agent.search(played(othello.Board(), 12, seed)).nodes for seed in range(4))

    # The shallower passes of deepening repay their cost through what the table keeps.
    table = switch == "iterative"
    assert nodes(**{"table": table, switch: True}) < nodes(table=table)


def test_tic_tac_toe_is_a_draw():
    board = gomoku.Board(size=3, connect=3)
    found = pg.Minimax(depth=9).search(board)
    assert (found.score, found.nodes) == (0, 549_946)
    assert str(pg.AlphaBeta(depth=9).search(board).score) == "0.0"


@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta])
def test_a_win_is_worth_less_for_each_ply_until_it(kind):
    def score(name):
        return kind(depth=4, width=5).search(CASES[name][0]).score

    assert (score("win-in-three"), score("loss-in-two")) == (pg.WIN - 3, 2 - pg.WIN)


@pytest.mark.parametrize(
    "agent", [pg.Minimax(2), pg.AlphaBeta(4), pg.AlphaBeta(time=0.01)], ids=str
)
def test_a_search_moves_when_the_only_block_is_forbidden(agent):
    board = CASES["renju"][0]
    assert board.parse_move("g7") in board.forbidden()
    assert board.is_legal(agent(board))


def test_the_default_depth_applies_only_when_there_is_no_limit():
    board = othello.Board()
    assert [kind().search(board).depth for kind in (pg.Minimax, pg.AlphaBeta)] == [3, 6]
    assert pg.AlphaBeta().depth is None
    assert pg.AlphaBeta(nodes=100_000).search(board).depth > 6
    assert pg.AlphaBeta(depth=2, nodes=10**9, time=1000).search(board).depth == 2


@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta])
@pytest.mark.parametrize("nodes", [1, 2, 30, 1000, 20_000])
def test_a_node_limit_is_exact_and_keeps_the_last_finished_depth(kind, nodes):
    board = played(othello.Board(), 20)
    found = kind(depth=50, evaluator=SQUARES, nodes=nodes).search(board)
    assert (found.nodes, found.depth > 0) == (nodes, nodes >= 30)
    assert board.is_legal(found.move)
    assert found.score == (
        pg.AlphaBeta(found.depth, SQUARES).search(board).score if found.depth else SQUARES(board)
    )


@pytest.mark.parametrize(
    ("kind", "name"),
    [(pg.Minimax, "gomoku"), (pg.AlphaBeta, "othello"), (pg.Expectimax, "lines")],
)
@pytest.mark.parametrize("seconds", [1e-9, 0.02])
def test_a_time_limit_ends_an_endless_search(kind, name, seconds):
    board = played(STARTS[name](), 2)
    found = kind(depth=100, time=seconds).search(board)
    assert board.is_legal(found.move)
    assert seconds <= found.seconds < 10


def test_a_solved_position_needs_no_more_time():
    found = pg.AlphaBeta(time=1000).search(gomoku.Board(size=3, connect=3))
    assert (found.score, found.depth) == (0, 9)


@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta])
def test_a_python_evaluator_gets_its_own_board_with_the_history(kind):
    board = played(othello.Board(), 9)

    def vandal(leaf):
        assert leaf.rewound(9) == board
        score = np.float64(SQUARES(leaf))
        leaf.pop()
        return score

    python, native = kind(3, vandal).search(board), kind(3, SQUARES).search(board)
    assert (python.score, python.pv, python.nodes) == (native.score, native.pv, native.nodes)


def test_an_evaluator_may_run_a_search_of_its_own():
    board, inner = othello.Board(), pg.AlphaBeta(2, SQUARES)
    outer = pg.AlphaBeta(2, lambda leaf: inner.search(leaf).score)
    assert outer.search(board).score == pg.Minimax(4, SQUARES).search(board).score


@pytest.mark.parametrize(
    ("kind", "name"), [(pg.Minimax, "gomoku"), (pg.AlphaBeta, "othello"), (pg.Expectimax, "lines")]
)
def test_an_evaluators_mistakes_reach_the_caller(kind, name):
    board, mistake = STARTS[name](), KeyError("mine")

    def failing(_):
        raise mistake

    with pytest.raises(KeyError) as caught:
        kind(1, failing)(board)
    assert caught.value is mistake
    for value in (math.nan, math.inf, pg.WIN / 2, -pg.WIN / 2, 10**400):
        with pytest.raises(ValueError, match="finite and under WIN / 2"):
            kind(1, lambda _, value=value: value)(board)
    for value in (None, "1", [1]):
        with pytest.raises(TypeError, match="a number from the evaluator"):
            kind(1, lambda _, value=value: value)(board)
    assert abs(kind(1, lambda _: pg.WIN / 2 - 1).search(board).score) == pg.WIN / 2 - 1


@pytest.mark.parametrize("agent", AGENTS, ids=str)
def test_an_agent_leaves_the_board_alone_and_refuses_a_finished_one(agent):
    board = played(othello.Board(), 7)
    found = agent.search(board)
    assert (board, board.ply, found.board) == (played(othello.Board(), 7), 7, board)
    assert (type(found.move), found.tree) == (int, None)
    assert str(found).startswith(board.move_name(found.move))
    assert agent(othello.Board.from_moves(BEFORE_A_PASS)) == othello.PASS
    with pytest.raises(ValueError, match="the game is over"):
        agent(finished(board))


@pytest.mark.parametrize(
    "agent", [*AGENTS, pg.AlphaBeta(3, FRACTIONS, pvs=False), othello.HistoryPlayer(3)], ids=str
)
def test_an_agent_is_picklable_settings(agent):
    board = played(othello.Board(), 20)
    agent(board)
    twins = [agent, pickle.loads(pickle.dumps(agent)), copy.deepcopy(agent)]
    assert len(set(twins)) == 1
    assert len({tuple(twin(board) for _ in range(5)) for twin in twins}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(agent, dataclasses.fields(agent)[0].name, 1)


def test_each_call_starts_with_empty_tables():
    agent, board = pg.AlphaBeta(5), played(othello.Board(), 20)
    assert agent.search(board).nodes == agent.search(board).nodes


def test_a_random_agent_advances_its_own_stream():
    def moves(agent):
        return [agent(gomoku.Board()) for _ in range(8)]

    agent = pg.Random(seed=7)
    first = moves(agent)
    assert moves(pg.Random(seed=7)) == first != moves(agent)
    assert moves(pg.Random(seed=8)) != first
    agent.reset()
    assert moves(agent) == first


@pytest.mark.parametrize("name", STARTS)
def test_a_random_agent_is_uniform_over_the_legal_moves(name):
    board, agent = played(STARTS[name](), 4), pg.Random()
    legal = board.legal_moves()
    ranks = [legal.index(agent(board)) for _ in range(2000)]
    for quantile in (0.25, 0.5, 0.75):
        below = int(quantile * len(legal))
        assert np.mean(np.less(ranks, below)) == pytest.approx(below / len(legal), abs=0.05)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"depth": 0}, ValueError),
        ({"depth": 256}, ValueError),
        ({"depth": 2.0}, TypeError),
        ({"depth": True}, TypeError),
        ({"time": 0}, ValueError),
        ({"time": math.nan}, ValueError),
        ({"time": "1"}, TypeError),
        ({"nodes": 0}, ValueError),
        ({"width": 0}, ValueError),
        ({"evaluator": 3}, TypeError),
        ({"evaluator": othello.SquareEvaluator}, TypeError),
    ],
)
@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta, pg.Expectimax])
def test_a_bad_setting_is_refused_at_once_by_name(kind, options, error):
    with pytest.raises(error, match=next(iter(options))):
        kind(**options)


@pytest.mark.parametrize(
    ("agent", "board"),
    [
        (pg.Minimax(), lines.Board()),
        (pg.AlphaBeta(), lines.Board()),
        (pg.Expectiminimax(), lines.Board()),
        (pg.AlphaBeta(evaluator=SQUARES), gomoku.Board()),
        (gomoku.ClassicScorer(), othello.Board()),
        (othello.StabilityPlayer(), gomoku.Board()),
        (othello.HistoryPlayer(), lines.Board()),
    ],
)
def test_an_agent_refuses_another_game(agent, board):
    with pytest.raises(TypeError, match="is for"):
        agent(board)


@pytest.mark.parametrize("start", ["othello", "gomoku"])
@pytest.mark.parametrize(
    "keep",
    [lambda board: board, lambda board: board.cells, lambda board: board.cells[::-1]],
    ids=["board", "cells", "view"],
)
def test_what_an_evaluator_keeps_never_changes(keep, start):
    kept, calls = [], itertools.count()

    def evaluate(board):
        if next(calls) % 3 == 0:
            kept.append((keep(board), keep(board.copy())))
        return 0

    pg.Minimax(2, evaluate)(played(STARTS[start](), 6))
    assert len(kept) > 3
    for held, expected in kept:
        assert np.array_equal(getattr(held, "cells", held), getattr(expected, "cells", expected))


def test_an_evaluator_that_moves_on_its_board_spoils_no_later_one():
    def watching(seen, moves):
        def evaluate(board):
            seen.append((board.moves, board.cells.tolist()))
            if moves:
                board.push(board.legal_moves()[0])
            return 0

        pg.Minimax(3, evaluate)(othello.Board())
        return seen

    assert watching([], moves=True) == watching([], moves=False)
