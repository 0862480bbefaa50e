"""Questions, pages of text, and the list of games to resume."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from plyground._support.text import counted, printable
from plyground.tui import _words
from plyground.tui._choices import saved_game, saved_seats
from plyground.tui._games import TITLES, terminal
from plyground.tui._store import Store

_MAX_GAMES_LISTED = 100

_KEYS = (
    ("Arrows", "move the cursor, which wraps at the edges"),
    ("Enter, click", "play there, or pick a piece to move and then its target"),
    ("f5 Enter", "play a typed move, such as f5, h8 or a1-e5"),
    ("b", _words.COMMANDS["back"][1]),
    ("Tab", _words.COMMANDS["hint"][1]),
    ("Ctrl+P", _words.COMMANDS["pause"][1]),
    ("Ctrl+S", f"{_words.COMMANDS['save'][1]}; every game is also kept as you play"),
    ("Ctrl+F", _words.COMMANDS["flips"][1]),
    ("Ctrl+O", _words.COMMANDS["mute"][1]),
    ("Ctrl+R", _words.COMMANDS["restart"][1]),
    ("PgUp, PgDn", "scroll the moves"),
    ("Esc", "leave, after asking"),
)


class Question(ModalScreen[str]):
    """Answers with the label of the chosen button, or with "" for Esc. It leaves the board in view.

    A button's initial chooses it too, and so do y for the first and n for the last.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss('')"),
        Binding("down,right", "app.focus_next"),
        Binding("up,left", "app.focus_previous"),
    ]

    def __init__(self, title: str, text: str, *answers: str) -> None:
        super().__init__()
        self.heading, self.text, self._answers = title, text, answers

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Text(self.heading), classes="heading")
            yield Static(Text(self.text and f"{self.text}\n"), classes="text")
            for answer in self._answers:
                yield Button(answer, name=answer, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self._answer(event.button.name or "")

    def on_key(self, event: events.Key) -> None:
        keys = {answer[0].lower(): answer for answer in self._answers}
        keys |= {"y": self._answers[0], "n": self._answers[-1]}
        if event.key in keys:
            event.stop()
            self._answer(keys[event.key])

    def _answer(self, answer: str) -> None:
        if self.is_active:
            self.dismiss(answer)


class FileName(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss('')")]

    def __init__(self, suggestion: str) -> None:
        super().__init__()
        self._suggestion = suggestion

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog wide") as dialog:
            dialog.border_title, dialog.border_subtitle = "Save as", "Enter saves, Esc cancels"
            yield Input(self._suggestion, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value.strip())


class Page(ModalScreen[None]):
    """Text to read."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q,question_mark", "dismiss")]

    def __init__(self, title: str, text: Text) -> None:
        super().__init__()
        self._heading, self._text = title, text

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog wide") as dialog:
            dialog.border_title, dialog.border_subtitle = self._heading, "Esc closes"
            yield Static(self._text)

    def on_click(self) -> None:
        if self.is_active:
            self.dismiss()


def help_page(game: str) -> Page:
    text = Text(f"{terminal(game).rules} {terminal(game).marks}\n\n")
    for key, meaning in _KEYS:
        text.append(f"{key:14}", "bold #ffd75f").append(f"{meaning}\n")
    text.append("\nOr type hint, pause, save, flips, mute, restart, resign, scores or quit.")
    return Page(f"How to play {TITLES[game]}", text)


def scores_page(store: Store) -> Page:
    try:
        rows = _words.score_tables(store)
    except (OSError, ValueError) as error:
        rows = [_words.trouble(error)]
    return Page("Scores", Text("\n".join(rows)))


def _summary(path: Path) -> Text:
    try:
        game, played = saved_game(path), datetime.datetime.fromtimestamp(path.stat().st_mtime)
    except (OSError, ValueError):
        return Text(f"{printable(path.name)} cannot be read")
    players = printable(" v ".join(saved_seats(game).values()))
    moves = counted(game.board.ply, "move")
    summary = f"{played:%b %d %H:%M}  {_words.variant(game.board)}: {players}, {moves}"
    return Text(summary, no_wrap=True, overflow="ellipsis")


class SavedGames(ModalScreen[Path | None]):
    """Answers with the file of the game to resume."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)"),
        Binding("delete,backspace", "shelve"),
    ]

    def __init__(self, store: Store, paths: Sequence[Path]) -> None:
        super().__init__()
        self._store, self._paths = store, list(paths[:_MAX_GAMES_LISTED])

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog wide") as dialog:
            dialog.border_title = "Unfinished games"
            dialog.border_subtitle = "Enter resumes, Delete takes off the list, Esc closes"
            yield OptionList(*map(_summary, self._paths), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(self._paths[event.option_index])

    def action_shelve(self) -> None:
        games = self.query_one(OptionList)
        if (index := games.highlighted) is None:
            return
        try:
            self._store.shelve(self._paths[index])
        except OSError as error:
            self.notify(_words.trouble(error), severity="error", markup=False)
            return
        del self._paths[index]
        games.remove_option_at_index(index)
        if not self._paths:
            self.dismiss(None)
