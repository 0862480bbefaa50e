"""A number for each cell, shown as a shade and in figures."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import board_checks, registry, svg
from plyground._base.evaluator import Evaluator
from plyground._base.grid import CELL, MARGIN, cell_count, centre, contents, grid_of, square
from plyground._base.registry import describe
from plyground._support import checks
from plyground.viz import _numbers
from plyground.viz._picture import Picture, on_paper, titled

_Values: TypeAlias = NDArray[np.float64]

#: Shades from nothing to the most, as red, green and blue. They darken steadily, so they read in
#: grey. Negative values are orange and stay lighter, and their figures carry the sign.
_POSITIVE = np.array([(247, 249, 252), (150, 195, 228), (8, 62, 128)])
_NEGATIVE = np.array([(247, 249, 252), (250, 205, 150), (232, 140, 50)])
#: From this strength on, a shade needs light figures.
_DARK = 0.74
_KEY_STEPS = 24
#: With `log`, the shades cover at most this ratio between the greatest value and the least.
_LOG_RANGE = 1e6
_MAX_VALUES = 1 << 16


@runtime_checkable
class _HasMatrix(Protocol):
    """An evaluator with a weight for each cell."""

    @property
    def matrix(self) -> _Values: ...


def _numeric(values: ArrayLike) -> _Values:
    return checks.array("values", values, _MAX_VALUES).astype(np.float64)


def _empty_board(values: _Values) -> _core.Board:
    """A board to lend its coordinates to values that came without one."""
    refusal = ValueError(f"values of shape {values.shape} do not fill a square board")
    for game in registry.games():
        try:
            if game.grid is not None and (board := game.grid.board_for(values.shape)) is not None:
                return board
        except ValueError as error:  # The size is beyond this game, but may suit a later one.
            refusal = error
    raise refusal


def _by_action(values: Mapping[Any, float], board: _core.Board) -> _Values:
    array = np.full(board.num_actions, np.nan)
    numbers = _numeric(list(values.values()))
    if numbers.ndim != 1:
        raise TypeError("values must have one number for each move")
    actions = [board.parse_move(board.move_name(move)) for move in values]
    if repeated := [action for action, count in Counter(actions).items() if count > 1]:
        checks.warn(f"values names {board.move_name(repeated[0])} twice: only the last is shown")
    array[actions] = numbers
    return array


def _by_cell(values: _Values, board: _core.Board) -> tuple[_Values, float]:
    """The value of each cell and that of the pass, with NaN for none."""
    cells = cell_count(board)
    if values.shape in (board._shape, (cells,)):
        return values.ravel(), math.nan
    if values.shape != (board.num_actions,):
        raise ValueError(
            f"this board needs {board._shape[0]} by {board.size} values, or one for each of its "
            f"{board.num_actions} actions, not an array of shape {values.shape}"
        )
    if not grid_of(board).moves_pieces:
        passing = describe(board).pass_move(board)
        return values[:cells], math.nan if passing is None else float(values[passing])
    by_source = values.reshape(cells, cells)
    return np.where(np.isnan(by_source).all(0), np.nan, np.nansum(by_source, 0)), math.nan


def _strengths(values: _Values, log: bool) -> _Values:
    """Each value's place on the scale, from -1 to 1."""
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    if not sizes.any():
        return np.sign(values)
    shares = np.minimum(np.abs(values), sizes.max()) / sizes.max()
    if log:
        minimum = max(sizes[sizes > 0].min() / sizes.max(), 1 / _LOG_RANGE)
        shares = np.log1p(shares / minimum) / np.log1p(1 / minimum)
    return np.asarray(np.sign(values) * shares)


def _shade(strength: float) -> str:
    stops = _NEGATIVE if strength < 0 else _POSITIVE
    channels = (round(np.interp(abs(strength), (0, 0.5, 1), stop)) for stop in stops.T)
    return "#" + "".join(f"{channel:02x}" for channel in channels)


def _figures(value: float) -> str:
    if 0 < abs(value) < 1:
        return _numbers.short(value, 2 if abs(value) >= 0.1 else 1).replace("0.", ".")
    return _numbers.short(value, 4 if 1000 <= value < 9999 else 2)


def _key(values: _Values, strengths: _Values, width: float, y: float) -> list[str]:
    """The shades in use, between the lowest value and the highest."""
    left, step = MARGIN + 1.1 * CELL, (width - 1.5 * MARGIN - 2.2 * CELL) / _KEY_STEPS
    shades = np.linspace(np.nanmin(strengths), np.nanmax(strengths), _KEY_STEPS)
    return [
        *(svg.rect(left + i * step, y - 4, step + 0.4, 8, _shade(s)) for i, s in enumerate(shades)),
        svg.text(left - 4, y, _figures(np.nanmin(values)), 10, anchor="end"),
        svg.text(left + _KEY_STEPS * step + 4, y, _figures(np.nanmax(values)), 10, anchor="start"),
    ]


def _cell_shapes(
    values: _Values, strengths: _Values, board: _core.Board, with_pieces: bool
) -> list[str]:
    under, over = [], []
    pieces = contents(board) if with_pieces else [0] * len(values)
    for cell, (value, strength, piece) in enumerate(zip(values, strengths, pieces, strict=True)):
        shade = svg.PAPER if math.isnan(value) else _shade(strength)
        under.append(square(board, cell, shade, stroke=svg.FAINT, stroke_width=0.6))
        if math.isnan(value) or (piece and grid_of(board).numbers_pieces):
            continue
        ink = svg.PAPER if strength >= _DARK else svg.INK
        ink = grid_of(board).piece_ink(piece) if piece else ink
        figures = _figures(value)
        over.append(svg.text(*centre(board, cell), figures, min(11, 40 / len(figures)), ink))
    if len(np.unique(values[~np.isnan(values)])) > 1:
        for cell in np.flatnonzero(values == np.nanmax(values)).tolist():
            style: dict[str, Any] = {"stroke": svg.HIGHLIGHT, "stroke_width": 3}
            over.append(square(board, cell, "none", class_="highest", **style))
    return [*under, *(grid_of(board).pieces(board) if with_pieces else ()), *over]


def heatmap(
    values: ArrayLike | Mapping[Any, float] | _HasMatrix,
    board: _core.Board | None = None,
    *,
    title: str | None = None,
    log: bool = False,
) -> Picture:
    """Shades each cell by its value and prints it there. The highest value is framed.

    Args:
        values: An array over the cells, such as the classic scorer's marks; a vector over the
            actions, such as a policy; a dict from moves; or a `SquareEvaluator`. Where pieces move,
            the moves are summed by their target. NaN is left blank, as is 0 where one cannot play.
        board: The position to draw the values over. Without one, they get the coordinates of
            the first game that has a board of their size.
        title: A heading.
        log: Shades by the logarithm, for values of very different sizes.
    """
    if board is not None:
        grid_of(board_checks.board(board))
    if isinstance(values, Mapping):
        if board is None:
            raise TypeError("values given by move need the board that the moves belong to")
        array = _by_action(values, board)
    else:
        array = _numeric(values.matrix if isinstance(values, _HasMatrix) else values)
    if board is None and isinstance(values, Evaluator):
        shown = registry.named(values.game).new_board(size=len(array))
    else:
        shown = _empty_board(array) if board is None else board
    if board is not None and not isinstance(values, Mapping | _HasMatrix):
        if array.shape == (board.num_actions,):
            array[(array == 0) & ~board.legal_mask()] = np.nan
        elif array.size == cell_count(board):
            array[(array == 0) & (np.reshape(contents(board), array.shape) != 0)] = np.nan
    cells, passing = _by_cell(array, shown)
    strengths = _strengths(cells, checks.flag("log", log))

    width, bottom = shown.size * CELL + 1.5 * MARGIN, float(shown._shape[0] * CELL + MARGIN)
    shapes = [
        *grid_of(shown).coordinates(shown),
        *_cell_shapes(cells, strengths, shown, board is not None),
    ]
    if not np.isnan(cells).all():
        shapes += _key(cells, strengths, width, bottom + 0.7 * MARGIN)
    notes = ["logarithmic shades"] if log else []
    if passing and not math.isnan(passing):
        notes.append(f"pass: {_figures(passing)}")
    if notes:
        bottom += 0.7 * MARGIN
        shapes.append(svg.text(width / 2, bottom + 0.7 * MARGIN, "; ".join(notes), 10, svg.MUTED))
    return Picture(titled(on_paper(shapes, width, bottom + 1.4 * MARGIN, "Heat map"), title))
