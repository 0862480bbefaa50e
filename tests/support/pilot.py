"""Drives the full-screen game through Textual's pilot, and reads what is on the screen."""

import asyncio
import contextlib
import functools
import sys
import time

from plyground.tui._app import PlayApp
from plyground.tui._choices import Choices, open_session
from plyground.tui._store import Store
from support.terminal import PATIENCE

_WINDOWS_PAUSE = 0.05


def piloted(test):
    """Lets pytest run an async test."""
    return functools.wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


class Player:
    def __init__(self, pilot):
        self.pilot, self.app, self.bells = pilot, pilot.app, 0
        self.app.bell = self._ring

    def _ring(self):
        self.bells += 1

    @property
    def table(self):
        return self.app.screen_stack[2]

    @property
    def session(self):
        return self.table.session

    @property
    def moves(self):
        board = self.session.board
        return [board.move_name(move) for move in board.moves]

    def rows(self):
        """The top screen's text."""
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def text(self):
        return "\n".join(self.rows())

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self._settle()

    async def _settle(self):
        # Textual tells an idle app by its processor time, which Windows counts too coarsely.
        if sys.platform == "win32":
            await self.pilot.pause(_WINDOWS_PAUSE)

    async def type(self, *lines):
        for line in lines:
            await self.press(*line, "enter")

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"the condition never held on:\n{self.text()}"
            await asyncio.sleep(0.02)

    async def see(self, words):
        await self.until(lambda: words in self.text())

    async def click_on(self, words):
        await self.see(words)
        y, row = [(y, row) for y, row in enumerate(self.rows()) if words in row][-1]
        await self.pilot.click(offset=(row.index(words) + len(words) // 2, y))
        await self._settle()

    def place(self, name):
        """Where a cell is, found as a person would: by its letter above and its number beside."""
        region = self.table.view.region
        rows = [row[region.x : region.right] for row in self.rows()[region.y : region.bottom]]
        y = next(y for y, row in enumerate(rows) if row[:2].strip() == name[1:])
        return region.x + rows[0].index(name[0]), region.y + y

    def at(self, name):
        """The three characters around a cell's centre."""
        x, y = self.place(name)
        return self.rows()[y][x - 1 : x + 2]

    async def click(self, *names):
        for name in names:
            await self.pilot.click(offset=self.place(name))
            await self._settle()

    async def steer(self, cell):
        """Takes the cursor to a cell by the shortest way, which may wrap."""
        size, cursor = self.session.board.size, self.table.view.cursor
        for gap, forward, backward in (
            ((cell // size - cursor // size) % size, "down", "up"),
            ((cell - cursor) % size, "right", "left"),
        ):
            await self.press(*([forward] * gap if gap <= size // 2 else [backward] * (size - gap)))


@contextlib.asynccontextmanager
async def playing(*, terminal=(80, 24), session=None, menu=False, **flags):
    choices, store = Choices.of(**flags), Store()
    if session is None and not menu:
        session = open_session(choices, store)
    async with PlayApp(choices, store, session).run_test(size=terminal) as pilot:
        await pilot.pause()
        yield Player(pilot)
