"""The look that all Matplotlib plots share. Importing this needs the `notebook` extra."""

import io
import itertools
import textwrap
from collections.abc import Iterator
from typing import Any

from plyground._support import browser, extras

browser.load("matplotlib", "plots")
with extras.needs("notebook"):
    import matplotlib as mpl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: From the Okabe-Ito palette. Series also differ in marker and dashes, for readers without colour.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
_DASHES = ("-", "--", ":", "-.")
_GRID_COLOR = "#c3c8d0"
WIDTH, HEIGHT = 6.4, 3.6


class _ShownFigure(Figure):
    """A figure that a notebook shows, once, whether or not pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def styles() -> Iterator[dict[str, Any]]:
    for color, marker, dashes in zip(
        *map(itertools.cycle, (COLORS, _MARKERS, _DASHES)), strict=True
    ):
        yield {"color": color, "marker": marker, "linestyle": dashes}


def plain(name: object, width: int = 40) -> str:
    """A name as a label: wrapped, and with nothing that Matplotlib would read as mathematics."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return textwrap.fill(printable, width, max_lines=3, placeholder="…").replace("$", r"\$")


def new_axes(height: float = HEIGHT, rows: int = 1) -> list[Axes]:
    """The panels of a new figure, one above another, with a common horizontal axis."""
    # An opaque background keeps the labels readable in any theme.
    paper = mpl.rcParams["axes.facecolor"]
    figure = _ShownFigure((WIDTH, height), layout="constrained", facecolor=paper)
    figure.subplots(rows, sharex=True)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color=_GRID_COLOR, linewidth=0.5, alpha=0.6)
        ax.set_axisbelow(True)
    return figure.axes
