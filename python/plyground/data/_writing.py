"""Making a dataset shard by shard, in memory or in a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from plyground._support import checks, files
from plyground.data import _folder, _shard
from plyground.data._census import Census
from plyground.data._manifest import Manifest
from plyground.data._rows import Columns, Rows
from plyground.data._source import Source

#: Makes the columns of each range of games in turn, and hands them to the sink.
Producer: TypeAlias = Callable[[list[range], Callable[[Columns], None]], None]

MAX_SHARD_GAMES = 100_000
MAX_GAMES_IN_MEMORY = 250_000
#: How many shards of earlier runs and other parts a census reads.
_CENSUS_SHARDS = 32


def produce(
    manifest: Manifest,
    producer: Producer,
    out: files.StrPath | None,
    part: tuple[int, int] | None = None,
    census: Census | None = None,
) -> Source:
    """Has `producer` make whatever is still missing of the dataset, and shows it to `census`."""

    def make(numbers: Sequence[int], keep: Callable[[int, Rows], None]) -> None:
        coming = iter(numbers)

        def sink(columns: Columns) -> None:
            if np.isinf(columns["value"]).any():
                raise ValueError("a utility is too large for a dataset, whose values are float32")
            rows = Rows(columns)
            assert {*rows.extra_names} == {*manifest.columns}, "the manifest declares other columns"
            keep(next(coming), rows)
            if census is not None:
                census.add(columns)

        producer([manifest.games_of(number) for number in numbers], sink)

    if out is None:
        checks.integer("without out=, games", manifest.settings["games"], 1, MAX_GAMES_IN_MEMORY)
        shards: list[Rows] = []
        make(range(manifest.shard_count), lambda _, rows: shards.append(rows))
        source = Source.in_memory(manifest, shards)
    else:
        folder, run, version = Path(files.local(out)), manifest.run, manifest.version
        with _folder.claimed(folder, manifest, part) as missing:
            if missing:
                make(missing, lambda number, rows: _shard.write(folder, number, rows, run, version))
        present = _folder.shards(folder.absolute(), manifest)
        if census is not None and missing:
            for number in sorted(present.keys() - set(missing))[:_CENSUS_SHARDS]:
                if not census.is_settled and any(present[number].group_sizes):
                    census.add(present[number].rows(0).columns)
        source = Source.of_shards(Manifest.read(folder), folder, present)
    if census is not None:
        census.report()
    return source
