"""Joining datasets end to end."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from plyground._support import checks
from plyground._support.text import mismatch, shortened
from plyground.data import _columns, _manifest, _view
from plyground.data._columns import Column
from plyground.data._view import Piece, View


def _check_same_game(views: Sequence[View]) -> None:
    first, samples = views[0].settings, dict[str, tuple[int, str]]()
    for number, view in enumerate(views):
        for key in ("game", "rules", "encoding"):
            if view.settings.get(key) != first.get(key):
                difference = mismatch(view.settings.get(key), first.get(key))
                raise ValueError(
                    f"datasets[{number}] cannot join datasets[0]: its {key} is {difference}"
                )
        # Sample games tell one version of a Python class from another, if they began alike.
        if sample := view.settings.get("sample_games"):
            other, known = samples.setdefault(repr(view.settings["start"]), (number, sample))
            if known != sample:
                raise ValueError(
                    f"datasets[{number}] cannot join datasets[{other}]: the code of "
                    f"{shortened(first['game'])} gave other positions or utilities"
                )


def _shown(column: Column) -> str:
    return f'{column.dtype} of shape {column.shape}, turned as "{column.turn_as}"'


def _common_columns(views: Sequence[View]) -> dict[str, Column]:
    """Every part's columns, each in a type that holds the values of all."""
    common: dict[str, Column] = {}
    for number, view in enumerate(views):
        for name, column in view.columns.items():
            known = common.setdefault(name, column)
            wider = np.promote_types(known.dtype, column.dtype)
            is_float = {np.dtype(each).kind == "f" for each in (known.dtype, column.dtype, wider)}
            if known[1:] != column[1:] or len(is_float) > 1:
                raise ValueError(
                    f"{name} is {_shown(column)} in datasets[{number}], but {_shown(known)} "
                    "before it: make them agree by with_columns"
                )
            common[name] = known._replace(dtype=wider.name)
    checks.integer("the number of columns", len(common), 0, _columns.MAX_COLUMNS)
    return common


def _filler(name: str, column: Column, lacking: list[int]) -> float:
    """What a column holds in the rows of the parts that lack it."""
    if name in _columns.MARK_NAMES and column == _columns.MARK:
        return False
    others = f" and {len(lacking) - 1:,} more have" if lacking[1:] else " has"
    lack = f"datasets[{lacking[0]}]{others} no column {name}"
    if np.dtype(column.dtype).kind != "f":
        raise ValueError(
            f"{lack}, and {column.dtype} has no missing value: add it there by with_columns, or "
            f"drop it from the others by with_columns({name}=None)"
        )
    checks.warn(f"{lack}, so it is NaN in those rows")
    return np.nan


def _settings(views: Sequence[View]) -> dict[str, Any]:
    """The first part's game and start, what all agree on, and None where they differ."""
    first = views[0].settings
    keys = dict.fromkeys(key for view in views for key in view.settings)
    return {
        key: first.get(key)
        if key in ("start", "sample_games")
        or all(view.settings.get(key) == first.get(key) for view in views)
        else None
        for key in keys
        if key not in _manifest.LAYOUT
    }


def _renumbered(view: View, first_number: int) -> Iterator[Piece]:
    for piece in view.pieces:
        if piece.size:
            ranks = np.searchsorted(view.games.numbers, piece.block_numbers)
            yield piece._replace(numbers=first_number + ranks)


def joined(views: Sequence[View]) -> View:
    """The rows of each view in turn, with their games numbered again from 0."""
    _check_same_game(views)
    columns, fillers = _common_columns(views), {}
    for name, column in columns.items():
        if lacking := [i for i, view in enumerate(views) if len(view) and name not in view.columns]:
            fillers[name] = _filler(name, column, lacking)
    row_bytes = sum(column.row_bytes for column in columns.values())
    pieces, games = [], 0
    for view in views:
        for piece in _view.cut(_renumbered(view, games), row_bytes):
            for name in fillers.keys() - view.columns.keys():
                dtype, shape, _ = columns[name]
                filled = functools.partial(np.full, (piece.size, *shape), fillers[name], dtype)
                piece = piece.overlaid(name, filled)
            pieces.append(piece)
        games += len(view.games.numbers)
    settings = _view.with_columns(_settings(views) | {"games": games}, columns)
    return View(pieces, views[0].start, settings, all(view.complete for view in views), None)
