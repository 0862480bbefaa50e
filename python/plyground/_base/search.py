"""What a search returns."""

from __future__ import annotations

import copyreg
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from plyground import _core
from plyground._base.moves import Move
from plyground._base.registry import describe

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class _StoredTrace:
    """A trace that has been through a pickle: each field, as a list over the nodes."""

    def __init__(self, columns: dict[str, list[Any]]) -> None:
        self._columns = columns

    def node(self, index: int) -> dict[str, Any]:
        return {name: column[index] for name, column in self._columns.items()}


def _stored(trace: _core.Trace) -> tuple[type[_StoredTrace], tuple[dict[str, list[Any]]]]:
    columns: dict[str, list[Any]] = {name: [] for name in trace.node(0)}
    for index in range(len(trace)):
        for name, value in trace.node(index).items():
            columns[name].append(value)
    return _StoredTrace, (columns,)


copyreg.pickle(_core.Trace, _stored)  # type: ignore[arg-type]


class Node:
    """One visit of a traced search. Scores and windows are for the side to move at the node.

    At a chance node they are for Black.

    Attributes:
        index: The node's place in the order of the search.
        move: The move or the listed outcome that led here; None at the root and after a sample.
        depth: The plies that were left to search.
        alpha: The lower end of the window on entry; None in a search without windows.
        beta: The upper end of that window.
        score: The value backed up; None if a limit stopped the search inside this node.
        cutoff: "beta", "table" or "width" if moves were left untried, and otherwise None.
        pruned: The moves that a "beta" or "width" cutoff left untried.
        visits: In MCTS, how many simulations passed through.
        prior: In MCTS with a network, the probability that it gave the move.
        probability: That of the listed outcome, or of a random opponent's move, that led here.
    """

    # The nodes that 0.1.0 pickled have none.
    probability: float | None = None

    __module__ = "plyground"

    def __init__(self, trace: _core.Trace | _StoredTrace, index: int, root: _core.Board, /) -> None:
        fields = trace.node(index)
        self._trace, self._root = trace, root
        self._parent, self._packed = fields["parent"], fields["packed"]
        self._end: int = fields["end"]
        self.index = index
        self.move: Any = fields["action"]
        self.depth: int = fields["depth"]
        self.alpha: float | None = fields["window"] and fields["window"][0]
        self.beta: float | None = fields["window"] and fields["window"][1]
        self.score: float | None = fields["score"]
        self.cutoff: Literal["beta", "table", "width"] | None = fields["cutoff"]
        self.pruned: list[Any] = fields["pruned"]
        self.visits: int | None = fields["visits"]
        self.prior: float | None = fields["prior"]
        self.probability = fields.get("probability")

    @property
    def parent(self) -> Node | None:
        """The node above; None at the root."""
        return None if self._parent is None else Node(self._trace, self._parent, self._root)

    @property
    def children(self) -> list[Node]:
        """The nodes below, in the order searched. A move that was searched again appears twice."""
        return _siblings(self._trace, self.index + 1, self._end, self._root)

    @property
    def path(self) -> list[Any]:
        """The moves from the root to here, with any listed outcomes of chance."""
        path, fields = [], self._trace.node(self.index)
        while fields["parent"] is not None:
            # A user's move may itself be None.
            if fields["action"] is not None or fields.get("has_action"):
                path.append(fields["action"])
            fields = self._trace.node(fields["parent"])
        return path[::-1]

    @property
    def size(self) -> int:
        """The number of nodes from here down, with this one."""
        return self._end - self.index

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order searched."""
        return (Node(self._trace, index, self._root) for index in range(self.index, self._end))

    def board(self) -> _core.Board:
        """The position at this node, as a new board."""
        if self._packed:
            return self._root._unpacked(self._packed)
        return describe(self._root).followed(self._root, self.path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and (self._trace, self.index) == (other._trace, other.index)

    def __hash__(self) -> int:
        return hash((self._trace, self.index))

    def __repr__(self) -> str:
        line = " ".join(map(self._root.move_name, self.path)) or "root"
        cutoff = f", {self.cutoff} cutoff" if self.cutoff else ""
        return f"<Node {line}: score {self.score}, {self.size} nodes{cutoff}>"


def _siblings(
    trace: _core.Trace | _StoredTrace, start: int, end: int, root: _core.Board
) -> list[Node]:
    nodes = []
    while start < end:
        nodes.append(Node(trace, start, root))
        start += nodes[-1].size
    return nodes


@dataclass(frozen=True, eq=False)
class SearchResult:
    """What a search found.

    Attributes:
        move: The chosen move.
        score: Its worth to the mover; None from an agent that does not judge positions.
        pv: The principal variation: the expected line of play, starting with `move`.
        depth: The depth of the last search that finished.
        nodes: The positions visited, with the root, over all depths; in MCTS, the simulations.
        seconds: The time taken.
        board: A copy of the board that was searched.
        visits: From MCTS, a count for each action. In a game written in Python those are its
            `all_actions`, or without them the board's legal moves.
        policy: From MCTS, a probability for each action, to train a network on.
        passes: When traced, the root of each depth searched.
    """

    __module__ = "plyground"

    move: Move
    score: float | None
    pv: list[Move]
    depth: int
    nodes: int
    seconds: float
    board: _core.Board = field(repr=False)
    visits: NDArray[np.int64] | None = field(default=None, repr=False)
    policy: NDArray[np.float32] | None = field(default=None, repr=False)
    passes: list[Node] = field(default_factory=list, repr=False)

    @property
    def tree(self) -> Node | None:
        """When traced, the root of the search that gave the result."""
        finished = [root for root in self.passes if root.score is not None]
        return next(reversed(finished or self.passes), None)

    def __str__(self) -> str:
        score = "" if self.score is None else f"score {self.score:.10g}, "
        return (
            f"{self.board.move_name(self.move)}: {score}depth {self.depth}, {self.nodes:,} nodes "
            f"in {self.seconds:.3f} s, line {' '.join(map(self.board.move_name, self.pv))}"
        )


def search_result(report: _core.Report, board: _core.Board) -> SearchResult:
    trace = report.trace
    return SearchResult(
        move=report.action,
        score=report.score,
        pv=report.pv,
        depth=report.depth,
        nodes=report.nodes,
        seconds=report.seconds,
        board=board,
        visits=report.visits,
        policy=report.policy,
        passes=[] if trace is None else _siblings(trace, 0, len(trace), board),
    )
