"""The line on which moves and commands are typed."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.timer import Timer
from textual.widget import Widget

#: How long a lone `b` waits for the row number that would make it a column.
B_SECONDS = 0.4
_MAX_LENGTH = 12


class MoveEntry(Widget):
    """Collects typed text. A `b` on its own asks to take back, though it also starts `b4`.

    Args:
        submit: Takes the text at Enter, which may be empty.
        back: Takes back a move. If None, a `b` waits for Enter like any other text.
        unback: Called when the row number comes late, so the last `back` was not meant.
    """

    def __init__(
        self,
        submit: Callable[[str], None],
        back: Callable[[], None] | None,
        unback: Callable[[], None],
    ) -> None:
        super().__init__()
        self.text = ""
        self._submit, self._back, self._unback = submit, back, unback
        self._timer: Timer | None = None
        self._just_went_back = False

    def take(self, event: events.Key) -> bool:
        """Sees every key, and tells whether it used this one."""
        key, character = event.key, (event.character or "") if event.is_printable else ""
        went_back, self._just_went_back = self._just_went_back, False
        if self._timer is not None:
            self._timer.stop()
            self._timer = None
            if key not in ("backspace", "escape", "enter", "a") and not character.isdecimal():
                self._go_back()
                self._just_went_back = False
        if key == "enter" or (key == "space" and not self.text):
            text, self.text = self.text.strip(), ""
            self._submit(text)
        elif key in ("backspace", "escape") and self.text:
            self.text = self.text[:-1] if key == "backspace" else ""
        elif character and character != "?":
            if went_back and character.isdecimal():
                self.text = "b"
                self._unback()
            self.text = (self.text + character)[:_MAX_LENGTH]
            if self.text.lower() == "b" and self._back is not None:
                self._timer = self.set_timer(B_SECONDS, self._go_back)
        else:
            return False
        self.refresh()
        return True

    def _go_back(self) -> None:
        if self.text.lower() == "b" and self._back is not None:
            self.text, self._timer, self._just_went_back = "", None, True
            self._back()
            self.refresh()

    def render(self) -> Text:
        prompt = ("> ", "#ffd75f")
        if not self.text:
            return Text.assemble(prompt, ("type a move", "dim"))
        note = "  Enter: take back" if self.text.lower() == "b" and self._back is None else ""
        return Text.assemble(prompt, (self.text, "bold"), (" ", "reverse"), (note, "dim"))
