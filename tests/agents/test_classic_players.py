import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from support import plain_gomoku, plain_othello, plain_search
from support.positions import STARTS_WITH_A_PASS, played, stones


@pytest.mark.parametrize("as_printed", [False, True])
@pytest.mark.parametrize(
    ("size", "rule", "plies"),
    [
        (5, "freestyle", 9),
        (9, "caro", 50),
        (11, "renju", 70),
        (15, "standard", 121),
        (18, "freestyle", 30),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_classic_scorer_equals_the_plain_one(size, rule, plies, seed, as_printed):
    board, scorer = played(gomoku.Board(size, rule), plies, seed), gomoku.ClassicScorer(as_printed)
    marks = plain_gomoku.classic_marks(board.cells.tolist(), board.turn, as_printed)
    assert scorer.marks(board).dtype == np.int64
    assert scorer.marks(board).tolist() == marks
    assert scorer(board) == plain_gomoku.classic_move(marks, board.legal_moves())


@pytest.mark.parametrize("as_printed", [False, True])
def test_the_classic_scorer_plays_a_whole_game_as_the_plain_one(as_printed):
    board, scorer = gomoku.Board(size=9, first=pg.WHITE), gomoku.ClassicScorer(as_printed)
    while not board.is_over():
        marks = plain_gomoku.classic_marks(board.cells.tolist(), board.turn, as_printed)
        found = scorer.search(board)
        assert found.move == plain_gomoku.classic_move(marks, board.legal_moves())
        assert found.score == np.max(marks)
        board.push(found.move)


def test_the_classic_scorer_opens_at_b14():
    board, scorer = gomoku.Board(), gomoku.ClassicScorer()
    assert (scorer.marks(board)[7, 7], board.move_name(scorer(board))) == (8, "b14")


def test_the_classic_scorer_may_block_when_it_could_win():
    board = stones("o1 o2 o3 o4", "a15 a14 a13 a12")
    assert board.move_name(gomoku.ClassicScorer()(board)) == "a11"


def test_the_classic_scorer_passes_over_a_forbidden_point():
    board, scorer = stones("c8 d8 e8 g8 h8", rule="renju"), gomoku.ClassicScorer()
    marks = scorer.marks(board)
    assert board.move_name(marks.argmax()) == "f8"
    assert scorer(board) == plain_gomoku.classic_move(marks.tolist(), board.legal_moves())


def test_the_classic_scorer_needs_five_in_a_row():
    for method in (gomoku.ClassicScorer(), gomoku.ClassicScorer().marks):
        with pytest.raises(ValueError, match="connect=5"):
            method(gomoku.Board(connect=4))


def assert_searches_as_the_plain_one(agent, board, depth, evaluate):
    found = agent.search(board)
    assert (found.score, found.depth) == (plain_search.alpha_beta(board, depth, evaluate)[0], depth)
    board.push(found.move)
    assert found.score == -plain_search.alpha_beta(board, depth - 1, evaluate, ply=1)[0]


@pytest.mark.parametrize(("level", "plies"), [(1, 30), (2, 41), (3, 48), (4, 2), (4, 57)])
def test_the_stability_player_equals_the_plain_one(level, plies):
    def evaluate(leaf):
        return plain_othello.stability_points(leaf.cells.tolist(), leaf.turn)

    board = played(othello.Board(), plies)
    assert_searches_as_the_plain_one(othello.StabilityPlayer(level), board, level, evaluate)


@pytest.mark.parametrize(("depth", "plies"), [(1, 30), (3, 21), (4, 3), (3, 48)])
def test_the_history_player_judges_by_squares_and_mobility(depth, plies):
    def evaluate(leaf):
        own, other = (plain_othello.squares(leaf.cells.tolist(), s * leaf.turn) for s in (1, -1))
        return (othello.TEXTBOOK_SQUARES * leaf.cells).sum() * leaf.turn + 7 * (
            len(own) - len(other)
        )

    board = played(othello.Board(), plies)
    assert_searches_as_the_plain_one(othello.HistoryPlayer(depth), board, depth, evaluate)


@pytest.mark.parametrize("seed", range(5))
def test_the_history_player_finds_the_exact_margin(seed):
    board = played(othello.Board(), 54, seed)
    found = othello.HistoryPlayer(depth=1).search(board)
    assert found.score == plain_othello.exact_margin(board.cells.tolist(), board.turn)
    mover = board.turn
    board.push_moves(found.pv)
    assert (board.is_over(), board.margin() * mover) == (True, found.score)


def test_the_history_player_solves_from_eleven_empty_squares():
    board, player = played(othello.Board(), 48), othello.HistoryPlayer()
    assert (sum(board.counts()), player.search(board).depth) == (52, 7)
    board.push(board.legal_moves()[0])
    board.push_moves(player.search(board).pv)
    assert board.is_over()


def test_the_history_player_solves_a_position_that_starts_with_a_pass():
    found = othello.HistoryPlayer().search(othello.Board.from_string(STARTS_WITH_A_PASS))
    assert (found.move, found.score) == (othello.PASS, -48)


def test_the_history_player_orders_by_its_table_alone():
    root = othello.HistoryPlayer(depth=4).search(played(othello.Board(), 20), trace=True).tree
    orders = [[child.move for child in node.children] for node in root.walk()]
    assert orders[0] == sorted(orders[0])
    assert any(order != sorted(order) for order in orders)
