"""What the two drawings of a search tree share: the parts on view, the headings and the legend."""

from collections.abc import Callable
from typing import Any, NamedTuple

from plyground._base import svg
from plyground._base.search import Node
from plyground._base.svg import HIGHLIGHT, INK, MUTED, PAPER, Drawing, Point
from plyground._support.text import counted
from plyground.viz import _tree_words
from plyground.viz._numbers import MINUS
from plyground.viz._outline import Outline
from plyground.viz._picture import on_paper

PAD, HEADER = 14, 58
SIZE, SMALL = 12, 10.5
PRINCIPAL, DETAIL_INK, PRUNED_INK = "#0b4fa8", "#444a55", "#a84300"
#: Polygons around the origin.
UP, DOWN = ((-5, 4), (5, 4), (0, -5)), ((-5, -4), (5, -4), (0, 5))
_LEGEND_LINE = 20
_MIN_WIDTH = 470
_NAMED_PRUNED_MOVES = 3
_EDGE = "#8b929e"
_GLOSSARY = {
    "probe": "probe at x: a null window, which asks only which side of x a value is",
    "re-search": "re-search: a move searched again, since a first look found it good",
}


class Box(NamedTuple):
    """A node, or a note that follows its children, with the boxes below it."""

    node: Node
    kind: str  # "node", "more" or "pruned"
    label: str
    value: str = ""
    detail: str = ""
    below: tuple["Box", ...] = ()
    #: False if it belongs to a later step. It may then keep its place, but is not drawn.
    is_known: bool = True

    @property
    def note_width(self) -> float:
        return 14 + svg.text_width(self.label, SMALL)


def symbol(
    x: float,
    y: float,
    corners: tuple[Point, ...] | None,
    fill: str,
    scale: float = 1,
    ink: str = INK,
    **style: Any,
) -> str:
    """A triangle, or without corners a circle."""
    if corners is None:
        return svg.circle(x, y, 4.5 * scale, fill, ink, **style)
    points = [(x + across * scale, y + down * scale) for across, down in corners]
    return svg.line([*points, *points[:2]], ink, fill=fill, **style)


def _stroke(color: str, width: float, **style: str) -> Callable[[float, float], str]:
    return lambda x, y: svg.line([(x - 8, y), (x + 8, y)], color, width, **style)


def _query(x: float, y: float) -> str:
    return svg.text(x, y, "?", SIZE, MUTED, bold=True)


class Painter:
    """Draws an outline. A subclass says where its parts go."""

    def __init__(self, outline: Outline, interactive: bool) -> None:
        self.outline, self.interactive = outline, interactive
        self.edges: list[str] = []
        self.principal_edges: list[str] = []
        self.boxes: list[str] = []
        self.kinds: set[str] = set()

    def paint(self, root: Box) -> Point:
        """Adds the edges and the boxes, and returns their lower right corner."""
        raise NotImplementedError

    def box(self, node: Node) -> Box:
        outline, is_known = self.outline, self.outline.is_entered(node)
        children = outline.opened(node)
        below = [self.box(child) for child in children]
        if outline.hidden(node):
            below.append(self._folded_box(node))
        if node.pruned:
            pruned = self.pruned_boxes(node) if children else [self._pruned_note(node)]
            below += [box._replace(is_known=outline.is_finished(node)) for box in pruned]
        detail = outline.statistics(node) or (outline.window(node) if node.size > 1 else "")
        detail = "from the table" if node.cutoff == "table" else detail
        is_repeat = outline.is_repeat(node)
        if is_repeat:
            detail = f"re-search {detail}".strip()
        if is_known:
            kinds = {
                "chance": outline.is_chance(node),
                "pruned": node.pruned and outline.is_finished(node),
                "probe": outline.is_probe(node),
                "re-search": is_repeat,
            }
            self.kinds |= {kind for kind, applies in kinds.items() if applies}
        name, value = outline.name(node), outline.value(node)
        return Box(node, "node", name, value, detail, tuple(below), is_known)

    def _folded_box(self, node: Node) -> Box:
        outline = self.outline
        folded = outline.folded(node)
        if any(map(outline.is_entered, outline.opened(node))):
            finished = filter(outline.is_finished, folded)
            cut = sum(child.cutoff == "beta" and bool(child.pruned) for child in finished)
            label = f"+ {len(folded):,} more" + (f", {cut:,} cut off" if cut else "")
        else:
            label = f"+ {counted(sum(map(outline.known_size, folded)), 'node')}"
        return Box(node, "more", label, is_known=bool(folded))

    def _pruned_note(self, node: Node) -> Box:
        if node.cutoff == "width":
            label = f"{len(node.pruned):,} not deepened"
        elif len(node.pruned) > _NAMED_PRUNED_MOVES:
            label = f"\u00d7 {len(node.pruned):,} moves"
        else:
            label = "\u00d7 " + " ".join(map(self.outline.move_name, node.pruned))
        return Box(node, "pruned", label)

    def pruned_boxes(self, node: Node) -> list[Box]:
        """What stands for the pruned moves of a node that is unfolded."""
        return [self._pruned_note(node)]

    def corners(self, node: Node) -> tuple[Point, ...] | None:
        return None if self.outline.is_chance(node) else DOWN if self.outline.is_reply(node) else UP

    def is_principal(self, node: Node) -> bool:
        return node in self.outline.principal and self.outline.is_finished(self.outline.root)

    def join(self, route: list[Point], box: Box) -> None:
        """Adds the edge that leads to a box."""
        if box.kind == "pruned":
            self.edges.insert(0, svg.line(route, PRUNED_INK, 1.2, stroke_dasharray="3 3"))
        elif box.kind == "node" and self.is_principal(box.node):
            self.principal_edges.append(svg.line(route, PRINCIPAL, 3.5))
        else:
            self.edges.append(svg.line(route, _EDGE, 1))

    def group(self, shapes: str, action: str | None, node: Node, **style: Any) -> str:
        if self.interactive and action:
            style |= {"data_action": action, "data_value": node.index}
        return svg.element("g", shapes, **style)

    def add_note(self, box: Box, left: float, y: float) -> None:
        pruned = box.kind == "pruned"
        ink = PRUNED_INK if pruned else MUTED
        style: dict[str, Any] = {"rx": 3, "stroke_dasharray": "3 2"} if pruned else {"rx": 9}
        shapes = svg.rect(left, y - 9, box.note_width, 18, PAPER, stroke=ink, **style)
        shapes += svg.text(left + box.note_width / 2, y, box.label, SMALL, ink)
        action = None if pruned else "unfold"
        self.boxes.append(self.group(shapes, action, box.node, class_=box.kind))

    def add_node(self, node: Node, shapes: list[str], frame: tuple[float, ...]) -> None:
        """`frame` is its left, top, width and height."""
        outline, (x, y, width, height) = self.outline, frame
        if chosen := node == outline.node and (self.interactive or outline.step is not None):
            ring = (x - 4, y - 4, width + 8, height + 8)
            shapes = [*shapes, svg.rect(*ring, "none", rx=7, stroke=HIGHLIGHT, stroke_width=2.5)]
        classes = "node" + " principal" * self.is_principal(node) + " chosen" * chosen
        reading = self._for_screen_readers(node) if self.interactive else {}
        self.boxes.append(self.group("".join(shapes), "choose", node, class_=classes, **reading))

    def _for_screen_readers(self, node: Node) -> dict[str, Any]:
        outline = self.outline
        is_open = any(map(outline.is_entered, outline.opened(node)))
        return {
            "role": "treeitem",
            "aria_label": _tree_words.label(outline, node),
            "aria_level": outline.level(node) + 1,
            "aria_selected": str(node == outline.node).lower(),
            "aria_expanded": str(is_open).lower() if is_open or outline.folded(node) else None,
        }

    def add_fold_handle(self, box: Box, x: float, y: float) -> None:
        if self.interactive and box.kind == "node" and self.outline.can_fold(box.node):
            handle = svg.circle(x, y, 7, PAPER, MUTED) + svg.text(x, y, MINUS, 11)
            self.boxes.append(self.group(handle, "fold", box.node))

    def _legend(self) -> list[tuple[Callable[[float, float], str], str]]:
        outline, mover = self.outline, self.outline.maximizer
        if not outline.is_two_player:
            entries = [(lambda x, y: symbol(x, y, UP, INK), "the player moves")]
        else:
            roles = (" (MAX)", " (MIN)") if outline.view == "root" else ("", "")
            names = ("Black", "White")[::mover]
            entries = [
                (lambda x, y: symbol(x, y, UP, INK), f"{names[0]} to move{roles[0]}"),
                (lambda x, y: symbol(x, y, DOWN, PAPER), f"{names[1]} to move{roles[1]}"),
            ]
        if "chance" in self.kinds:
            entries.append((lambda x, y: symbol(x, y, None, PAPER), "chance: the average"))
        if outline.is_finished(outline.root):
            entries.append((_stroke(PRINCIPAL, 3.5), "principal variation"))
        if "pruned" in self.kinds:
            entries.append((_stroke(PRUNED_INK, 1.2, stroke_dasharray="3 3"), "pruned"))
        entries += [(_query, words) for kind, words in _GLOSSARY.items() if kind in self.kinds]
        return entries

    def _headings(self) -> tuple[str, str]:
        return _headings(self.outline)

    def drawing(self) -> Drawing:
        right, bottom = self.paint(self.box(self.outline.root))
        width = max(_MIN_WIDTH, right + PAD)
        title, meaning = self._headings()
        shapes = [
            svg.text(PAD, 20, title, 14, anchor="start", bold=True),
            svg.text(PAD, 39, meaning, 11, MUTED, "start"),
            *self.edges,
            *self.principal_edges,
            *self.boxes,
        ]
        x, y = float(PAD), bottom + _LEGEND_LINE * 0.8
        for mark, label in self._legend():
            room = 26 + svg.text_width(label, SMALL)
            if x + room > width:
                x, y = PAD, y + _LEGEND_LINE
            shapes += [mark(x + 8, y), svg.text(x + 21, y, label, SMALL, MUTED, "start")]
            x += room
        return on_paper(shapes, width, y + _LEGEND_LINE * 0.8, f"Search tree. {title}")


def _headings(outline: Outline) -> tuple[str, str]:
    root = outline.root
    size = counted(root.size, "node")
    effort = counted(root.visits, "visit") if root.visits is not None else f"Depth {root.depth}"
    folded = f", {len(outline.shown):,} shown" if len(outline.shown) < root.size else ""
    if not outline.is_finished(root):
        size, folded = counted(outline.known_size(root), "node"), " so far"
    whose = outline.maximizer.name.title() if outline.view == "root" else "the side to move"
    kind = "Mean values" if outline.is_sampled else "Values"
    windows = "" if root.alpha is None else " and [alpha, beta] windows"
    meaning = f"{kind}{windows} are for {whose}"
    if not outline.is_two_player:
        meaning = f"{kind} count points from {'the root' if outline.is_sampled else 'each node'} on"
    return f"{effort}, {size}{folded}", meaning
