"""The screen on which a game is played."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Static

from plyground._base.background import BackgroundSearch
from plyground._base.game import Game
from plyground._base.grid import grid_of
from plyground._base.registry import describe
from plyground._support.text import counted
from plyground.tui import _words
from plyground.tui._choices import Choices
from plyground.tui._games import terminal
from plyground.tui._network import NetworkSession
from plyground.tui._screens import dialogs
from plyground.tui._screens.board import BoardView
from plyground.tui._screens.entry import MoveEntry
from plyground.tui._screens.frame import MIN_SIZE, Framed
from plyground.tui._screens.panel import Panel
from plyground.tui._session import Refused, Session, is_pass, save_path

TICK_SECONDS = 0.05
#: The computer's move is held back this long, so that the eye can follow. Its clock does not pay.
PACE_SECONDS = 0.45
_PACES_AFTER_PASS = 3
_CANCEL_SECONDS = 0.3
_PANEL_COLUMNS, _BAR_ROWS = 32, 3

_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_PAGES = {"pageup": -1, "pagedown": 1}
_COMMAND_KEYS = {
    "tab": "hint",
    "ctrl+p": "pause",
    "ctrl+s": "save",
    "ctrl+f": "flips",
    "ctrl+o": "mute",
    "ctrl+r": "restart",
    "question_mark": "help",
    "escape": "quit",
}

_P = ParamSpec("_P")


class Table(Framed):
    def __init__(self, session: Session, flags: Choices) -> None:
        super().__init__()
        self.session, self._flags = session, flags
        # A request to the other player could not be recalled if the `b` began a move.
        back = None if isinstance(session, NetworkSession) else self._back
        self._entry = MoveEntry(self._submitted, back, self._undo_back)
        self._grid = grid_of(session.board)
        self.view = BoardView(session.board, self.app.no_color)
        self._panel = Panel(session, self.view.artist)
        columns, rows = self.view.artist.extent
        self.needs = (
            max(MIN_SIZE[0], columns + _PANEL_COLUMNS),
            max(MIN_SIZE[1], rows + _BAR_ROWS),
        )
        #: The latest search, and what to do with its move unless it has been cancelled.
        self._search: BackgroundSearch | None = None
        self._use_result: Callable[[int, float], None] | None = None
        self._not_before = 0.0
        self._shown = self._state()
        self._result_is_due = session.game.is_over()
        self._before_back: Game[Any] | None = None
        #: The open dialog, if it concerns only the present state of the game.
        self._passing_dialog: dialogs.Question | None = None

    def contents(self) -> ComposeResult:
        yield Static(Text(f"plyground  ·  {_words.variant(self.session.board)}"), id="title")
        with Horizontal(id="body"):
            yield Container(self.view, id="stage")
            with Vertical(id="side"):
                yield self._panel
                yield self._entry
        yield Static(id="message")
        yield Static(id="keys")

    def on_mount(self) -> None:
        self.query_one("#body").styles.height = self.needs[1] - _BAR_ROWS
        self.set_interval(TICK_SECONDS, self._tick)
        self.call_after_refresh(self._update)

    def on_unmount(self) -> None:
        self._stop_thinking()
        if self._search is not None:
            self._search.done.wait(_CANCEL_SECONDS)
        self.session.close()

    # Showing

    def _state(self) -> tuple[str, list[int], bool]:
        return self.session.name, self.session.board.moves, self.session.game.is_over()

    def _say(self, text: str, *, is_error: bool = False) -> None:
        message = self.query_one("#message", Static)
        message.update(Text(text))
        message.set_class(is_error, "error")

    def _update(self) -> None:
        """Brings the screen up to date with the session."""
        session, view, board = self.session, self.view, self.session.board
        before, self._shown = self._shown, self._state()
        if before != self._shown:
            self._stop_thinking()
            self._close_passing_dialog()
            view.show(board)
            self._result_is_due = session.game.is_over()
            has_moved = before[0] == session.name and board.ply > len(before[1])
            paces = _PACES_AFTER_PASS if has_moved and is_pass(board, board.moves[-1]) else 1
            self._not_before = time.monotonic() + paces * PACE_SECONDS
            if has_moved and not self._flags.mute:
                self.app.bell()
            if not session.people:
                self._say("")
        if session.paused:
            self._stop_thinking()
        if news := session.take_news():
            self._say(" ".join(news))
        view.shows_cursor = bool(session.people) and not session.game.is_over()
        is_own_turn = not session.people or session.obstacle() is None
        view.shows_flips = is_own_turn and not self._flags.hide_flips
        view.refresh()
        self._panel.show()
        self._show_keys()

    def _show_keys(self) -> None:
        has_marks = terminal(self.session.board.game).shows_legal_moves
        keys = [
            ("b", "back", "back"),
            ("Tab", "hint", "hint"),
            ("^P", "pause", "go on" if self.session.paused else "pause"),
            ("^S", "save", "save"),
            ("^F", "flips", "flips") if has_marks else ("^R", "restart", "restart"),
            ("^O", "mute", "sound" if self._flags.mute else "mute"),
            ("?", "help", "help"),
            ("Esc", "quit", "leave"),
        ]
        links = (f"[@click=screen.do('{do}')][b]{key}[/b] {words}[/]" for key, do, words in keys)
        self.query_one("#keys", Static).update("  ".join(links))

    def _tick(self) -> None:
        session = self.session
        if session.poll():
            if self._passing_dialog and not (session.question or session.game.is_over()):
                self._close_passing_dialog()
            self._update()
        self._panel.show_clocks()
        if session.question and getattr(self._passing_dialog, "text", "") != session.question:
            self._close_passing_dialog()
            if self.is_active:
                self._ask_for_friend(session.question)
        if not self.is_active or self.view.frames or not self.fits:
            return
        if self._result_is_due:
            self._show_result()
        elif self._use_result is not None:
            self._collect_search()
        elif (agent := session.agent_to_move()) is not None:
            self._search = BackgroundSearch(agent, session.board, self._search)
            self._use_result = session.commit

    # Thinking

    def _stop_thinking(self) -> None:
        if self._search is not None and self._use_result is not None:
            self._search.cancel()
        self._use_result = None

    def _collect_search(self) -> None:
        search, use = self._search, self._use_result
        is_move = self.session.agent_to_move() is not None
        if search is None or use is None or not search.done.is_set():
            return
        if is_move and time.monotonic() < self._not_before:
            return
        self._use_result = None
        if search.error is not None and is_move:
            self.session.agent_failed(search.error)
        elif search.error is not None:
            self._say(f"No hint: {_words.trouble(search.error)}", is_error=True)
        elif search.move is not None:
            use(search.move, search.seconds)
        self._update()

    def _show_hint(self, move: int, seconds: float) -> None:
        view, board = self.view, self.session.board
        view.hint = self._grid.cells_of(board, move)
        view.cursor = view.hint[-1]
        if self._grid.moves_pieces:
            view.selected = view.hint[0]
        self._say(f"Hint: {board.move_name(move)}. Enter plays it.")

    # Acting

    def _try(self, action: Callable[_P, object], *args: _P.args, **kwargs: _P.kwargs) -> None:
        """Does what the player asked, or says why not."""
        self._say("")
        self.view.frames.clear()
        try:
            action(*args, **kwargs)
        except Refused as refusal:
            self._say(_words.sentence(str(refusal)), is_error=True)
        except (ValueError, OSError) as error:
            self._say(f"{_words.trouble(error)}.", is_error=True)
        self._update()

    def on_key(self, event: events.Key) -> None:
        # Bindings take a longer way than typed text, so quick keys would be obeyed out of order.
        event.stop()
        if not self.is_active or self._entry.take(event):
            return
        if event.key in _STEPS:
            self.view.step(*_STEPS[event.key])
        elif event.key in _PAGES:
            record = self.query_one("#record")
            record.scroll_relative(y=_PAGES[event.key] * record.size.height, animate=False)
        elif event.key == "escape" and self.view.selected is not None:
            self.view.selected, self.view.hint = None, ()
            self._try(self.view.refresh)
        elif event.key in _COMMAND_KEYS:
            self.action_do(_COMMAND_KEYS[event.key])

    def action_do(self, command: str) -> None:
        self._try(self._do, command)

    @on(BoardView.Clicked)
    def _clicked(self, event: BoardView.Clicked) -> None:
        self._try(self._choose, event.cell)

    def _submitted(self, text: str) -> None:
        if (command := _words.command(text)) is not None:
            self.action_do(command)
        elif not self.fits:
            return
        elif text:
            self._try(self._play_typed, text)
        elif self.session.game.is_over():
            self._result_is_due = True
        else:
            self._try(self._choose, self.view.cursor)

    def _back(self) -> None:
        self._before_back = self.session.game.copy()
        self.action_do("back")

    def _undo_back(self) -> None:
        if self._before_back is not None and self.session.people:
            self._try(self.session.restore, self._before_back)

    def _play_typed(self, text: str) -> None:
        board = self.session.board
        if self._grid.moves_pieces and len(text) == 2:
            self.view.cursor = board.parse_move(f"{text}-{text}") % board.size**2
            self._choose(self.view.cursor)
        else:
            self.session.play(text)
            self.view.cursor = board.parse_move(text) % board.size**2

    def _choose(self, cell: int) -> None:
        """Plays on a cell. Where pieces move, picks up its piece or sends the chosen one there."""
        session, view, board = self.session, self.view, self.session.board
        session.check_turn()
        if not self._grid.moves_pieces:
            session.play(cell)
        elif board.cells.flat[cell]:
            view.selected, view.hint = None if view.selected == cell else cell, ()
        elif view.selected is None:
            raise Refused(f"pick a {self._grid.piece_name} first, and then its target")
        else:
            score = describe(board).points(board)
            session.play(view.selected * board.size**2 + cell)
            if (gain := describe(board).points(board) - score) > 0:
                self._say(f"{counted(gain, 'point')}!")

    def _do(self, command: str) -> None:
        session, flags = self.session, self._flags
        match command:
            case "back":
                session.take_back()
            case "hint":
                session.check_turn()
                self._stop_thinking()
                self._search = BackgroundSearch(session.adviser, session.board, self._search)
                self._use_result = self._show_hint
                self._say("Looking for a hint...")
            case "pause":
                session.pause(not session.paused)
            case "save":
                self.app.push_screen(dialogs.FileName(f"{session.name}.json"), self._save_chosen)
            case "flips":
                flags.hide_flips = not flags.hide_flips
            case "mute":
                flags.mute = not flags.mute
                self._say(f"Sound {'off' if flags.mute else 'on'}.")
            case "restart" if session.game.is_over():
                session.restart()
            case "restart":
                self._confirm("Start another game?", self._kept(), "Restart", session.restart)
            case "resign":
                session.check_turn()
                self._confirm("Give this game up?", "", "Resign", session.resign)
            case "scores":
                self.app.push_screen(dialogs.scores_page(session.store))
            case "help":
                self.app.push_screen(dialogs.help_page(session.board.game))
            case _:
                question = dialogs.Question(
                    "Leave this game?", self._kept(), "Quit", "Menu", "Stay"
                )
                self.app.push_screen(question, self._go)

    # Dialogs

    def _kept(self) -> str:
        session = self.session
        if not session.is_saved:
            return "It could not be saved: stay, and press Ctrl+S."
        is_under_way = session.game.moves and not session.game.is_over()
        return "It is kept, and can be resumed." if is_under_way else ""

    def _confirm(self, title: str, text: str, verb: str, action: Callable[[], object]) -> None:
        def answered(answer: str | None) -> None:
            if answer == verb:
                self._try(action)

        self.app.push_screen(dialogs.Question(title, text, verb, "Cancel"), answered)

    def _save_chosen(self, file: str | None) -> None:
        def save() -> None:
            self._say(f"Saved to {self.session.save_as(file or '')}.")

        def save_unless_taken() -> None:
            if save_path(file or "").exists():
                self._confirm("Replace this file?", Path(file or "").name, "Replace", save)
            else:
                save()

        if file:
            self._try(save_unless_taken)

    def _open_passing_dialog(
        self, dialog: dialogs.Question, answered: Callable[[str], object]
    ) -> None:
        def closed(answer: str | None) -> None:
            if self._passing_dialog is dialog:
                self._passing_dialog = None
                answered(answer or "")

        self._passing_dialog = dialog
        self.app.push_screen(dialog, closed)

    def _close_passing_dialog(self) -> None:
        dialog, self._passing_dialog = self._passing_dialog, None
        if dialog is not None and dialog.is_active:
            dialog.dismiss("")

    def _ask_for_friend(self, question: str) -> None:
        dialog = dialogs.Question("A request", question, "Agree", "Decline")
        self._result_is_due = False
        self._open_passing_dialog(dialog, lambda it: self._try(self.session.answer, it == "Agree"))

    def _show_result(self) -> None:
        session, self._result_is_due = self.session, False
        text = f"{_words.outcome(session.game)}\n{session.standing}"
        answers = ("Another game", "Menu", "Quit", "See the board")
        self._open_passing_dialog(dialogs.Question(session.verdict(), text, *answers), self._go)

    def _go(self, answer: str | None) -> None:
        if answer == "Another game":
            self._try(self.session.restart)
        elif answer == "Menu":
            self.app.pop_screen()
        elif answer == "Quit":
            self.app.exit(self.session.farewell())
