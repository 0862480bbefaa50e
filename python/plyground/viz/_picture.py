"""A finished picture, and ways to put drawings together."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from plyground._base import svg
from plyground._base.svg import Drawing
from plyground._support import checks, files

GAP = 12
_TITLE_SIZE, _TITLE_LINE = 13, 18
_MAX_TITLE_LINES = 4


class Picture:
    """An SVG picture, as the functions of `viz` and the widgets' `picture()` return it.

    Notebooks show it. It has no script and brings its own background, so it also suits GitHub
    and slides, in any theme.
    """

    def __init__(self, drawing: Drawing, /) -> None:
        self._drawing = drawing

    @property
    def svg(self) -> str:
        """The text of the SVG file."""
        return self._drawing.svg()

    def save(self, path: files.StrPath) -> None:
        """Writes an .svg file, whole or not at all."""
        if Path(path).suffix.lower() not in (".svg", ""):
            raise ValueError(f"{path}: a picture is saved as SVG, so end its name with .svg")
        files.write_bytes(path, f"{self.svg}\n".encode())

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        return self._drawing.html()

    def __repr__(self) -> str:
        return f"<Picture {self._drawing.title!r}>"


def on_paper(shapes: Sequence[str], width: float, height: float, title: str) -> Drawing:
    paper = svg.rect(0, 0, width, height, svg.PAPER, rx=6)
    return Drawing("".join([paper, *shapes]), width, height, title)


def titled(drawing: Drawing, title: str | None) -> Drawing:
    """The drawing under a heading, which wraps to its width."""
    if title is None:
        return drawing
    checks.text("title", title)
    letters = int(drawing.width / svg.text_width("x", _TITLE_SIZE))
    lines = textwrap.wrap(title, letters, max_lines=_MAX_TITLE_LINES, placeholder="…")
    shapes = [
        svg.text(drawing.width / 2, 5 + (number + 0.5) * _TITLE_LINE, line, _TITLE_SIZE)
        for number, line in enumerate(lines)
    ]
    top = 8 + len(lines) * _TITLE_LINE
    return on_paper([*shapes, drawing.at(0, top)], drawing.width, top + drawing.height, title)


def side_by_side(drawings: Sequence[Drawing], columns: int) -> Drawing:
    shapes, width, top = [], 0.0, 0.0
    for start in range(0, len(drawings), columns):
        left, across = 0.0, drawings[start : start + columns]
        for drawing in across:
            shapes.append(drawing.at(left, top))
            left += drawing.width + GAP
        width, top = max(width, left), top + max(drawing.height for drawing in across) + GAP
    title = "; ".join(drawing.title for drawing in drawings)
    return Drawing("".join(shapes), width - GAP, top - GAP, title)
