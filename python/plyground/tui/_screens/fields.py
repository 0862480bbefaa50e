"""The rows of the menu."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Label

_LABEL_WIDTH, _VALUE_WIDTH = 15, 24


class Picker(Widget, can_focus=True):
    """One of a few values. The arrows, or a click on either half, turn to the next."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)"),
        Binding("right,space", "turn(1)"),
    ]

    class Changed(Message):
        pass

    def __init__(self, name: str, label: str, options: Mapping[Any, str], value: Any) -> None:
        super().__init__(id=name)
        self._label, self.value = label, value
        self.offer(options, next(iter(options)))

    def offer(self, options: Mapping[Any, str], default: Any) -> None:
        """Sets the values, each with its words. The present one stays if it can."""
        self._options = dict(options)
        self.value = self.value if self.value in options else default
        self.refresh()

    def action_turn(self, step: int) -> None:
        values = list(self._options)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        if event.x >= _LABEL_WIDTH:
            self.action_turn(-1 if event.x < _LABEL_WIDTH + _VALUE_WIDTH // 4 else 1)

    def render(self) -> Text:
        words = f"◂ {self._options[self.value]:^{_VALUE_WIDTH}} ▸"
        style = "bold reverse #ffd75f" if self.has_focus else ""
        return Text.assemble(f"{self._label:{_LABEL_WIDTH}}", (words, style))


class Entry(Horizontal):
    """A line of text."""

    def __init__(self, name: str, label: str, example: str, value: object) -> None:
        super().__init__(id=name)
        self._label = label
        self.input = Input("" if value is None else str(value), example, compact=True)

    def compose(self) -> ComposeResult:
        yield Label(self._label)
        yield self.input

    @property
    def value(self) -> Any:
        return self.input.value.strip()
