"""Reading a dataset: whole, in shuffled batches, split by game, or as boards and games."""

from __future__ import annotations

import copy
import functools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from plyground import _core
from plyground._base import board_checks
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._base.rules import Rules
from plyground._core import ParseError
from plyground._support import checks, files
from plyground._support.progress import Progress
from plyground._support.text import shortened
from plyground.data import _folder, _rows, _shard, _writing
from plyground.data._manifest import VERSION, Manifest, describe_board, digest
from plyground.data._python_games import Starts
from plyground.data._rows import Array, Columns, Rows
from plyground.data._source import GameIndex, Source

#: The compact rows that are shuffled together.
_SHUFFLE_BYTES = 32 << 20
#: Rows are expanded about this much at a time, so that Ctrl-C never waits long.
_EXPANSION_BYTES = 8 << 20
_MAX_ARRAY_BYTES = 8 << 30
_SHARD_GAMES = 1000
_MAX_KEYS = 100


def _keys(keys: Iterable[str] | None, extras: Iterable[str]) -> Sequence[str]:
    if keys is None:
        return (*_rows.DEFAULT_KEYS, *extras)
    chosen = [keys] if isinstance(keys, str) else checks.items("keys", keys, _MAX_KEYS)
    return [checks.choice("key", key, (*_rows.KEYS, *extras)) for key in chosen]


def _shuffled(count: int, stream: np.random.PCG64) -> Array:
    """A permutation from raw draws, which NumPy keeps the same in every release."""
    return np.argsort(stream.random_raw(count))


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
    """Positions from whole games, a row for each move, in memory or in a folder of Parquet files.

    `selfplay`, `Dataset.open` and `Dataset.from_games` make one. Its length is its number of rows.
    """

    def __init__(self, source: Source, games: GameIndex | None = None, /) -> None:
        if not isinstance(source, Source):
            raise TypeError("a Dataset comes from selfplay, Dataset.open or Dataset.from_games")
        self._source = source
        #: The games of a split; None for all of them.
        self._chosen = games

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

    @property
    def path(self) -> Path | None:
        """The folder, or None for a dataset in memory."""
        return self._source.path

    @property
    def start(self) -> _core.Board:
        """A board with the games' rules, at the starting position that was given."""
        if self._source.manifest.is_native:
            return self._source.start.copy()
        return self._starts.first(self._source.manifest.settings)

    @property
    def _starts(self) -> Starts:
        if self._source.starts is None:
            raise ValueError(
                f"{self._name} is written in Python, and a dataset does not hold its code: for "
                f"boards and games, use Dataset.open(path, rules={self._name}(...))"
            )
        return self._source.starts

    @property
    def _name(self) -> str:
        return shortened(self._source.manifest.settings["game"])

    @property
    def settings(self) -> dict[str, Any]:
        """How the dataset was made: its game, rules, agent, seed and so on."""
        return copy.deepcopy(self._source.manifest.settings)

    @property
    def complete(self) -> bool:
        """Whether every game of the run is here."""
        return not self._source.missing

    @property
    def num_games(self) -> int:
        """How many games have rows here."""
        return len(self._games.numbers)

    @property
    def _games(self) -> GameIndex:
        return self._source.index if self._chosen is None else self._chosen

    @functools.cached_property
    def _game_starts(self) -> Array:
        """Each game's first row in `arrays`, and then the number of rows."""
        return np.concatenate([[0], np.cumsum(self._games.lengths)])

    def __len__(self) -> int:
        return int((self._source.ends if self._chosen is None else self._game_starts)[-1])

    def __repr__(self) -> str:
        place = "memory" if self.path is None else repr(str(self.path))
        state = "" if self.complete else ", unfinished"
        return f"<Dataset of {len(self):,} {self._name} positions in {place}{state}>"

    def _blocks(self, order: Iterable[int]) -> Iterator[Rows]:
        for block in order:
            rows = self._source.blocks[block].rows()
            if self._chosen is not None:
                numbers, games = self._chosen.numbers, rows.columns["game"]
                nearby = numbers[slice(*np.searchsorted(numbers, [games[0], games[-1] + 1]))]
                rows = rows.take(np.flatnonzero(np.isin(games, nearby)))
            yield rows

    def _layout(self, keys: Sequence[str], rows: int) -> tuple[Columns, int]:
        """Empty arrays of the right types, and the bytes of a row, if that many rows fit."""
        none = _rows.no_rows(self._source.start)
        for name, column in self._source.manifest.columns.items():
            none.columns[name] = np.empty((0, *column.shape), column.dtype)
        empty = none.expanded(self._source.start, keys)
        row_bytes = sum(array.itemsize * math.prod(array.shape[1:]) for array in empty.values())
        if rows * row_bytes > _MAX_ARRAY_BYTES:
            raise ValueError(
                f"{rows:,} rows at once take {rows * row_bytes / 2**30:.1f} GiB, over the limit of "
                f"{_MAX_ARRAY_BYTES >> 30}: read smaller batches, or fewer keys"
            )
        return empty, max(1, row_bytes)

    def arrays(self, keys: Iterable[str] | None = None) -> dict[str, Array]:
        """Every row, in the order of the games, as a dict of new arrays.

        The keys are `observation`, `legal`, `policy`, `value`, `action`, `game`, `ply`, `opening`,
        `score`, `margin` and `truncated`. `keys` chooses among them, and may add `position`.
        """
        keys, count, done = _keys(keys, self._source.manifest.columns), len(self), 0
        empty, row_bytes = self._layout(keys, count)
        arrays = {key: np.empty((count, *a.shape[1:]), a.dtype) for key, a in empty.items()}
        step = max(1, _EXPANSION_BYTES // row_bytes)
        with Progress(count, "rows") as bar:
            for rows in self._blocks(range(len(self._source.blocks))):
                for start in range(0, len(rows), step):
                    some = rows.take(np.arange(start, min(start + step, len(rows))))
                    for key, array in some.expanded(self._source.start, keys).items():
                        arrays[key][done : done + len(some)] = array
                    done += len(some)
                    bar(done)
        return arrays

    def batches(
        self, size: int, *, augment: bool = True, seed: int = 0, keys: Iterable[str] | None = None
    ) -> Iterator[dict[str, Array]]:
        """One pass over the rows in shuffled order, as dicts like that of `arrays`.

        Each has `size` rows, except perhaps the last, and is the caller's to keep. With `augment`,
        each row is shown under one of the game's symmetries, drawn at random; a game written in
        Python has none. Use a new `seed` for each pass. Memory stays bounded however large the
        dataset is.
        """
        size, chosen = checks.integer("size", size, 1), _keys(keys, self._source.manifest.columns)
        self._layout(chosen, min(size, len(self)))
        stream = np.random.PCG64(checks.seed(seed))
        turns = stream.jumped() if checks.flag("augment", augment) else None
        choices = np.array(self._source.start._symmetries, np.uint8)

        def expanded(rows: Rows) -> dict[str, Array]:
            symmetries = None
            if turns is not None:
                symmetries = choices[turns.random_raw(len(rows)) % np.uint64(len(choices))]
            return rows.expanded(self._source.start, chosen, symmetries)

        return map(expanded, self._shuffled_rows(size, stream))

    def _shuffled_rows(self, size: int, stream: np.random.PCG64) -> Iterator[Rows]:
        """Takes blocks from all over the dataset, and shuffles the rows of many together."""
        blocks = _shuffled(len(self._source.blocks), stream).tolist()
        pool: list[Rows] = []
        pooled_bytes = 0
        for read, rows in enumerate(self._blocks(blocks), 1):
            pool.append(rows)
            pooled_bytes += rows.nbytes
            is_last = read == len(blocks)
            if not is_last and pooled_bytes < _SHUFFLE_BYTES:
                continue
            mixed, pool = Rows.joined(pool), []
            order = _shuffled(len(mixed), stream)
            whole = len(order) if is_last else len(order) - len(order) % size
            for start in range(0, whole, size):
                yield mixed.take(order[start : start + size])
            pool.append(mixed.take(order[whole:]))
            pooled_bytes = pool[0].nbytes
            del mixed

    def split(self, validation: float = 0.1, *, seed: int = 0) -> tuple[Dataset, Dataset]:
        """A training set and a validation set, with that share of the games and none in common."""
        share, games = checks.number("validation", validation, 0, 1), self._games
        count = len(games.numbers)
        held_out = round(share * count)
        if 0 < share < 1 and count > 1:
            held_out = min(max(held_out, 1), count - 1)
        elif 0 < share < 1 and count:
            checks.warn("one game cannot be split, so one of the two datasets is empty")
        is_held = _shuffled(count, np.random.PCG64(checks.seed(seed))) < held_out
        training, validating = (
            GameIndex(*(a[mask] for a in games)) for mask in (~is_held, is_held)
        )
        return Dataset(self._source, training), Dataset(self._source, validating)

    def _replayed(self, place: int) -> tuple[_core.Board, Columns]:
        """The board after the last row of the game in this place, and the game's columns."""
        first, start = int(self._games.firsts[place]), self._source.start
        columns = self._source.span(first, first + int(self._games.lengths[place])).columns
        if not self._source.manifest.is_native:
            return self._starts.replayed(columns), columns
        board = start._unpacked(columns["position"][0].tobytes())
        if describe(board).has_chance:
            board = describe(board).reseeded(board, int(columns["seed"][0]))
        elif board == start:
            board = start.copy()
        board.push_moves(columns["action"].tolist())
        return board, columns

    def board(self, row: int) -> _core.Board:
        """The position of a row of `arrays`, with the moves that led to it."""
        row, starts = checks.index("row", row, len(self), "rows"), self._game_starts
        place = int(np.searchsorted(starts, row, side="right")) - 1
        end, _ = self._replayed(place)
        return end.rewound(end.ply - int(starts[place + 1] - row))

    def _boards(self) -> Iterator[_core.Board]:
        """Each row's position in order, on a board of its own, which may lack the earlier moves."""
        if self._source.manifest.is_native:
            for rows in self._blocks(range(len(self._source.blocks))):
                for position in rows.columns["position"]:
                    yield self._source.start._unpacked(position.tobytes())
        else:
            yield from map(self.board, range(len(self)))

    def game(self, number: int) -> Game[Any]:
        """The game whose rows have this number under `game`."""
        numbers = self._games.numbers
        place = int(np.searchsorted(numbers, checks.integer("number", number, -(2**63))))
        if place == len(numbers) or numbers[place] != number:
            raise IndexError(f"game {number} is not in this dataset")
        end, columns = self._replayed(place)
        game = Game.from_board(end)
        if not columns["truncated"][0] and describe(end).players == 1:
            game.result = describe(end).points(end)
        elif not columns["truncated"][0] and np.isnan(columns["margin"][0]):
            # The result was recorded, and the board does not show it.
            game.result = int(np.sign(columns["value"][-1])) * end.rewound(end.ply - 1).turn
        return game

    def games(self) -> Iterator[Game[Any]]:
        """Every game, in order."""
        return (self.game(number) for number in self._games.numbers.tolist())

    def to_dict(self) -> dict[str, Any]:
        """A summary as plain data for JSON."""
        return {
            "path": None if self.path is None else str(self.path),
            "rows": len(self),
            "num_games": self.num_games,
            "complete": self.complete,
            "settings": self.settings,
        }
