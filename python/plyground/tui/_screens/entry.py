"""The line on which moves and commands are typed."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

#: How long a lone `b` waits for the row number that would make it a column.
B_SECONDS = 0.4
_MAX_LENGTH = 12


class MoveEntry(Widget, can_focus=True):
    """Collects typed text. A `b` on its own asks to take back, though it also starts `b4`."""

    class Submitted(Message):
        """Enter was pressed, perhaps with nothing typed."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    class Back(Message):
        pass

    class BackWasColumn(Message):
        """The row number came late, so the last `Back` was not meant."""

    def __init__(self, *, b_needs_enter: bool) -> None:
        super().__init__()
        self.text = ""
        self._b_needs_enter = b_needs_enter
        self._timer: Timer | None = None
        self._just_went_back = False

    def on_key(self, event: events.Key) -> None:
        key, character = event.key, (event.character or "") if event.is_printable else ""
        went_back, self._just_went_back = self._just_went_back, False
        if self._timer is not None:
            self._timer.stop()
            self._timer = None
            if key not in ("backspace", "escape", "enter", "a") and not character.isdecimal():
                self._go_back()
                self._just_went_back = False
        if key == "enter" or (key == "space" and not self.text):
            self.post_message(self.Submitted(self.text.strip()))
            self.text = ""
        elif key in ("backspace", "escape") and self.text:
            self.text = self.text[:-1] if key == "backspace" else ""
        elif character and character != "?":
            if went_back and character.isdecimal():
                self.text = "b"
                self.post_message(self.BackWasColumn())
            self.text = (self.text + character)[:_MAX_LENGTH]
            if self.text.lower() == "b" and not self._b_needs_enter:
                self._timer = self.set_timer(B_SECONDS, self._go_back)
        else:
            self.refresh()
            return
        event.stop()
        event.prevent_default()
        self.refresh()

    def _go_back(self) -> None:
        if self.text.lower() == "b":
            self.text, self._timer, self._just_went_back = "", None, True
            self.post_message(self.Back())
            self.refresh()

    def render(self) -> Text:
        if not self.text:
            return Text.assemble(("> ", "#ffd75f"), ("type a move", "dim"))
        note = "  Enter: take back" if self.text.lower() == "b" and self._b_needs_enter else ""
        return Text.assemble(
            ("> ", "#ffd75f"), (self.text, "bold"), (" ", "reverse"), (note, "dim")
        )
