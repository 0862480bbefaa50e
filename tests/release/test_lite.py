"""The JupyterLite site in real Chromium, offline. `make check-browser` runs this."""

import functools
import http.server
import os
import threading
from pathlib import Path

import pytest

from support import jupyterlab
from support.claims import CLAIMS
from support.notebooks import COURSE, NOTEBOOKS, read

playwright = pytest.importorskip("playwright.sync_api")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1800),
    pytest.mark.skipif("LITE" not in os.environ, reason="`make check-browser` builds the site"),
]

PANEL = "window.jupyterapp?.shell.currentWidget"
CELLS = f"{PANEL}.content.model.toJSON().cells.filter((cell) => cell.cell_type == 'code')"


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    """The site is in a folder of a plain server, which sends no special headers."""
    site = Path(os.environ["LITE"])
    handler = functools.partial(Files, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


def expose_the_app(route):
    settings = route.fetch().json()
    settings["jupyter-config-data"]["exposeAppInBrowser"] = True
    route.fulfill(json=settings)


@pytest.fixture
def opened(address):
    """Opens a notebook in a new browser, and runs it with more cells at its end."""
    with playwright.sync_playwright() as driver:
        # No name resolves, so neither a page nor its workers reach another machine.
        flags = [
            *jupyterlab.BROWSER_FLAGS,
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        browser = driver.chromium.launch(executable_path=jupyterlab.BROWSER, args=flags)
        page = browser.new_page(viewport={"width": 1366, "height": 768}, service_workers="allow")
        page.set_default_timeout(1000 * jupyterlab.PATIENCE_SECONDS)
        page.route(f"{address}jupyter-lite.json*", expose_the_app)

        def run(path, *more):
            page.goto(f"{address}lab/index.html?path={path.name}")
            page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status == 'idle'")
            script = f"""async (sources) => {{
                const cells = {PANEL}.content.model.sharedModel;
                sources.forEach((source) => cells.addCell({{ cell_type: "code", source }}));
                await jupyterapp.commands.execute("notebook:run-all-cells");
                return {CELLS};
            }}"""
            cells = page.evaluate(script, more)
            errors = [out for cell in cells for out in cell["outputs"] if "ename" in out]
            assert errors == []
            return page, cells

        yield run


def printed(cell):
    parts = (out.get("text") or out["data"].get("text/plain", "") for out in cell["outputs"])
    return "".join(map("".join, parts))


def last_widget(page):
    page.evaluate(f"{PANEL}.content.scrollToItem({PANEL}.content.widgets.length - 1)")
    cell = page.locator(".jp-Notebook .jp-CodeCell").last
    cell.locator(".plyground-board svg").wait_for()
    return jupyterlab.WidgetView(cell.locator(".plyground"))


@pytest.mark.parametrize("path", NOTEBOOKS[:4], ids=lambda path: path.stem)
def test_a_notebook_runs_its_claims_hold_and_its_solutions_pass(opened, path):
    checks = [cell.source for cell in read(path).cells if "check" in cell.metadata.get("tags", ())]
    solutions = (COURSE / "solutions" / f"{path.stem}.py").read_text(encoding="utf-8")
    claims = ", ".join(f"bool({claim})" for claim in CLAIMS[path.stem])
    _, cells = opened(path, f"{{{claims}}}", solutions, *checks)
    assert printed(cells[-len(checks) - 2]) == "{True}"
    assert {printed(cell).split()[0].strip(".:") for cell in cells[-len(checks) :]} == {"Passed"}
    plots = [cell for cell in cells if "viz.plot_" in cell["source"]]
    assert all("plots need matplotlib" in printed(cell) for cell in plots)


def test_a_move_is_played_by_a_click(opened, tmp_path):
    page, _ = opened(NOTEBOOKS[0], "viz.BoardWidget(othello.Board(), othello.Engine(time=0.2))")
    (widget := last_widget(page)).play("f5")
    playwright.expect(widget.status).to_contain_text("Your move, as Black.", timeout=60_000)
    assert widget.status.inner_text().startswith("White played")
    page.screenshot(path=tmp_path / "played.png")
    widget.press("Undo")
    playwright.expect(widget.status).to_have_text("Your move, as Black.")


def test_a_tree_is_stepped(opened, tmp_path):
    page, _ = opened(NOTEBOOKS[0], "viz.tree(pg.AlphaBeta(2).search(othello.Board(), trace=True))")
    (widget := last_widget(page)).press("Start")
    said = {widget.status.inner_text()}
    for _ in range(3):
        widget.press("Next")
        said.add(widget.status.inner_text())
    page.screenshot(path=tmp_path / "stepped.png")
    assert len(said) == 4


def test_what_cannot_work_says_so_in_a_sentence(opened):
    attempts = {
        'pg.protocols.GtpAgent("edax")(othello.Board())': (
            "an outside engine cannot run in a browser"
        ),
        'pg.selfplay(othello.Board(), pg.Random(), 2, out="data")': "datasets on disk need pyarrow",
    }
    sources = [f"try: {code}\nexcept Exception as error: print(error)" for code in attempts]
    _, cells = opened(NOTEBOOKS[0], *sources)
    for cell, words in zip(cells[-len(attempts) :], attempts.values(), strict=True):
        assert printed(cell).startswith(words)
        assert printed(cell).count("\n") == 1
