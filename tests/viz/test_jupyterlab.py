"""The widgets in real JupyterLab, on loopback, under Playwright and the system's Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest

PATIENCE_SECONDS = 120
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SERVER_FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    # These three would ask the internet for news and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}

CELLS = [
    """
import threading
import plyground as pg
from plyground import gomoku, lines, othello, viz

may_move = threading.Event()

def patient(board):
    may_move.wait()
    return board.legal_moves()[0]

patient.name = "<b>Patient</b>"
versus = viz.BoardWidget(othello.Board(), opponent=patient)
versus
""",
    'print("moves:", *map(versus.board.move_name, versus.board.moves)); may_move.set()',
    "viz.BoardWidget(gomoku.Board(size=3, connect=3), opponent=pg.Minimax(9))",
    """
cells = [[1, 1, 1, 1, 0, 0, 0, 2, 0], [1] + [0] * 8] + [[0] * 9] * 7
viz.BoardWidget(lines.Board.from_array(cells))
""",
    "viz.tree(pg.Minimax(2).search(othello.Board(), trace=True))",
    'viz.replay(othello.Board.from_moves("f5d6c3"), agent=pg.Minimax(1))',
    'viz.plot_nodes({"minimax": {1: 5, 2: 17}})',
    "viz.BoardWidget(pg.GameTree([[3, 12, 8], [2, 4, 6]]).board(), opponent=pg.Minimax())",
]

pytestmark = pytest.mark.skipif(BROWSER is None, reason="no browser: put chromium on PATH")


def write_notebook(path, sources):
    nbformat = pytest.importorskip("nbformat").v4
    notebook = nbformat.new_notebook(cells=[nbformat.new_code_cell(s.strip()) for s in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    path.write_text(nbformat.writes(notebook), encoding="utf-8")


@pytest.fixture
def server(tmp_path):
    """The address and token of a JupyterLab that keeps all its files in `tmp_path`."""
    token = secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    folders += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    own = {name: str(tmp_path / name) for name in folders}
    for name, values in SETTINGS.items():
        path = tmp_path / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    with (tmp_path / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *SERVER_FLAGS],
            cwd=tmp_path,
            env={**os.environ, **own, "JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "is running at" not in (said := (tmp_path / "log").read_text(errors="replace")):
            assert process.poll() is None, said
            assert time.monotonic() < deadline, said
            time.sleep(0.1)
        (record,) = (tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield f"http://127.0.0.1:{json.loads(record.read_text())['port']}/", token
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


class Notebook:
    def __init__(self, page):
        self.page = page
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status == 'idle'")

    def run(self, index):
        """Runs a cell as Ctrl-Enter does, and returns its output."""
        cell = self.page.locator(".jp-Notebook .jp-CodeCell").nth(index)
        cell.locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Control+Enter")
        return cell.locator(".jp-OutputArea")


def play(widget, *cells):
    for name in cells:
        widget.locator(f'[data-action="cell"][aria-label="{name}"]').click()


def check_othello(notebook, expect):
    widget = notebook.run(0)
    expect(widget.locator(".hint")).to_have_count(4)
    play(widget, "f5")
    expect(widget.get_by_role("status")).to_have_text("<b>Patient</b> is thinking…")
    # The agent cannot move until this cell has run, so the kernel must be free meanwhile.
    expect(notebook.run(1)).to_have_text("moves: f5")
    expect(widget.get_by_role("status")).to_have_text("White played f4. Your move, as Black.")
    play(widget, "e3")
    expect(widget.get_by_role("status")).to_contain_text("White played d2.")
    widget.get_by_role("button", name="Undo").click()
    expect(widget.get_by_role("status")).to_contain_text("White played f4.")
    widget.get_by_role("button", name="Restart").click()
    expect(widget.get_by_role("status")).to_have_text("Your move, as Black.")


def check_gomoku(notebook, expect):
    widget = notebook.run(2)
    for move, reply in (("a3", "played b2"), ("b3", "played c3"), ("a2", "White has won")):
        play(widget, move)
        expect(widget.get_by_role("status")).to_contain_text(reply)
    expect(widget.locator(".winning")).to_have_count(1)


def check_lines(notebook, expect):
    widget = notebook.run(3)
    play(widget, "a2")
    expect(widget.locator(".ring")).to_have_count(1)
    play(widget, "e1")
    expect(widget.locator(".plyground-board")).to_contain_text("Score 5")


def check_tree(notebook, expect):
    widget = notebook.run(4)
    expect(widget.locator(".node")).to_have_count(17)
    widget.locator('[data-action="fold"][data-value="0"]').click()
    expect(widget.locator(".node")).to_have_count(1)
    widget.locator(".more").click()
    widget.locator(".node", has_text="f5").click()
    expect(widget.get_by_role("status")).to_contain_text("After f5:")
    for button, said in (("Start", "The root:"), ("Next", "After d3:"), ("Next", "After d3 c3:")):
        widget.get_by_role("button", name=button).click()
        expect(widget.get_by_role("status")).to_contain_text(said)


def check_replay(notebook, expect):
    widget = notebook.run(5)
    expect(widget.get_by_role("status")).to_contain_text("Black played c3")
    widget.get_by_role("slider").press("ArrowLeft")
    expect(widget.get_by_role("status")).to_contain_text("White played d6")
    widget.locator('[data-action="seek"][data-value="1"]').click()
    expect(widget.get_by_role("slider")).to_have_value("1")


def check_python_game(notebook, expect):
    widget = notebook.run(7)
    widget.get_by_role("button", name="1", exact=True).click()
    expect(widget.get_by_role("status")).to_contain_text("Black has won: utility 2.")


@pytest.mark.timeout(600)
def test_the_widgets_work_in_jupyterlab_without_a_network(server, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    write_notebook(tmp_path / "widgets.ipynb", CELLS)
    address, token = server
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS).new_page()
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.route(lambda url: not url.startswith((address, "blob:", "data:")), refuse)
        page.goto(f"{address}lab/tree/widgets.ipynb?token={token}")
        notebook = Notebook(page)
        for check in (check_othello, check_gomoku, check_lines, check_tree, check_replay):
            check(notebook, playwright.expect)
        playwright.expect(notebook.run(6).locator("img")).to_have_count(1)
        check_python_game(notebook, playwright.expect)
        assert "Traceback" not in page.locator(".jp-Notebook").inner_text()
    assert outside == []
