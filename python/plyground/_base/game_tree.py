"""A game tree written out as nested lists."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from plyground import _core
from plyground._base.rules import Rules
from plyground._core import Color
from plyground._support import checks

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_NODES = 1_000_000

#: The indices that lead from the root to a node.
Path = tuple[int, ...]
#: A leaf's utility, or a node's children.
Tree: TypeAlias = "float | Sequence[Tree] | NDArray[Any]"


def _place(path: Path) -> str:
    return "tree" + "".join(f"[{index}]" for index in path)


class GameTree(Rules):
    """A textbook's tree: a list is a node, and a number is a leaf with that utility.

    MAX, who is Black, moves at the root, and the players alternate. A move is a child's index, and
    a state is the tuple of the moves so far. A search that is given no limit goes to the leaves.

    >>> GameTree([[3, 12, 8], [2, 4, 6], [14, 5, 2]]).board().legal_moves()
    [0, 1, 2]
    """

    __module__ = "plyground"

    def __init__(self, tree: Tree) -> None:
        self._children: dict[Path, range] = {}
        self._leaves: dict[Path, float] = {}
        self._add(tree, ())
        self._search_depth = max(1, *map(len, self._leaves))

    def _add(self, node: Any, path: Path) -> None:
        size = node.size if isinstance(node, np.ndarray) else 1
        nodes = len(self._children) + len(self._leaves) + size
        if len(path) > _core.MAX_DEPTH or nodes > _MAX_NODES:
            raise ValueError(f"a tree has at most {_core.MAX_DEPTH} plies and {_MAX_NODES:,} nodes")
        is_array = getattr(node, "ndim", 0) > 0
        if is_array or (isinstance(node, Sequence) and not isinstance(node, str | bytes)):
            if len(node) == 0:
                raise ValueError(f"{_place(path)} is empty, but a node needs a child")
            self._children[path] = range(len(node))
            for index, child in enumerate(node):
                self._add(child, (*path, index))
        elif not isinstance(node, numbers.Real):
            raise TypeError(f"{_place(path)} must be a list or a number, not {reprlib.repr(node)}")
        elif not checks.is_finite(node):
            raise ValueError(f"{_place(path)} must be finite, and fit a float")
        else:
            self._leaves[path] = float(node)

    def initial(self) -> Path:
        """The root, to which no move has led."""
        return ()

    def to_move(self, state: Path) -> Color:
        """Black at an even depth, and White at an odd one."""
        return Color.WHITE if len(state) % 2 else Color.BLACK

    def actions(self, state: Path) -> range:
        """The indices of the node's children."""
        return self._children[state]

    def result(self, state: Path, action: int) -> Path:
        """The child with that index."""
        return (*state, action)

    def is_terminal(self, state: Path) -> bool:
        """Whether the node is a leaf."""
        return state in self._leaves

    def utility(self, state: Path) -> float:
        """The leaf's number."""
        return self._leaves[state]

    def render(self, state: Path) -> str:
        """The part of the tree below the node."""
        return self._written(state, levels=3)

    def _written(self, path: Path, levels: int) -> str:
        if path in self._leaves:
            return f"{self._leaves[path]:.10g}"
        shown = self._children[path][: 6 if levels else 0]
        children = [self._written((*path, index), levels - 1) for index in shown]
        return f"[{', '.join(children + ['...'] * (shown != self._children[path]))}]"

    def __repr__(self) -> str:
        return f"GameTree({self.render(())})"
