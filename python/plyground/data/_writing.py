"""Making a dataset shard by shard, in memory or in a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from plyground._support import checks, files
from plyground.data import _folder, _shard
from plyground.data._manifest import Manifest
from plyground.data._rows import Columns, Rows
from plyground.data._source import Source

#: Makes the columns of each range of games in turn, and hands them to the sink.
Producer: TypeAlias = Callable[[list[range], Callable[[Columns], None]], None]

MAX_SHARD_GAMES = 100_000
MAX_GAMES_IN_MEMORY = 250_000


def produce(
    manifest: Manifest,
    producer: Producer,
    out: files.StrPath | None,
    part: tuple[int, int] | None = None,
) -> Source:
    """Has `producer` make whatever is still missing of the dataset."""
    if out is None:
        checks.integer("without out=, games", manifest.settings["games"], 1, MAX_GAMES_IN_MEMORY)
        shards: list[Rows] = []
        everything = [manifest.games_of(number) for number in range(manifest.shard_count)]
        producer(everything, lambda columns: shards.append(Rows(columns)))
        return Source.in_memory(manifest, shards)
    folder, run = Path(out), manifest.run
    with _folder.claimed(folder, manifest, part) as missing:
        numbers = iter(missing)
        if missing:
            producer(
                [manifest.games_of(number) for number in missing],
                lambda columns: _shard.write(folder, next(numbers), Rows(columns), run),
            )
    return Source.on_disk(folder)
