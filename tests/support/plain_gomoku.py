"""Gomoku and Renju as their rules are written, with no tricks. A grid is a list of rows."""

import itertools

from support.plain_grid import AXES, at, changed, numbers, points, run, shifted

BLACK = 1
RISING = (-1, 1)


def _ends(grid, line, axis):
    return [at(grid, shifted(line[0], axis, -1)), at(grid, shifted(line[-1], axis))]


def winning_runs(grid, point, rule, connect=5):
    """The winning lines through the stone on `point`."""
    side, found = at(grid, point), []
    for axis in AXES:
        line = run(grid, point, axis)
        overlines_win = rule == "freestyle" or (rule == "renju" and side != BLACK)
        blocked = rule == "caro" and _ends(grid, line, axis) == [-side, -side]
        if (len(line) == connect or (len(line) > connect and overlines_win)) and not blocked:
            found.append(numbers(grid, line))
    return found


def _extensions(grid, point, axis):
    """Each empty point that would join Black's run through `point`, with the grid it makes."""
    line = run(grid, point, axis)
    ends = shifted(line[0], axis, -1), shifted(line[-1], axis)
    return [(end, changed(grid, [end], BLACK)) for end in ends if at(grid, end) == 0]


def _fours(grid, point, axis):
    """For each way to make exactly five through `point`, the four stones that it completes."""
    fives = ((end, run(filled, point, axis)) for end, filled in _extensions(grid, point, axis))
    return [frozenset(five) - {end} for end, five in fives if len(five) == 5]


def _makes_five(grid, point):
    return any(len(run(grid, point, axis)) == 5 for axis in AXES)


def _is_three(grid, point, axis):
    return any(
        len(run(filled, point, axis)) == 4
        and len(_fours(filled, point, axis)) == 2
        and not _makes_five(filled, end)
        and foul(grid, end) is None
        for end, filled in _extensions(grid, point, axis)
    )


def foul(grid, point):
    """Why Renju forbids an empty point to Black, or None."""
    grid = changed(grid, [point], BLACK)
    if _makes_five(grid, point):
        return None
    if any(len(run(grid, point, axis)) > 5 for axis in AXES):
        return "overline"
    if sum(len(set(_fours(grid, point, axis))) for axis in AXES) >= 2:
        return "double-four"
    if sum(_is_three(grid, point, axis) for axis in AXES) >= 2:
        return "double-three"
    return None


def empty_points(grid):
    return [point for point in points(grid) if at(grid, point) == 0]


def forbidden(grid):
    return numbers(grid, (point for point in empty_points(grid) if foul(grid, point)))


def legal_moves(grid, side, rule):
    barred = forbidden(grid) if rule == "renju" and side == BLACK else []
    return [move for move in numbers(grid, empty_points(grid)) if move not in barred]


def near_stones(grid):
    """The empty points within two rows and columns of a stone."""
    box = [(down, right) for down in range(-2, 3) for right in range(-2, 3)]
    near = (p for p in empty_points(grid) if any(at(grid, shifted(p, step)) for step in box))
    return numbers(grid, near)


def _line_score(grid, point, side, axis):
    grid, stones = changed(grid, [point], side), 1
    for sign in (1, -1):
        for step in range(1, 6):
            cell = at(grid, shifted(point, axis, sign * step))
            if cell in (None, -side):
                break
            stones += cell == side
    line = run(grid, point, axis)
    if len(line) >= 5:
        return 5_000_000
    return 10 ** (len(line) - 1) * (5 * _ends(grid, line, axis).count(0) + stones)


def classic_marks(grid, side, as_printed):
    marks = [[0] * len(grid) for _ in grid]
    for point in empty_points(grid):
        for axis in AXES:
            own = _line_score(grid, point, side, RISING if as_printed else axis)
            marks[point[0]][point[1]] += (own + _line_score(grid, point, -side, axis)) // 10
    return marks


def classic_move(marks, legal):
    size = len(marks)
    by_columns = sorted(legal, key=lambda move: (move % size, move // size))
    return max(by_columns, key=lambda move: marks[move // size][move % size])


def _would_win(grid, five, axis, side, rule):
    filled = changed(grid, five, side)
    line = numbers(grid, run(filled, five[0], axis))
    return line in winning_runs(filled, five[0], rule)


def _is_open(grid, four, axis, side, rule):
    """Whether either end would win, with the other one blocked."""
    ends = [shifted(four[0], axis, -1), shifted(four[-1], axis)]
    return _ends(grid, four, axis) == [0, 0] and all(
        _would_win(changed(grid, [blocked], -side), [*four, end], axis, side, rule)
        for end, blocked in (ends, ends[::-1])
    )


def shape_counts(grid, side, rule):
    words, counts = ("one", "two", "three", "four"), {}
    for prefix, length, counts_as in (("", 5, _would_win), ("open_", 4, _is_open)):
        counts |= {prefix + word: 0 for word in words}
        for point, axis in itertools.product(points(grid), AXES):
            stretch = [shifted(point, axis, step) for step in range(length)]
            cells = [at(grid, each) for each in stretch]
            if None in cells or -side in cells or not 1 <= (stones := cells.count(side)) <= 4:
                continue
            gaps = (each for each in stretch if at(grid, each) == 0)
            if (rule, side, stones) == ("renju", BLACK, 3) and all(foul(grid, g) for g in gaps):
                continue
            counts[prefix + words[stones - 1]] += counts_as(grid, stretch, axis, side, rule)
    return counts


def features(grid, side, rule="freestyle"):
    """Those of `PatternEvaluator`."""
    return {
        f"{owner}_{name}": count
        for owner, color in (("own", side), ("opponent", -side))
        for name, count in shape_counts(grid, color, rule).items()
    }
