"""What the widgets share. Python draws everything; the page only shows it and reports clicks."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plyground._base.svg import Drawing
from plyground._support import extras
from plyground.viz._picture import Picture

with extras.needs("notebook"):
    import anywidget
    import traitlets

_HERE = Path(__file__).parent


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


class Screen(NamedTuple):
    """All that a widget shows. A shape with a `data-action` sends it, with its `data-value`."""

    board: Drawing
    status: str
    buttons: list[Button]
    slider: Slider | None = None
    #: A graph or a tree, beside the board.
    chart: Drawing | None = None
    #: How wide the board is shown, in pixels, if not at its own size.
    board_width: float | None = None
    #: The moves to choose from, under a board that has no cells to click.
    moves: Sequence[Button] = ()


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


class Widget(anywidget.AnyWidget):
    """The base of the widgets."""

    _esm = (_HERE / "widget.js").read_text(encoding="utf-8")
    _css = (_HERE / "widget.css").read_text(encoding="utf-8")
    _shown = traitlets.Dict().tag(sync=True)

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

    def picture(self) -> Picture:
        """What the widget shows now, as a still picture."""
        raise NotImplementedError

    def _receive(self, _widget: object, message: object, _buffers: object) -> None:
        match message:
            case {"action": str(action), "value": int(value)}:
                with self._lock:
                    self._act(action, value)
                    self._refresh()

    def _refresh(self) -> None:
        with self._lock:
            screen = self._screen()
            self._shown = {
                "board": screen.board.svg(),
                "boardWidth": screen.board_width or screen.board.width,
                "chart": "" if screen.chart is None else screen.chart.svg(),
                "status": screen.status.encode(errors="replace").decode(),
                "buttons": [button._asdict() for button in screen.buttons],
                "moves": [button._asdict() for button in screen.moves],
                "slider": None if screen.slider is None else screen.slider._asdict(),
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
