"""Reads pictures back as a viewer would, and clicks in widgets as their page does."""

import math
from xml.etree import ElementTree

import plyground as pg

#: Text that would break out of markup, with characters that XML cannot hold.
AWKWARD = "<script>alert('$_$')</script> & \"\x00\x1b\ud800"


def parse(picture):
    root = ElementTree.fromstring(picture if isinstance(picture, str) else picture._repr_svg_())
    for element in root.iter():
        element.tag = element.tag.partition("}")[2]
    assert root.tag == "svg"
    return root


def having(root, name):
    """The elements of a class."""
    return [element for element in root.iter() if name in element.get("class", "").split()]


def texts(root):
    return [element.text or "" for element in root.iter("text")]


def middle(element):
    if element.tag == "g":
        return middle(element[0])
    if element.tag == "circle":
        return float(element.get("cx")), float(element.get("cy"))
    x, y = float(element.get("x")), float(element.get("y"))
    return x + float(element.get("width", 0)) / 2, y + float(element.get("height", 0)) / 2


def place(root, element):
    """The name of the cell under an element, read from the coordinates printed around the board."""
    labels = [(label.text, middle(label)) for label in root.iter("text") if label.text]
    top, left = min(at[1] for _, at in labels), min(at[0] for _, at in labels)
    x, y = middle(element)
    column = min((abs(at[0] - x), name) for name, at in labels if math.isclose(at[1], top))
    row = min((abs(at[1] - y), name) for name, at in labels if math.isclose(at[0], left))
    return column[1] + row[1] if max(column[0], row[0]) < 10 else None


def places(root, name):
    return {place(root, element) for element in having(root, name)}


def send(widget, action, value=0):
    # Straight to the handler: ipywidgets' dispatcher would swallow its exceptions.
    widget._receive(widget, {"action": action, "value": value}, [])


def type_move(widget, text):
    send(widget, "type", text)


def shown(widget):
    return widget.get_state()["_shown"]


def press(widget, label):
    buttons = [*shown(widget)["buttons"], *shown(widget)["moves"]]
    (button,) = [button for button in buttons if button["label"] == label]
    assert button["enabled"], f"{label} is disabled"
    send(widget, button["action"], button["value"])


def click(widget, element):
    send(widget, element.get("data-action"), int(element.get("data-value")))


def cell_labels(widget):
    """What a screen reader says of each cell, by its name."""
    return dict(label.split(", ", 1) for label in shown(widget)["cells"]["labels"])


def click_cell(widget, name):
    """Clicks the cell of that name, which must lie over the picture's own."""
    root, cells = parse(shown(widget)["board"]), shown(widget)["cells"]
    cell, columns = list(cell_labels(widget)).index(name), cells["columns"]
    (left, top, width, height), rows = cells["frame"], len(cells["labels"]) // columns
    x = (left + width * (cell % columns + 0.5) / columns) * float(root.get("width"))
    y = (top + height * (cell // columns + 0.5) / rows) * float(root.get("height"))
    assert place(root, ElementTree.Element("rect", x=str(x), y=str(y))) == name
    send(widget, "cell", cell)


def plain_alpha_beta(depth, evaluator=None):
    switches = ("ordering", "table", "iterative", "pvs", "history", "killers")
    return pg.AlphaBeta(depth, evaluator, **dict.fromkeys(switches, False))
