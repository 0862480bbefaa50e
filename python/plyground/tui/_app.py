"""The full-screen game."""

import os
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from plyground.tui import _words
from plyground.tui._choices import Choices, open_session
from plyground.tui._screens.menu import Menu
from plyground.tui._screens.table import Table
from plyground.tui._session import Session
from plyground.tui._store import Store


class PlayApp(App[str]):
    """The menu, with a game over it if a session is given. It exits with its goodbye."""

    TITLE = "plyground"
    CSS_PATH = "_app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]

    def __init__(self, choices: Choices, store: Store, session: Session | None = None) -> None:
        is_mono = bool(os.environ.get("NO_COLOR"))
        if not is_mono:
            # An empty NO_COLOR means nothing, but Textual would obey it.
            os.environ.pop("NO_COLOR", None)
        # Textual turns colours into greys, unless it is told to use the terminal's own.
        super().__init__(ansi_color=is_mono)
        self._choices, self._store, self._session = choices, store, session

    def on_mount(self) -> None:
        self.push_screen(Menu(self._choices, self._store))
        if self._session is not None:
            self.push_screen(Table(self._session, self._choices))

    async def action_quit(self) -> None:
        tables = [screen for screen in self.screen_stack if isinstance(screen, Table)]
        self.exit(tables[0].session.farewell() if tables else None)


def play(choices: Choices, store: Store) -> int:
    """Opens the game that the flags describe, or the menu if they leave something to choose."""
    if choices.join is not None:
        is_settled = choices.code is not None
    else:
        is_settled = choices.game is not None or choices.resume is not None
    app = PlayApp(choices, store, open_session(choices, store) if is_settled else None)
    print(app.run() or _words.GOODBYE)
    return app.return_code or 0
