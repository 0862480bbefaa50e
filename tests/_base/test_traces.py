import copy
import math
import pickle

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support import plain_search as plain
from support.positions import played

SQUARES = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)
BOARD = played(othello.Board(), 6)
PLAIN = dict.fromkeys(("ordering", "table", "iterative", "pvs", "history", "killers"), False)
AGENTS = [pg.Minimax(3, SQUARES), pg.AlphaBeta(4, SQUARES, **PLAIN), pg.AlphaBeta(5, SQUARES)]


@pytest.fixture(params=AGENTS, ids=["minimax", "plain", "refined"])
def agent(request):
    return request.param


def test_a_trace_holds_every_node_and_changes_nothing(agent):
    traced, quiet = agent.search(BOARD, trace=True), agent.search(BOARD)
    assert (traced.score, traced.pv, traced.nodes) == (quiet.score, quiet.pv, quiet.nodes)
    assert [node.index for root in traced.passes for node in root.walk()] == [*range(quiet.nodes)]
    root = traced.tree
    assert (root.move, root.parent, root.path, root.board()) == (None, None, [], BOARD)
    assert (root.score, root.depth) == (quiet.score, quiet.depth)


def test_each_node_accounts_for_all_its_moves(agent):
    for node in agent.search(BOARD, trace=True).tree.walk():
        board, children = node.board(), node.children
        assert board.moves == BOARD.moves + node.path
        assert node.size == 1 + sum(child.size for child in children)
        assert all((child.parent, child.depth) == (node, node.depth - 1) for child in children)
        if node.depth == 0:
            assert (node.score, node.cutoff, children) == (SQUARES(board), None, [])
        elif node.cutoff == "table":
            assert (children, node.pruned) == ([], [])
        else:
            latest = {child.move: -child.score for child in children}
            assert sorted([*latest, *node.pruned]) == board.legal_moves()
            assert node.score == max(latest.values())
            assert (node.cutoff == "beta") == (node.beta is not None and node.score >= node.beta)


@pytest.mark.parametrize("agent", AGENTS[1:], ids=["plain", "refined"])
def test_a_score_is_exact_inside_its_window_and_a_bound_outside(agent):
    for node in agent.search(BOARD, trace=True).tree.walk():
        truth = plain.alpha_beta(node.board(), node.depth, SQUARES)[0]
        assert node.alpha < node.beta
        assert truth >= node.score or node.score <= node.alpha
        assert truth <= node.score or node.score >= node.beta


def test_windows_narrow_as_in_the_textbook():
    root = AGENTS[1].search(BOARD, trace=True).tree
    assert (root.alpha, root.beta) == (-math.inf, math.inf)
    for node in root.walk():
        alpha = node.alpha
        for child in node.children:
            assert (child.alpha, child.beta) == (-node.beta, -alpha)
            alpha = max(alpha, -child.score)


def test_a_trace_shows_both_kinds_of_cutoff():
    found = pg.AlphaBeta(9).search(gomoku.Board(size=3, connect=3), trace=True)
    assert {node.cutoff for node in found.tree.walk()} == {None, "beta", "table"}


def test_a_stopped_search_keeps_its_unfinished_pass():
    found = pg.AlphaBeta(evaluator=SQUARES, nodes=500).search(BOARD, trace=True)
    assert [root.depth for root in found.passes] == [*range(1, found.depth + 2)]
    assert (found.passes[-1].score, found.tree) == (None, found.passes[-2])
    assert sum(root.size for root in found.passes) == 500


def test_a_trace_has_a_stated_limit():
    with pytest.raises(ValueError, match=r"at most 1,?000,?000 nodes"):
        pg.Minimax(depth=30).search(BOARD, trace=True)


@pytest.mark.parametrize(
    ("agent", "board"),
    [
        (pg.AlphaBeta(3), othello.Board()),
        (pg.MCTS(30), gomoku.Board(7)),
        (pg.Expectimax(2, width=2), lines.Board()),
    ],
)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda found: pickle.loads(pickle.dumps(found))])
def test_a_traced_result_can_be_copied(agent, board, clone):
    def described(root):
        return [
            (repr(n), n.alpha, n.beta, n.pruned, n.visits, n.board(), len(n.children))
            for n in root.walk()
        ]

    found = agent.search(board, trace=True)
    again = clone(clone(found))
    assert list(map(described, again.passes)) == list(map(described, found.passes))
    assert again.tree.children[0].parent == again.tree
