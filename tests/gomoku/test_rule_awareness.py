"""Evaluators, move ordering and MCTS follow the board's rule."""

import random

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku
from support import plain_gomoku
from support.positions import names, stones

PATTERNS = gomoku.PatternEvaluator()
FOUR = gomoku.Board.from_moves("h8 h7 h9 c3 h10 m4 h11")


def features(board):
    return dict(zip(PATTERNS.names, np.abs(PATTERNS.features(board)), strict=True))


def tense_positions(rule, size, count, connect=5):
    """From games whose sides put off winning, which leaves many fours, overlines and fouls."""
    chance = random.Random(size)
    for _ in range(count):
        board = gomoku.Board(size, rule, connect)
        for _ in range(chance.randrange(size * size // 4, size * size * 3 // 4)):
            board.push(chance.choice(board.candidates(width=chance.choice([3, 99]))))
            if board.is_over():
                board.pop()
        yield board


def wins(board):
    def is_win(move):
        child = board.copy()
        child.push(move)
        return child.result() == board.turn

    return [] if board.is_over() else list(filter(is_win, board.legal_moves()))


@pytest.mark.parametrize("rule", gomoku.RULES)
@pytest.mark.parametrize(("size", "count"), [(6, 6), (9, 8), (26, 1)])
def test_patterns_are_the_plain_ones_under_every_rule(rule, size, count):
    for board in tense_positions(rule, size, count):
        expected = plain_gomoku.features(board.cells.tolist(), board.turn, rule)
        assert features(board) == expected
        assert features(gomoku.Board.from_array(board.cells, board.turn, rule)) == expected


@pytest.mark.parametrize("rule", gomoku.RULES)
def test_an_overline_is_no_five_unless_the_rule_says_so(rule):
    board = gomoku.Board.from_moves("c8 a1 d8 o1 e8 a15 g8 o15 h8 a3", rule=rule)
    assert features(board)["own_four"] == (2 if rule == "freestyle" else 0)
    assert (names(board, board.candidates(width=1)) == ["f8"]) == (rule == "freestyle")


def test_renju_knows_a_three_that_only_a_foul_extends():
    # The row's gap at h8 would also make a four in the column.
    black, white = "f8 g8 i8 h9 h10 h11", "h12"
    counts = [features(stones(black, white, rule=rule)) for rule in ("standard", "renju")]
    assert [each["own_open_three"] for each in counts] == [1, 0]


def test_white_need_not_defend_a_point_that_is_forbidden_to_black():
    for rule, is_urgent in (("standard", True), ("renju", False)):
        board = stones("f8 g8 h9 h10", turn=pg.WHITE, rule=rule)
        assert ("h8" in names(board, board.candidates(width=3))) == is_urgent


@pytest.mark.parametrize("rule", gomoku.RULES)
def test_the_first_move_in_order_wins_whenever_one_can(rule):
    boards = [board for board in tense_positions(rule, 8, 40) if wins(board)]
    assert len(boards) > 5
    assert all(board.candidates(width=1)[0] in wins(board) for board in boards)


@pytest.mark.parametrize(
    "options", [{}, {"playouts": "heavy"}, {"evaluator": PATTERNS}, {"gumbel": True}]
)
@pytest.mark.parametrize("simulations", [1, 800])
def test_mcts_blocks_a_four_for_every_seed(options, simulations):
    seeds = range(20 if simulations == 1 else 2)
    chosen = {pg.MCTS(simulations, seed=seed, **options)(FOUR) for seed in seeds}
    assert names(FOUR, chosen) == ["h12"]


@pytest.mark.parametrize(("rule", "connect"), [*((r, 5) for r in gomoku.RULES), ("freestyle", 4)])
def test_mcts_tries_just_the_wins_or_else_the_moves_that_do_not_lose_at_once(rule, connect):
    def tried(board):
        found = pg.MCTS(60, candidates=False, prove=False).search(board)
        return np.flatnonzero(found.visits).tolist()

    def is_safe(board, move):
        child = board.copy()
        child.push(move)
        return not wins(child)

    kinds = set()
    for game in tense_positions(rule, 7, 12, connect):
        for board in map(game.rewound, range(game.ply // 2, game.ply, 3)):
            if winning := wins(board):
                assert tried(board) == winning
                kinds.add("win")
            elif safe := [move for move in board.legal_moves() if is_safe(board, move)]:
                assert tried(board) == safe
                kinds.add("quiet" if safe == board.legal_moves() else "block")
    assert kinds == {"win", "block", "quiet"}


def test_mcts_blocks_in_caro_by_closing_the_far_end_too():
    board = stones("e8 f8 g8 h8", "d8", turn=pg.WHITE, rule="caro")
    assert names(board, np.flatnonzero(pg.MCTS(9).search(board).visits)) == ["i8", "j8"]


def test_mcts_moves_on_when_the_only_block_is_a_foul():
    board = stones("f8 g8 h9 h10 c3", "d4 e5 f6 g7", rule="renju")
    assert names(board, board.forbidden()) == ["h8"]
    assert board.is_legal(pg.MCTS(20)(board))


def test_the_textbooks_search_and_a_network_try_other_moves_too():
    def network(observations):
        return np.zeros((len(observations), 225)), np.zeros(len(observations))

    def moves_tried(**options):
        return np.count_nonzero(pg.MCTS(30, **options).search(FOUR).visits)

    assert moves_tried(decisive_moves=False) == 30
    assert moves_tried(network=network) > 1
    assert moves_tried(network=network, decisive_moves=True) == 1


@pytest.mark.parametrize("rule", gomoku.RULES)
def test_heavy_playouts_carry_out_a_threat_that_random_ones_miss(rule):
    # Whatever Black does, White has two open threes.
    board = stones("a1 o1 a15 o15", "e4 f4 g4 j10 j11 j12", rule=rule)

    def first_results(playouts):
        agents = (pg.MCTS(1, seed=seed, playouts=playouts) for seed in range(20))
        return {agent.search(board).score for agent in agents}

    assert first_results("heavy") == {-1}
    assert 1 in first_results("random")


@pytest.mark.parametrize(("size", "rule", "connect"), [(3, "freestyle", 3), (6, "renju", 5)])
def test_heavy_playouts_end_on_a_full_board(size, rule, connect):
    agents = (pg.MCTS(1, seed=seed, playouts="heavy") for seed in range(10))
    assert 0 in {agent.search(gomoku.Board(size, rule, connect)).score for agent in agents}


@pytest.mark.slow
def test_heavy_playouts_beat_the_classic_scorer():
    agent = pg.MCTS(2000, playouts="heavy")
    assert pg.match(agent, gomoku.ClassicScorer(), gomoku.Board(), 100, seed=99).score >= 0.7
