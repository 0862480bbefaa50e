"""The tree on which a student's search went wrong, with the nodes expected and visited."""

from plyground.course import _visits
from plyground.course._calls import Path
from plyground.course._checks._leaves import order_of
from plyground.course._checks._pruning import Difference
from plyground.course._checks._textbook import Textbook
from plyground.course._visits import Visit
from plyground.viz import Picture
from plyground.viz._tree_comparison import Mark, marked_tree

#: Of a larger tree, only the part that shows the difference is drawn.
_MAX_NODES = 32
_MAX_MOVES = 12


def picture(difference: Difference, textbook: Textbook) -> Picture:
    """Each node has its true value, and the moves stand in the order that the student chose."""
    observed, case = difference.observed, difference.observed.case
    is_whole = textbook.tree_size(case, _MAX_NODES) <= _MAX_NODES
    missed = [node for node in difference.needed if node not in difference.visited]
    focus = next(iter(difference.extra + missed), ())
    visited, needed = order_of(list(difference.visited)), order_of(list(difference.needed))
    marks: list[Mark | None] = []

    def score(path: Path) -> float:
        return textbook.search(case, start=path).score

    def drawn_children(path: Path) -> list[Path]:
        board = observed.board(path)
        if len(path) == difference.ply or board.is_over():
            return []
        children = [(*path, move) for move in textbook.ordered(board, path, difference.order)]
        if is_whole:
            return children

        def worth(child: Path) -> float:
            return score(child) * observed.board(child).turn * board.turn

        if not focus:
            return [] if path else sorted(children, key=worth, reverse=True)[:_MAX_MOVES]
        if path != focus[: len(path)]:
            return []
        # Of the earlier moves only the best matters, since it sets the bound.
        at = children.index(focus[: len(path) + 1])
        return [*sorted(children[:at], key=worth)[-1:], children[at]]

    def visit(path: Path) -> Visit:
        # No call of the evaluator tells whether a finished game was visited.
        is_known = path in visited or path in needed or not difference.findings.met_ending
        marks.append(Mark((path in needed, path in visited)) if is_known else None)
        children = list(map(visit, drawn_children(path)))
        move = path[-1] if path else None
        return Visit(move, case.depth - len(path), score(path), children=children)

    root = _visits.tree(visit(()), case.board)
    return marked_tree(root, marks, is_whole=is_whole)
