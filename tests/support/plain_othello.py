"""Othello as its rules are written, with no tricks. A grid is a list of rows."""

from support.plain_grid import DIRECTIONS, at, changed, numbers, points, ray, shifted


def pass_move(grid):
    return len(grid) ** 2


def corners(grid):
    return [(row, column) for row in (0, len(grid) - 1) for column in (0, len(grid) - 1)]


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
    return squares(grid, side) or ([pass_move(grid)] if squares(grid, -side) else [])


def after(grid, side, move):
    if move == pass_move(grid):
        return grid
    point = divmod(move, len(grid))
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
        for corner in corners(grid)
        if at(grid, corner) == 0 and max(abs(row - corner[0]), abs(column - corner[1])) == 1
    ]
    return {
        "mobility": len(squares(grid, side)),
        "frontier": sum(any(at(grid, shifted(disc, d)) == 0 for d in DIRECTIONS) for disc in own),
        "corners": sum(disc in corners(grid) for disc in own),
        "x_squares": beside_empty_corner.count(2),
        "c_squares": beside_empty_corner.count(1),
        "discs": len(own),
    }


def features(grid, side):
    """Those of `FeatureEvaluator`, but for `stability`, which has no single definition."""
    own, other = _counted(grid, side), _counted(grid, -side)
    parity = 1 if len(discs(grid, 0)) % 2 else -1
    return {"parity": parity, **{name: own[name] - other[name] for name in own}}


def leaves(grid, side, depth):
    moves = legal_moves(grid, side) if depth else []
    return sum(leaves(after(grid, side, move), -side, depth - 1) for move in moves) or 1


def assert_follows_the_rules(board, grid, side):
    legal, lead = legal_moves(grid, side), margin(grid)
    sides = [numbers(grid, discs(grid, color)) for color in (1, -1)]
    assert (board.cells.tolist(), board.turn, board.legal_moves()) == (grid, side, legal)
    assert (board.is_over(), board.margin()) == (not legal, lead)
    assert board.result() == (None if legal else (lead > 0) - (lead < 0))
    assert board.counts() == tuple(map(len, sides))
    assert board.bitboards() == tuple(sum(1 << square for square in own) for own in sides)
    for square, point in enumerate(points(grid)):
        assert board.flips(square) == numbers(grid, flips(grid, side, point))
