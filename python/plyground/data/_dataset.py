"""The `Dataset` class: the checks of its arguments, and reading its rows as arrays."""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from plyground import _core
from plyground._base import board_checks
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._base.rules import Rules
from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.progress import Progress
from plyground._support.text import counted, shortened
from plyground.data import (
    _concat,
    _duplicates,
    _folder,
    _overlaying,
    _replay,
    _resignations,
    _rows,
    _saving,
    _shard,
    _splitting,
    _writing,
)
from plyground.data._manifest import VERSION, Manifest, describe_board, digest
from plyground.data._passes import Pass
from plyground.data._python_games import Starts
from plyground.data._resignations import Resignations
from plyground.data._rows import Array, Columns, Rows
from plyground.data._source import Source
from plyground.data._view import View

#: The compact rows that are shuffled together.
_SHUFFLE_BYTES = 32 << 20
#: Rows are expanded no more than this at a time, so that Ctrl-C never waits long.
_EXPANSION_BYTES, _EXPANSION_ROWS = 8 << 20, 2048
_MAX_ARRAY_BYTES = 8 << 30
_SHARD_GAMES = 1000
_MAX_KEYS = 100
_MAX_PARTS = 100_000


def _checked_part(part: Any) -> tuple[int, int]:
    if part is None:
        return 0, 1
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise TypeError("part must be a pair (index, count)")
    count = checks.integer("the number of parts", part[1], 1, _MAX_PARTS)
    return checks.integer("the part, which counts from 0,", part[0], 0, count - 1), count


def _recorded(
    games: Iterable[object], *, is_bounded: bool
) -> tuple[list[tuple[_core.Board, int, float | None]], str]:
    """Each game's board, number and any recorded utility, and a digest of them all."""
    if not isinstance(games, Iterable):
        raise TypeError(f"games must be a list or another iterable, not {type(games).__name__}")
    played: list[tuple[_core.Board, int, float | None]] = []
    fingerprint = ""
    for number, game in enumerate(games):
        if is_bounded and number == _writing.MAX_GAMES_IN_MEMORY:
            raise ValueError(f"without out=, games may have at most {number:,} items")
        given, result = (game.board, game.result) if isinstance(game, Game) else (game, None)
        # A generator may play its next game on the same board.
        board = board_checks.board(given, f"games[{number}]").copy()
        first = played[0][0] if played else board
        if (board.game, board.rules) != (first.game, first.rules):
            raise ValueError(
                f"games[{number}] is {board.game} {board.rules}, but games[0] is "
                f"{first.game} {first.rules}"
            )
        utility: float | None = result
        if result is not None and describe(board).players == 2:
            is_shown = board.is_over() and result == np.sign(board._payoff)
            utility = None if is_shown else result * describe(board).win(board)
        played.append((board, number, utility))
        record = [fingerprint, describe_board(board), getattr(board, "seed", 0), result]
        fingerprint = digest(json.dumps(record).encode())
    if not played:
        raise ValueError("there are no games")
    return played, fingerprint


class Dataset:
    """Positions from games, a row for each move, in memory or in folders of Parquet files.

    `selfplay`, `Dataset.open` and `Dataset.from_games` make one. Its length is its number of rows.
    It never changes: `concat`, `filter`, `unique`, `with_columns` and `split` give new datasets,
    which read the same rows where they lie.
    """

    def __init__(self, rows: Source | View, starts: Starts | None = None, /) -> None:
        if isinstance(rows, Source):
            # Workers are sent the view, and may not be able to import a game's rules.
            source = copy.copy(rows)
            starts, source.starts = source.starts, None
            rows = View.of(source)
        if not isinstance(rows, View):
            raise TypeError("a Dataset comes from selfplay, Dataset.open or Dataset.from_games")
        self._view = rows
        #: For a game written in Python, where its rules are at hand.
        self._known_starts = starts

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_source" not in state:
            vars(self).update(state)
            return
        # A pickle of 0.1.0 has a source, and after a split the games that were chosen from it.
        Dataset.__init__(self, state["_source"])
        if (chosen := state["_chosen"]) is not None:
            self._view = self._view.of_games(np.isin(self._view.games.numbers, chosen.numbers))

    @classmethod
    def open(
        cls,
        path: files.StrPath,
        *,
        rules: Rules | _core.Board | Iterable[_core.Board | Game[Any]] | None = None,
    ) -> Dataset:
        """The dataset in a folder. That of an unfinished run opens too, with a warning.

        A damaged shard raises `ParseError`, here or when its rows are first read.

        Args:
            path: The folder.
            rules: For a game written in Python, its `Rules`, or the boards that its games started
                from. Only `start`, `board`, `game` and `games` need them.
        """
        source = Source.on_disk(Path(files.local(path)))
        if source.missing:
            names = [f"{_shard.prefix(number)}*" for number in source.missing[:3]]
            lacks = f"{len(source.missing)} of its {source.manifest.shard_count} shards"
            lacks += f" ({', '.join(names)}{', ...' if len(source.missing) > 3 else ''})"
            advice = "repeat the call that made it to write them"
            if source.manifest.complete:
                raise ParseError(f"{path}: the dataset has lost {lacks}; {advice}")
            checks.warn(f"{path} is unfinished, and lacks {lacks}; {advice}")
        if rules is not None:
            source.starts = Starts.given(rules, source.manifest.settings)
        return cls(source)

    @classmethod
    def from_games(
        cls,
        games: Iterable[Game[Any] | _core.Board],
        *,
        out: files.StrPath | None = None,
        shard_games: int = _SHARD_GAMES,
    ) -> Dataset:
        """A dataset of games, or boards with their moves, which must all have the same rules.

        Each policy is the move played. A recorded result counts, and a game with none is marked
        `truncated`. A game's number is its place in `games`, and one with no moves has no rows.
        """
        size = checks.integer("shard_games", shard_games, 1, _writing.MAX_SHARD_GAMES)
        begun = _folder.begun(out)
        played, fingerprint = _recorded(games, is_bounded=out is None)
        start = played[0][0].rewound()

        def convert(shards: list[range], sink: Callable[[Columns], None]) -> None:
            for shard in shards:
                sink(_core.rows_of_games(start, played[shard.start : shard.stop]))

        version = VERSION if begun is None else begun.version
        manifest = Manifest.of(start, len(played), size, version, recorded_games=fingerprint)
        if empty := [number for board, number, _ in played if not board.ply]:
            others = f" and {len(empty) - 1:,} more have" if empty[1:] else " has"
            checks.warn(f"games[{empty[0]}]{others} no moves, and so no rows")
        source = _writing.produce(manifest, convert, out)
        if not manifest.is_native:
            source.starts = Starts(board.rewound() for board, _, _ in played)
        return cls(source)

    @classmethod
    def concat(cls, datasets: Iterable[Dataset]) -> Dataset:
        """The rows of each dataset in turn, with the games numbered again from 0.

        All must have the same game and rules. Where one lacks another's column, a mark of self-play
        is False, a float is NaN with a warning, and anything else is refused.
        """
        parts = checks.items("datasets", datasets, _MAX_PARTS)
        for number, part in enumerate(parts):
            if not isinstance(part, Dataset):
                raise TypeError(f"datasets[{number}] must be a Dataset, not {type(part).__name__}")
        if not parts:
            raise ValueError("there are no datasets")
        view = _concat.joined([part._view for part in parts])
        return cls(view, Starts.joined(part._known_starts for part in parts))

    def _derived(self, view: View) -> Dataset:
        return Dataset(view, self._known_starts)

    def filter(self, mask: ArrayLike) -> Dataset:
        """The rows at which `mask`, a bool for each row, is true. Games keep their numbers."""
        chosen = _overlaying.row_array("mask", mask, len(self))
        if chosen.ndim != 1 or (len(chosen) and chosen.dtype != np.bool_):
            found = f"{chosen.dtype} of shape {chosen.shape}"
            raise TypeError(f"mask must hold one bool for each row, not {found}")
        return self._derived(self._view.filtered(chosen))

    def unique(self) -> Dataset:
        """The first row of each `canonical_key`: each position once, under all its symmetries."""
        view = self._view
        is_first = _duplicates.first_rows(view.blocks(), len(view), view.start)
        return self._derived(view.filtered(is_first))

    def with_columns(
        self,
        /,
        *,
        turn_as: Mapping[str, Literal["board", "move", "fixed"]] | None = None,
        **columns: ArrayLike | None,
    ) -> Dataset:
        """The same rows with more columns, or with another `value`, `policy` or `score`.

        Args:
            turn_as: How `augment` treats a new column, by its name. "board" reorders each axis that
                has an entry for every action or cell, and a pair of axes with the board's shape.
                It is the default where there are such axes. "move" maps moves, and is the default
                for integers whose name ends in `move` or `action`. "fixed" leaves it alone.
            **columns: Arrays of numbers or bools, of any shape, with an entry for each row. Each is
                copied, to a temporary file if it is large. None drops an extra column.
        """
        return self._derived(_overlaying.overlaid(self._view, columns, turn_as))

    def save(self, path: files.StrPath) -> Dataset:
        """Writes the rows to a folder of their own, and returns the dataset that is there.

        The same call resumes a save that was stopped. A folder that holds anything else is refused.
        """
        source = _saving.save(self._view, Path(files.local(path)))
        return self._derived(View.of(source))

    @property
    def path(self) -> Path | None:
        """The folder that it reads from, or None for a dataset in memory or from `concat`."""
        return None if self._view.origin is None else self._view.origin.path

    @property
    def _is_native(self) -> bool:
        return describe(self._view.start).is_native

    @property
    def start(self) -> _core.Board:
        """A board with the games' rules, at the starting position that was given."""
        if self._is_native:
            return self._view.start.copy()
        return self._starts().first(self._view.settings)

    def _starts(self) -> Starts:
        if self._known_starts is None:
            raise ValueError(
                f"{self._name} is written in Python, and a dataset does not hold its code: for "
                f"boards and games, use Dataset.open(path, rules={self._name}(...))"
            )
        return self._known_starts

    @property
    def _name(self) -> str:
        return shortened(self._view.settings["game"])

    @property
    def settings(self) -> dict[str, Any]:
        """How the dataset was made: its game, rules, agent, seed and so on.

        After `concat`, a setting in which the parts differ is None.
        """
        return copy.deepcopy(self._view.settings)

    @property
    def complete(self) -> bool:
        """Whether every game of the run is here."""
        return self._view.complete

    @property
    def num_games(self) -> int:
        """How many games have rows here."""
        return len(self._view.games.numbers)

    def __len__(self) -> int:
        return len(self._view)

    def __repr__(self) -> str:
        paths = {source.path for source in self._view.sources}
        folders = [repr(str(path)) for path in paths - {None}]
        places = [counted(len(folders), "folder")] if folders[1:] else folders
        places += ["memory"] if None in paths or not paths else []
        state = "" if self.complete else ", unfinished"
        return f"<Dataset of {len(self):,} {self._name} positions in {' and '.join(places)}{state}>"

    def _keys(self, keys: Iterable[str] | None) -> Sequence[str]:
        extras = self._view.columns
        if keys is None:
            return (*_rows.DEFAULT_KEYS, *extras)
        given = [keys] if isinstance(keys, str) else checks.items("keys", keys, _MAX_KEYS)
        chosen = [checks.choice("key", key, (*_rows.KEYS, *extras)) for key in given]
        if "cells" in chosen and not self._is_native:
            raise ValueError(f"{self._name} has no grid of cells: read its observation")
        return chosen

    def _layout(self, keys: Sequence[str], rows: int) -> tuple[Columns, int]:
        """Empty arrays of the right types, and the bytes of a row, if that many rows fit."""
        empty = self._view.no_rows(keys).expanded(self._view.start, keys)
        row_bytes = sum(array.itemsize * math.prod(array.shape[1:]) for array in empty.values())
        if rows * row_bytes > _MAX_ARRAY_BYTES:
            raise ValueError(
                f"{rows:,} rows at once take {rows * row_bytes / 2**30:.1f} GiB, over the limit of "
                f"{_MAX_ARRAY_BYTES >> 30}: read smaller batches, or fewer keys"
            )
        return empty, max(1, row_bytes)

    def _gathered(
        self, keys: Sequence[str], count: int, blocks: Iterable[Rows], order: Array | None = None
    ) -> Columns:
        """New arrays of the blocks' rows, each in the place that `order` gives it."""
        (empty, row_bytes), done = self._layout(keys, count), 0
        arrays = {key: np.empty((count, *a.shape[1:]), a.dtype) for key, a in empty.items()}
        step = max(1, min(_EXPANSION_ROWS, _EXPANSION_BYTES // row_bytes))
        with Progress(count, "rows") as bar:
            for rows in blocks:
                for start in range(0, len(rows), step):
                    some = rows.span(start, start + step)
                    span = slice(done, done + len(some))
                    for key, array in some.expanded(self._view.start, keys).items():
                        arrays[key][span if order is None else order[span]] = array
                    bar(done := span.stop)
        return arrays

    def arrays(self, keys: Iterable[str] | None = None) -> dict[str, Array]:
        """Every row, in the order of the games, as a dict of new arrays.

        The keys are `observation`, `legal`, `policy`, `value`, `action`, `game`, `ply`, `opening`,
        `score`, `margin`, `truncated` and any extra columns. `keys` chooses among them, and may add
        `cells`, `turn`, `canonical_key` and `position`.
        """
        chosen = self._keys(keys)
        return self._gathered(chosen, len(self), self._view.blocks(chosen))

    def _indices(self, rows: Any) -> Array:
        """The rows that a slice, a mask or an array of indices picks."""
        count = len(self)
        if isinstance(rows, slice):
            return np.arange(*rows.indices(count))
        if isinstance(rows, str):
            raise TypeError(f"a dataset is indexed by rows: use arrays({shortened(repr(rows))})")
        given = checks.array("rows", rows, _MAX_ARRAY_BYTES >> 8)
        if given.ndim == 1 and given.dtype == np.bool_:
            return np.flatnonzero(_overlaying.row_array("the mask", given, count))
        if given.ndim != 1 or (len(given) and given.dtype.kind not in "iu"):
            found = f"{given.dtype} of shape {given.shape}" if given.ndim else type(rows).__name__
            raise TypeError(f"rows must be an integer, a slice, indices or a mask, not {found}")
        for extreme in (given.min(), given.max()) if len(given) else ():
            checks.index("row", extreme, count, "rows")
        return given.astype(np.int64) % max(1, count)

    def __getitem__(self, rows: SupportsIndex | slice | ArrayLike) -> dict[str, Any]:
        """A row as a dict, with the default keys of `arrays`.

        A slice, an array of indices or a mask gives a dict of arrays.
        """
        if getattr(rows, "ndim", None) == 0:
            rows = np.asarray(rows)[()]
        if isinstance(rows, int | np.integer):
            row = checks.index("row", rows, len(self), "rows")
            return {key: array[0] for key, array in self[row : row + 1].items()}
        keys, indices = self._keys(None), self._indices(rows)
        self._layout(keys, len(indices))
        order = np.argsort(indices, kind="stable")
        return self._gathered(keys, len(indices), self._view.taken(indices[order], keys), order)

    def batches(
        self,
        size: int,
        *,
        augment: bool = True,
        seed: int = 0,
        keys: Iterable[str] | None = None,
        shuffle: bool = True,
        part: tuple[int, int] | None = None,
    ) -> Iterator[dict[str, Array]]:
        """One pass over the rows, as dicts like that of `arrays`, which are the caller's to keep.

        Memory stays bounded however large the dataset is.

        Args:
            size: The rows in each batch, except perhaps the last.
            augment: Shows each row under one of the game's symmetries, drawn at random. A game
                written in Python has none.
            seed: Fixes the order and the symmetries. Use a new one for each pass.
            keys: As for `arrays`.
            shuffle: False gives the rows in the order of `arrays`.
            part: `(i, n)` gives the i-th of n shares of the pass, counting from 0. Under one seed
                they hold every row once, and differ by at most one row. A part that would have one
                batch fewer than another gives its last row as a batch of its own.
        """
        return self._pass(size, augment, keys, shuffle, part).arrays(checks.seed(seed))

    def _pass(
        self,
        size: int,
        augment: bool,
        keys: Iterable[str] | None,
        shuffle: bool,
        part: tuple[int, int] | None,
        drop_last: bool = False,
    ) -> Pass:
        size, chosen = checks.integer("size", size, 1), self._keys(keys)
        self._layout(chosen, min(size, len(self)))
        return Pass(
            self._view,
            chosen,
            size,
            checks.flag("shuffle", shuffle),
            checks.flag("augment", augment),
            _checked_part(part),
            checks.flag("drop_last", drop_last),
            _SHUFFLE_BYTES,
        )

    def split(self, validation: float = 0.1, *, seed: int = 0) -> tuple[Dataset, Dataset]:
        """A training set and a validation set, with that share of the games and none in common.

        Copies of a game, and its mirror images, stay on one side, so the share may be inexact.
        """
        share, seed = checks.number("validation", validation, 0, 1), checks.seed(seed)
        if share in (0, 1):
            is_held = np.full(self.num_games, bool(share))
        else:
            is_held = _splitting.held_out(self._view.game_keys(), share, seed)
        training, validating = (self._view.of_games(mask) for mask in (~is_held, is_held))
        return self._derived(training), self._derived(validating)

    def board(self, row: int) -> _core.Board:
        """The position of a row of `arrays`, with the moves that led to it."""
        replay = _replay.of_row(
            self._view, checks.index("row", row, len(self), "rows"), self._starts
        )
        return replay.board(replay.ply)

    def _boards(self) -> Iterator[_core.Board]:
        """Each row's position in order, on a board of its own, which may lack the earlier moves."""
        view = self._view
        if self._is_native:
            for rows in view.blocks():
                yield from map(view.start._unpacked, map(bytes, rows.columns["position"]))
            return
        plies = (ply for rows in view.blocks() for ply in rows.columns["ply"].tolist())
        replays = _replay.of_games(view, self._starts)
        for replay, length in zip(replays, view.games.lengths, strict=True):
            yield from (replay.board(next(plies)) for _ in range(length))

    def game(self, number: int) -> Game[Any]:
        """The game whose rows have this number under `game`. It is whole, even if it lost rows."""
        numbers, firsts, _ = self._view.games
        place = int(np.searchsorted(numbers, checks.integer("number", number, -(2**63))))
        if place == len(numbers) or numbers[place] != number:
            raise IndexError(f"game {number} is not in this dataset")
        return _replay.of_row(self._view, int(firsts[place]), self._starts).game()

    def games(self) -> Iterator[Game[Any]]:
        """Every game that has rows here, in order."""
        return (replay.game() for replay in _replay.of_games(self._view, self._starts))

    @property
    def _has_resignations(self) -> bool:
        return self._view.columns.keys() >= {"resigned", "would_resign"}

    def resignations(self) -> Resignations:
        """How many games were given up under `selfplay`'s `resign`, and how often that is wrong."""
        if not self._has_resignations:
            raise ValueError("these games were played without resign=")
        return _resignations.count(rows.columns for rows in self._view.blocks(_resignations.KEYS))

    def to_dict(self) -> dict[str, Any]:
        """A summary as plain data for JSON."""
        summary = {
            "path": None if self.path is None else str(self.path),
            "rows": len(self),
            "num_games": self.num_games,
            "complete": self.complete,
            "settings": self.settings,
        }
        if self._has_resignations:
            summary["resignations"] = self.resignations()._asdict()
        return summary
