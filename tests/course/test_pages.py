"""A tournament's pages, opened from the disk in real Chromium."""

import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello
from plyground.examples import Pig
from support.jupyterlab import BROWSER, BROWSER_FLAGS
from support.submissions import write_all

pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")

RUDE = "<img src=x onerror=alert(1)> & 李"
PIECES = """[...document.querySelectorAll('#board use')]
    .map((use) => Number((use.getAttribute('href') ?? '').replace('#piece', '')))"""


@pytest.fixture(scope="module")
def page():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)
        page, faults = browser.new_page(viewport={"width": 480, "height": 650}), []
        page.route(lambda url: not url.startswith(("file:", "data:")), lambda route: route.abort())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: faults.append(request.url))
        yield page
        assert faults == []


def follow(link):
    """A click returns before the next page's script has run."""
    with link.page.expect_event("load"):
        link.click()


@pytest.mark.parametrize(
    "board",
    [othello.Board(), gomoku.Board(size=9), lines.Board(), Pig(15).board()],
    ids=lambda board: board.game,
)
def test_the_leaderboard_leads_to_a_replay_of_each_position(page, tmp_path, board):
    fails = "def agent(board):\n    raise ValueError('</script><b>oops')"
    result = course.tournament(
        write_all(tmp_path / "class", {"bob.py": fails}),
        board,
        2,
        time=60,
        baselines={RUDE: pg.Random(), "other": pg.Random(1)},
        out=tmp_path / "site",
    )
    page.goto((tmp_path / "site" / "index.html").as_uri())
    names = page.get_by_label("Ratings").locator("tbody th").all_inner_texts()
    assert names == [f"{rank}. {r.name}" for rank, r in enumerate(result.ratings, 1)]
    assert page.evaluate("document.documentElement.scrollWidth") <= 480
    assert "</script><b>oops" in page.locator("li").inner_text()
    follow(page.locator("li a"))
    assert "bob forfeited: raised ValueError: </script><b>oops" in page.inner_text("#game")
    follow(page.get_by_text("Leaderboard"))
    row = page.get_by_label("Cross table").locator("tbody tr", has_text=RUDE)
    if board.game == "lines":
        game = result.evaluations[RUDE].games[1]
        follow(row.locator("a").nth(1))
    else:
        game = result.matches[RUDE, "other"].games[1]
        follow(row.get_by_title("against other"))
        page.select_option("#game", index=1)
        page.focus("#next")
    last = game.board.ply
    for key, ply in [("End", last), ("ArrowLeft", last - 1), ("Home", 0), ("ArrowRight", 1)]:
        page.keyboard.press(key)
        position = game.board.rewound(ply)
        if isinstance(board.rules, Pig):
            assert page.inner_text("#board") == str(position)
        else:
            assert page.evaluate(PIECES) == position.cells.ravel().tolist()
    assert page.inner_text("#status").startswith(f"Move 1 of {last}: ")
