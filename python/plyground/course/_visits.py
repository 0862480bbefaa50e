"""Search trees that are put together in Python, in the form that `viz.tree` draws."""

import collections
from dataclasses import dataclass, field
from typing import Any

from plyground._base.search import Node, _StoredTrace
from plyground._core import Board


@dataclass
class Visit:
    """A node that is still being built. Its attributes are those of `Node`."""

    move: Any
    depth: int
    score: float | None = None
    window: tuple[float, float] | None = None
    cutoff: str | None = None
    pruned: list[Any] = field(default_factory=list)
    probability: float | None = None
    children: list["Visit"] = field(default_factory=list)


def tree(root: Visit, board: Board) -> Node:
    """The finished tree of a search from `board`."""
    columns: dict[str, list[Any]] = collections.defaultdict(list)

    def add(visit: Visit, parent: int | None) -> None:
        index = len(columns["parent"])
        # Adding zero turns a negated zero into a plain one.
        fields = {
            "parent": parent,
            "end": None,
            "has_action": parent is not None,
            "action": visit.move,
            "depth": visit.depth,
            "window": visit.window and (visit.window[0] + 0.0, visit.window[1] + 0.0),
            "score": None if visit.score is None else visit.score + 0.0,
            "cutoff": visit.cutoff,
            "pruned": visit.pruned,
            "probability": visit.probability,
            "visits": None,
            "prior": None,
            "packed": b"",
        }
        for name, value in fields.items():
            columns[name].append(value)
        for child in visit.children:
            add(child, index)
        columns["end"][index] = len(columns["parent"])

    add(root, None)
    return Node(_StoredTrace(dict(columns)), 0, board)
