"""A folded search tree as a drawing: the root on the left, and the search running downwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from plyground._base import svg
from plyground._base.search import Node
from plyground._base.svg import FAINT, HIGHLIGHT, INK, MUTED, PAPER, Drawing, Point
from plyground.viz._numbers import MINUS, counted
from plyground.viz._outline import Outline
from plyground.viz._picture import on_paper

_PAD, _HEADER, _LEGEND_LINE = 14, 58, 20
_ONE_LINE, _TWO_LINES, _ROW_GAP = 20, 33, 4
_COLUMN_GAP = 40
_SIZE, _SMALL = 12, 10.5
_MIN_WIDTH = 470
_NAMED_PRUNED_MOVES = 3
_PRINCIPAL, _REPLY_FILL, _PRUNED = "#0b4fa8", "#e6e9ee", "#a84300"
#: Polygons around the origin.
_UP, _DOWN = ((-5, 4), (5, 4), (0, -5)), ((-5, -4), (5, -4), (0, 5))


class _Box(NamedTuple):
    """A node, or a note below its children, with the boxes to its right."""

    node: Node
    kind: str  # "node", "more" or "pruned"
    label: str
    value: str = ""
    detail: str = ""
    below: tuple["_Box", ...] = ()

    @property
    def width(self) -> float:
        if self.kind != "node":
            return 14 + svg.text_width(self.label, _SMALL)
        first_line = 40 + svg.text_width(self.label + self.value, _SIZE)
        return max(first_line, 12 + svg.text_width(self.detail, _SMALL))


def _pruned_label(outline: Outline, node: Node) -> str:
    if node.cutoff == "width":
        return f"{len(node.pruned):,} not deepened"
    if len(node.pruned) > _NAMED_PRUNED_MOVES:
        return f"\u00d7 {len(node.pruned):,} moves"
    return "\u00d7 " + " ".join(map(outline.board.move_name, node.pruned))


def _box(outline: Outline, node: Node) -> _Box:
    children = [child for child in outline.children(node) if child.index in outline.shown]
    below = [_box(outline, child) for child in children]
    if hidden := outline.hidden(node):
        nodes = counted(sum(child.size for child in hidden), "node")
        below.append(_Box(node, "more", f"+ {len(hidden):,} more" if children else f"+ {nodes}"))
    if node.pruned and (children or not hidden):
        below.append(_Box(node, "pruned", _pruned_label(outline, node)))
    detail = outline.statistics(node) or (outline.window(node) if node.size > 1 else "")
    detail = "from the table" if node.cutoff == "table" else detail
    return _Box(node, "node", outline.name(node), outline.value(node), detail, tuple(below))


def _symbol(x: float, y: float, corners: tuple[Point, ...] | None, fill: str) -> str:
    if corners is None:
        return svg.circle(x, y, 4.5, fill)
    points = [(x + across, y + down) for across, down in corners]
    return svg.line([*points, *points[:2]], INK, fill=fill)


def _edge(start: Point, end: Point, color: str, width: float, dashes: str | None = None) -> str:
    bend = end[0] - _COLUMN_GAP / 3
    route = [start, (bend, start[1]), (bend, end[1]), end]
    return svg.line(route, color, width, stroke_dasharray=dashes)


class _Painter:
    def __init__(self, outline: Outline, interactive: bool) -> None:
        self.outline, self.interactive = outline, interactive
        self.root = _box(outline, outline.root)
        self.edges: list[str] = []
        self.principal_edges: list[str] = []
        self.boxes: list[str] = []
        self.kinds: set[str] = set()
        self.widths: list[float] = []
        column = [self.root]
        while column:
            # Room for the final values too, so that the columns keep still from step to step.
            finals = [box._replace(value=outline.final_value(box.node)) for box in column]
            self.widths.append(max(box.width for box in column + finals))
            column = [box for above in column for box in above.below]
        self.bottom = self._place(self.root, 0, _HEADER)[1]

    def left(self, level: int) -> float:
        return _PAD + sum(self.widths[:level]) + level * _COLUMN_GAP

    def _place(self, box: _Box, level: int, top: float) -> tuple[float, float]:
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
        x, width = self.left(level), self.widths[level]
        for child, middle in zip(box.below, middles, strict=True):
            self._join((x + width, y), (self.left(level + 1), middle), child)
        self.kinds.add(box.kind)
        self.boxes.append(
            self._node(box, x, y, width, height) if box.kind == "node" else self._note(box, x, y)
        )
        if self.interactive and any(child.kind == "node" for child in box.below):
            handle = svg.circle(x + width + 10, y, 7, PAPER, MUTED) + svg.text(
                x + width + 10, y, MINUS, 11
            )
            self.boxes.append(self._group(handle, "fold", box.node))
        return y, max(bottom, y + height / 2 + _ROW_GAP)

    def _is_principal(self, node: Node) -> bool:
        return node in self.outline.principal and self.outline.is_finished(self.outline.root)

    def _join(self, start: Point, end: Point, box: _Box) -> None:
        if box.kind == "pruned":
            color = _PRUNED if self.outline.is_finished(box.node) else FAINT
            self.edges.insert(0, _edge(start, end, color, 1.2, "3 3"))
        elif box.kind == "node" and self._is_principal(box.node):
            self.principal_edges.append(_edge(start, end, _PRINCIPAL, 3.5))
        else:
            self.edges.append(_edge(start, end, "#8b929e", 1))

    def _group(self, shapes: str, action: str | None, node: Node, **style: Any) -> str:
        if self.interactive and action:
            style |= {"data_action": action, "data_value": node.index}
        return svg.element("g", shapes, **style)

    def _note(self, box: _Box, x: float, y: float) -> str:
        pruned = box.kind == "pruned"
        ink = _PRUNED if pruned else MUTED
        if pruned and not self.outline.is_finished(box.node):
            box, ink = box._replace(label="…"), FAINT
        style: dict[str, Any] = {"rx": 3, "stroke_dasharray": "3 2"} if pruned else {"rx": 9}
        shapes = svg.rect(x, y - 9, box.width, 18, PAPER, stroke=ink, **style)
        shapes += svg.text(x + box.width / 2, y, box.label, _SMALL, ink)
        return self._group(shapes, None if pruned else "unfold", box.node, class_=box.kind)

    def _node(self, box: _Box, x: float, y: float, width: float, height: float) -> str:
        outline, node, top = self.outline, box.node, y - height / 2
        entered, principal = outline.is_entered(node), self._is_principal(node)
        reply, chance = outline.is_reply(node), outline.is_chance(node)
        self.kinds |= {"chance"} if chance else set()
        frame: dict[str, Any] = (
            {"stroke": _PRINCIPAL, "stroke_width": 2.5} if principal else {"stroke": MUTED}
        )
        shapes = [
            svg.rect(
                x, top, width, height, _REPLY_FILL if reply or chance else PAPER, rx=4, **frame
            )
        ]
        line = top + _ONE_LINE / 2 + bool(box.detail)
        corners = None if chance else _DOWN if reply else _UP
        shapes.append(_symbol(x + 12, line, corners, PAPER if reply or chance else INK))
        shapes.append(svg.text(x + 22, line, box.label, _SIZE, anchor="start"))
        if entered:
            shapes.append(svg.text(x + width - 6, line, box.value, _SIZE, anchor="end", bold=True))
        if entered and box.detail:
            shapes.append(svg.text(x + width / 2, top + 25, box.detail, _SMALL, "#444a55"))
        if chosen := node == outline.node and (self.interactive or outline.step is not None):
            ring = (x - 4, top - 4, width + 8, height + 8)
            shapes.append(svg.rect(*ring, "none", rx=7, stroke=HIGHLIGHT, stroke_width=2.5))
        classes = "node" + " principal" * principal + " chosen" * chosen
        return self._group(
            "".join(shapes), "choose", node, class_=classes, opacity=None if entered else 0.35
        )

    def legend(self) -> list[tuple[Callable[[float, float], str], str]]:
        outline, mover = self.outline, self.outline.board.turn
        if not outline.is_two_player:
            entries = [(lambda x, y: _symbol(x, y, _UP, INK), "the player moves")]
        else:
            roles = (" (MAX)", " (MIN)") if outline.view == "root" else ("", "")
            names = ("Black", "White")[::mover]
            entries = [
                (lambda x, y: _symbol(x, y, _UP, INK), f"{names[0]} to move{roles[0]}"),
                (lambda x, y: _symbol(x, y, _DOWN, PAPER), f"{names[1]} to move{roles[1]}"),
            ]
        if "chance" in self.kinds:
            entries.append((lambda x, y: _symbol(x, y, None, PAPER), "chance: the average"))
        entries.append(
            (
                lambda x, y: svg.line([(x - 8, y), (x + 8, y)], _PRINCIPAL, 3.5),
                "principal variation",
            )
        )
        if "pruned" in self.kinds:
            entries.append(
                (
                    lambda x, y: svg.line(
                        [(x - 8, y), (x + 8, y)], _PRUNED, 1.2, stroke_dasharray="3 3"
                    ),
                    "pruned",
                )
            )
        return entries


def _headings(outline: Outline) -> tuple[str, str]:
    root = outline.root
    size = counted(root.size, "node")
    effort = counted(root.visits, "visit") if root.visits is not None else f"Depth {root.depth}"
    folded = f", {len(outline.shown):,} shown" if len(outline.shown) < root.size else ""
    whose = outline.board.turn.name.title() if outline.view == "root" else "the side to move"
    kind = "Mean values" if outline.is_sampled else "Values"
    windows = "" if root.alpha is None else " and [alpha, beta] windows"
    meaning = f"{kind}{windows} are for {whose}"
    if not outline.is_two_player:
        meaning = f"{kind} count points from {'the root' if outline.is_sampled else 'each node'} on"
    return f"{effort}, {size}{folded}", meaning


def tree_drawing(outline: Outline, *, interactive: bool = False) -> Drawing:
    painter = _Painter(outline, interactive)
    width = max(_MIN_WIDTH, painter.left(len(painter.widths)) - _COLUMN_GAP + _PAD)
    title, meaning = _headings(outline)
    shapes = [
        svg.text(_PAD, 20, title, 14, anchor="start", bold=True),
        svg.text(_PAD, 39, meaning, 11, MUTED, "start"),
        *painter.edges,
        *painter.principal_edges,
        *painter.boxes,
    ]
    x, y = float(_PAD), painter.bottom + _LEGEND_LINE * 0.8
    for symbol, label in painter.legend():
        room = 26 + svg.text_width(label, _SMALL)
        if x + room > width:
            x, y = _PAD, y + _LEGEND_LINE
        shapes += [symbol(x + 8, y), svg.text(x + 21, y, label, _SMALL, MUTED, "start")]
        x += room
    return on_paper(shapes, width, y + _LEGEND_LINE * 0.8, f"Search tree. {title}")
