"""Walking over a square list of lists, for the slow plain versions of the games."""

#: Row and column steps: across, down, the falling diagonal and the rising diagonal.
AXES = ((0, 1), (1, 0), (1, 1), (-1, 1))
DIRECTIONS = (*AXES, *((-down, -right) for down, right in AXES))


def points(grid):
    return [(row, column) for row in range(len(grid)) for column in range(len(grid))]


def at(grid, point):
    """What a point holds, or None off the board."""
    row, column = point
    return grid[row][column] if 0 <= row < len(grid) and 0 <= column < len(grid) else None


def shifted(point, direction, steps=1):
    return point[0] + steps * direction[0], point[1] + steps * direction[1]


def ray(grid, point, direction):
    """The points beyond `point`, up to the edge."""
    found = []
    while at(grid, point := shifted(point, direction)) is not None:
        found.append(point)
    return found


def run(grid, point, axis):
    """The unbroken line of equal cells through a point, in the order of the axis."""
    value = at(grid, point)
    while at(grid, shifted(point, axis, -1)) == value:
        point = shifted(point, axis, -1)
    found = []
    while at(grid, point) == value:
        found.append(point)
        point = shifted(point, axis)
    return found


def changed(grid, cells, value):
    copy = [list(row) for row in grid]
    for row, column in cells:
        copy[row][column] = value
    return copy


def stretches(grid, length):
    """What every straight stretch of `length` cells holds."""
    found = (
        [at(grid, shifted(point, axis, step)) for step in range(length)]
        for point in points(grid)
        for axis in AXES
    )
    return [cells for cells in found if None not in cells]


def numbers(grid, cells):
    return sorted(row * len(grid) + column for row, column in cells)
