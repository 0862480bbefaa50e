"""Writing any dataset's rows to a folder of their own."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from plyground._support.progress import Progress
from plyground.data import _folder, _manifest, _shard
from plyground.data._manifest import Manifest
from plyground.data._rows import Array, Rows
from plyground.data._source import Source
from plyground.data._view import Piece, View

#: A shard ends with the block that brings its rows to this size in memory.
_SHARD_BYTES = 8 << 20


def _histories(view: View, piece: Piece, start: int, stop: int) -> Array:
    """The `history` column: each game at its first row, and None elsewhere."""
    column, starts, source = np.full(piece.size, None), view.game_starts(start, stop), piece.source
    if len(starts):
        places = piece.spread(np.r_[piece.block_places])[starts]
        games = source.histories(places, view.reader)
        for row, game, key in zip(starts, games, source.game_keys[places].tolist(), strict=True):
            column[row] = game.encoded(key)
    return column


def _shards(view: View, bar: Progress) -> Iterator[list[Rows]]:
    """The blocks of each shard. A dataset without rows has one, for other tools to read."""
    blocks: list[Rows] = []
    size = 0
    for piece, start, stop in view.spans():
        if not piece.size:
            continue
        if size >= _SHARD_BYTES:
            yield blocks
            blocks, size = [], 0
        blocks.append(rows := view.rows(piece, view.columns))
        rows.columns["history"] = _histories(view, piece, start, stop)
        size += rows.nbytes
        bar.finish_batch(piece.size)
    yield blocks or [Rows(view.no_rows(view.columns).columns | {"history": np.full(0, None)})]


def _manifest_of(view: View, bar: Progress) -> Manifest:
    """It names the rows by their digest, so that only the same rows can resume the writing."""
    content, count = hashlib.sha256(), 0
    for blocks in _shards(view, bar):
        count += 1
        for rows in blocks:
            for name, column in sorted(rows.columns.items()):
                is_bytes = name == "history"
                content.update(b"".join(filter(None, column)) if is_bytes else column.tobytes())
    settings = view.settings | {"games": len(view.games.numbers)}
    return Manifest.of_saved(settings, count, _manifest.digest(content.digest()))


def save(view: View, folder: Path) -> Source:
    for source in view.sources:
        if (read := source.folder or source.path) and folder.resolve().is_relative_to(read):
            raise ValueError(f"the dataset reads from {source.path}: save it outside that folder")
    _folder.check_holds_only_data(folder)
    with Progress(len(view), "rows") as bar:
        manifest = _manifest_of(view, bar)
    with _folder.claimed(folder, manifest, None) as missing, Progress(len(view), "rows") as bar:
        run, wanted = manifest.run, set(missing)
        for number, blocks in enumerate(_shards(view, bar) if missing else ()):
            if number in wanted:
                _shard.write(folder, number, Rows.joined(blocks), run, manifest.version)
    present = _folder.shards(folder.absolute(), manifest)
    return Source.of_shards(Manifest.read(folder), folder, present)
