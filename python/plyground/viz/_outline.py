"""Which nodes of a search tree are on view, and what is known of each at a step of the search."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import Any, Literal

from plyground._base.registry import describe
from plyground._base.search import Node, SearchResult
from plyground._core import Color
from plyground._support import checks
from plyground._support.text import counted
from plyground.viz import _boards, _numbers

View = Literal["root", "mover"]

MAX_SHOWN = 2000
#: How many of a node's children unfold at a time.
_FAMILY = 6


class Outline:
    """A traced search, folded.

    Attributes:
        shown: The nodes on view, by index. The parent of each is among them.
        maximizer: MAX: the root's mover, or Black where values are a user's utilities.
        principal: The nodes of the principal variation.
        step: How many nodes the search entered before the present one; None once it is finished.
        node: The node whose board is on view.
    """

    def __init__(self, source: SearchResult | Node, max_nodes: int, view: View) -> None:
        if not isinstance(source, SearchResult | Node):
            found = type(source).__name__
            raise TypeError(f"expected the result of search(board, trace=True), not {found}")
        root = source if isinstance(source, Node) else source.tree
        if root is None:
            raise ValueError(
                "this search has no tree: call search(board, trace=True) on an agent that searches"
            )
        checks.choice("view", view, ("root", "mover"))
        self.max_nodes = checks.integer("max_nodes", max_nodes, 1, MAX_SHOWN)
        self.root = self.node = root
        self.view, self.board = view, root.board()
        self.game = describe(self.board)
        self.is_two_player = self.game.players == 2
        if view == "mover" and not self.is_two_player:
            checks.warn(f'view="mover" has no effect: {self.game.title} has one player')
        self.maximizer = self.board.turn if self.game.is_native else Color.BLACK
        self.is_sampled = root.visits is not None
        self.step: int | None = None
        self._root_ply = len(root.path)
        self._children: dict[Node, list[Node]] = {}
        self._turns: dict[Node, Color] = {}
        self._bounds: dict[Node, int] = {}
        self._levels: dict[Node, int] = {}
        self._repeats: dict[Node, set[Node]] = {}
        self.principal = self._principal(None if isinstance(source, Node) else source.pv)
        self.shown = {node.index: node for node in self.principal[: self.max_nodes]}
        self._fill()
        #: Nodes on view only because the present step is inside them.
        self._passing: list[Node] = []

    def children(self, node: Node) -> list[Node]:
        """In the order searched; in MCTS, the most visited first, and of those the best."""
        if node not in self._children:
            children = self._children[node] = node.children
            if self.is_sampled:
                children.sort(key=lambda child: (-(child.visits or 0), -self.worth(child, node)))
        return self._children[node]

    def _turn(self, node: Node) -> Color:
        """Who moves, which may be `CHANCE`. Turns need not alternate, so the board is asked."""
        if node not in self._turns:
            self._turns[node] = node.board().turn if self.is_two_player else Color.BLACK
        return self._turns[node]

    def side(self, node: Node) -> Color:
        """Whose numbers the node holds."""
        return turn if isinstance(turn := self._turn(node), Color) else Color.BLACK

    def worth(self, child: Node, node: Node) -> float:
        """The child's score for the side of the node above it."""
        return (child.score or 0) * self.side(child) * self.side(node)

    def _best_child(self, node: Node) -> Node | None:
        if self.is_chance(node) and not (self.is_sampled and self.game.is_native):
            return None
        if self.is_sampled:
            return next(iter(self.children(node)), None)
        # A move that was searched again counts as it was searched last.
        latest = {child.move: child for child in self.children(node)}
        tried = [child for move, child in latest.items() if move not in node.pruned]
        if node.score is None or self.bound(node):
            return None
        return max(tried, key=lambda child: self.worth(child, node), default=None)

    def _principal(self, moves: list[Any] | None) -> list[Node]:
        line = [self.root]
        while moves is None and (best := self._best_child(line[-1])):
            line.append(best)
        for move in moves or ():
            searched = [child for child in self.children(line[-1]) if child.move == move]
            if not searched or self.is_chance(line[-1]):
                break
            line.append(searched[-1])
        return line

    def hidden(self, node: Node) -> list[Node]:
        """The children that are folded away, those most worth seeing first."""
        children = self.children(node)
        if not (self.is_two_player or self.is_sampled):
            children = sorted(children, key=lambda child: (-child.depth, -(child.score or 0)))
        elif node.cutoff == "beta":
            children = children[-1:] + children[:-1]
        return [child for child in children if child.index not in self.shown]

    def _fill(self) -> None:
        """Unfolds a few children at a time: of the nodes nearest the root, or most visited."""
        queue = [(0, 0, self.root.index)]
        while queue and (room := self.max_nodes - len(self.shown)) > 0:
            turn, priority, index = heapq.heappop(queue)
            node = self.shown[index]
            hidden = self.hidden(node)
            on_view = len(self.children(node)) - len(hidden)
            # Folding a single child away would save no space.
            count = len(hidden) if len(hidden) <= _FAMILY + 1 else _FAMILY - (on_view == 1)
            opened = hidden[: min(room, count)]
            self.shown |= {child.index: child for child in opened}
            if len(opened) < len(hidden):
                heapq.heappush(queue, (turn + 1, priority, index))
            on_line = [c for c in self.children(node) if not turn and c in self.principal]
            for child in opened + on_line:
                rank = -(child.visits or 0) if self.is_sampled else priority + 1
                heapq.heappush(queue, (0, rank, child.index))

    def folded(self, node: Node) -> list[Node]:
        """The hidden children that the search has entered by this step."""
        return list(filter(self.is_entered, self.hidden(node)))

    def opened(self, node: Node) -> list[Node]:
        """The children on view, whether or not the search has entered them yet."""
        return [child for child in self.children(node) if child.index in self.shown]

    def in_reading_order(self, node: Node) -> Iterator[Node]:
        """The node and all that are on view below it, each before its children."""
        yield node
        for child in self.opened(node):
            yield from self.in_reading_order(child)

    def unfold(self, node: Node) -> None:
        self._passing.clear()
        room = max(0, min(2 * _FAMILY, MAX_SHOWN - len(self.shown)))
        self.shown |= {child.index: child for child in self.folded(node)[:room]}

    def _is_below(self, node: Node, above: Node) -> bool:
        return above.index < node.index < above.index + above.size

    def can_fold(self, node: Node) -> bool:
        """The way to the present step stays open."""
        holds_step = self.step is not None and self._is_below(self.node, node)
        return not holds_step and any(map(self.is_entered, self.opened(node)))

    def fold(self, node: Node) -> None:
        if self.can_fold(node):
            self.shown = {at: n for at, n in self.shown.items() if not self._is_below(n, node)}
            self.node = node if self._is_below(self.node, node) else self.node

    def go_to(self, step: int | None) -> None:
        """Moves to a step, and unfolds the way to its node until the search has left it."""
        for node in self._passing:
            self.shown.pop(node.index, None)
        self.step, self.node, self._passing = step, self.root, []
        wanted = self.root.index + (step or 0)
        while self.node.index != wanted:
            entered = [child for child in self.children(self.node) if child.index <= wanted]
            entered.sort(key=lambda child: child.index)
            self._passing += [c for c in entered[-_FAMILY:] if c.index not in self.shown]
            self.node = entered[-1]
        self.shown |= {node.index: node for node in self._passing}

    def is_entered(self, node: Node) -> bool:
        return self.step is None or self.is_sampled or node.index <= self.root.index + self.step

    def is_finished(self, node: Node) -> bool:
        last = node.index + node.size - 1
        return self.step is None or self.is_sampled or last <= self.root.index + self.step

    def known_size(self, node: Node) -> int:
        """How many nodes, from this one down, the search has entered by this step."""
        if self.step is None or self.is_finished(node):
            return node.size
        return max(0, self.root.index + self.step + 1 - node.index)

    def parent(self, node: Node) -> Node | None:
        """None at the root on view, which may be any node of the search."""
        return None if node == self.root else node.parent

    def level(self, node: Node) -> int:
        """How far below the root on view it is."""
        if node not in self._levels:
            parent = self.parent(node)
            self._levels[node] = 0 if parent is None else self.level(parent) + 1
        return self._levels[node]

    def is_probe(self, node: Node) -> bool:
        """Whether its window is null: no score fits between alpha and beta."""
        if node.alpha is None or node.beta is None:
            return False
        return node.alpha < node.beta == math.nextafter(node.alpha, math.inf)

    def is_repeat(self, node: Node) -> bool:
        """Whether its move was searched before from the same parent, as after a probe."""
        if (parent := self.parent(node)) is None or self.is_chance(parent):
            return False
        if parent not in self._repeats:
            firsts = {child.move: child for child in reversed(self.children(parent))}
            self._repeats[parent] = set(self.children(parent)) - set(firsts.values())
        return node in self._repeats[parent]

    def is_reply(self, node: Node) -> bool:
        """Whether the node's numbers are MIN's."""
        return self.is_two_player and self.side(node) != self.maximizer

    def is_chance(self, node: Node) -> bool:
        """Whether the node is worth an average, as a random opponent's is too."""
        if not isinstance(self._turn(node), Color):
            return True
        if node.size == 1:
            return False
        first = self.children(node)[0]
        return first.probability is not None or self._is_sample(first)

    def _is_sample(self, node: Node) -> bool:
        # A user's move may itself be None.
        return self.game.is_native and node.move is None

    def sign(self, node: Node) -> int:
        """What turns the node's own numbers into those on view."""
        return -1 if self.view == "root" and self.is_reply(node) else 1

    def bound(self, node: Node) -> int:
        """1 if the true score may be higher than the node's, -1 if lower, and 0 if it is exact."""
        if node.score is None or node.alpha is None or node.beta is None:
            return 0
        if node not in self._bounds:
            bound = (node.score >= node.beta) - (node.score <= node.alpha)
            # At or beyond the window's ends too, a score is exact if nothing below it was left out.
            # A textbook's figure says so. The large trees of built-in games do only at a leaf.
            gaps = (below.pruned or below.cutoff == "table" for below in node.walk())
            is_whole = bound and (node.size == 1 or not self.game.is_native) and not any(gaps)
            self._bounds[node] = 0 if is_whole else bound
        return self._bounds[node]

    def move_name(self, move: Any) -> str:
        return _boards.move_name(self.board, move)

    def name(self, node: Node) -> str:
        if node.parent is None:
            return "root"
        return self.game.chance_name if self._is_sample(node) else self.move_name(node.move)

    def probability(self, node: Node) -> str:
        """That of the outcome that led here, or nothing after a move."""
        return "" if node.probability is None else f"p = {_numbers.probability(node.probability)}"

    def number(self, score: float) -> str:
        if self.game.is_native:
            return _numbers.score(score)
        return _numbers.utility(score, 3 if self.is_sampled else 4)

    def _written(self, node: Node, score: float | None, bound: int) -> str:
        if score is None:
            return "…"
        if not self.is_two_player and _numbers.is_decided(score):
            return "game over"
        relation = ("", "≥ ", "≤ ")[bound * self.sign(node)]
        return relation + self.number(score * self.sign(node))

    def final_value(self, node: Node) -> str:
        """The score that was backed up, such as "12" or "≥ 3"."""
        return self._written(node, node.score, self.bound(node))

    def value(self, node: Node) -> str:
        """The score as far as it is known at this step."""
        if self.is_finished(node):
            return self.final_value(node)
        if not self.is_two_player or self.is_chance(node):
            return self._written(node, None, 0)
        # A child that gives only a ceiling promises this node nothing.
        sure = [
            self.worth(child, node)
            for child in self.children(node)
            if self.is_finished(child)
            and child.score is not None
            and self.bound(child) * self.side(child) * self.side(node) >= 0
        ]
        return self._written(node, max(sure, default=None), 1)

    def probed(self, node: Node) -> tuple[float, int]:
        """What a probe asks, in the numbers on view: is the value above (1) or below (-1) this?"""
        prober = node
        while self.is_probe(prober) and (above := prober.parent) is not None:
            prober = above
        # The score is the alpha of the side that began the probe.
        end, side = (node.alpha, 1) if self.side(node) == self.side(prober) else (node.beta, -1)
        return (end or 0) * self.sign(node), side * self.sign(node)

    def window(self, node: Node) -> str:
        """Alpha and beta on entry, or nothing in a search without them."""
        if node.alpha is None or node.beta is None:
            return ""
        if self.is_probe(node):
            return f"probe at {self.number(self.probed(node)[0])}"
        ends = [self.sign(node) * end for end in (node.alpha, node.beta)][:: self.sign(node)]
        return f"[{', '.join(map(self.number, ends))}]"

    def statistics(self, node: Node) -> str:
        """Visits and prior, or nothing in a search without them."""
        if node.visits is None:
            return ""
        prior = "" if node.prior is None else f", prior {_numbers.short(100 * node.prior, 2)}%"
        return counted(node.visits, "visit") + prior

    def line(self, node: Node) -> str:
        """The moves from the root on view."""
        return " ".join(map(self.move_name, node.path[self._root_ply :]))
