"""Each search of the collection gets its verdict, and a failure is shown on a small tree."""

import random

import numpy as np
import pytest

import plyground as pg
from plyground import course, gomoku, othello
from plyground.course._checks._comparison import Case
from plyground.course._checks._textbook import Textbook, utility
from plyground.course._evaluators import Arbitrary
from plyground.examples import ConnectFour, Nim, Pig
from support.student_searches import NEGAMAX, NO_PRUNING, RIGHT, TABLE, WRONG, written

PLAIN = dict.fromkeys(("ordering", "table", "iterative", "pvs", "history", "killers"), False)
ONE_BOUND = ("-beta, -alpha", "-math.inf, -alpha")
#: Reading the cells keeps a search from the trees of numbers.
READS_CELLS = ("if depth == 0", "if board.cells.size and depth == 0")


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_search_passes(style):
    verdict = course.check_alphabeta(RIGHT[style]())
    assert verdict, verdict


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_search_fails_for_its_reason(mistake):
    function, words = WRONG[mistake]
    verdict = course.check_alphabeta(function())
    assert not verdict
    assert words in verdict.message


@pytest.mark.parametrize("board", [gomoku.Board(size=4, connect=3), Nim([1, 2, 4]).board()])
def test_a_search_that_prunes_little_passes_where_every_tree_has_endings(board):
    assert course.check_alphabeta(RIGHT["fail-hard and keeps ties"](), board)


def test_a_tables_mistake_shows_in_a_short_game():
    function, _ = WRONG["stores bounds as exact"]
    assert not course.check_alphabeta(function(), gomoku.Board(size=4, connect=3))


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("board", "seed"), [(None, 1), (othello.Board(), 2), (gomoku.Board(size=4, connect=3), 3)]
)
def test_the_verdicts_are_the_same_on_other_positions(board, seed):
    def passes(make):
        return course.check_alphabeta(make(), board, seed=seed).passed

    assert [style for style, make in RIGHT.items() if not passes(make)] == []
    assert [mistake for mistake, (make, _) in WRONG.items() if passes(make)] == []


@pytest.mark.parametrize("seed", range(10))
def test_the_textbook_visits_what_the_native_searches_do(seed):
    rules = [othello.Board(), gomoku.Board(size=4, connect=3), Nim([2, 3, 3]).board()][seed % 3]
    board, evaluator = pg.Game(pg.Random(seed), pg.Random(), rules), Arbitrary(seed)
    board.play()
    board = board.board.rewound(max(0, board.board.ply - 4))
    textbook = Textbook() if seed % 3 < 2 else Textbook(final_score=utility)
    found = textbook.search(Case(board, 3, evaluator))
    native = pg.AlphaBeta(3, evaluator, **PLAIN).search(board, trace=True)
    assert found.score == native.score == pg.Minimax(3, evaluator).search(board).score
    leaves = [n for n in native.tree.walk() if n.size == 1 and not n.board().is_over()]
    assert found.leaves == [tuple(node.path) for node in leaves]


def test_searches_that_change_their_order_pass():
    def native(board, depth, evaluate):
        return pg.AlphaBeta(depth, evaluate).search(board).score

    shuffled = written(NEGAMAX, ("in board.legal_moves()", "in shuffled(board.legal_moves())"))
    rng = random.Random(0)
    shuffled.__globals__["shuffled"] = lambda moves: rng.sample(moves, len(moves))
    assert course.check_alphabeta(native)
    assert course.check_alphabeta(shuffled)


def test_minimax_may_have_a_cache_but_must_use_its_evaluator():
    assert course.check_minimax(WRONG["minimax with a cache"][0]())
    assert not course.check_minimax(WRONG["ignores its evaluator"][0]())
    assert not course.check_minimax(WRONG["stores bounds as exact"][0](), othello.Board())


@pytest.mark.parametrize(
    ("mistake", "tree", "expected", "found"),
    [
        ("cuts only on equality", "[[2], [1, 3]]", 2, 3),
        ("passes down one bound", "[[[[2]]], [[[1, 3]]]]", 2, 3),
        ("stores bounds as exact", "[[[1], [2, 3]], [[2, 3]]]", 3, 2),
    ],
)
def test_the_smallest_tree_is_drawn_and_can_be_traced(mistake, tree, expected, found):
    function = WRONG[mistake][0]()
    verdict = course.check_alphabeta(function)
    assert (str(verdict.board), verdict.expected, verdict.found) == (tree, expected, found)
    traced = course.trace(function, verdict.board, verdict.depth, evaluator=verdict.evaluator)
    leaves = sum(node.depth == 0 for node in traced.tree.walk())
    marks = {name: verdict.picture.svg.count(f'class="{name}"') for name in ("extra", "missed")}
    if "prunes" in verdict.message:
        assert (leaves, marks) == (found, {"extra": 1, "missed": 0})
    else:
        assert (traced.score, marks) == (found, {"extra": 0, "missed": 4})


def test_a_search_for_one_game_is_checked_and_drawn_on_its_boards():
    assert course.check_alphabeta(written(NEGAMAX, READS_CELLS), othello.Board())
    verdict = course.check_alphabeta(written(NEGAMAX, READS_CELLS, ONE_BOUND), othello.Board())
    assert (verdict.board.game, verdict.depth) == ("othello", 4)
    assert 'class="extra"' in verdict.picture.svg


def test_boards_that_have_lost_their_moves_are_known_by_their_keys():
    afresh = ("evaluate(board)", "evaluate(type(board).from_array(board.cells, board.turn))")
    assert course.check_alphabeta(written(NEGAMAX, afresh), othello.Board())
    assert not course.check_alphabeta(written(NEGAMAX, afresh, ONE_BOUND), othello.Board())


@pytest.mark.slow
def test_a_large_board_takes_candidates_or_every_move():
    board, candidates = gomoku.Board(), ("in board.legal_moves()", "in board.candidates()")
    assert course.check_alphabeta(written(NEGAMAX, candidates), board)
    assert (
        "further up"
        in course.check_alphabeta(written(NEGAMAX, candidates, ONE_BOUND), board).message
    )
    assert course.check_alphabeta(written(), gomoku.Board(size=8), depth=2)
    assert not course.check_alphabeta(written(NEGAMAX, NO_PRUNING), gomoku.Board(size=8), depth=2)


def test_a_game_in_python_ends_with_its_utility_or_with_a_win():
    by_utility = (" * (pg.WIN - ply)", "")
    assert course.check_alphabeta(written(), Nim([2, 3, 3]).board())
    assert course.check_alphabeta(
        written(TABLE, by_utility, (", depth\n", ", depth, ply\n")), Nim([2, 3, 3]).board()
    )
    assert not course.check_alphabeta(written(NEGAMAX, ONE_BOUND), ConnectFour().board())
    with pytest.raises(ValueError, match="without chance"):
        course.check_minimax(written(), Pig().board())


@pytest.mark.parametrize(
    "change",
    [
        ("best = -math.inf", "best = 0"),
        ("-math.inf, beta=math.inf", "-9999, beta=9999"),
        ("return best", "return best + 1"),
        ("return best", "return np.clip(best, -5, 5) * 2"),
    ],
)
def test_no_hint_speaks_of_what_is_right(change):
    function = written(NEGAMAX, change)
    function.__globals__["np"] = np
    message = course.check_alphabeta(function, othello.Board()).message
    assert message.startswith("Not yet")
    assert [words for words in ("A pass", "A game won", "sign", "twice") if words in message] == []


@pytest.mark.parametrize("answer", [10**400, float("nan"), None], ids=["huge", "nan", "none"])
def test_a_teachers_evaluator_that_gives_no_score_is_not_blamed_on_the_student(answer):
    with pytest.raises(ValueError, match=r"the evaluator returned .*, not a finite number"):
        course.check_minimax(written(), evaluator=lambda _: answer)
