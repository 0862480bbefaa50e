"""What the menu and the game screens share."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Static

#: The menu's columns and rows. A terminal of 24 rows may have lost one to a status bar.
MIN_SIZE = (80, 23)


class Framed(Screen[None]):
    """A screen of fixed width, centred, that gives way to a message if it does not fit."""

    needs = MIN_SIZE

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.styles.width, frame.styles.height = self.needs[0], self.needs[1] + 1
            yield from self.contents()
        yield Static(id="too-small")

    @property
    def fits(self) -> bool:
        width, height = self.app.size
        return width >= self.needs[0] and height >= self.needs[1]

    def on_resize(self, event: events.Resize) -> None:
        (width, height), (columns, rows) = event.size, self.needs
        fits = width >= columns and height >= rows
        self.query_one("#frame").styles.visibility = "visible" if fits else "hidden"
        notice = self.query_one("#too-small", Static)
        notice.display = not fits
        notice.update(
            Text(
                f"The terminal is too small: it is {width}x{height}, and this needs "
                f"{columns}x{rows}.\nEnlarge it, or press Ctrl+C to leave and use --plain."
            )
        )
