"""Real JupyterLab, on loopback, under Playwright and the system's Chromium."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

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
}

LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 480, "height": 650}

IMPORTS = """
import threading, time
import plyground as pg
from plyground import gomoku, lines, othello, viz
from plyground.examples import ConnectFour, Nim, Pig
"""
#: The code cells: one for what is tested, and one for other work meanwhile.
MAIN, OTHER = 0, 1
_PANEL = "window.jupyterapp?.shell.currentWidget"
_KERNEL = f"{_PANEL}?.sessionContext?.session?.kernel"


@contextlib.contextmanager
def serving(folder):
    """The address and token of a JupyterLab that keeps all its files in `folder`."""
    token = secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    folders += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    own = {name: str(folder / name) for name in folders}
    for name, values in SETTINGS.items():
        path = folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *SERVER_FLAGS],
            cwd=folder,
            env={**os.environ, **own, "JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "is running at" not in (said := (folder / "log").read_text(errors="replace")):
            assert process.poll() is None, said
            assert time.monotonic() < deadline, said
            time.sleep(0.1)
        (record,) = (folder / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield f"http://127.0.0.1:{json.loads(record.read_text())['port']}/", token
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def _write_notebook(path):
    from nbformat import v4

    # Stray keys would collapse the heading. The text around the code lets the page scroll.
    text = "\n\n".join(["Text."] * 12)
    cells = [v4.new_markdown_cell(f"# Heading\n\n{text}"), v4.new_code_cell(), v4.new_code_cell()]
    notebook = v4.new_notebook(cells=[*cells, v4.new_markdown_cell(text)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    path.write_text(v4.writes(notebook), encoding="utf-8")


@contextlib.contextmanager
def opened(folder):
    """A `Notebook` in a browser that can reach nothing but its own server."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    _write_notebook(folder / "widgets.ipynb")
    with serving(folder) as (address, token), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)
        yield Notebook(browser.new_page(viewport=LAPTOP), folder, address, token)


class Notebook:
    """An open notebook.

    Attributes:
        faults: Requests for other addresses, and errors that the widgets' script raised.
    """

    def __init__(self, page, folder, address, token):
        self.page, self.folder, self.faults = page, folder, []
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.route(lambda url: not url.startswith((address, "blob:", "data:")), self._refuse)
        page.on("pageerror", self._note_error)
        page.goto(f"{address}lab/tree/widgets.ipynb?token={token}")
        self.wait_for_kernel()
        self.command("application:toggle-left-area")
        page.evaluate("""() => {
            window.commandsRun = [];
            jupyterapp.commands.commandExecuted.connect((_, { id }) => commandsRun.push(id));
        }""")

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def _note_error(self, error):
        # anywidget loads the script from a blob.
        if "blob:" in (error.stack or ""):
            self.faults.append(error.stack)

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def commands_run(self):
        """Those of JupyterLab since this was last asked. Each of its shortcuts runs one."""
        return self.page.evaluate("commandsRun.splice(0)")

    def wait_for_kernel(self):
        is_ready = f"{_KERNEL}?.status == 'idle' && {_KERNEL}.connectionStatus == 'connected'"
        self.page.wait_for_function(is_ready)

    def tell_session(self, method):
        self.page.evaluate(f"async () => {{ await {_PANEL}.sessionContext.{method}() }}")

    def run(self, source, cell=MAIN):
        """Runs code in a cell, and returns its output."""
        script = f"""async ([source, index]) => {{
            const notebook = {_PANEL}.content;
            notebook.activeCellIndex = index;
            notebook.deselectAll();
            notebook.activeCell.model.sharedModel.setSource(source);
            await jupyterapp.commands.execute("notebook:run-cell");
        }}"""
        self.page.evaluate(script, [f"{IMPORTS}\n{source}".strip(), 1 + cell])
        return self.page.locator(".jp-Notebook .jp-CodeCell .jp-OutputArea").nth(cell)

    def show(self, source):
        """The widget that the code ends with."""
        output = self.run(source)
        assert "Traceback" not in output.inner_text(), output.inner_text()
        output.locator(".plyground-board svg").wait_for()
        self.commands_run()
        return WidgetView(output.locator(".plyground"))


class WidgetView:
    """A widget on the page. Each action waits until the kernel has served it."""

    def __init__(self, root):
        self.root, self.page, self.find = root, root.page, root.locator
        self.status = root.get_by_role("status")

    def settle(self):
        self.root.evaluate("""async (root) => {
            while (root.dataset.kernel === "asked") await new Promise((go) => setTimeout(go, 2));
        }""")

    def keys(self, *keys):
        """Presses keys wherever the focus is."""
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def type(self, move):
        self.page.keyboard.type(move)
        self.keys("Enter")

    def click(self, part):
        part.click()
        self.settle()

    def button(self, label):
        return self.root.get_by_role("button", name=label, exact=True)

    def press(self, label):
        self.click(self.button(label))

    def cell(self, name):
        return self.find(f'.plyground-cells [aria-label^="{name},"]')

    def play(self, *names):
        for name in names:
            self.click(self.cell(name))

    def focused(self):
        """The name of what has the focus, which must be in the widget."""
        name = self.root.evaluate("""root => {
            const part = document.activeElement;
            const inner = document.getElementById(part.getAttribute("aria-activedescendant"));
            return root.contains(part) ? (inner ?? part).ariaLabel ?? part.textContent : null;
        }""")
        assert name is not None, "the focus has left the widget"
        return name

    def out_of_view(self, *selectors):
        """Those that match nothing, or something of which a corner is clipped or covered."""
        script = """(root, selectors) => selectors.filter((selector) => {
            const parts = [...root.querySelectorAll(selector)];
            return !parts.length || parts.some((part) => {
                const { left, right, top, bottom } = part.getBoundingClientRect();
                const frame = part.closest(".plyground-chart") ?? root;
                return [[left + 2, top + 2], [right - 2, bottom - 2]].some(
                    ([x, y]) => !frame.contains(document.elementFromPoint(x, y)));
            });
        })"""
        return self.root.evaluate(script, selectors)
