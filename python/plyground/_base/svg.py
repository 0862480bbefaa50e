"""Shapes and text as SVG."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]

BLACK_PIECE, WHITE_PIECE = "#1b1b1b", "#fafafa"
PAPER, INK, MUTED, FAINT, HIGHLIGHT = "#ffffff", "#1b1b1b", "#5c6370", "#c3c8d0", "#d55e00"

#: A generous mean width of a letter, as a share of the font's size: readers' fonts differ.
_LETTER_WIDTH = 0.6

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
    return len(content) * size * _LETTER_WIDTH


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


def preformatted(content: str) -> Drawing:
    """Lines of text on paper, in letters of one width."""
    size, step, margin = 14, 18, 10
    lines = content.splitlines() or [""]
    width = max(text_width(each, size) for each in lines) + 2 * margin
    height = len(lines) * step + 2 * margin
    # SVG would run spaces together.
    rows = "".join(
        text(margin, margin + (row + 0.5) * step, each.replace(" ", "\u00a0"), size, anchor="start")
        for row, each in enumerate(lines)
    )
    shapes = rect(0, 0, width, height, PAPER, rx=6) + element("g", rows, font_family="monospace")
    return Drawing(shapes, width, height, lines[-1])
