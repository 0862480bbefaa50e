"""The checks pass right answers, and catch the mistakes that students really make."""

import itertools
import math
import sys
import textwrap

import numpy as np
import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello
from support.student_searches import NEGAMAX, NO_PRUNING, written


def search(old="", new=""):
    """A right alpha-beta, with one piece of its text replaced."""
    return written(NEGAMAX, (old, new))


def pieces(board):
    return np.count_nonzero(board.cells)


def test_right_searches_pass():
    assert course.check_minimax(search(*NO_PRUNING))
    verdict = course.check_alphabeta(search())
    assert verdict.passed
    assert verdict.board is None
    assert "Yours evaluated" in repr(verdict)


def test_a_search_passes_on_a_large_board_with_a_native_evaluator():
    options = {"depth": 2, "evaluator": gomoku.PatternEvaluator()}
    board = gomoku.Board(size=9)
    assert course.check_alphabeta(search("legal_moves", "candidates"), board, **options)


@pytest.mark.parametrize(
    ("old", "new", "depth", "words"),
    [
        ("score = -search", "score = search", 1, "changes sign"),
        ("pg.WIN - ply", "pg.WIN", 1, "WIN - n"),
        (" * board.turn", "", 1, "changes sign"),
        ("board.result() *", "(board.result() or -1) *", 1, "a draw 0"),
        ("-beta, -alpha", "-alpha, -beta", 2, "returned"),
        ("        board.pop()\n", "", 1, "needs its pop"),
        ("    return best", "", 1, "Is a return missing"),
        ("return best", "return best, move", 1, "not a score"),
        ("return best", "return 10**400", 1, "returned"),
        ("depth == 0", "depth == 0 or board.legal_moves() == [64]", 2, "A pass is a move"),
        ("depth - 1", "depth - (move != 64)", 1, "A pass is a move"),
        ("max(best, score)", "max(best, scor)", 1, "NameError"),
        ("depth - 1", "depth", 1, "your function"),
    ],
)
def test_a_mistake_is_shown_on_a_shallow_search(old, new, depth, words):
    function = search(old, new)
    verdict = course.check_alphabeta(function)
    assert not verdict
    assert (verdict.depth, words in verdict.message) == (depth, True), verdict
    native = pg.Minimax(depth, course.piece_lead).search(verdict.board)
    assert verdict.expected == native.score
    assert str(verdict.board) in repr(verdict)


def test_the_reported_difference_is_real_and_tiny():
    function = search("pg.WIN - ply", "pg.WIN")
    verdict = course.check_minimax(function, othello.Board())
    assert function(verdict.board.copy(), 1, course.piece_lead) == verdict.found != verdict.expected
    assert len(verdict.board.legal_moves()) == 1


def test_an_alpha_beta_that_does_not_prune_fails():
    verdict = course.check_alphabeta(search(*NO_PRUNING))
    assert not verdict
    assert "prunes nothing" in verdict.message
    assert verdict.depth == 2
    assert verdict.expected < verdict.found


ENDLESS = {
    "catches errors": "while True:\n try: board.legal_moves()\n except Exception: continue",
    "catches all": "while True:\n try: board.legal_moves()\n except: pass",
    "nested": "while True:\n try:\n  while True:\n   try: x = 1\n   except: pass\n except: pass",
    "then answers": "try:\n while True: x = 1\nexcept: pass\nreturn board.legal_moves()",
    "keeps the error": "es = []\nwhile True:\n try: x = 1\n except BaseException as e: es += [e]",
    "in a callee": "def spin():\n while True: x = 1\nwhile True:\n try: spin()\n except: pass",
    "one line": "while True:\n try:\n  while True: pass\n except: pass",
}


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_code_that_never_ends_is_stopped(body):
    exec(f"def endless(board):\n{textwrap.indent(body, ' ')}", namespace := {})
    assert "had not ended" in course.check_moves(namespace["endless"]).message
    assert sys.gettrace() is None


def test_leaving_python_is_a_verdict_and_ctrl_c_is_not():
    assert "raised SystemExit: 3" in course.check_minimax(lambda *_: sys.exit(3)).message
    assert (
        "more than once" in course.check_moves(lambda b: itertools.cycle(b.legal_moves())).message
    )

    def interrupted(board):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        course.check_moves(interrupted)


def test_a_stub_is_not_attempted():
    def stub(*_):
        raise NotImplementedError

    for verdict in (course.check_minimax(stub), course.check_moves(stub)):
        assert not verdict
        assert repr(verdict).startswith("Not attempted")


def test_an_error_names_the_students_line():
    def illegal(board):
        board.push("z99")

    line = illegal.__code__.co_firstlineno + 1
    assert f"(line {line}, in illegal)" in course.check_moves(illegal).message


BOARDS = [othello.Board(), gomoku.Board(size=9, rule="renju"), lines.Board(show_cells=True)]


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board.game)
def test_moves_come_in_any_form_and_order(board):
    assert course.check_moves(lambda b: (b.move_name(m) for m in b.legal_moves()[::-1]), board)
    assert course.check_moves(lambda b: np.flatnonzero(b.legal_mask()), board)
    assert "missed" in course.check_moves(lambda b: b.legal_moves()[1:], board).message


def test_a_forgotten_pass_shrinks_to_a_few_discs():
    verdict = course.check_moves(lambda b: [m for m in b.legal_moves() if m != othello.PASS])
    assert "missed pass" in verdict.message
    assert verdict.board.legal_moves() == [othello.PASS]
    assert pieces(verdict.board) < 8  # At most one line of the board.


def test_a_pass_in_a_finished_game_fails():
    verdict = course.check_moves(lambda b: b.legal_moves() or [othello.PASS])
    assert "a finished game has no moves" in verdict.message
    assert verdict.board.is_over()
    assert pieces(verdict.board) < 8
    # A five ends a game that still has empty points, which a generator need not notice.
    assert course.check_moves(lambda b: np.flatnonzero(b.cells == 0), gomoku.Board(size=7))


def test_a_move_is_right_in_any_form():
    def first(board):
        return board.legal_moves()[0]

    def last_by_name(board):
        return board.move_name(board.legal_moves()[-1])

    board = gomoku.Board(size=5)
    assert course.check_function(lambda b: b.move_name(first(b)), first, board)
    assert course.check_function(lambda b: divmod(first(b), 5), first, board)
    assert course.check_function(lambda b: [b.move_name(first(b))], lambda b: [first(b)], board)
    assert (
        "returned 'e1', expected 'a5'" in course.check_function(last_by_name, first, board).message
    )


def test_forgotten_fouls_shrink_to_the_stones_that_make_one():
    verdict = course.check_moves(lambda b: np.flatnonzero(b.cells == 0), BOARDS[1])
    assert verdict.board.move_name(verdict.board.forbidden()[0]) in verdict.message
    assert pieces(verdict.board) <= 6


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda b: b.legal_moves() * 2, "more than once"),
        (lambda b: [*b.legal_moves(), -1], "-1, which is not a move"),
        (lambda b: [1.5], "1.5, which is not a move"),
        (lambda b: "f5", "not a list"),
        (lambda b: None, "not a list"),
    ],
)
def test_a_bad_list_of_moves_is_explained(function, words):
    assert words in course.check_moves(function).message


def test_any_function_is_compared_with_a_reference():
    board, native = othello.Board(), othello.SquareEvaluator(np.ones(64))
    assert course.check_function(course.piece_lead, native, board)
    verdict = course.check_function(lambda b: b.cells.sum(), native, board)
    assert verdict.board.turn == pg.WHITE
    assert verdict.found == -verdict.expected

    def cells(b):
        return b.cells

    assert "at [" in course.check_function(lambda b: b.cells.T, cells, board).message
    assert "shape (64,)" in course.check_function(lambda b: b.cells.ravel(), cells, board).message
    assert "return missing" in course.check_function(lambda b: None, native, board).message
    assert not course.check_function(lambda b: math.nan, native, board)
    assert course.check_function(repr, repr, board)


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="not Color Lines"):
        course.check_minimax(search(), lines.Board())
    with pytest.raises(TypeError, match="callable"):
        course.check_moves([19])
    with pytest.raises(TypeError, match="must be a board"):
        course.check_moves(len, othello.Board)
    with pytest.raises(ValueError, match="depth"):
        course.check_alphabeta(search(), depth=0)


def test_the_checks_take_a_game_written_in_python():
    board = pg.examples.Nim([1, 2, 2]).board()

    def minimax(board, depth, evaluate, sign=-1):
        if board.is_over():
            return board.result() * board.turn
        if depth == 0:
            return evaluate(board)
        scores = []
        for move in board.legal_moves():
            board.push(move)
            scores.append(sign * minimax(board, depth - 1, evaluate, sign))
            board.pop()
        return max(scores)

    assert course.check_minimax(minimax, board)
    assert not course.check_minimax(lambda *given: minimax(*given, sign=1), board)
    assert "prunes nothing" in course.check_alphabeta(minimax, board).message
    assert "missed (" in course.check_moves(lambda board: board.legal_moves()[1:], board).message
