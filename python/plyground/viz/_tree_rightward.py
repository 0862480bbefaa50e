"""A search tree as boxes: the root on the left, and the search running downwards."""

from typing import Any

from plyground._base import svg
from plyground._base.search import Node
from plyground._base.svg import INK, MUTED, PAPER, Point
from plyground.viz._tree_painter import (
    DETAIL_INK,
    HEADER,
    PAD,
    PRINCIPAL,
    SIZE,
    SMALL,
    UP,
    Box,
    Painter,
    symbol,
)

_ONE_LINE, _TWO_LINES, _ROW_GAP = 20, 33, 4
_COLUMN_GAP = 40
#: Room for any usual value, so that the columns keep still from step to step.
_VALUE_LETTERS = 5
_REPLY_FILL = "#e6e9ee"


def _width(box: Box) -> float:
    if box.kind != "node":
        return box.note_width
    first_line = 40 + svg.text_width(box.label + box.value.rjust(_VALUE_LETTERS), SIZE)
    return max(first_line, 12 + svg.text_width(box.detail, SMALL))


class Rightward(Painter):
    def box(self, node: Node) -> Box:
        box = super().box(node)
        facts = self.outline.probability(node), box.detail
        # A node stands level with its first child, so the tree can grow without moving it.
        known = tuple(each for each in box.below if each.is_known)
        return box._replace(detail=", ".join(filter(None, facts)), below=known)

    def paint(self, root: Box) -> Point:
        self.widths: list[float] = []
        column = [root]
        while column:
            self.widths.append(max(map(_width, column)))
            column = [box for above in column for box in above.below]
        bottom = self._place(root, 0, HEADER)[1]
        return self._left(len(self.widths)) - _COLUMN_GAP, bottom

    def _left(self, level: int) -> float:
        return PAD + sum(self.widths[:level]) + level * _COLUMN_GAP

    def _place(self, box: Box, level: int, top: float) -> tuple[float, float]:
        """Draws a box and all to its right, from `top` down. Returns its middle and their end."""
        height = _TWO_LINES if box.detail else _ONE_LINE
        # A panel that scrolls starts at the top, so there a node stands level with its first child.
        is_level = self.interactive or len(box.below) == 1
        middles, bottom = [], top
        if is_level and box.below and not box.below[0].detail:
            bottom += (height - _ONE_LINE) / 2
        for child in box.below:
            middle, bottom = self._place(child, level + 1, bottom)
            middles.append(middle)
        y = max(
            top + height / 2, (middles[0] + middles[0 if is_level else -1]) / 2 if middles else 0
        )
        x, width, next_left = self._left(level), self.widths[level], self._left(level + 1)
        bend = next_left - _COLUMN_GAP / 3
        for child, middle in zip(box.below, middles, strict=True):
            self.join([(x + width, y), (bend, y), (bend, middle), (next_left, middle)], child)
        if box.kind == "node":
            self._add_box(box, x, y - height / 2, width, height)
        else:
            self.add_note(box, x, y)
        self.add_fold_handle(box, x + width + 10, y)
        return y, max(bottom, y + height / 2 + _ROW_GAP)

    def _add_box(self, box: Box, x: float, top: float, width: float, height: float) -> None:
        corners = self.corners(box.node)
        frame: dict[str, Any] = {"stroke": MUTED}
        if self.is_principal(box.node):
            frame = {"stroke": PRINCIPAL, "stroke_width": 2.5}
        line = top + _ONE_LINE / 2 + bool(box.detail)
        shapes = [
            svg.rect(x, top, width, height, PAPER if corners == UP else _REPLY_FILL, rx=4, **frame),
            symbol(x + 12, line, corners, INK if corners == UP else PAPER),
            svg.text(x + 22, line, box.label, SIZE, anchor="start"),
            svg.text(x + width - 6, line, box.value, SIZE, anchor="end", bold=True),
        ]
        if box.detail:
            shapes.append(svg.text(x + width / 2, top + 25, box.detail, SMALL, DETAIL_INK))
        self.add_node(box.node, shapes, (x, top, width, height))
