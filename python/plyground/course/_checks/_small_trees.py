"""Game trees of a few numbers, on which a mistake that needs some depth is easiest to follow.

They only illustrate: a search may rightly be written for one game, so they fail nobody.
"""

import itertools
import random
from collections.abc import Iterator
from typing import Any, TypeAlias

from plyground._base.rules import Rules
from plyground._core import Color
from plyground.course._checks._comparison import Case

#: A leaf's value for MAX, or a node's children. All leaves are at one depth.
Tree: TypeAlias = Any

_TREES_A_DEPTH, _MAX_DEPTH = 100, 5
_MAX_VALUE = 99
#: How often a node is one that its ply already has, which makes a transposition.
_SHARED = 0.3


class SmallTree(Rules):
    """A state is a ply and a subtree, so equal subtrees are one position. No game ends."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def initial(self) -> tuple[int, Tree]:
        return 0, self.tree

    def to_move(self, state: tuple[int, Tree]) -> Color:
        return Color.WHITE if state[0] % 2 else Color.BLACK

    def actions(self, state: tuple[int, Tree]) -> range:
        return range(len(state[1]) if isinstance(state[1], tuple) else 1)

    def result(self, state: tuple[int, Tree], action: int) -> tuple[int, Tree]:
        ply, node = state
        return ply + 1, node[action] if isinstance(node, tuple) else node

    def is_terminal(self, state: tuple[int, Tree]) -> bool:
        return False

    def utility(self, state: tuple[int, Tree]) -> float:
        return 0

    def render(self, state: tuple[int, Tree]) -> str:
        return str(state[1]).replace(",)", ")").replace("(", "[").replace(")", "]")


def first_leaf(board: Any) -> float:
    """The evaluator of a `SmallTree`."""
    return int(_leaves(board.state[1])[0] * board.turn)


def _leaves(tree: Tree) -> list[int]:
    return (
        [leaf for child in tree for leaf in _leaves(child)] if isinstance(tree, tuple) else [tree]
    )


def _depth(tree: Tree) -> int:
    return 1 + _depth(tree[0]) if isinstance(tree, tuple) else 0


def case(tree: Tree) -> Case:
    return Case(SmallTree(tree).board(), _depth(tree), first_leaf)


def tree_of(case: Case) -> Tree | None:
    return case.board.rules.tree if case.evaluator is first_leaf else None  # type: ignore[attr-defined]


def size(tree: Tree) -> tuple[int, ...]:
    leaves = _leaves(tree)
    return _depth(tree), len(leaves), sum(leaf < 0 for leaf in leaves), sum(map(abs, leaves))


def _grown(depth: int, rng: random.Random) -> Tree:
    known: list[list[Tree]] = [[] for _ in range(depth + 1)]

    def grow(left: int) -> Tree:
        if not left:
            return rng.randint(-_MAX_VALUE, _MAX_VALUE)
        if known[left] and rng.random() < _SHARED:
            return rng.choice(known[left])
        known[left].append(tuple(grow(left - 1) for _ in range(rng.choice((2, 2, 3)))))
        return known[left][-1]

    return grow(depth)


def cases(depth: int) -> list[Case]:
    """Random trees of every depth up to this one."""
    rng, depths = random.Random(0), range(1, min(depth, _MAX_DEPTH) + 1)
    return [case(_grown(each, rng)) for each in depths for _ in range(_TREES_A_DEPTH)]


def _replaced(tree: Tree, changes: dict[Tree, Tree]) -> Tree:
    """Changes a subtree wherever it stands, so that a transposition stays one."""
    if tree in changes or not isinstance(tree, tuple):
        return changes.get(tree, tree)
    return tuple(_replaced(child, changes) for child in tree)


def _nodes(tree: Tree) -> Iterator[Tree]:
    if isinstance(tree, tuple):
        yield tree
        yield from itertools.chain.from_iterable(map(_nodes, tree))


def _without_a_branch(tree: Tree) -> Iterator[Tree]:
    for at, child in enumerate(tree) if isinstance(tree, tuple) else ():
        if len(tree) > 1:
            yield tree[:at] + tree[at + 1 :]
        yield from ((*tree[:at], less, *tree[at + 1 :]) for less in _without_a_branch(child))


def neighbours(tree: Tree) -> Iterator[Tree]:
    """A child as the root, the tree without one branch, or the tree with plainer numbers."""
    values = sorted(set(_leaves(tree)))
    if _depth(tree) > 1:
        yield from (_replaced(child, {value: -value for value in values}) for child in tree)
    for node in _nodes(tree):
        for at in range(len(node)) if len(node) > 1 else ():
            yield _replaced(tree, {node: node[:at] + node[at + 1 :]})
    yield from _without_a_branch(tree)
    yield _replaced(tree, {value: rank for rank, value in enumerate(values, 1)})
