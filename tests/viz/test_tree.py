import dataclasses
import itertools
import math
import pickle
import random
import re

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello, viz
from support.pictures import click, having, parse, plain_alpha_beta, press, send, shown, texts

BOARD = othello.Board.from_moves("f5d6c3")
SQUARES = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)


def chart(widget):
    return parse(shown(widget)["chart"])


def boxes(widget, name="node"):
    """The boxes on view, by their node's index."""
    return {int(box.get("data-value")): box for box in having(chart(widget), name)}


def number(written):
    return float(written.replace("\u2212", "-").replace("∞", "inf").lstrip("≤≥ "))


def true_value(node):
    board = node.board()
    return pg.Minimax(node.depth, SQUARES).search(board).score if node.depth else SQUARES(board)


@pytest.mark.parametrize("view", ["root", "mover"])
@pytest.mark.parametrize("agent", [plain_alpha_beta(3, SQUARES), pg.AlphaBeta(4, SQUARES)])
def test_every_value_and_bound_is_true_by_minimax(agent, view):
    result = agent.search(BOARD, trace=True)
    drawn = boxes(viz.tree(result, max_nodes=result.tree.size, view=view))
    assert len(drawn) == result.tree.size
    relations = set()
    for node in result.tree.walk():
        name, value, *window = texts(drawn[node.index])
        assert name == ("root" if node.move is None else BOARD.move_name(node.move))
        sign = 1 if view == "mover" or node.board().turn == BOARD.turn else -1
        truth, relation = sign * true_value(node), value[0] if value[0] in "≤≥" else "="
        assert {
            "≤": truth <= number(value),
            "≥": truth >= number(value),
            "=": truth == number(value),
        }[relation]
        relations.add(relation)
        if window and (written := window[0].removeprefix("re-search ")).startswith("["):
            ends = sorted((sign * node.alpha, sign * node.beta))
            assert [number(end) for end in written[1:-1].split(", ")] == pytest.approx(ends)
    assert relations == set("≤≥=")


def test_every_pruned_move_is_accounted_for():
    result = plain_alpha_beta(3, SQUARES).search(BOARD, trace=True)
    notes = [
        texts(note)[0].split()[1:]
        for note in having(parse(viz.tree(result, max_nodes=999)), "pruned")
    ]
    drawn = sum(int(note[0]) if note[-1] == "moves" else len(note) for note in notes)
    inner = [node for node in result.tree.walk() if node.depth]
    assert drawn == sum(len(n.board().legal_moves()) - len(n.children) for n in inner) > 0


@pytest.mark.parametrize("agent", [pg.Minimax(3), plain_alpha_beta(4), pg.AlphaBeta(5)])
def test_the_principal_variation_stays_on_view_in_a_folded_tree(agent):
    result = agent.search(BOARD, trace=True)
    for source in (result, result.tree):
        widget = viz.tree(source, max_nodes=12)
        line = [texts(box)[0] for _, box in sorted(boxes(widget, "principal").items())]
        assert line == ["root", *map(BOARD.move_name, result.pv)]
        assert len(boxes(widget)) == 12


def test_stepping_follows_the_search_and_never_tells_the_future():
    result = plain_alpha_beta(3, SQUARES).search(othello.Board.from_moves("f5"), trace=True)
    widget = viz.tree(result, max_nodes=5)
    nodes = list(result.tree.walk())
    press(widget, "Start")
    for step, node in enumerate(nodes):
        assert (widget.step, widget.node) == (step, node)
        assert shown(widget)["board"] == node.board()._repr_svg_()
        assert list(boxes(widget, "chosen")) == [node.index]
        assert max(boxes(widget)) == node.index
        # The root is sure of the best of the moves that it has finished.
        done = [-c.score for c in result.tree.children if c.index + c.size <= node.index + 1]
        so_far = texts(boxes(widget)[0])[1]
        assert number(so_far) == max(done) if done else so_far == "…"
        press(widget, "Next")
    assert (widget.step, len(boxes(widget))) == (None, 5)


def visible(widget):
    """All that is written or drawn, wherever it stands."""
    places = {"x", "y", "cx", "cy", "points", "width", "height", "viewBox"}
    return [
        (shape.tag, shape.text, {k: v for k, v in shape.attrib.items() if k not in places})
        for shape in chart(widget).iter()
    ]


@pytest.mark.parametrize("direction", ["down", "right"])
@pytest.mark.parametrize("is_folded", [False, True])
def test_searches_that_begin_alike_look_alike_until_they_part(direction, is_folded):
    futures = ([2, 9, 9, 9], [1]), ([7, [8, 9], 6],)
    trees = [pg.GameTree([[3, [12, 1], 8], *future]).board() for future in futures]
    results = [plain_alpha_beta(3).search(tree, trace=True) for tree in trees]
    widgets = [viz.tree(result, direction=direction) for result in results]
    parting = results[0].tree.children[1].index + 1
    for widget in widgets * is_folded:
        send(widget, "fold", 0)
    for step in range(parting + 1):
        for widget in widgets:
            widget.step = step
        one, other = ((visible(widget), shown(widget)["status"]) for widget in widgets)
        assert (one == other) == (step < parting)


@pytest.mark.parametrize("direction", ["down", "right"])
def test_a_folded_node_shows_that_it_was_pruned(direction):
    result = plain_alpha_beta(3, SQUARES).search(BOARD, trace=True)
    widget = viz.tree(result, direction=direction, max_nodes=1)
    send(widget, "unfold", 0)
    cut = [child for child in result.tree.children if child.pruned]
    assert len(having(chart(widget), "pruned")) == len(cut) > 0
    for child in cut:
        assert f"{len(child.pruned)} move" in boxes(widget)[child.index].get("aria-label")
    board = pg.GameTree([[5], [1, 0], [6], [2, 0]]).board()
    widget = viz.tree(plain_alpha_beta(2).search(board, True), direction=direction, max_nodes=2)
    assert "+ 3 more, 2 cut off" in texts(chart(widget))


@pytest.mark.parametrize(
    ("leaf", "view", "words"),
    [
        (3, "root", "3 equals alpha"),
        (2, "root", "2 is below alpha, 3,"),
        (3, "mover", "\u22123 equals beta"),
        (2, "mover", "\u22122 is above beta, \u22123,"),
    ],
)
def test_a_cutoff_compares_the_value_with_the_bound(leaf, view, words):
    board = pg.GameTree([[3], [leaf, 9]]).board()
    widget = viz.tree(plain_alpha_beta(2).search(board, trace=True), view=view)
    widget.step = 4
    assert f"0 refutes 1: {words}" in shown(widget)["status"]


def uneven(board):
    return SQUARES(board) / 7 + board.key() % 5 / 3


@pytest.mark.parametrize("view", ["root", "mover"])
@pytest.mark.parametrize(
    ("board", "depth", "evaluator", "verdicts"),
    [(BOARD, 4, uneven, 2), (pg.GameTree([[3], [[[[9], [1]], [5]]], [2]]).board(), 6, None, 3)],
)
def test_probes_and_re_searches_are_told_as_they_happened(board, depth, evaluator, verdicts, view):
    agent = dataclasses.replace(plain_alpha_beta(depth, evaluator), pvs=True)
    result = agent.search(board, trace=True)
    widget, seen = viz.tree(result, view=view, max_nodes=1), set()
    for node in result.tree.walk():
        if node.beta - node.alpha < 1e-9:
            continue
        for earlier, child, later in zip(
            [None, *node.children], node.children, [*node.children[1:], None], strict=False
        ):
            send(widget, "seek", child.index)
            entering, label = shown(widget)["status"], boxes(widget)[child.index].get("aria-label")
            is_again = earlier is not None and earlier.move == child.move
            assert ("A re-search: the probe" in entering) == ("re-search" in label) == is_again
            is_probe = child.beta - child.alpha < 1e-9
            rises = view == "root" and node.board().turn == board.turn
            question = f"A probe asks only whether the value is {'above' if rises else 'below'}"
            assert (question in entering) == is_probe
            if is_probe:
                send(widget, "seek", child.index + child.size - 1)
                name = board.move_name(child.move)
                verdict = re.findall(f"shows that {name} is (.*?)\\.", shown(widget)["status"])[-1]
                is_repeated = later is not None and later.move == child.move
                assert (verdict == "better, but not by how much") == is_repeated
                assert (verdict == "better") == (later is None and node.cutoff == "beta")
                seen.add(verdict)
    assert len(seen) == verdicts


def test_a_move_that_a_beam_search_deepens_is_explained():
    result = pg.Expectimax(2, width=1, samples=1).search(lines.Board(), trace=True)
    widget = viz.tree(result)
    widget.step = result.tree.children[-1].index
    assert "among the best at first sight" in shown(widget)["status"]


def tampered(change):
    """A traced search, after `change` has had its columns."""
    board = pg.GameTree([[3, 12], [2, 4, 6], [14, 2, 5]]).board()
    result = pickle.loads(pickle.dumps(plain_alpha_beta(2).search(board, trace=True)))
    change(result.tree._trace._columns)
    return pg.Node(result.tree._trace, 0, board)


def test_a_wrong_cutoff_is_not_justified():
    widget = viz.tree(tampered(lambda columns: columns["score"].__setitem__(5, 7)))
    widget.step = 5
    assert "although 0 gives 7, which does not reach alpha, 3." in shown(widget)["status"]


@pytest.mark.parametrize("seed", range(8))
def test_any_values_of_a_students_search_can_be_shown(seed):
    dice = random.Random(seed)
    numbers = [0, 1, -1, 5e-324, math.inf, -math.inf, math.nan]

    def change(columns):
        for index in range(len(columns["score"])):
            columns["score"][index] = dice.choice([None, *numbers])
            columns["window"][index] = dice.choice([None, dice.choices([None, *numbers], k=2)])
            columns["cutoff"][index] = dice.choice([None, "beta"])
            columns["pruned"][index] = dice.choice([[], [1]])

    root = tampered(change)
    for direction, view in itertools.product(("down", "right"), ("root", "mover")):
        widget = viz.tree(root, direction=direction, view=view)
        for widget.step in (*range(root.size), None):
            assert list(boxes(widget, "chosen")) == [widget.step or 0]


@pytest.mark.parametrize("agent", [plain_alpha_beta(3, SQUARES), pg.MCTS(50)])
def test_the_keys_reach_every_node(agent):
    result = agent.search(BOARD, trace=True)
    widget, reached = viz.tree(result, max_nodes=1), []
    while widget.node not in reached:
        reached.append(widget.node)
        send(widget, "open")
        send(widget, "below")
    assert set(reached) == set(result.tree.walk())
    send(widget, "above")
    assert widget.node == reached[-2]


def test_folding_never_hides_the_chosen_node():
    widget = viz.tree(pg.Minimax(2).search(BOARD, trace=True))
    send(widget, "choose", 2)
    send(widget, "fold", 1)
    assert list(boxes(widget, "chosen")) == [widget.node.index] == [1]
    widget.step = 2
    send(widget, "fold", 0)
    assert list(boxes(widget, "chosen")) == [2]


def test_a_cutoff_is_explained_at_the_step_that_causes_it():
    result = plain_alpha_beta(2, SQUARES).search(BOARD, trace=True)
    cut = next(node for node in result.tree.walk() if node.pruned)
    widget = viz.tree(result)
    widget.step = cut.index
    assert "prunes" not in shown(widget)["status"]
    widget.step = cut.children[-1].index
    assert f"prunes {len(cut.pruned)} move" in shown(widget)["status"]
    assert "White to move" in " ".join(texts(parse(widget.picture())))


def test_clicks_choose_fold_and_unfold():
    result = pg.Minimax(2).search(gomoku.Board.from_moves("h8"), trace=True)
    widget = viz.tree(result, max_nodes=1)
    while more := [note for note in having(chart(widget), "more") if note.get("data-value") == "0"]:
        click(widget, more[0])
    children = result.tree.children
    assert set(boxes(widget)) == {0, *(child.index for child in children)}
    click(widget, boxes(widget)[children[3].index])
    assert widget.node == children[3]
    assert shown(widget)["board"] == children[3].board()._repr_svg_()
    (handle,) = [g for g in chart(widget).iter("g") if g.get("data-action") == "fold"]
    click(widget, handle)
    assert list(boxes(widget)) == [0]
    assert f"+ {result.nodes - 1} nodes" in texts(chart(widget))


def test_a_huge_tree_is_read_only_where_it_is_on_view():
    result = pg.Minimax(7).search(othello.Board(), trace=True)
    widget = viz.tree(result)
    send(widget, "seek", result.nodes - 1)
    assert widget.node.index == result.nodes - 1 > 60_000
    assert sum(map(len, widget._outline._children.values())) < 1000


def test_mcts_shows_visits_and_priors_with_the_most_visited_first():
    logits = np.arange(65) / 20

    def network(observations):
        return np.tile(logits, (len(observations), 1)), np.zeros(len(observations))

    result = pg.MCTS(200, network).search(BOARD, trace=True)
    drawn = boxes(viz.tree(result))
    total = np.exp(logits[BOARD.legal_moves()]).sum()
    heights = []
    for child in sorted(result.tree.children, key=lambda c: (-result.visits[c.move], c.score)):
        visits, prior = re.fullmatch(
            r"(\d+) visits?, prior (.*)%", texts(drawn[child.index])[2]
        ).groups()
        assert int(visits) == result.visits[child.move]
        assert float(prior) == pytest.approx(100 * np.exp(logits[child.move]) / total, abs=0.5)
        heights.append(float(drawn[child.index][0].get("y")))
    assert len(heights) > 1
    assert heights == sorted(heights)


SEARCHES = {
    "mcts": (pg.MCTS(300), gomoku.Board.from_moves("h8i9")),
    "mcts with chance": (pg.MCTS(60, evaluator=lines.WindowEvaluator()), lines.Board()),
    "stopped": (pg.AlphaBeta(nodes=3), BOARD),
    "deepening": (pg.AlphaBeta(nodes=300), BOARD),
    "wins": (pg.AlphaBeta(9), gomoku.Board.from_moves("b2a2", size=3, connect=3)),
    "pass": (pg.AlphaBeta(3), othello.Board.from_moves("e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8")),
    "chance": (pg.Expectimax(2, width=2, samples=2), lines.Board()),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_no_boxes_overlap_in_any_kind_of_search(name):
    agent, board = SEARCHES[name]
    result = agent.search(board, trace=True)
    for source in (result, result.passes[-1], result.tree.children[0]):
        widget = viz.tree(source)
        for step in (None, 0, widget.node.size // 2):
            widget.step = step
            assert widget.node.index - widget._outline.root.index == (step or 0)
            root = chart(widget)
            frames = [g[0] for kind in ("node", "more", "pruned") for g in having(root, kind)]
            extents = [[float(f.get(k)) for k in ("x", "y", "width", "height")] for f in frames]
            for (x, y, w, h), (left, top, width, height) in itertools.combinations(extents, 2):
                assert x + w <= left or left + width <= x or y + h <= top or top + height <= y
            assert max(y + h for _, y, _, h in extents) < float(root.get("height"))
            assert max(x + w for x, _, w, _ in extents) < float(root.get("width"))


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="trace=True"):
        viz.tree(pg.Minimax(1).search(BOARD))
    with pytest.raises(TypeError, match="trace=True"):
        viz.tree(BOARD)
    result = pg.Minimax(1).search(BOARD, trace=True)
    with pytest.raises(ValueError, match="view"):
        viz.tree(result, view="max")
    with pytest.raises(ValueError, match="max_nodes"):
        viz.tree(result, max_nodes=10**6)
    with pytest.raises(ValueError, match="step"):
        viz.tree(result).step = result.nodes
