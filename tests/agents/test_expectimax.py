import statistics

import pytest

import plyground as pg
from plyground import lines
from support import plain_lines
from support import plain_search as plain
from support.positions import balls, crowded_cells, played

WINDOWS = lines.WindowEvaluator({"two": 0.25, "three": 1, "four": 2, "empty_cells": 0.5})


def nearly_full(holes):
    """Few moves, and one that completes five."""
    cells = crowded_cells(*range(72, 71 + holes))
    cells[0, :5], cells[1, 4] = [1, 1, 1, 1, 0], 1
    return lines.Board.from_array(cells)


@pytest.mark.parametrize(
    "board",
    [lines.Board(), played(lines.Board(1), 15), balls("1111", "1"), nearly_full(2)],
    ids=["start", "later", "clearing", "dying"],
)
def test_one_ply_equals_a_students(board):
    worths = {move: plain.afterstate_worth(board, move, WINDOWS) for move in board.legal_moves()}
    for evaluator in (WINDOWS, lambda after: WINDOWS(after)):
        found = pg.Expectimax(evaluator=evaluator).search(board)
        assert (found.move, found.score) == max(worths.items(), key=lambda item: item[1])
        assert (found.depth, found.nodes) == (1, 1 + len(worths))


def checked_worth(node, depth, ply, agent):
    """The worth of the player's turn at a node, worked out from the trace's draws alone."""
    board = node.board()
    if board.is_over():
        return ply - pg.WIN
    if depth == 0:
        return WINDOWS(board)
    moves = board.legal_moves()
    if depth > 1 and agent.width is not None and agent.width < len(moves):
        moves.sort(key=lambda move: -plain.afterstate_worth(board, move, WINDOWS))
        moves, pruned = moves[: agent.width], moves[agent.width :]
        assert (node.cutoff, node.pruned) == ("width", pruned)
    searched, worths = node.children[-len(moves) :], []
    assert [child.move for child in searched] == moves
    for child in searched:
        after = board.afterstate(child.move)
        assert child.board() == after
        if depth == 1 or after.score > board.score or after.is_over():
            future = checked_worth(child, depth - 1, ply + 1, agent)
        else:
            assert len(child.children) == agent.samples
            future = statistics.fmean(
                checked_points(after, draw.board()) + checked_worth(draw, depth - 1, ply + 1, agent)
                for draw in child.children
            )
        worths.append(after.score - board.score + future)
        assert child.score == pytest.approx(worths[-1], abs=1e-6)
    return max(worths)


def checked_points(after, drawn):
    """The points of a turn of chance, which must have landed the preview."""
    if drawn.score == after.score:
        arrivals = (drawn.cells - after.cells)[drawn.cells != after.cells]
        assert sorted(arrivals) == sorted(after.preview)
    return drawn.score - after.score


@pytest.mark.parametrize(("depth", "width", "holes"), [(2, None, 4), (2, 3, 7), (3, 2, 9)])
def test_a_deeper_score_is_the_best_average_over_its_draws(depth, width, holes):
    agent = pg.Expectimax(depth, WINDOWS, width=width, samples=3)
    found = agent.search(nearly_full(holes), trace=True)
    assert found.score == pytest.approx(checked_worth(found.tree, depth, 0, agent), abs=1e-6)
    assert found.tree.size == found.nodes


def test_with_known_landings_the_average_is_the_plain_outcome():
    board = balls("11", "2", preview=(1, 1, 1), show_cells=True, preview_cells=("c1", "d1", "e1"))
    root = pg.Expectimax(2, WINDOWS, width=None, samples=1).search(board, trace=True).tree
    child = next(child for child in root.children if board.move_name(child.move) == "a2-i9")
    grid, _ = plain_lines.afterstate(board.cells.tolist(), child.move)
    expected = plain_lines.landed(grid, board.preview, [(0, 2), (0, 3), (0, 4)])
    (draw,) = child.children
    assert (draw.move, (draw.board().cells.tolist(), draw.board().score)) == (None, expected)
    assert draw.score == 5 + pg.Expectimax(1, WINDOWS).search(draw.board()).score


@pytest.mark.parametrize(
    "make",
    [
        pg.Random,
        lambda: pg.Expectimax(2, WINDOWS),
        lambda: pg.Expectimax(1, lambda after: WINDOWS(played(after, 1))),
    ],
    ids=["random", "deep", "peeking"],
)
def test_no_agent_depends_on_the_boards_stream(make):
    board = played(lines.Board(), 18)
    results = [make().search(twin) for twin in (board, board.reseeded(1), board.reseeded(2))]
    assert len({(found.move, found.score) for found in results}) == 1


@pytest.mark.parametrize("nodes", [1, 10, 5000])
def test_a_node_limit_is_exact(nodes):
    found = pg.Expectimax(nodes=nodes).search(lines.Board())
    assert found.nodes == nodes
    assert lines.Board().is_legal(found.move)
