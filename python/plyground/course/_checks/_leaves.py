"""Which leaves a student's search visited, as its calls of the evaluator tell."""

import collections
import functools
from typing import NamedTuple

from plyground._base.registry import describe
from plyground._core import Board
from plyground.course._calls import Path, steps_of
from plyground.course._checks._comparison import Case
from plyground.course._checks._scores import Run
from plyground.course._checks._textbook import Textbook


class _Family(NamedTuple):
    """The calls about the children of one node on the last ply but one."""

    #: Each with its place among all the calls.
    calls: list[tuple[int, Path]]
    #: The first calls, if they went through every unfinished child, as ordering the moves does.
    sweep: list[Path]
    #: Whether the position of every unfinished child was evaluated, here or by another route.
    is_complete: bool


class Observation:
    """A run's calls of the evaluator, placed in the tree.

    A finished game and an answer from a table make no call. Taking them as tried last only widens
    the windows that the textbook has elsewhere, so it cannot fail a right search.
    """

    def __init__(self, case: Case, run: Run, textbook: Textbook) -> None:
        self.case, self.run, self._textbook = case, run, textbook
        self._boards = {(): case.board}
        start = len(steps_of(case.board))
        placed = (self._placed(steps[start:], key) for steps, key in run.calls)
        paths = [path for path in placed if path is not None]
        #: Whether it evaluated a position above the horizon, to order moves or to deepen.
        self.looks_ahead = any(len(path) < case.depth for path in paths)
        by_parent = collections.defaultdict(list)
        for place, path in enumerate(paths):
            if len(path) == case.depth:
                by_parent[path[:-1]].append((place, path))
        evaluated = {key for _, key in run.calls}
        self.families = [self._family(calls, evaluated) for calls in by_parent.values()]

    def board(self, path: Path) -> Board:
        if path not in self._boards:
            parent = self.board(path[:-1])
            self._boards[path] = describe(parent).afterstate(parent, path[-1])
        return self._boards[path]

    def children(self, path: Path) -> list[Path]:
        board = self.board(path)
        return [] if board.is_over() else [(*path, move) for move in self._textbook.moves(board)]

    def _placed(self, path: Path, key: int) -> Path | None:
        """A board that was set up afresh has lost its moves, and is known only by its key."""
        try:
            if self.board(path).key() == key:
                return path
        except ValueError:
            pass
        routes = self._routes.get(key, [])
        return routes[0] if len(routes) == 1 else None

    @functools.cached_property
    def _routes(self) -> dict[int, list[Path]]:
        routes, level = collections.defaultdict(list), [tuple[object, ...]()]
        for _ in range(self.case.depth):
            level = [child for path in level for child in self.children(path)]
            for path in level:
                routes[self.board(path).key()].append(path)
        return routes

    def _family(self, calls: list[tuple[int, Path]], evaluated: set[int]) -> _Family:
        unfinished = {c for c in self.children(calls[0][1][:-1]) if not self.board(c).is_over()}
        first: list[Path] = []
        for _, path in calls:
            if path in first:
                break
            first.append(path)
        is_complete = all(self.board(child).key() in evaluated for child in unfinished)
        return _Family(calls, first if unfinished <= set(first) else [], is_complete)

    def leaves(self, *, always_orders: bool = False) -> list[Path]:
        """The leaves in the order visited, without the calls that only ordered them."""
        kept = []
        for calls, sweep, _ in self.families:
            paths, at = [path for _, path in calls], 0
            while at < len(calls):
                end = at + len(sweep)
                if sweep and paths[at:end] == sweep and (end < len(calls) or always_orders > at):
                    at = end
                else:
                    kept.append(calls[at])
                    at += 1
        kept.sort(key=lambda call: call[0])
        return [path for _, path in kept if not self.board(path).is_over()]


def order_of(leaves: list[Path]) -> dict[Path, int]:
    """Every node on the way to a leaf, ranked by when the search first came to it."""
    nodes = (leaf[:ply] for leaf in leaves for ply in range(len(leaf) + 1))
    return {node: rank for rank, node in enumerate(dict.fromkeys(nodes))}
