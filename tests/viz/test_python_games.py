"""Pictures of games written in Python."""

import itertools
import random

import pytest

import plyground as pg
from plyground import viz
from plyground.examples import ConnectFour, Nim, Pig
from plyground.viz import _numbers
from support.pictures import AWKWARD, having, parse, plain_alpha_beta, press, send, shown, texts

TEXTBOOK = pg.GameTree([[3, 12, 8], [2, 4, 6], [14, 5, 2]]).board()


class Tangle(pg.Rules):
    """A random game with extra turns, and with chance if `movers` has it."""

    def __init__(self, seed, movers=(pg.BLACK, pg.WHITE), moves=(None, "a", (1, 2))):
        self.seed, self.movers, self.moves = seed, movers, moves

    def _dice(self, state):
        return random.Random(ascii((self.seed, state)))

    def initial(self):
        return ()

    def to_move(self, state):
        return self._dice(state).choice(self.movers if state else self.movers[:2])

    def actions(self, state):
        return self.moves

    def outcomes(self, state):
        return [(None, 1 / 3), ("b", 2 / 3)]

    def result(self, state, action):
        return (*state, action)

    def is_terminal(self, state):
        return len(state) == 3

    def utility(self, state):
        # Around `WIN`, which means nothing special here.
        return self._dice(state).choice([-1, 1]) * (pg.WIN - self._dice((state,)).randrange(9) / 2)

    def value(self, state):
        if self.is_terminal(state):
            return self.utility(state)
        if self.to_move(state) is pg.CHANCE:
            return sum(p * self.value((*state, action)) for action, p in self.outcomes(state))
        best = max if self.to_move(state) == pg.BLACK else min
        return best(self.value((*state, move)) for move in self.moves)


def chart(widget):
    return parse(shown(widget)["chart"])


def drawn_nodes(widget):
    return {int(node.get("data-value")): node for node in having(chart(widget), "node")}


def value_of(element):
    (written,) = [text.text for text in element.iter("text") if text.get("font-weight")]
    return written


def holds(written, truth):
    number = float(written.replace("\u2212", "-").lstrip("≤≥ "))
    # Only an average is rounded.
    exact = truth == pytest.approx(number, rel=0, abs=0.5 if truth % 0.5 else 0)
    return {"≤": truth <= number, "≥": truth >= number}.get(written[0], exact)


def role(element):
    """Read from the symbol: a circle, or a triangle whose third corner is its tip."""
    if element.find("polyline") is None:
        return pg.CHANCE
    heights = [float(at.split(",")[1]) for at in element.find("polyline").get("points").split()]
    return pg.BLACK if heights[2] < heights[0] else pg.WHITE


def test_the_textbooks_tree_is_the_textbooks_figure():
    widget = viz.tree(plain_alpha_beta(2).search(TEXTBOOK, trace=True))
    rows = {}
    for node in drawn_nodes(widget).values():
        x, y = (float(at) for at in node.find("polyline").get("points").split()[0].split(","))
        rows.setdefault(y, []).append((x, value_of(node), role(node)))
    top, middle, leaves = (sorted(rows[y]) for y in sorted(rows))
    assert [node[1:] for node in top] == [("3", pg.BLACK)]
    assert [node[1:] for node in middle] == [(v, pg.WHITE) for v in ("3", "≤ 2", "2")]
    assert [node[1] for node in leaves] == ["3", "12", "8", "2", "14", "5", "2"]
    pruned = having(chart(widget), "pruned")
    assert [texts(each)[0] for each in pruned] == ["1", "2"]
    assert all(leaves[3][0] < float(each[0].get("x")) < leaves[4][0] for each in pruned)
    assert [text for text in texts(chart(widget)) if text in ("MAX", "MIN")] == ["MAX", "MIN"]


@pytest.mark.parametrize("direction", ["down", "right"])
@pytest.mark.parametrize("seed", range(3))
def test_values_and_sides_are_true_with_extra_turns_and_chance(seed, direction):
    plain, dicey = Tangle(seed), Tangle(seed, (pg.BLACK, pg.WHITE, pg.CHANCE))
    searches = (plain, plain_alpha_beta(3)), (plain, pg.AlphaBeta(3)), (dicey, pg.Expectiminimax(3))
    for (rules, agent), view in itertools.product(searches, ("root", "mover")):
        result = agent.search(rules.board(), trace=True)
        drawn = drawn_nodes(viz.tree(result, max_nodes=99, view=view, direction=direction))
        assert len(drawn) == result.tree.size
        for node in result.tree.walk():
            state, element = tuple(node.path), drawn[node.index]
            mover = rules.to_move(state)
            sign = -1 if view == "mover" and mover is pg.WHITE else 1
            assert holds(value_of(element), sign * rules.value(state))
            assert rules.is_terminal(state) or role(element) is mover
            assert not state or texts(element)[0] == str(state[-1])
            if state and rules.to_move(state[:-1]) is pg.CHANCE:
                assert f"p = {1 if state[-1] is None else 2}/3" in texts(element)


@pytest.mark.parametrize("seed", range(2))
def test_what_a_step_shows_is_never_false(seed):
    rules = Tangle(seed)
    result = plain_alpha_beta(3).search(rules.board(), trace=True)
    widget, nodes = viz.tree(result, direction="down"), list(result.tree.walk())
    for step, now in enumerate(nodes):
        widget.step = step
        assert shown(widget)["board"] == now.board()._repr_svg_()
        drawn = drawn_nodes(widget)
        for node in nodes[: step + 1]:
            written = value_of(drawn[node.index])
            assert written == "…" or holds(written, rules.value(tuple(node.path)))


@pytest.mark.parametrize("seed", range(4))
def test_the_principal_variation_is_found_from_a_node_too(seed):
    result = pg.Minimax(3).search(Tangle(seed).board(), trace=True)
    for source in (result, result.tree):
        line = having(chart(viz.tree(source, direction="right")), "principal")
        line.sort(key=lambda node: int(node.get("data-value")))
        assert [texts(node)[0] for node in line] == ["root", *map(str, result.pv)]


SEARCHES = {
    "mcts": (pg.MCTS(60), Pig(10).board()),
    "chance": (pg.Expectiminimax(3), Pig(10).board()),
    "random opponent": (pg.Expectimax(2), TEXTBOOK),
    "wide": (pg.AlphaBeta(3), Nim((9, 2)).board()),
    "stopped": (pg.AlphaBeta(nodes=3), ConnectFour().board()),
    "long names": (pg.Minimax(2), Tangle(0, moves=(AWKWARD, "李明" * 99)).board()),
    "built in": (pg.Expectimax(2, width=2, samples=2), pg.lines.Board()),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_nothing_overlaps_in_a_tree_that_runs_down(name):
    agent, board = SEARCHES[name]
    result = agent.search(board, trace=True)
    for source, states in ((result, True), (result.tree.children[0], False)):
        widget = viz.tree(source, max_nodes=16, direction="down", states=states)
        for step in (None, widget.node.size // 2):
            widget.step = step
            root = chart(widget)
            frames = [g[0] for kind in ("node", "more", "pruned") for g in having(root, kind)]
            extents = [[float(f.get(k)) for k in ("x", "y", "width", "height")] for f in frames]
            for (x, y, w, h), (left, top, width, height) in itertools.combinations(extents, 2):
                assert x + w <= left or left + width <= x or y + h <= top or top + height <= y
            assert min(x for x, *_ in extents) > 0
            assert max(y + h for _, y, _, h in extents) < float(root.get("height"))
            assert max(x + w for x, _, w, _ in extents) < float(root.get("width"))


def test_a_random_opponent_is_drawn_as_chance():
    result = pg.Expectimax().search(TEXTBOOK, trace=True)
    drawn = drawn_nodes(viz.tree(result))
    replies = [drawn[child.index] for child in result.tree.children]
    assert [(role(n), value_of(n)) for n in replies] == [
        (pg.CHANCE, v) for v in ("7.667", "4", "7")
    ]
    assert "p = 1/3" in texts(drawn[2])


def test_states_are_drawn_under_their_nodes():
    result = pg.Minimax(1).search(Nim((1, 2)).board(), trace=True)
    drawn = drawn_nodes(viz.tree(result, states=True))
    for node in result.tree.walk():
        assert texts(drawn[node.index])[-2:] == str(node.board()).replace(" ", "\xa0").split("\n")
    with pytest.raises(ValueError, match="direction"):
        viz.tree(result, states=True, direction="right")


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (1_000_001, "1000001"),
        (-1234.5, "\u22121234.5"),
        (0.1 + 0.2, "0.3"),
        (1 / 3, "0.3333"),
        (1e5 / 3, "33333"),
        (2.5e-7, "2.5e-7"),
        (1e300 / 3, "3.333e299"),
        (-5e-324, "0"),
    ],
)
def test_a_utility_keeps_its_digits(value, written):
    assert _numbers.utility(value) == written


def test_a_board_is_its_text_kept_as_text_and_within_bounds():
    class Rendered(Tangle):
        def render(self, state):
            return f"{AWKWARD[:-1]}\n a\tb\n" + ("x" * 1000 + "\n") * 1000

    lines = texts(parse(viz.board(Rendered(0).board())))
    assert lines[0].startswith("<script>alert('$_$')</script>")
    assert lines[1] == "\xa0a" + "\xa0" * 6 + "b"
    assert (len(lines), max(map(len, lines))) == (61, 100)
    finished = TEXTBOOK.copy()
    finished.push_moves([0, 1])
    assert texts(parse(finished)) == ["12", "Black has won: utility 12"]


@pytest.mark.parametrize(
    "call",
    [
        lambda board: viz.board(board, hints=True),
        lambda board: viz.board(board, highlight=[3]),
        lambda board: viz.heatmap({3: 1.0}, board),
        lambda board: viz.heatmap([0.0] * 7, board),
    ],
)
def test_what_needs_cells_says_so(call):
    with pytest.raises(TypeError, match="needs a board of cells, and ConnectFour has none"):
        call(ConnectFour().board())


def test_a_replay_graphs_utilities_and_names_each_mover():
    for seed in range(3):
        rules = Tangle(seed)
        game = pg.Game(pg.Random(), pg.Random(), rules.board())
        game.play()
        widget, path = viz.replay(game, agent=pg.Minimax(3)), game.board.state
        assert widget.scores == [rules.value(path[:ply]) for ply in range(4)]
        for widget.ply in range(1, 4):
            mover = rules.to_move(path[: widget.ply - 1]).name.title()
            assert shown(widget)["status"].startswith(f"{mover} played {path[widget.ply - 1]}.")
        assert "won" not in texts(chart(widget))


def test_a_replay_needs_no_judge_and_tells_what_chance_gave():
    board = Pig(10).board(seed=1)
    board.push("roll")
    widget = viz.replay(board)
    assert f"played roll, and chance gave {board.state.at_stake or 1}." in shown(widget)["status"]
    assert viz.replay(TEXTBOOK).scores == [3]


def test_moves_are_buttons_and_may_be_any_values():
    rules = Tangle(0, (pg.BLACK,) * 2)
    widget = viz.BoardWidget(rules.board())
    assert [button["label"] for button in shown(widget)["moves"]] == ["None", "a", "(1, 2)"]
    for label in ("(1, 2)", "None"):
        press(widget, label)
    press(widget, "Undo")
    send(widget, "move", 3)
    send(widget, "cell", 0)
    assert widget.board.state == ((1, 2),)


def test_an_agent_answers_with_all_its_turns():
    def cautious(board):
        return board.legal_moves()[-1]

    widget = viz.BoardWidget(Pig(12).board(seed=3), cautious)
    while not widget.game.is_over():
        widget.push(cautious(widget.board))
        assert widget.wait(60)
    expected = pg.Game(cautious, cautious, Pig(12).board(seed=3))
    expected.play()
    assert widget.board == expected.board
    assert shown(widget)["status"].endswith("has won.")
    assert shown(widget)["moves"] == []


def test_a_mistake_in_the_rules_is_shown_after_a_click():
    class Broken(Tangle):
        def result(self, state, action):
            return 1 / 0

    widget = viz.BoardWidget(Broken(0).board())
    press(widget, "a")
    assert "Broken raised ZeroDivisionError" in shown(widget)["status"]


def test_the_plots_take_their_matches_and_searches():
    board = Nim((1, 2, 4)).board()
    result = pg.match(pg.AlphaBeta(7), pg.Random(), board, 4)
    assert viz.plot_match(result).axes[0].lines[-1].get_ydata()[-1] == result.score
    searches = [pg.Minimax(depth).search(board) for depth in (1, 2)]
    (line,) = viz.plot_nodes({"minimax": searches}).axes[0].lines
    assert list(line.get_ydata()) == [search.nodes for search in searches]
