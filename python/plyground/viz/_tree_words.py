"""What happens at a node of a search tree, in words.

The search may be a student's, with values missing and cutoffs that are wrong, so each sentence is
checked against the numbers before it is said.
"""

from plyground._base.search import Node
from plyground._support.text import counted
from plyground.viz._outline import Outline

_SIDES = {1: "above", -1: "below"}


def label(outline: Outline, node: Node) -> str:
    """A node's name for a screen reader, with all that is drawn about it."""
    facts = [outline.name(node), *_facts(outline, node)]
    if outline.is_repeat(node):
        facts.append("re-search")
    if node.pruned and outline.is_finished(node):
        facts.append(f"{counted(len(node.pruned), 'move')} pruned")
    if folded := outline.folded(node):
        facts.append(f"{len(folded):,} folded")
    return ", ".join(facts)


def explanation(outline: Outline) -> str:
    """The chosen node, and what the search concludes there."""
    node, line = outline.node, outline.line(outline.node)
    facts = [f"depth {node.depth} left"] * (not outline.is_sampled) + _facts(outline, node)
    place = f"After {line}" if line else "The root"
    conclusions: list[str] = []
    above: Node | None = node
    # A leaf can finish several nodes at once, and each of them may be cut off.
    while above is not None and outline.is_finished(above):
        conclusions += filter(None, [_cutoff(outline, above), _probe_result(outline, above)])
        above = None if outline.step is None else outline.parent(above)
    # An inherited window is explained only where there is room.
    is_news = outline.is_repeat(node) or _probing_parent(outline, node) is not None
    entry = _entry(outline, node) if is_news or not conclusions else ""
    return " ".join(filter(None, [f"{place}: {', '.join(facts)}.", entry, *conclusions]))


def _facts(outline: Outline, node: Node) -> list[str]:
    window = outline.window(node)
    facts = [f"window {window}" if window and not outline.is_probe(node) else window]
    facts += [outline.statistics(node), outline.probability(node)]
    if (value := outline.value(node)) != "…":
        whose = outline.maximizer if outline.view == "root" else outline.side(node)
        facts.append(f"value {value}" + f" for {whose.name.title()}" * outline.is_two_player)
    return list(filter(None, facts))


def _probing_parent(outline: Outline, node: Node) -> Node | None:
    """The node above, if it began a probe here. Those below only inherit the null window."""
    parent = outline.parent(node)
    begins = parent is not None and outline.is_probe(node) and not outline.is_probe(parent)
    return parent if begins else None


def _entry(outline: Outline, node: Node) -> str:
    """Why the node is searched in this way, if that is not plain."""
    name, parent = outline.name(node), outline.parent(node)
    if parent is not None and outline.is_repeat(node):
        first = next(child for child in outline.children(parent) if child.move == node.move)
        if outline.is_probe(first):
            return f"A re-search: the probe found {name} better, so its exact value is needed."
        if first.depth < node.depth:
            return f"A re-search: {name} was among the best at first sight, so it goes deeper."
        return f"A re-search: {name} was searched before."
    if not outline.is_probe(node):
        return ""
    score, side = outline.probed(node)
    question = f"asks only whether the value is {_SIDES[side]} {outline.number(score)}"
    if _probing_parent(outline, node) is None:
        return f"This is inside a probe, which {question}."
    return f"A probe {question}, the best so far, which prunes more than a full search."


def _probe_result(outline: Outline, node: Node) -> str:
    parent = _probing_parent(outline, node)
    if parent is None or node.score is None or node.alpha is None or node.beta is None:
        return ""
    # In the parent's numbers, the lower end of the null window is the best so far.
    best = node.alpha if outline.side(node) == outline.side(parent) else -node.beta
    name, worth = outline.name(node), outline.worth(node, parent)
    if worth <= best:
        return f"The probe shows that {name} is no better."
    if parent.beta is not None and worth < parent.beta:
        return f"The probe shows that {name} is better, but not by how much."
    return f"The probe shows that {name} is better."


def _cutoff(outline: Outline, node: Node) -> str:
    moves = counted(len(node.pruned), "move")
    if node.cutoff == "table":
        return "The transposition table already knew this."
    if node.cutoff == "width":
        return f"{moves} looked too poor to search deeper."
    if not node.pruned:
        return ""
    name, last = outline.name(node), next(reversed(outline.children(node)), None)
    if last is None or last.score is None or node.beta is None:
        return f"The search prunes {moves} of {name}."
    sign, worth = outline.sign(node), outline.worth(last, node)
    # For MIN, in MAX's numbers, the cutoff comes at alpha.
    end, limit = "beta" if sign > 0 else "alpha", sign * node.beta
    if outline.is_probe(node):
        end, limit = "the probe's bound", outline.probed(node)[0]
    value, bound = outline.number(sign * worth), f"{end}, {outline.number(limit)}"
    if not worth >= node.beta:
        return (
            f"The search prunes {moves} of {name}, although {outline.name(last)} gives {value}, "
            f"which does not reach {bound}."
        )
    refutes = f"{outline.name(last)} refutes {name}: {value}"
    if sign * worth == limit:
        return f"{refutes} equals {end}, and a tie is no gain, which prunes {moves}."
    return f"{refutes} is {_SIDES[sign]} {bound}, which prunes {moves}."
