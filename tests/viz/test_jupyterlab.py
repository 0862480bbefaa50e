"""The widgets in real JupyterLab. All tests share one server, browser and kernel."""

import re

import pytest

from support import jupyterlab
from support.jupyterlab import LAPTOP, OTHER, PHONE

expect = pytest.importorskip("playwright.sync_api").expect

pytestmark = [
    pytest.mark.skipif(jupyterlab.BROWSER is None, reason="no browser: put chromium on PATH"),
    pytest.mark.timeout(600),
]

FIRST_MOVE = "lambda board: board.legal_moves()[0]"
FOUR_BALLS = "lines.Board.from_array([[1, 1, 1, 1, 0, 0, 0, 2, 0], [1] + [0] * 8] + [[0] * 9] * 7)"
RENJU = 'gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju")'
SMALL_TREE = "viz.tree(pg.Minimax(2).search(othello.Board(), trace=True))"
LARGE_TREE = 'viz.tree(pg.AlphaBeta(4).search(othello.Board.from_moves("f5d6c3"), trace=True))'
WIDE_TREE = 'viz.tree(pg.AlphaBeta(3).search(ConnectFour().board(), trace=True), direction="down")'
REPLAY = 'viz.replay(othello.Board.from_moves("f5f6f7g7d3"), agent=othello.Engine(depth=2))'
#: Each of these does something to the notebook if JupyterLab gets it.
SHORTCUTS = [*"abxddmzjk1", "ArrowLeft", "ArrowUp", "ArrowDown", "Shift+Enter", "Enter", "Home"]
GONE = "Run the cell again"


@pytest.fixture(scope="module")
def shared_notebook(tmp_path_factory):
    with jupyterlab.opened(tmp_path_factory.mktemp("lab")) as notebook:
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    shared_notebook.page.set_viewport_size(LAPTOP)
    shared_notebook.faults.clear()
    yield shared_notebook
    assert shared_notebook.faults == []


def test_the_kernel_is_free_while_the_agent_thinks(notebook):
    widget = notebook.show("""
may_move = threading.Event()

def patient(board):
    may_move.wait()
    return board.legal_moves()[0]

patient.name = "<b>Patient</b>"
(versus := viz.BoardWidget(othello.Board(), opponent=patient))
""")
    expect(widget.find(".hint")).to_have_count(4)
    widget.play("f5")
    expect(widget.status).to_have_text("<b>Patient</b> is thinking…")
    other = 'print("moves:", *map(versus.board.move_name, versus.board.moves)); may_move.set()'
    expect(notebook.run(other, OTHER)).to_have_text("moves: f5")
    expect(widget.status).to_have_text("White played f4. Your move, as Black.")
    widget.play("e3")
    expect(widget.status).to_contain_text("White played d2.")
    widget.press("Undo")
    expect(widget.status).to_contain_text("White played f4.")
    widget.press("Restart")
    expect(widget.status).to_have_text("Your move, as Black.")


def test_othello_is_played_without_a_mouse(notebook):
    widget = notebook.show(f"viz.BoardWidget(othello.Board(), {FIRST_MOVE})")
    # From the cell, past its editor and its output's own stops.
    for _ in range(20):
        widget.keys("Tab")
        if widget.find("[role=gridcell]:focus").count():
            break
    assert widget.focused() == "e5, white disc"
    widget.keys("ArrowRight")
    assert widget.focused() == "f5, empty, flips 1"
    widget.keys("Enter")
    expect(widget.status).to_have_text("White played f4. Your move, as Black.")
    widget.keys("ArrowUp")
    assert widget.focused() == "f4, white disc, last move"
    widget.type("z9")
    expect(widget.status).to_contain_text("not on this board")
    widget.type("E3")
    expect(widget.status).to_contain_text("White played d2.")
    widget.keys("End", "ArrowRight", *["ArrowUp"] * 4)
    assert widget.focused() == "h1, empty"
    assert widget.root.get_by_role("grid").get_by_role("row").count() == 8
    assert widget.root.get_by_role("gridcell", name="d2, white disc, last move").count() == 1


def test_gomoku_is_played_by_mouse_arrows_and_typing(notebook):
    widget = notebook.show("viz.BoardWidget(gomoku.Board(size=3, connect=3), pg.Minimax(9))")
    widget.play("a3")
    expect(widget.status).to_contain_text("played b2")
    widget.keys("ArrowRight", " ")
    expect(widget.status).to_contain_text("played c3")
    widget.type("a2")
    expect(widget.status).to_have_text("White has won.")
    expect(widget.find(".winning")).to_have_count(1)
    assert widget.root.get_by_role("gridcell", name="in the winning line").count() == 3


def test_color_lines_by_suggestion_arrows_and_typing_announces_its_line(notebook):
    widget = notebook.show(f"viz.BoardWidget({FOUR_BALLS})")

    def check_and_undo():
        expect(widget.status).to_have_text("Line cleared: 5 balls, for 5 points. Choose a ball.")
        expect(widget.find(".plyground-board")).to_contain_text("Score 5")
        widget.press("Undo")
        expect(widget.status).to_have_text("Choose a ball.")

    widget.press("Suggest a move")
    source, target = re.search(r"(\w\d)-(\w\d)", widget.status.inner_text()).groups()
    widget.play(source, target)
    expect(widget.cell(source)).to_have_attribute("aria-label", f"{source}, empty")
    widget.press("Restart")
    widget.play("a2")
    assert widget.focused() == "a2, ball 1, chosen"
    widget.keys("ArrowUp", *["ArrowRight"] * 4)
    assert widget.focused() == "e1, empty, reachable"
    widget.keys("Enter")
    check_and_undo()
    widget.type("a2-e1")
    check_and_undo()


def test_a_game_in_python_is_played_by_mouse_arrows_and_typing(notebook):
    widget = notebook.show(f"viz.BoardWidget(Nim((2, 3)).board(), {FIRST_MOVE})")
    assert widget.root.get_by_role("img", name="0: || 1: ||| Black to move").count() == 1
    widget.press("(1, 1)")
    expect(widget.status).to_contain_text("White played (0, 1).")
    # The buttons went while the agent thought.
    widget.keys("Home", "ArrowRight")
    assert widget.focused() == "(1, 1)"
    widget.keys("Enter")
    expect(widget.root.get_by_role("img", name="0: 1: | Black to move")).to_have_count(1)
    widget.type("(1, 1)")
    expect(widget.status).to_contain_text("has won.")
    widget.focused()


def test_a_tree_is_folded_and_read_by_mouse_and_keyboard(notebook):
    widget = notebook.show(SMALL_TREE)
    nodes = widget.root.get_by_role("tree").get_by_role("treeitem")
    expect(nodes).to_have_count(17)
    widget.click(widget.find('[data-action="fold"][data-value="0"]'))
    expect(nodes).to_have_count(1)
    widget.click(widget.find(".more"))
    widget.click(widget.find(".node", has_text="f5"))
    expect(widget.status).to_contain_text("After f5:")
    widget.keys("ArrowUp")
    assert re.fullmatch(r"c4, value \S+ for Black, 3 folded", widget.focused())
    widget.keys("Enter", "ArrowDown")
    expect(widget.status).to_contain_text("After c4 c3:")
    assert widget.root.get_by_role("treeitem", level=3, selected=True).count() == 1
    assert widget.root.get_by_role("cell", name="c3, white disc, last move").count() == 1
    widget.keys("ArrowUp", "-")
    expect(nodes).to_have_count(5)
    # Stepping goes on from the chosen node.
    widget.keys("ArrowRight")
    expect(widget.find(".plyground-position")).to_have_text("Node 7 of 17")


def test_the_arrows_step_after_a_click_on_anything(notebook):
    for source, part in ((SMALL_TREE, ".node"), (REPLAY, '[data-action="seek"][data-value="0"]')):
        widget = notebook.show(source)
        slider = widget.root.get_by_role("slider")
        parts = [widget.find(part).first, widget.find(".plyground-board"), widget.status]
        for clicked in (widget.button("Start"), *parts):
            widget.click(clicked)
            expect(widget.button("Start")).to_be_disabled()
            widget.keys("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
            expect(slider).to_have_value("2")
            widget.keys("Home")
        widget.press("End")
        widget.keys("ArrowLeft")
        expect(slider).to_have_value(str(int(slider.get_attribute("max")) - 1))
        slider.fill("1")
        expect(widget.status).to_contain_text(re.compile("After d3:|Black played f5"))
        assert notebook.commands_run() == []


@pytest.mark.parametrize(
    ("source", "clicked"),
    [
        ("viz.BoardWidget()", ['[aria-label^="f5,"]', '[data-action="undo"]']),
        ("viz.BoardWidget(pg.GameTree([1, 2]).board())", ['[data-action="move"]']),
        ("viz.BoardWidget(opponent=lambda b: 1 / 0, color=pg.WHITE)", ['[data-action="agent"]']),
        (SMALL_TREE, ['[data-action="fold"]']),
        (REPLAY, ['[data-action="seek"]']),
    ],
    ids=["cell and undo", "last move", "try again", "tree", "replay"],
)
def test_no_key_reaches_jupyterlab_until_escape(notebook, source, clicked):
    widget = notebook.show(source)
    for selector in clicked:
        widget.click(widget.find(selector).first)
        widget.focused()
    widget.keys(*SHORTCUTS)
    widget.focused()
    assert notebook.commands_run() == []
    widget.keys("Control+s")
    notebook.page.wait_for_function("commandsRun.includes('docmanager:save')")
    widget.keys("Escape", "ArrowDown")
    notebook.page.wait_for_function("commandsRun.includes('notebook:move-cursor-down')")


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("source", [LARGE_TREE, WIDE_TREE, REPLAY], ids=["tall", "wide", "replay"])
@pytest.mark.parametrize("samples", [6, pytest.param(1000, marks=pytest.mark.slow)])
def test_the_node_and_the_buttons_stay_on_view_while_stepping(notebook, source, size, samples):
    notebook.page.set_viewport_size(size)
    widget = notebook.show(source)
    # It starts low on the page, as under a long cell.
    widget.button("Start").evaluate("button => button.scrollIntoView({ block: 'end' })")
    widget.press("Start")
    chosen = ".plyground-chart" if source == REPLAY else ".chosen"
    parts = (chosen, ".plyground-controls button", ".plyground-status", ".plyground-board")
    slider = widget.root.get_by_role("slider")
    steps = int(slider.get_attribute("max"))
    stride, hidden = max(1, steps // samples), {}
    for step in range(0, steps, stride):
        if step and stride > 1:
            slider.fill(str(step - 1))
            expect(widget.find(".plyground-position")).to_contain_text(f"Node {step} of")
        if step:
            widget.keys("ArrowRight")
        if missing := widget.out_of_view(*parts):
            hidden[step] = missing
    print(f"Something is out of view in {len(hidden)} of {steps // stride} steps.")
    assert hidden == {}
    for button in ("End", "Back", "Start"):
        widget.press(button)
        assert widget.out_of_view(*parts) == []


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_boards_shrink_to_the_window_with_their_cells(notebook, size):
    widget = notebook.show("viz.BoardWidget(gomoku.Board(19))")
    widget.play("s1")
    notebook.page.set_viewport_size(size)
    notebook.page.wait_for_function(
        """root => {
            root.scrollIntoView();
            const { right, bottom } = root.querySelector("svg").getBoundingClientRect();
            return right < innerWidth && bottom < innerHeight;
        }""",
        arg=widget.root.element_handle(),
    )
    assert widget.out_of_view("button", ".plyground-entry", "[role=grid]", "[role=status]") == []
    cell, dot = widget.cell("s1").bounding_box(), widget.find(".last").bounding_box()
    for start, extent in (("x", "width"), ("y", "height")):
        middle = dot[start] + dot[extent] / 2
        assert cell[start] + cell[extent] / 2 == pytest.approx(middle, abs=1)


def test_still_pictures_and_plots_shrink_to_a_narrow_window(notebook):
    notebook.page.set_viewport_size(PHONE)
    shown = f'{REPLAY}.picture(), gomoku.Board(26), viz.plot_nodes({{"minimax": {{1: 5, 2: 17}}}})'
    pictures = notebook.run(f"display({shown})").locator("img, svg[role=img]")
    expect(pictures).to_have_count(3)
    for picture in pictures.all():
        expect(picture).to_be_visible()
        box = picture.bounding_box()
        assert box["x"] + box["width"] < PHONE["width"]


def test_a_step_shows_only_the_past_and_explains_ties_and_probes(notebook):
    show = "viz.tree(pg.AlphaBeta(2, iterative=False, {}).search(pg.GameTree({}).board(), True))"
    widget = notebook.show(show.format("pvs=False", [[3, 12, 8], [3, 4, 6], [14, 5, 2]]))
    widget.click(widget.find('[data-action="fold"][data-value="5"]'))
    expect(widget.find(".pruned")).to_have_text("\u00d7 1 2")
    widget.keys("Home", *["ArrowRight"] * 5)
    expect(widget.find(".node")).to_have_count(6)
    expect(widget.find(".pruned, .more")).to_have_count(0)
    widget.keys("ArrowRight")
    expect(widget.status).to_contain_text("3 equals alpha, and a tie is no gain")

    widget = notebook.show(show.format("pvs=True", [[3], [5, 4]]))
    widget.press("Start")
    widget.keys(*["ArrowRight"] * 3)
    expect(widget.status).to_contain_text("A probe asks only whether the value is above 3")
    widget.keys(*["ArrowRight"] * 3)
    expect(widget.status).to_contain_text("A re-search: the probe found 1 better")


def test_a_replay_states_the_fall_of_its_graph(notebook):
    widget = notebook.show(REPLAY)
    widget.press("Start")
    scores, losses = [], []
    for _ in range(6):
        said = widget.status.inner_text().replace("\u2212", "-")
        scores.append(float(re.search(r"For Black: (-?\d+\.\d)\.$", said)[1]))
        losses.append(float(lost[1]) if (lost := re.search(r"lost (\d+\.\d) discs", said)) else 0)
        widget.keys("ArrowRight")
    falls = [(scores[ply] - scores[ply + 1]) * (-1) ** ply for ply in range(5)]
    assert any(losses)
    assert losses[1:] == pytest.approx(falls)


def test_renjus_crosses_go_when_the_game_ends(notebook):
    widget = notebook.show(f"viz.BoardWidget({RENJU})")
    expect(widget.find(".forbidden")).to_have_count(1)
    widget.play("g7")
    assert widget.focused() == "g7, empty, forbidden"
    for move in ("o15", "b1", "o13", "c1", "o11", "d1", "o9", "e1"):
        widget.type(move)
    expect(widget.status).to_have_text("White has won.")
    expect(widget.find(".forbidden")).to_have_count(0)
    assert widget.focused() == "g7, empty"


def test_a_hung_agent_does_not_block_the_game_after_restart(notebook):
    widget = notebook.show("""
calls = []

def hangs_once(board):
    calls.append(board)
    if len(calls) == 1:
        threading.Event().wait()
    return board.legal_moves()[0]

viz.BoardWidget(othello.Board(), hangs_once, color=pg.WHITE)
""")
    expect(widget.status).to_have_text("hangs_once is thinking…")
    widget.press("Restart")
    expect(widget.status).to_have_text("Black played d3. Your move, as White.")


def test_a_silent_kernel_is_reported_until_it_answers(notebook):
    widget = notebook.show("(stuck := viz.BoardWidget())")
    hold = """
import os
is_held = threading.Event()

def hold():
    with stuck._lock:
        is_held.set()
        while not os.path.exists("answer"):
            time.sleep(0.05)

threading.Thread(target=hold).start()
is_held.wait()
"""
    notebook.run(hold, OTHER)
    widget.cell("f5").click()
    expect(widget.root.get_by_role("alert")).to_contain_text("has not answered")
    (notebook.folder / "answer").touch()
    expect(widget.status).to_contain_text("Black played f5")
    expect(widget.root.get_by_role("alert")).to_have_count(0)


def test_after_a_restart_each_widget_says_to_run_its_cell_again(notebook):
    output = notebook.run(f"display(viz.BoardWidget(), {SMALL_TREE}, {REPLAY})")
    expect(output.locator(".plyground-board svg")).to_have_count(3)
    expect(output.get_by_role("alert")).to_have_count(0)
    notebook.tell_session("restartKernel")
    expect(output.get_by_role("alert")).to_contain_text([GONE] * 3)
    notebook.wait_for_kernel()
    widget = notebook.show("viz.BoardWidget()")
    widget.play("f5")
    expect(widget.status).to_contain_text("Black played f5")

    # JupyterLab tells the widgets nothing of a shutdown.
    notebook.tell_session("shutdown")
    widget.cell("f4").click()
    expect(widget.root.get_by_role("alert")).to_contain_text(GONE, ignore_case=True)
    notebook.tell_session("startKernel")
