"""Othello as its rules are written, with no tricks. A grid is a list of rows."""

from support.plain_grid import DIRECTIONS, at, changed, numbers, points, ray, shifted

PASS = 64
CORNERS = ((0, 0), (0, 7), (7, 0), (7, 7))


def flips(grid, side, point):
    flipped = []
    for direction in DIRECTIONS if at(grid, point) == 0 else ():
        passed, cell = [], shifted(point, direction)
        while at(grid, cell) == -side:
            passed.append(cell)
            cell = shifted(cell, direction)
        if at(grid, cell) == side:
            flipped += passed
    return flipped


def squares(grid, side):
    return numbers(grid, (point for point in points(grid) if flips(grid, side, point)))


def legal_moves(grid, side):
    return squares(grid, side) or ([PASS] if squares(grid, -side) else [])


def after(grid, side, move):
    if move == PASS:
        return grid
    point = divmod(move, 8)
    return changed(grid, [point, *flips(grid, side, point)], side)


def discs(grid, side):
    return [point for point in points(grid) if at(grid, point) == side]


def margin(grid):
    lead = sum(map(sum, grid))
    if lead == 0 or legal_moves(grid, 1):
        return lead
    return lead + len(discs(grid, 0)) * (1 if lead > 0 else -1)


def exact_margin(grid, side):
    """The mover's final margin under perfect play."""
    moves = legal_moves(grid, side)
    if not moves:
        return side * margin(grid)
    return max(-exact_margin(after(grid, side, move), -side) for move in moves)


def stability_points(grid, side):
    """What `StabilityPlayer` makes of a position."""
    return sum(
        side * at(grid, disc)
        for disc in discs(grid, 1) + discs(grid, -1)
        for direction in DIRECTIONS
        if all(at(grid, cell) == at(grid, disc) for cell in ray(grid, disc, direction))
    )


def _counted(grid, side):
    own = discs(grid, side)
    beside_empty_corner = [
        abs(row - corner[0]) + abs(column - corner[1])
        for row, column in own
        for corner in CORNERS
        if at(grid, corner) == 0 and max(abs(row - corner[0]), abs(column - corner[1])) == 1
    ]
    return {
        "mobility": len(squares(grid, side)),
        "frontier": sum(any(at(grid, shifted(disc, d)) == 0 for d in DIRECTIONS) for disc in own),
        "corners": sum(disc in CORNERS for disc in own),
        "x_squares": beside_empty_corner.count(2),
        "c_squares": beside_empty_corner.count(1),
        "discs": len(own),
    }


def features(grid, side):
    """Those of `FeatureEvaluator`, but for `stability`, which has no single definition."""
    own, other = _counted(grid, side), _counted(grid, -side)
    parity = 1 if len(discs(grid, 0)) % 2 else -1
    return {"parity": parity, **{name: own[name] - other[name] for name in own}}
