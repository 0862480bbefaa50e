"""One Parquet file of rows. docs/datasets.md specifies it."""

import contextlib
import math
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from plyground._core import ParseError
from plyground._support import browser, files
from plyground.data._columns import Column
from plyground.data._rows import RAGGED, Array, Rows, ragged

#: A shard's number and the CRC-32 of its bytes. One rename publishes the file and its checksum.
NAME = re.compile(r"shard-(\d{6})-([0-9a-f]{8})\.parquet")

#: The unit of reading and of shuffling.
ROW_GROUP_ROWS = 8192
#: A group has fewer rows where their positions and extra columns would take more than this.
_ROW_GROUP_BYTES = 8 << 20
_LABEL_KEY = b"plyground.shard"
_CHECKSUM_CHUNK = 1 << 20
_SCALARS = {
    "game": np.int64,
    "ply": np.int32,
    "action": np.uint16,
    "opening": np.bool_,
    "value": np.float32,
    "margin": np.float32,
    "score": np.float32,
    "truncated": np.bool_,
    "seed": np.uint64,
}
#: These may be missing: NaN in memory and in format version 1, and null in later versions.
_OPTIONAL = ("margin", "score")


def rows_at_once(row_bytes: int) -> int:
    """How many rows that wide make a block."""
    return max(1, min(ROW_GROUP_ROWS, _ROW_GROUP_BYTES // max(1, row_bytes)))


def group_rows(rows: Rows) -> int:
    wide = (rows.columns[name] for name in ("position", *rows.extra_names))
    return rows_at_once(sum(column.itemsize * math.prod(column.shape[1:]) for column in wide))


def prefix(index: int) -> str:
    return f"shard-{index:06d}-"


def _label(run: str, index: int) -> bytes:
    """Ties a shard to its run and its place, so that a misplaced file is noticed."""
    return f"{run}/{index}".encode()


def _arrow() -> tuple[Any, Any]:
    """PyArrow and its Parquet module, which are large, and loaded only for a file."""
    browser.load("pyarrow", "datasets on disk")
    import pyarrow as pa
    import pyarrow.parquet as pq

    return pa, pq


def _stored_dtype(dtype: Any) -> Any:
    """Few readers of Parquet know half precision."""
    return np.float32 if np.dtype(dtype) == np.float16 else np.dtype(dtype).type


def _encode_extra(column: Array) -> Any:
    pa, _ = _arrow()
    flat = column.astype(_stored_dtype(column.dtype), copy=False).reshape(-1)
    if column.ndim > 1:
        return pa.FixedSizeListArray.from_arrays(flat, math.prod(column.shape[1:]))
    return pa.array(flat, mask=np.isnan(flat))


def _encode(rows: Rows, label: bytes, version: int) -> bytes:
    pa, pq = _arrow()
    columns = rows.columns
    missing = {name: np.isnan(columns[name]) for name in _OPTIONAL if version > 1}
    fields = {name: pa.array(columns[name], mask=missing.get(name)) for name in _SCALARS}
    width = columns["position"].shape[1]
    fields["position"] = pa.array(columns["position"].view(f"S{width}")[:, 0], pa.binary(width))
    offsets = np.concatenate([[0], np.cumsum(columns["policy_lengths"])])
    if offsets[-1] > np.iinfo(np.int32).max:
        raise ValueError("the shard's policies are too large: lower shard_games")
    for name in RAGGED:
        fields[name] = pa.ListArray.from_arrays(offsets.astype(np.int32), columns[name])
    fields |= {name: _encode_extra(columns[name]) for name in rows.extra_names}
    if "history" in columns:
        fields["history"] = pa.array(columns["history"], pa.binary())
    table = pa.table(fields, metadata={_LABEL_KEY: label})
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=group_rows(rows),
        compression="zstd",
        use_dictionary=[*_SCALARS, *(f"{name}.list.element" for name in RAGGED)],
        write_statistics=["game"],
    )
    return bytes(sink.getvalue())


def write(folder: Path, index: int, rows: Rows, run: str, version: int) -> None:
    content = _encode(rows, _label(run, index), version)
    files.write_bytes(folder / f"{prefix(index)}{zlib.crc32(content):08x}.parquet", content)


def _values(array: Any, dtype: Any) -> Array:
    """A copy of a flat Arrow array's values, which must have the type that we write."""
    pa, _ = _arrow()
    if array.null_count or array.type != pa.from_numpy_dtype(dtype):
        raise ValueError(f"a column has the type {array.type}, or has gaps")
    # DLPack, unlike `to_numpy`, does not load pandas into every reader. It carries no bit arrays.
    return np.from_dlpack(array.cast(pa.uint8()) if dtype is np.bool_ else array).astype(dtype)


def _nan_for_null(array: Any, dtype: Any = np.float32) -> Array:
    """`fill_null` would load pandas too."""
    if not array.null_count or not np.issubdtype(dtype, np.floating):
        return _values(array, dtype)
    values = np.full(len(array), np.nan, dtype)
    if array.null_count < len(array):
        values[_values(array.is_valid(), np.bool_)] = _values(array.drop_null(), dtype)
    return values


def _decode_extra(array: Any, column: Column) -> Array:
    values = _nan_for_null(array.flatten() if column.shape else array, _stored_dtype(column.dtype))
    return values.astype(column.dtype, copy=False).reshape(len(array), *column.shape)


def _byte_rows(array: Any) -> Array:
    """Binary values of one width, as a matrix. PyArrow would make an object of each."""
    if array.null_count:
        raise ValueError("a column has gaps")
    width = array.type.byte_width
    data = np.frombuffer(
        array.buffers()[1] or b"", np.uint8, len(array) * width, array.offset * width
    )
    return data.reshape(-1, width).copy()


class Shard:
    """A shard on disk. Its checksum is verified before any of its rows is given out."""

    #: The shards in the pickles of 0.1.0 have none.
    _extras: Mapping[str, Column] = {}

    def __init__(self, path: Path, run: str, index: int, extras: Mapping[str, Column]) -> None:
        self.path, self._extras = path, extras
        self._verified = False
        with self._opened() as file:
            groups = range(file.num_row_groups)
            self.group_sizes: list[int] = [file.metadata.row_group(g).num_rows for g in groups]
            if file.schema_arrow.metadata.get(_LABEL_KEY) != _label(run, index):
                raise ValueError("it belongs to another place or run")

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        pa, pq = _arrow()
        try:
            with self.path.open("rb") as source:
                yield pq.ParquetFile(source, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError, KeyError, AttributeError) as error:
            if isinstance(error, PermissionError):
                raise
            raise self._damaged(str(error).strip().partition("\n")[0]) from None

    def _damaged(self, cause: str) -> ParseError:
        return ParseError(
            f"{self.path}: the shard is damaged ({cause}); delete it, and repeat the call that "
            "made the dataset to write it again"
        )

    def verify(self) -> None:
        if self._verified:
            return
        checksum = 0
        with self.path.open("rb") as file:
            while chunk := file.read(_CHECKSUM_CHUNK):
                checksum = zlib.crc32(chunk, checksum)
        if not self.path.name.endswith(f"-{checksum:08x}.parquet"):
            raise self._damaged("its bytes do not match the checksum in its name")
        self._verified = True

    def games(self, group: int) -> Array:
        """The `game` column alone."""
        self.verify()
        with self._opened() as file:
            table = file.read_row_group(group, ["game"], use_threads=False)
            return _values(table["game"].combine_chunks(), np.int64)

    def histories(self, group: int) -> list[bytes]:
        """The `history` of each game that begins in a group of a saved dataset."""
        self.verify()
        with self._opened() as file:
            table = file.read_row_group(group, ["history"], use_threads=False)
            return list(table["history"].drop_null().to_pylist())

    def rows(self, group: int, *, bare: bool = False) -> Rows:
        """Most of the time goes to the policies. `bare` leaves them empty, with no extra column."""
        self.verify()
        with self._opened() as file:
            names = [*_SCALARS, "position", *(() if bare else (*RAGGED, *self._extras))]
            table = file.read_row_group(group, names, use_threads=False).combine_chunks()
            arrays = {name: table[name].chunk(0) for name in names}
            columns = {name: _nan_for_null(arrays[name]) for name in _OPTIONAL}
            for name in _SCALARS.keys() - _OPTIONAL:
                columns[name] = _values(arrays[name], _SCALARS[name])
            columns["position"] = _byte_rows(arrays["position"])
            if bare:
                return Rows(columns | ragged(np.empty((len(table), 0), np.float32)))
            offsets = _values(arrays["policy_moves"].offsets, np.int32)
            columns["policy_lengths"] = np.diff(offsets)
            for name, dtype in zip(RAGGED, (np.uint16, np.float32), strict=True):
                columns[name] = _values(arrays[name].values, dtype)[offsets[0] : offsets[-1]]
            for name, column in self._extras.items():
                columns[name] = _decode_extra(arrays[name], column)
            return Rows(columns)
