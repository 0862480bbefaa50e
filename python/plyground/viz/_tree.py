"""A search tree to step through."""

from typing import Literal

from plyground._base.search import Node, SearchResult
from plyground._base.svg import Drawing
from plyground._support import checks
from plyground.viz import _tree_words
from plyground.viz._cells import in_words
from plyground.viz._outline import Outline
from plyground.viz._picture import Picture, side_by_side, titled
from plyground.viz._tree_downward import Downward
from plyground.viz._tree_rightward import Rightward
from plyground.viz._widget import (
    STEPPING_KEYS,
    Chart,
    Screen,
    Slider,
    Widget,
    stepped,
    stepping_buttons,
)

#: The least and the most pixels across a node's board.
_BOARD_WIDTHS = (220, 320)
#: A tree that would take more pixels across is not drawn downwards unasked.
_MAX_DOWNWARD_WIDTH = 1100
_KEYS = {
    **STEPPING_KEYS,
    "ArrowUp": "above",
    "ArrowDown": "below",
    "Enter": "toggle",
    " ": "toggle",
    "+": "open",
    "-": "close",
}


class TreeWidget(Widget):
    """A search tree, as `tree` returns it. Choose a node for its board, or step through them."""

    def __init__(
        self,
        result: SearchResult | Node,
        *,
        max_nodes: int = 40,
        view: Literal["root", "mover"] = "root",
        direction: Literal["down", "right"] | None = None,
        states: bool = False,
    ) -> None:
        outline = self._outline = Outline(result, max_nodes, view)
        self._states = checks.flag("states", states)
        if direction is not None:
            checks.choice("direction", direction, ("down", "right"))
        if states and direction == "right":
            raise ValueError('states=True needs direction="down"')
        self._is_downward = direction == "down" or self._states
        if direction is None and not (self._states or outline.game.is_native):
            self._is_downward = Downward(outline, False).drawing().width <= _MAX_DOWNWARD_WIDTH
        super().__init__()

    @property
    def step(self) -> int | None:
        """The place in the order of the search, from 0 at the root; None once it is finished.

        Set it to show what the search knew then.
        """
        return self._outline.step

    @step.setter
    def step(self, step: int | None) -> None:
        with self._lock:
            last = self._outline.root.size - 1
            self._outline.go_to(checks.optional_integer("step", step, 0, last))
            self._refresh()

    @property
    def node(self) -> Node:
        """The node whose board is on view."""
        return self._outline.node

    def picture(self) -> Picture:
        """The tree as it is folded now. At a step, that node's board stands beside it."""
        with self._lock:
            drawing = self._drawing(interactive=False)
            if self.step is None:
                return Picture(drawing)
            board = self._outline.game.drawing(self.node.board())
            words = _tree_words.explanation(self._outline)
            return Picture(titled(side_by_side([board, drawing], 2), words))

    def _drawing(self, *, interactive: bool) -> Drawing:
        if self._is_downward:
            return Downward(self._outline, interactive, self._states).drawing()
        return Rightward(self._outline, interactive).drawing()

    def _position(self) -> int:
        """The slider's place, which runs one past the last node, to the finished search."""
        return self._outline.root.size if self.step is None else self.step

    def _origin(self) -> int:
        """Where Back and Next start from: in the finished search, at any node that was chosen."""
        outline = self._outline
        return self.node.index - outline.root.index or self._position()

    def _choose(self, node: Node) -> None:
        if self.step is None:
            self._outline.node = node
        else:
            self._outline.go_to(node.index - self._outline.root.index)

    def _act(self, action: str, value: int) -> None:
        outline, end = self._outline, self._outline.root.size
        if action == "toggle":
            action = "close" if outline.can_fold(self.node) else "open"
        match action, outline.shown.get(value):
            case "choose", Node() as node:
                self._choose(node)
            case "fold", Node() as node:
                outline.fold(node)
            case "unfold", Node() as node:
                outline.unfold(node)
            case "close", _:
                outline.fold(self.node)
            case "open", _:
                outline.unfold(self.node)
            case "above" | "below", _:
                nodes = list(outline.in_reading_order(outline.root))
                place = nodes.index(self.node) + (1 if action == "below" else -1)
                if 0 <= place < len(nodes):
                    self._choose(nodes[place])
            case "start" | "back" | "next" | "end" | "seek", _:
                position = stepped(action, value, self._origin(), end)
                outline.go_to(None if position == end else position)

    def _screen(self) -> Screen:
        end, position = self._outline.root.size, self._position()
        label = "Search finished" if self.step is None else f"Node {position + 1:,} of {end:,}"
        board = self.node.board()
        drawing = self._outline.game.drawing(board)
        return Screen(
            drawing,
            in_words(board, drawing),
            _tree_words.explanation(self._outline),
            stepping_buttons(self._origin(), end),
            slider=Slider(label, position, end),
            chart=Chart(self._drawing(interactive=True), "tree"),
            board_width=min(max(drawing.width, _BOARD_WIDTHS[0]), _BOARD_WIDTHS[1]),
            keys=_KEYS,
        )


def tree(
    result: SearchResult | Node,
    *,
    max_nodes: int = 40,
    view: Literal["root", "mover"] = "root",
    direction: Literal["down", "right"] | None = None,
    states: bool = False,
) -> TreeWidget:
    """Shows a search's tree: its values, windows, principal variation and pruned moves.

    For MCTS it shows visits and priors.

    Args:
        result: What `agent.search(board, trace=True)` returned, or any node of it.
        max_nodes: How many nodes to show at first, up to 2,000. The rest are folded.
        view: "root" gives all numbers for MAX, as a textbook does. That is the root's mover, or
            Black in a game written in Python, whose numbers are then its utilities. "mover" gives
            each node's for its own mover, as `Node` and negamax do.
        direction: "down" draws a textbook's figure, and "right" boxes, which suit a large tree.
            By default it is "down" for a game written in Python, if that fits on a page.
        states: Draws each node's position under it, in a tree that runs down.
    """
    return TreeWidget(result, max_nodes=max_nodes, view=view, direction=direction, states=states)
