"""Stored pictures show in real JupyterLab, in a notebook that nobody has trusted."""

import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter

from plyground import course, othello, viz
from plyground.examples import Nim
from support.jupyterlab import BROWSER, BROWSER_FLAGS, PATIENCE_SECONDS, serving
from support.notebooks import read

SVG = "image/svg+xml"
#: JupyterLab draws only the cells that are in view.
TALL = {"width": 1000, "height": 12_000}


def cell_showing(data):
    output = nbformat.v4.new_output("display_data", data=data)
    return nbformat.v4.new_code_cell("shown", outputs=[output])


@pytest.mark.skipif(BROWSER is None, reason="no browser: put chromium on PATH")
def test_the_course_and_a_students_saved_work_show_their_pictures(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    path = course.copy_notebooks(tmp_path)[0]
    notebook, board = read(path), othello.Board()
    awkward = viz.board(board, title='"><b>Łukasz</b> & 李明')
    saved = [board, Nim().board(), othello.Game(), awkward, viz.BoardWidget(board)]
    notebook.cells += [cell_showing(DisplayFormatter().format(each)[0]) for each in saved]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    pictures = sum(SVG in output.get("data", ()) for output in outputs)
    # A bare SVG shows only in a trusted notebook, so this proves that ours is not.
    notebook.cells.append(cell_showing({SVG: awkward.svg, "text/plain": "hidden"}))
    nbformat.write(notebook, path)

    with serving(tmp_path) as (address, token), playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)
        page = browser.new_page(viewport=TALL)
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}lab/tree/{path.name}?token={token}")
        cells = page.locator(".jp-Notebook .jp-Cell")
        last = cells.nth(len(notebook.cells) - 1).locator(".jp-OutputArea-output")
        playwright.expect(last).to_have_text("hidden")
        images = cells.locator(".jp-OutputArea-output img")
        playwright.expect(images).to_have_count(pictures)
        # A picture that the browser cannot decode raises here.
        widths = images.evaluate_all(
            "all => Promise.all(all.map(image => image.decode().then(() => image.width)))"
        )
        assert pictures > len(saved)
        assert min(widths) > 100
        assert images.nth(pictures - 2).get_attribute("alt") == '"><b>Łukasz</b> & 李明'
