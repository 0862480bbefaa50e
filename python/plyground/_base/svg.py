"""Shapes and text as SVG."""

import base64
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from plyground._support.text import width as letters_wide

Point: TypeAlias = tuple[float, float]

BLACK_PIECE, WHITE_PIECE = "#1b1b1b", "#fafafa"
PAPER, INK, MUTED, FAINT, HIGHLIGHT = "#ffffff", "#1b1b1b", "#5c6370", "#c3c8d0", "#d55e00"

#: A generous mean width of a letter, as a share of the font's size: readers' fonts differ.
_LETTER_WIDTH = 0.6
#: The most of a board's text that is drawn.
MAX_LINES, MAX_LETTERS = 60, 100

_ESCAPES = {
    **dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " "),  # XML has no way to write most of these.
    **{ord(sign): f"&#{ord(sign)};" for sign in "&<>\"'"},
}


def escape(content: str) -> str:
    return content.encode(errors="replace").decode().translate(_ESCAPES)


def element(tag: str, inner: str = "", /, **attributes: str | float | None) -> str:
    """An element around `inner`, which is markup. `stroke_width` is written `stroke-width`."""
    written = "".join(
        f" {name.strip('_').replace('_', '-')}="
        f'"{escape(value) if isinstance(value, str) else round(value, 2)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{inner}</{tag}>" if inner else f"<{tag}{written}/>"


def text(
    x: float,
    y: float,
    content: str,
    size: float = 12,
    fill: str = INK,
    anchor: str = "middle",
    *,
    bold: bool = False,
) -> str:
    """A line of text, centred on the height `y`."""
    style = {"text_anchor": anchor, "font_weight": "bold" if bold else None}
    return element(
        "text", escape(content), x=x, y=y + 0.35 * size, font_size=size, fill=fill, **style
    )


def text_width(content: str, size: float) -> float:
    return letters_wide(content) * size * _LETTER_WIDTH


def clipped(content: str, letters: int) -> str:
    return content if len(content) <= letters else f"{content[: letters - 1]}…"


def circle(
    x: float, y: float, radius: float, fill: str, stroke: str = INK, **style: str | float | None
) -> str:
    return element("circle", cx=x, cy=y, r=radius, fill=fill, stroke=stroke, **style)


def rect(
    x: float, y: float, width: float, height: float, fill: str, **style: str | float | None
) -> str:
    return element("rect", x=x, y=y, width=width, height=height, fill=fill, **style)


def line(points: Iterable[Point], color: str, width: float = 1, **style: str | float | None) -> str:
    style = {"fill": "none", "stroke_linejoin": "round", **style}
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return element("polyline", points=listed, stroke=color, stroke_width=width, **style)


class Drawing(NamedTuple):
    """Shapes with their extent, and a title for readers who cannot see them."""

    shapes: str
    width: float
    height: float
    title: str

    def at(self, x: float, y: float) -> str:
        """The shapes, as a part of a larger drawing."""
        return element("g", self.shapes, transform=f"translate({x:g} {y:g})")

    def scaled(self, factor: float) -> "Drawing":
        shapes = element("g", self.shapes, transform=f"scale({factor:g})")
        return Drawing(shapes, self.width * factor, self.height * factor, self.title)

    def svg(self) -> str:
        return element(
            "svg",
            element("title", escape(self.title)) + self.shapes,
            xmlns="http://www.w3.org/2000/svg",
            width=self.width,
            height=self.height,
            viewBox=f"0 0 {self.width:g} {self.height:g}",
            font_family="sans-serif",
            role="img",
        )

    def html(self) -> str:
        """The SVG as an image tag, which Jupyter shows even in a notebook that is not trusted.

        There it hides SVG outputs, and strips SVG out of HTML, because either could run a script.
        """
        encoded = base64.b64encode(self.svg().encode()).decode()
        return element("img", src=f"data:image/svg+xml;base64,{encoded}", alt=self.title)


def preformatted(content: str) -> Drawing:
    """Lines of text on paper, in letters of one width."""
    size, step, margin = 14, 18, 8
    lines = content.expandtabs().splitlines() or [""]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = ["…"]
    lines = [clipped(each, MAX_LETTERS) for each in lines]
    width = max(text_width(each, size) for each in lines) + 2 * margin
    height = len(lines) * step + 2 * margin
    # SVG would run spaces together.
    rows = "".join(
        text(margin, margin + (row + 0.5) * step, each.replace(" ", "\u00a0"), size, anchor="start")
        for row, each in enumerate(lines)
    )
    paper = rect(0.5, 0.5, width - 1, height - 1, PAPER, rx=4, stroke=FAINT)
    return Drawing(paper + element("g", rows, font_family="monospace"), width, height, lines[0])


def captioned(drawing: Drawing, caption: str) -> Drawing:
    """The drawing on paper, over a line of text."""
    size, margin, min_width = 13, 10, 240
    width = max(min_width, max(drawing.width, text_width(caption, size)) + 2 * margin)
    height = drawing.height + size + 3 * margin
    shapes = [
        rect(0, 0, width, height, PAPER, rx=6),
        drawing.at((width - drawing.width) / 2, margin),
        text(width / 2, height - margin - size / 2, caption, size),
    ]
    return Drawing("".join(shapes), width, height, caption)
