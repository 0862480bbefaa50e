"""A search tree as a textbook draws it: triangles, with the root at the top."""

from typing import NamedTuple

from plyground._base import svg
from plyground._base.search import Node
from plyground._base.svg import INK, MUTED, PAPER, Drawing, Point
from plyground.viz._outline import Outline
from plyground.viz._tree_painter import (
    DETAIL_INK,
    DOWN,
    HEADER,
    PAD,
    PRINCIPAL,
    PRUNED_INK,
    SIZE,
    SMALL,
    UP,
    Box,
    Painter,
    symbol,
)

#: Half the width and the height of a node's triangle or circle.
_RADIUS = 12.5
_SYMBOL_SCALE = _RADIUS / 5
_LINE, _VALUE_SIZE = 14, 14
_SIBLING_GAP, _FAMILY_GAP, _ROW_GAP = 10, 14, 40
_ROLES: dict[object, str] = {UP: "MAX", DOWN: "MIN", None: "CHANCE"}
_ROLE_WIDTH = 64
#: More pruned moves than this share one note.
_DRAWN_PRUNED_MOVES = 6
#: The most pixels across a node's board, and the largest scale.
_STATE_WIDTH, _STATE_SCALE = 110, 0.75


class _Figure(NamedTuple):
    """A box, measured."""

    box: Box
    #: The lines over the symbol, and under it.
    over: list[str]
    under: list[str]
    state: Drawing | None
    #: How far it reaches to the left and to the right of its middle.
    reach: tuple[float, float]
    below: list["_Figure"]
    #: Where the middles of those lie, from its own.
    offsets: list[float]
    #: How far it reaches with all of them.
    extent: tuple[float, float]

    @property
    def drop(self) -> float:
        """How far it goes on below its symbol."""
        return _LINE * len(self.under) + (self.state.height + 4 if self.state else 0)


class Downward(Painter):
    def __init__(self, outline: Outline, interactive: bool, states: bool = False) -> None:
        super().__init__(outline, interactive)
        self.states = states

    def pruned_boxes(self, node: Node) -> list[Box]:
        if node.cutoff == "width" or len(node.pruned) > _DRAWN_PRUNED_MOVES:
            return super().pruned_boxes(node)
        return [Box(node, "pruned", self.outline.move_name(move), "\u00d7") for move in node.pruned]

    def _state(self, node: Node) -> Drawing:
        game, board = self.outline.game, node.board()
        if game.grid is None:
            return svg.preformatted(str(board)).scaled(_STATE_SCALE)
        drawing = game.drawing(board)
        return drawing.scaled(min(_STATE_SCALE, _STATE_WIDTH / drawing.width))

    def _measure(self, box: Box) -> _Figure:
        outline, node, is_node = self.outline, box.node, box.kind == "node"
        over = [box.label] if box.value and not (is_node and node == outline.root) else []
        under, beside, state = [], 0.0, None
        if is_node:
            over += filter(None, [outline.probability(node)])
            # Room for the final value too, so that the nodes keep still from step to step.
            final = outline.final_value(node)
            values = box.value, f"≥ {final}" if box.below and final[0] not in "≤≥" else final
            beside = 4 + max(svg.text_width(value, _VALUE_SIZE) for value in values)
            under = [box.value] * (not box.below) + [box.detail] * bool(box.detail)
            state = self._state(node) if self.states else None
        widths = [svg.text_width(line, SMALL) for line in over + under]
        widths += [2 * _RADIUS if box.value else box.note_width, state.width if state else 0]
        half = max(*widths, 0 if box.below else beside) / 2
        reach = half, max(half, _RADIUS + beside if box.below else 0)
        below = [self._measure(child) for child in box.below]
        offsets, end = [], 0.0
        for child in below:
            offsets.append(end + child.extent[0])
            end = offsets[-1] + child.extent[1] + _SIBLING_GAP
        extent = reach
        if below:
            middle = (offsets[0] + offsets[-1]) / 2
            offsets = [offset - middle for offset in offsets]
            # A family stands apart from its cousins, which is needed only at the lowest level.
            margin = 0 if any(child.below for child in below) else _FAMILY_GAP / 2
            sides = middle + margin, end - _SIBLING_GAP - middle + margin
            extent = max(reach[0], sides[0]), max(reach[1], sides[1])
        return _Figure(box, over, under, state, reach, below, offsets, extent)

    def paint(self, root: Box) -> Point:
        figure = self._measure(root)
        row, top = [(PAD + _ROLE_WIDTH + figure.extent[0], figure)], float(HEADER)
        right = row[0][0] + figure.extent[1]
        starts: list[Point | None] = [None]
        while row:
            y = top + _LINE * max(len(each.over) for _, each in row) + _RADIUS
            self._add_role([each.box for _, each in row if each.box.is_known], y)
            for (x, each), start in zip(row, starts, strict=True):
                # Later steps keep their room, so that the nodes stand still while the tree grows.
                if not each.box.is_known:
                    continue
                if start is not None:
                    end = y - _RADIUS - _LINE * len(each.over) if each.box.value else y - 9
                    self.join([start, (x, top - 1), (x, end - 1)], each.box)
                self._add_figure(each, x, y)
            bottom = y + _RADIUS + max(each.drop for _, each in row)
            starts = [(x, y + _RADIUS + each.drop + 2) for x, each in row for _ in each.below]
            row = [
                (x + offset, child)
                for x, each in row
                for offset, child in zip(each.offsets, each.below, strict=True)
            ]
            top = bottom + _ROW_GAP
        return right, bottom + _LINE / 2

    def _add_role(self, row: list[Box], y: float) -> None:
        """Names who moves in a row, if it is the same all along."""
        roles = {self.corners(box.node) for box in row if box.kind == "node" and box.node.size > 1}
        if len(roles) == 1 and self.outline.is_two_player and self.outline.view == "root":
            self.boxes.append(
                svg.text(PAD, y, _ROLES[roles.pop()], SIZE, MUTED, "start", bold=True)
            )

    def _add_figure(self, figure: _Figure, x: float, y: float) -> None:
        box, node = figure.box, figure.box.node
        if not box.value:
            self.add_note(box, x - box.note_width / 2, y)
            return
        top = y - _RADIUS - _LINE * len(figure.over)
        ink = PRUNED_INK if box.kind == "pruned" else INK
        frame = x - figure.reach[0], top, sum(figure.reach), y + _RADIUS + figure.drop - top
        # The first shape takes the clicks that fall between the others.
        shapes = [svg.rect(*frame, "transparent")]
        for number, line in enumerate(figure.over):
            shapes.append(svg.text(x, top + (number + 0.5) * _LINE, line, SMALL, ink))
        if box.kind == "pruned":
            shapes.append(symbol(x, y, None, PAPER, _SYMBOL_SCALE, ink, stroke_dasharray="3 2"))
            shapes.append(svg.text(x, y, box.value, 16, ink))
            self.boxes.append(self.group("".join(shapes), None, node, class_="pruned"))
            return
        corners, ink = self.corners(node), PRINCIPAL if self.is_principal(node) else INK
        shapes.append(symbol(x, y, corners, ink if corners == UP else PAPER, _SYMBOL_SCALE, ink))
        shapes += self._numbers(figure, x, y)
        if figure.state is not None:
            state_top = y + _RADIUS + figure.drop - figure.state.height
            shapes.append(figure.state.at(x - figure.state.width / 2, state_top))
        self.add_node(node, shapes, frame)
        self.add_fold_handle(box, x, y + _RADIUS + figure.drop + 12)

    def _numbers(self, figure: _Figure, x: float, y: float) -> list[str]:
        """A leaf's value goes under it, and any other's beside it."""
        box, first = figure.box, y + _RADIUS + _LINE / 2 + 1
        at, anchor = ((x + _RADIUS + 3, y), "start") if box.below else ((x, first), "middle")
        shapes = [svg.text(*at, box.value, _VALUE_SIZE, anchor=anchor, bold=True)]
        if box.detail:
            line = first + _LINE * (len(figure.under) - 1)
            shapes.append(svg.text(x, line, box.detail, SMALL, DETAIL_INK))
        return shapes
