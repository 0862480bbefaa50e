"""The welcome screen, where a game is chosen."""

import dataclasses
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Button, Input, Static

from plyground._base.terminal import MenuRow
from plyground._core import Board
from plyground.tui import _levels, _words
from plyground.tui._choices import Choices, open_session
from plyground.tui._games import GAMES, TITLES, terminal
from plyground.tui._screens import dialogs
from plyground.tui._screens.fields import Entry, Picker
from plyground.tui._screens.frame import Framed
from plyground.tui._screens.table import Table
from plyground.tui._session import Session
from plyground.tui._store import Store

_BANNER = """\
█▀█ █   █ █ █▀▀ █▀█ █▀█ █ █ █▀█ █▀▄
█▀▀ █   ▀█▀ █ █ █▀▄ █ █ █ █ █ █ █ █
▀   ▀▀▀  ▀  ▀▀▀ ▀ ▀ ▀▀▀ ▀▀▀ ▀ ▀ ▀▀ """

_TWO_PLAYERS = {
    "computer": "You and the computer",
    "people": "Two people",
    "watch": "Watch two agents",
    "host": "Host a network game",
    "join": "Join a network game",
}
_ONE_PLAYER = {"computer": "You", "watch": "Watch an agent"}
_COLOURS = {"black": "Black", "white": "White"}
_SEATS = {"level": "Level", "black": "Black", "white": "White"}
_OWN = "own"
_DEFAULT_PORT = "7878"

#: The rows that each kind of players brings. Each is named after its flag.
_PLAYER_ROWS = {
    "computer": {"colour", "level"},
    "people": set(),
    "watch": {"black", "white"},
    "host": {"colour", "host"},
}


def _option_rows(game: str) -> dict[str, MenuRow]:
    return {row.name: row for row in terminal(game).menu_rows}


class Menu(Framed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("right", "app.focus_next"),
        Binding("left", "app.focus_previous"),
        Binding("enter", "play"),
        Binding("r", "resume"),
        Binding("s", "scores"),
        Binding("question_mark", "help"),
        Binding("escape,q", "leave"),
    ]
    AUTO_FOCUS = ""

    class Opened(Message):
        """A session is ready, or could not be opened."""

        def __init__(self, outcome: Session | Exception) -> None:
            super().__init__()
            self.outcome = outcome

    def __init__(self, flags: Choices, store: Store) -> None:
        super().__init__()
        self._flags, self._store = flags, store
        self._opening = False
        #: The rows for the boards' options. One that games share is the last chosen game's.
        self._option_rows: dict[str, MenuRow] = {}
        for game in GAMES:
            self._option_rows |= _option_rows(game)
        self._rows = {str(row.id): row for row in self._make_rows()}

    def _make_rows(self) -> Iterable[Picker | Entry]:
        flags = self._flags

        def picker(name: str, label: str, options: dict[Any, str], default: Any = None) -> Picker:
            return Picker(name, label, options, getattr(flags, name) or default)

        network = "join" if flags.join is not None else "host" if flags.host is not None else None
        yield picker("game", "Game", TITLES)
        yield picker("players", "Players", _TWO_PLAYERS, network)
        yield picker("colour", "You play", _COLOURS)
        for seat, label in _SEATS.items():
            yield Picker(seat, label, {None: ""}, None)
            yield Entry(f"{seat}-agent", "  Agent", "module:callable", None)
        yield Entry("host", "Listen on", "[ADDRESS:]PORT", flags.host or _DEFAULT_PORT)
        yield Entry("join", "Host's address", "ADDRESS:PORT", flags.join)
        yield Entry("code", "Code", "as the host shows it", flags.code)
        for name, row in self._option_rows.items():
            yield Picker(name, row.label, row.values, flags.options.get(name) or row.default)
        yield Entry("seed", "Deal", "any number; empty for a new one", flags.seed)
        yield picker("hide_flips", "Legal moves", {False: "Shown", True: "Hidden"})
        yield picker("mute", "Sound", {False: "On", True: "Off"})

    def contents(self) -> ComposeResult:
        yield Static(_BANNER, id="banner")
        yield Static(_words.WELCOME, id="welcome")
        with Horizontal(id="choices"):
            yield Vertical(*self._rows.values(), id="rows")
            yield Static(id="preview")
        yield Static(id="about")
        with Horizontal(id="buttons"):
            for label in ("Play", "Resume", "Scores", "Help", "Quit"):
                action = "leave" if label == "Quit" else label.lower()
                yield Button(label, id=action, action=f"screen.{action}", compact=True)
        yield Static(
            "↑ ↓ choose   ← → change   Enter play   r resume   ? help   Esc quit", id="keys"
        )

    def on_mount(self) -> None:
        self._suit_rows()
        self.query_one("#game" if self._flags.join is None else "#code Input").focus()

    def _picker(self, name: str) -> Picker:
        row = self._rows[name]
        assert isinstance(row, Picker)
        return row

    def _shown_rows(self) -> set[str]:
        game, players = self._rows["game"].value, self._rows["players"].value
        if players == "join":
            return {"game", "players", "join", "code", "mute"}
        shown = {"game", "players", "mute", *_option_rows(game)}
        if GAMES[game].has_chance:
            shown.add("seed")
        if terminal(game).shows_legal_moves:
            shown.add("hide_flips")
        if GAMES[game].players == 2:
            shown |= _PLAYER_ROWS[players]
        elif players == "watch":
            shown.add("level")
        return shown | {f"{s}-agent" for s in _SEATS if s in shown and self._rows[s].value == _OWN}

    def _choices(self) -> Choices:
        shown = self._shown_rows()
        values: dict[str, Any] = {name: self._rows[name].value for name in shown}
        for seat in _SEATS:
            if values.get(seat) == _OWN:
                values[seat] = values.pop(f"{seat}-agent")
                if not values[seat]:
                    raise ValueError("type your agent as module:callable")
        if values["players"] == "join":
            values["game"] = None
        if values["players"] in ("host", "join"):
            values["players"] = None
        if seed := values.pop("seed", None):
            if not seed.isdecimal():
                raise ValueError("the deal must be a whole number")
            values["seed"] = int(seed)
        flags = self._flags
        kept = {"hint": flags.hint, "seed": None if "seed" in shown else flags.seed}
        return Choices.of(**{**kept, "code": flags.code, "hide_flips": flags.hide_flips, **values})

    def _board(self) -> Board:
        game = self._rows["game"].value
        options = {name: self._rows[name].value for name in _option_rows(game)}
        return Choices(game, seed=0, options=options).board()

    @on(Picker.Changed)
    def _suit_rows(self) -> None:
        """Shows the rows, the levels and the preview that suit what is chosen."""
        game = self._rows["game"].value
        players = _ONE_PLAYER if GAMES[game].players == 1 else _TWO_PLAYERS
        self._picker("players").offer(players, "computer")
        self._offer_options(game)
        self._flags.mute = self._rows["mute"].value
        self._flags.hide_flips = self._rows["hide_flips"].value
        try:
            board = self._board()
        except ValueError as error:
            self._tell(f"{_words.trouble(error)}.", is_error=True)
        else:
            self._offer_levels(board)
            artist = terminal(game).artist(board, self.app.no_color)
            self.query_one("#preview", Static).update(artist.miniature(board))
            self._describe()
        shown = self._shown_rows()
        for name, row in self._rows.items():
            row.display = name in shown

    def _offer_options(self, game: str) -> None:
        """A row that was last another game's starts again, from its flag or this game's default."""
        for name, row in _option_rows(game).items():
            if self._option_rows[name] is not row:
                self._option_rows[name], picker = row, self._picker(name)
                picker.value = self._flags.options.get(name)
                picker.offer(row.values, row.default or next(iter(row.values)))

    def _offer_levels(self, board: Board) -> None:
        ladder = terminal(board.game).levels
        options = {
            x.name: f"{ladder.index(x) + 1}  {x.name.title()}" for x in _levels.levels(board)
        }
        for seat in _SEATS:
            picker, entry = self._picker(seat), self._rows[f"{seat}-agent"]
            if picker.value is None and (flag := getattr(self._flags, seat) or self._flags.level):
                level = _levels.find_level(flag, terminal(board.game))
                picker.value = _OWN if level is None else level.name
                if level is None and isinstance(entry, Entry):
                    entry.input.value = flag
            picker.offer({**options, _OWN: "Your own agent"}, _levels.default_level(board))

    @on(events.DescendantFocus)
    def _describe(self) -> None:
        row, game = self.focused, self._rows["game"].value
        about = terminal(game).aim
        if isinstance(row, Picker) and row.id in _SEATS:
            level = _levels.find_level(row.value, terminal(game))
            about = "any function from a board to a move" if level is None else level.about
        elif isinstance(row, Picker) and row.id in self._option_rows:
            about = self._option_rows[row.id].about.get(row.value, about)
        self._tell(_words.sentence(about))

    def _tell(self, text: str, *, is_error: bool = False) -> None:
        about = self.query_one("#about", Static)
        about.update(Text(text))
        about.set_class(is_error, "error")

    def on_screen_resume(self) -> None:
        """The game's keys may have changed these."""
        for name in ("mute", "hide_flips"):
            self._picker(name).value = getattr(self._flags, name)
            self._picker(name).refresh()

    @on(Input.Submitted)
    def action_play(self) -> None:
        try:
            self._open(self._choices())
        except ValueError as error:
            self._tell(f"Sorry: {error}.", is_error=True)

    def _open(self, choices: Choices) -> None:
        def work() -> None:
            try:
                outcome: Session | Exception = open_session(choices, self._store)
            except Exception as error:
                outcome = error
            self.post_message(self.Opened(outcome))

        if not self._opening:
            self._opening = True
            if choices.join is not None:
                self._tell("Joining...")
            # Joining, or importing an agent, can take seconds.
            threading.Thread(target=work, daemon=True).start()

    def on_menu_opened(self, event: Opened) -> None:
        self._opening = False
        if isinstance(event.outcome, Exception):
            self._tell(f"Sorry: {_words.trouble(event.outcome)}.", is_error=True)
        else:
            self._describe()
            self.app.push_screen(Table(event.outcome, self._flags))

    def action_resume(self) -> None:
        def chosen(path: Path | None) -> None:
            if path is not None:
                choices = Choices(resume=str(path), hint=self._flags.hint, code=self._flags.code)
                is_host = self._rows["players"].value == "host"
                host = self._rows["host"].value if is_host else None
                self._open(dataclasses.replace(choices, host=host))

        if paths := self._store.unfinished():
            self.app.push_screen(dialogs.SavedGames(self._store, paths), chosen)
        else:
            self._tell("There is no unfinished game to resume.", is_error=True)

    def action_scores(self) -> None:
        self.app.push_screen(dialogs.scores_page(self._store))

    def action_help(self) -> None:
        self.app.push_screen(dialogs.help_page(self._rows["game"].value))

    def action_leave(self) -> None:
        def answered(answer: str | None) -> None:
            if answer == "Quit":
                self.app.exit()

        self.app.push_screen(dialogs.Question("Leave plyground?", "", "Quit", "Stay"), answered)
