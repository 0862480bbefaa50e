import subprocess
import sys

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello, viz
from plyground._base import svg
from plyground._base.registry import describe
from plyground.viz import _numbers
from support.pictures import AWKWARD, having, parse, place, places, texts


def played(board, plies):
    agent = pg.Random(seed=3)
    while board.ply < plies and not board.is_over():
        board.push(agent(board))
    return board


def figures(root):
    """What is printed on each cell."""
    return {at: label.text for label in root.iter("text") if (at := place(root, label))}


@pytest.mark.parametrize(
    "board", [othello.Board(), gomoku.Board(), gomoku.Board(26), gomoku.Board(3, connect=3)]
)
def test_each_piece_stands_at_its_printed_coordinates(board):
    board = played(board.copy(), 30)
    root = parse(board)
    for fill, color in ((svg.BLACK_PIECE, pg.BLACK), (svg.WHITE_PIECE, pg.WHITE)):
        drawn = {place(root, disc) for disc in root.iter("circle") if disc.get("fill") == fill}
        assert drawn == {board.move_name(cell) for cell in np.flatnonzero(board.cells == color)}
    assert places(root, "last") == {board.move_name(board.moves[-1])}


def test_balls_show_their_colour_as_a_number_with_the_preview_and_score():
    cells = np.zeros((9, 9), int)
    cells[0, :7] = range(1, 8)
    root = parse(lines.Board.from_array(cells, (7, 2, 5), score=1234))
    assert figures(root) == {f"{column}1": str(n) for n, column in enumerate("abcdefg", 1)}
    assert texts(root)[-5:] == ["Score 1,234", "next", "7", "2", "5"]


def test_a_pass_is_announced_and_leaves_the_last_disc_marked():
    board = othello.Board.from_moves("e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8")
    assert texts(parse(board))[-1].startswith("Black must pass")
    board.push("pass")
    assert places(parse(board), "last") == {"f8"}


def test_forbidden_points_and_the_winning_line_are_drawn_only_when_there():
    renju = gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju")
    assert len(having(parse(renju), "forbidden")) == len(renju.forbidden()) == 1
    assert not having(parse(renju), "winning")
    renju.push_moves(["o15", "b1", "o13", "c1", "o11", "d1", "o9", "e1"])
    assert renju.forbidden()
    assert not having(parse(renju), "forbidden")
    assert not describe(renju).terminal.notes(renju, legal_moves=False)["Forbidden"]
    won = parse(gomoku.Board.from_moves("a1a2b2a3c3", size=3, connect=3))
    (stroke,) = having(won, "winning")
    stones = {place(won, disc): disc for disc in won.iter("circle")}
    ends = {tuple(map(float, point.split(","))) for point in stroke.get("points").split()}
    assert ends == {(float(stones[n].get("cx")), float(stones[n].get("cy"))) for n in ("a1", "c3")}


def test_hints_count_the_flips():
    board = played(othello.Board(), 20)
    expected = {board.move_name(m): str(len(board.flips(m))) for m in board.legal_moves()}
    assert figures(parse(viz.board(board, hints=True))) == expected


@pytest.mark.parametrize("board", [othello.Board(), lines.Board()])
def test_highlights_take_cells_in_every_form(board):
    root = parse(viz.board(board, highlight=["C2", (3, 0), np.int64(1)]))
    assert places(root, "ring") == {"c2", "a4", "b1"}
    assert places(parse(viz.board(board, highlight="a1, b2")), "ring") == {"a1", "b2"}
    with pytest.raises(ValueError, match="z9"):
        viz.board(board, highlight=["z9"])


def test_titles_stay_text():
    root = parse(viz.board(gomoku.Board(26), title=AWKWARD))
    assert texts(root)[0].startswith("<script>alert('$_$')</script> & \"")
    assert not list(root.iter("script"))


def test_a_row_wraps_and_saves(tmp_path):
    one = parse(othello.Board())
    picture = viz.row(othello.Board(), viz.board(othello.Board()), othello.Board(), columns=2)
    picture.save(tmp_path / "row.svg")
    root = parse((tmp_path / "row.svg").read_text(encoding="utf-8"))
    for extent in ("width", "height"):
        assert 2 < float(root.get(extent)) / float(one.get(extent)) < 2.1
    with pytest.raises(ValueError, match=r"\.svg"):
        picture.save(tmp_path / "row.png")


def test_a_heat_map_prints_each_mark_on_its_point_and_frames_the_move():
    board, scorer = gomoku.Board.from_moves("h8i9h9a1"), gomoku.ClassicScorer()
    marks = scorer.marks(board)
    root = parse(viz.heatmap(marks, board, log=True))
    assert figures(root) == {board.move_name(m): str(marks.flat[m]) for m in board.legal_moves()}
    assert board.move_name(scorer(board)) in places(root, "highest")
    assert len(having(root, "highest")) == (marks == marks.max()).sum()


@pytest.mark.parametrize("log", [False, True])
def test_shades_darken_with_the_value_even_in_grey(log):
    root = parse(viz.heatmap(np.arange(64.0) ** 2, log=log))
    cells = [cell for cell in root.iter("rect") if cell.get("stroke") == svg.FAINT]
    greys = [np.dot(list(bytes.fromhex(c.get("fill")[1:])), (0.21, 0.72, 0.07)) for c in cells]
    assert len(greys) == 64
    assert greys == sorted(greys, reverse=True)
    assert greys[0] - greys[-1] > 150


def test_policies_dicts_and_square_weights():
    board, policy = othello.Board(), np.zeros(65)
    policy[[board.parse_move("f5"), board.parse_move("d3")]] = 0.75, 0.25
    before = policy.copy()
    expected = {"f5": ".75", "d3": ".25", "c4": "0", "e6": "0"}
    assert figures(parse(viz.heatmap(policy, board))) == expected
    assert np.array_equal(policy, before)
    assert "pass: 1" in texts(parse(viz.heatmap({"pass": 1}, board)))
    weights = othello.SquareEvaluator({"b1": -20, "d4": 3})
    printed = figures(parse(viz.heatmap(weights, board)))
    assert (printed["b1"], printed["d4"], printed["e4"]) == ("\u221220", "3", "0")


def test_color_lines_moves_are_summed_by_target():
    root = parse(
        viz.heatmap(
            {"a1-c3": 2, "b1-c3": 3, "b1-d3": 1}, lines.Board.from_array(np.eye(9, k=8, dtype=int))
        )
    )
    assert figures(root) == {"c3": "5", "d3": "1", "i1": "1"}


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("odd", [0, np.nan, np.inf, -np.inf, 1.7e308, -1.7e308, 5e-324])
def test_any_number_can_be_drawn(odd, log):
    for others in (odd, 0, 1):
        values = np.full((3, 3), others, float)
        values[0, 0] = odd
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            assert "nan" not in viz.heatmap(values, log=log).svg


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((np.ones((8, 7)),), ValueError, "square board"),
        ((np.ones((30, 30)),), ValueError, "26"),
        ((np.ones((15, 15)), othello.Board()), ValueError, "8 by 8"),
        ((None, othello.Board()), TypeError, "NoneType"),
        (({"f5": 1},), TypeError, "board"),
        ((np.ones(64), "board"), TypeError, "board"),
    ],
)
def test_bad_heat_maps_are_refused(arguments, error, words):
    with pytest.raises(error, match=words):
        viz.heatmap(*arguments)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (0, "0"),
        (9.9996, "10"),
        (-0.25, "\u22120.25"),
        (1234.4, "1234"),
        (9999.6, "10k"),
        (2.5e8, "250M"),
        (pg.WIN - 3, "win in 3"),
        (2 - pg.WIN, "loss in 2"),
        (np.inf, "∞"),
    ],
)
def test_scores_are_short(value, written):
    assert _numbers.score(value) == written


def test_boards_and_heat_maps_need_no_extra_and_the_rest_name_it():
    script = """
import sys
sys.modules.update(anywidget=None, matplotlib=None)
from plyground import othello, viz
print(viz.row(othello.Board(), viz.heatmap(othello.TEXTBOOK_SQUARES)).svg[:4])
for name in "BoardWidget", "tree", "replay", "plot_match":
    try:
        getattr(viz, name)
    except ImportError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith("<svg")
    assert printed.count('pip install "plyground[notebook]"') == 4


def test_square_weights_and_policies_of_any_size_get_othello_s_coordinates():
    corner = othello.SquareEvaluator({"a1": 5}, size=6)
    for values in (corner, [*corner.weights, 0]):
        assert places(parse(viz.heatmap(values)), "highest") == {"a1"}
