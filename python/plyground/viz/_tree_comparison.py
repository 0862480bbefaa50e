"""A tree that shows which nodes one search visited, against those that another needs."""

import enum
from collections.abc import Callable, Sequence
from typing import Any

from plyground._base import svg
from plyground._base.search import Node
from plyground._base.svg import HIGHLIGHT, MUTED
from plyground.viz._outline import MAX_SHOWN, Outline
from plyground.viz._picture import Picture
from plyground.viz._tree_downward import Downward
from plyground.viz._tree_painter import PRINCIPAL


class Mark(enum.Enum):
    """Whether a node is needed, and whether it was visited."""

    BOTH = True, True
    EXTRA = False, True
    MISSED = True, False
    NEITHER = False, False


#: Each mark's words, and the style of its frame. The frames differ without colour too.
_STYLES: dict[Mark, tuple[str, dict[str, Any]]] = {
    Mark.BOTH: ("expected and visited", {"fill": "#e3f1e6"}),
    Mark.EXTRA: (
        "visited, but not expected",
        {"fill": "#fde3cf", "stroke": HIGHLIGHT, "stroke_width": 2.5},
    ),
    Mark.MISSED: (
        "expected, but no leaf evaluated",
        {"fill": "#dfeafa", "stroke": PRINCIPAL, "stroke_width": 2, "stroke_dasharray": "5 3"},
    ),
    Mark.NEITHER: ("rightly skipped", {"fill": "none", "stroke": MUTED, "stroke_dasharray": "1 3"}),
}


def _swatch(style: dict[str, Any]) -> Callable[[float, float], str]:
    return lambda x, y: svg.rect(x - 7, y - 6, 14, 12, rx=3, **style)


class _Marked(Downward):
    def __init__(self, root: Node, marks: Sequence[Mark | None], is_whole: bool) -> None:
        super().__init__(Outline(root, MAX_SHOWN, "root"), interactive=False)
        self._marks, self._is_whole = marks, is_whole

    def is_principal(self, node: Node) -> bool:
        return False

    def add_node(self, node: Node, shapes: list[str], frame: tuple[float, ...]) -> None:
        if (mark := self._marks[node.index]) is not None:
            x, y, width, height = frame
            box = svg.rect(x - 2, y - 1, width + 4, height + 4, rx=6, **_STYLES[mark][1])
            shapes = [svg.element("g", box, class_=mark.name.lower()), *shapes]
        super().add_node(node, shapes, frame)

    def _legend(self) -> list[tuple[Callable[[float, float], str], str]]:
        used = [_STYLES[mark] for mark in Mark if mark in self._marks]
        return super()._legend()[:2] + [(_swatch(style), words) for words, style in used]

    def _headings(self) -> tuple[str, str]:
        title = "The whole tree" if self._is_whole else "The part of the tree that matters"
        return title, f"Each node has its true value, for {self.outline.maximizer.name.title()}"


def marked_tree(root: Node, marks: Sequence[Mark | None], *, is_whole: bool) -> Picture:
    """`marks` has an item for each node, by its index."""
    return Picture(_Marked(root, marks, is_whole).drawing())
