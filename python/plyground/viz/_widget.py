"""What the widgets share. Python draws everything; the page only shows it and reports input."""

import re
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from plyground._base.svg import Drawing
from plyground._support import extras
from plyground.viz._cells import Cells
from plyground.viz._picture import Picture

with extras.needs("notebook"):
    import anywidget
    import traitlets

_PAGE = Path(__file__).parent / "page"

STEPPING_KEYS = {"ArrowLeft": "back", "ArrowRight": "next", "Home": "start", "End": "end"}


def _script() -> str:
    """The page's modules as one, since a widget's script can import no other file."""
    modules = (path.read_text(encoding="utf-8") for path in sorted(_PAGE.glob("*.js")))
    return re.sub(r"^import .*\n", "", "".join(modules), flags=re.MULTILINE)


class Button(NamedTuple):
    label: str
    action: str
    enabled: bool = True
    value: int = 0


class Slider(NamedTuple):
    """It sends the action "seek"."""

    label: str
    value: int
    maximum: int


class Chart(NamedTuple):
    drawing: Drawing
    #: A graph shrinks to fit. A tree shrinks as far as it can be read, and then scrolls.
    kind: Literal["graph", "tree"]


class Screen(NamedTuple):
    """All that a widget shows. A shape with a `data-action` sends it, with its `data-value`."""

    board: Drawing
    #: The board in words: its cells, or else its text.
    cells: Cells | str
    status: str
    buttons: list[Button]
    #: How wide the board is shown, in pixels, where there is room.
    board_width: float
    slider: Slider | None = None
    chart: Chart | None = None
    #: The moves to choose from, under a board that has no cells to click.
    moves: Sequence[Button] = ()
    #: Whether the board is played on. Its cells then send "cell", and a typed move sends "type".
    is_playable: bool = False
    #: The action that each key sends, by the browser's name for it.
    keys: Mapping[str, str] = {}


def stepping_buttons(position: int, maximum: int) -> list[Button]:
    return [
        Button("Start", "start", position > 0),
        Button("Back", "back", position > 0),
        Button("Next", "next", position < maximum),
        Button("End", "end", position < maximum),
    ]


def stepped(action: str, value: int, position: int, maximum: int) -> int:
    """Where the slider or one of `stepping_buttons` leads."""
    goals = {"start": 0, "back": position - 1, "next": position + 1, "end": maximum, "seek": value}
    return min(max(goals.get(action, position), 0), maximum)


def _sendable(text: str) -> str:
    """A user's text may hold lone surrogates, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


class Widget(anywidget.AnyWidget):
    """The base of the widgets."""

    _esm = _script()
    _css = (_PAGE / "widget.css").read_text(encoding="utf-8")
    _shown = traitlets.Dict().tag(sync=True)
    #: The ticket of the last message served, by which the page knows that the kernel answers.
    _served = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        # Clicks, the notebook's own code and a thinking agent may each be on a thread of their own.
        self._lock = threading.RLock()
        super().__init__()
        self.on_msg(self._receive)
        self._refresh()

    def _screen(self) -> Screen:
        raise NotImplementedError

    def _act(self, action: str, value: int) -> None:
        raise NotImplementedError

    def _type(self, text: str) -> None:
        """Takes a typed move, on a board that is played on."""

    def picture(self) -> Picture:
        """What the widget shows now, as a still picture."""
        raise NotImplementedError

    def _receive(self, _widget: object, message: object, _buffers: object) -> None:
        with self._lock:
            try:
                match message:
                    case {"action": "type", "value": str(text)}:
                        self._type(text)
                    case {"action": str(action), "value": int(value)}:
                        self._act(action, value)
                self._refresh()
            finally:
                if isinstance(message, dict):
                    self._served = str(message.get("ticket", ""))

    def _refresh(self) -> None:
        with self._lock:
            screen = self._screen()
            chart, cells = screen.chart, screen.cells
            self._shown = {
                "board": screen.board.svg(),
                "boardTitle": _sendable(screen.board.title),
                "boardWidth": screen.board_width,
                "cells": None if isinstance(cells, str) else cells._asdict(),
                "boardText": _sendable(cells) if isinstance(cells, str) else "",
                "isPlayable": screen.is_playable,
                "chart": "" if chart is None else chart.drawing.svg(),
                "chartKind": None if chart is None else chart.kind,
                "status": _sendable(screen.status),
                "buttons": [button._asdict() for button in screen.buttons],
                "moves": [button._asdict() for button in screen.moves],
                "slider": None if screen.slider is None else screen.slider._asdict(),
                "keys": dict(screen.keys),
            }

    def _repr_svg_(self) -> str:
        return self.picture().svg

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # Where widgets do not run, as on GitHub, the still picture is shown.
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        still = self.picture()
        return {**data, "image/svg+xml": still.svg, "text/html": still._repr_html_()}, metadata

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._shown.get('status')}>"
