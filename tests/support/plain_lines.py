"""Color Lines as its rules are written, with no tricks. A grid is a list of rows."""

import collections

from support.plain_grid import AXES, at, changed, points, run, shifted, stretches

POINTS = {
    "balls": lambda n: n,
    "klines": lambda n: 2 * n * n - 20 * n + 60,
    "quadratic": lambda n: n * (n - 4),
}


def distances(grid, source):
    """The fewest steps to each empty cell that a ball can reach."""
    steps, queue = {source: 0}, collections.deque([source])
    while queue:
        cell = queue.popleft()
        for direction in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            beside = shifted(cell, direction)
            if at(grid, beside) == 0 and beside not in steps:
                steps[beside] = steps[cell] + 1
                queue.append(beside)
    del steps[source]
    return steps


def legal_moves(grid):
    return sorted(
        (source[0] * 9 + source[1]) * 81 + row * 9 + column
        for source in points(grid)
        if at(grid, source)
        for row, column in distances(grid, source)
    )


def empty_cells(grid):
    return [cell for cell in points(grid) if at(grid, cell) == 0]


def _cleared(grid, cell, scoring):
    lines = [run(grid, cell, axis) for axis in AXES] if at(grid, cell) else []
    gone = {ball for line in lines if len(line) >= 5 for ball in line}
    return changed(grid, gone, 0), POINTS[scoring](len(gone)) if gone else 0


def afterstate(grid, move, scoring="balls"):
    """The grid and the points once a ball has moved and its runs are gone."""
    source, target = (divmod(cell, 9) for cell in divmod(move, 81))
    moved = changed(changed(grid, [source], 0), [target], at(grid, source))
    return _cleared(moved, target, scoring)


def landed(grid, colors, cells, scoring="balls"):
    """The grid and the points once new balls have landed on these cells."""
    total = 0
    for color, cell in zip(colors, cells, strict=True):
        grid = changed(grid, [cell], color)
    for cell in cells:
        grid, gained = _cleared(grid, cell, scoring)
        total += gained
    return grid, total


#: A window's name, by the balls of its commonest colour and its other balls.
_WINDOWS = {
    (0, 0): "empty_windows",
    (1, 0): "one",
    (2, 0): "two",
    (3, 0): "three",
    (4, 0): "four",
    (2, 1): "blocked_two",
    (3, 1): "blocked_three",
    (4, 1): "blocked_four",
    (3, 2): "twice_blocked_three",
}


def features(grid):
    """Those of `WindowEvaluator`."""
    counts = dict.fromkeys(_WINDOWS.values(), 0)
    for window in stretches(grid, 5):
        most = max(window.count(color) for color in range(1, 8))
        if name := _WINDOWS.get((most, 5 - window.count(0) - most)):
            counts[name] += 1
    return {**counts, "empty_cells": len(empty_cells(grid))}
