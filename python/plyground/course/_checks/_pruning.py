"""Comparing the leaves of a student's search with those of alpha-beta in the same order."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from plyground.course._calls import Path
from plyground.course._checks._comparison import Case, shown
from plyground.course._checks._leaves import Observation, order_of
from plyground.course._checks._scores import Run, Scores
from plyground.course._checks._textbook import Findings, Textbook

#: In shallower trees, a search that returns its bounds visits what any other does.
_MIN_FAIL_HARD_DEPTH = 3


class Habits(NamedTuple):
    """How a search uses the evaluator besides on its leaves."""

    #: It sorts even the leaves by their values, and then evaluates those that it visits again.
    orders_leaves: bool = False
    #: It sorts them, and keeps the values. Only the ply above then shows what it pruned.
    keeps_values: bool = False

    @staticmethod
    def of(observed: Sequence[Observation]) -> "Habits":
        families = [family for each in observed for family in each.families]
        repeats = sum(len(family.calls) > len(family.sweep) > 0 for family in families)
        if 2 * repeats > len(families):
            return Habits(orders_leaves=True)
        looks_ahead = any(each.looks_ahead for each in observed)
        return Habits(keeps_values=looks_ahead and all(f.is_complete for f in families))


class Difference:
    """The nodes that a run visited, beside those that a textbook needs in the run's order.

    Attributes:
        visited: The run's nodes at the deepest ply that shows pruning.
        needed: The textbook's at that ply.
        extra: Those that only the run visited, in order.
    """

    def __init__(self, observed: Observation, textbook: Textbook, habits: Habits) -> None:
        self.observed, self.ply = observed, observed.case.depth - habits.keeps_values
        self._leaves = observed.leaves(always_orders=habits.orders_leaves)
        self.order = order_of(self._leaves)
        self.findings: Findings = textbook.search(observed.case, self.order)
        self.visited = dict.fromkeys(leaf[: self.ply] for leaf in self._leaves)
        self.needed = dict.fromkeys(leaf[: self.ply] for leaf in self.findings.leaves)
        self.extra = [node for node in self.visited if node not in self.needed]

    @property
    def searched_again(self) -> bool:
        """Whether the run came back to a leaf or a subtree, perhaps in another order."""
        for ply in range(1, self.observed.case.depth):
            runs = [node for node, _ in itertools.groupby(leaf[:ply] for leaf in self._leaves)]
            if len(set(runs)) < len(runs):
                return True
        return len(set(self._leaves)) < len(self._leaves)

    def positions(self, nodes: dict[Path, None]) -> int:
        return len({self.observed.board(node).key() for node in nodes})

    def line(self, path: Path) -> str:
        return ", ".join(map(self.observed.case.board.move_name, path))

    def complaint(self) -> str:
        first, root = self.extra[0], self.observed.case.board
        cut = next(first[:n] for n in range(len(first)) if first[:n] in self.findings.cutoffs)
        alpha, beta = self.findings.cutoffs[cut]
        if self.observed.board(cut).turn != root.turn:
            alpha, beta = -beta, -alpha
        return (
            f"it visited {len(self.visited)} leaves, where {len(self.needed)} are enough in the "
            f"same order. Alpha-beta skips the one after the moves {self.line(first)}: by then "
            f"MAX is sure of {shown(alpha)}, and MIN of {shown(beta)}."
        )


def lenient(textbook: Textbook) -> Textbook:
    """A search that goes on after ties visits all that either convention does."""
    return dataclasses.replace(textbook, keeps_ties=True)


def _is_within(observed: Sequence[Observation], textbook: Textbook, habits: Habits) -> bool:
    return not any(Difference(each, textbook, habits).extra for each in observed)


def _is_fail_hard(observed: Sequence[Observation], textbook: Textbook, habits: Habits) -> bool:
    """A search that returns its bounds and keeps ties prunes little, so it must fit closely."""
    variant = dataclasses.replace(textbook, keeps_ties=True, fail_hard=True)
    if all(each.leaves() == variant.search(each.case).leaves for each in observed):
        return True
    # It has an order of its own, which is not all known where games end.
    differences = [Difference(each, variant, habits) for each in observed]
    plain = [difference for difference in differences if not difference.findings.met_ending]
    depth = max([_MIN_FAIL_HARD_DEPTH, *(d.observed.case.depth for d in plain)])
    fits = [d.visited == d.needed for d in plain if d.observed.case.depth == depth]
    if habits.keeps_values or 2 * sum(fits) < len(fits) or not fits:
        return False
    minimax = dataclasses.replace(textbook, prunes=False)
    return all(minimax.search(d.observed.case).met_ending for d in differences if d.extra)


def wasteful(
    observed: Sequence[Observation], textbook: Textbook, habits: Habits
) -> list[Difference]:
    """The runs that visited more than alpha-beta would, unless the search is right on the whole."""
    differences = [Difference(each, lenient(textbook), habits) for each in observed]
    strays = [difference for difference in differences if difference.extra]
    if not strays or _is_fail_hard(observed, textbook, habits):
        return []
    # A second search of a node may take another order, so only the totals can be compared.
    excess = sum(d.positions(d.visited) - d.positions(d.needed) for d in differences)
    return [] if excess <= 0 and all(stray.searched_again for stray in strays) else strays


def diagnosis(
    observed: Sequence[Observation], textbook: Textbook, habits: Habits
) -> tuple[str, str]:
    """What a wasteful search does, and a hint if one is known to fit."""
    minimax = dataclasses.replace(textbook, prunes=False)
    everything = (Difference(each, minimax, habits) for each in observed)
    if all(d.positions(d.visited) == d.positions(d.needed) for d in everything):
        return "prunes nothing", " Does alpha rise, and does reaching beta end the loop?"
    one_bound = dataclasses.replace(lenient(textbook), passes_both_bounds=False)
    if _is_within(observed, one_bound, habits):
        return "prunes too little", " That bound comes from further up: pass down both of them."
    return "prunes too little", ""


class Pruning(Scores):
    """Finds fault with a search that visits a leaf which alpha-beta skips."""

    def __init__(self, function: Callable[..., Any], textbook: Textbook, habits: Habits) -> None:
        super().__init__(function, textbook)
        self._habits = habits

    def difference(self, case: Case, run: Run) -> Difference:
        observed = Observation(case, run, self.textbook)
        return Difference(observed, lenient(self.textbook), self._habits)

    def complaint(self, case: Case, expected: float, found: Run) -> str | None:
        if super().complaint(case, expected, found) is not None:
            return None
        difference = self.difference(case, found)
        return difference.complaint() if difference.extra else None
